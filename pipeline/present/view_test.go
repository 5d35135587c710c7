package present_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trialbot/internal/profile/profiletest"
	"trialbot/pipeline/present"
)

const arms = `
CREATE TABLE arms (id TEXT, name TEXT, pmid TEXT, drug TEXT, site TEXT, size INTEGER, months TEXT);
INSERT INTO arms VALUES
 ('NCT90000001',  'Heron', '11', 'A',   'Lung', 100,  '9'),
 (' NCT90000001', 'Heron', '12', 'A+B', 'Lung', 100,  '30'),
 ('NCT90000002',  'Ibis',  '13', 'B',   'Lung', 300,  'NR'),
 ('NCT90000003',  'Jay',   '14', 'A',   'Skin', 300,  '26 (low)'),
 ('NCT90000004',  'Kite',  '15', 'B',   'Skin', NULL, '12'),
 ('NCT90000005',  'Lark',  '16', 'A',   NULL,   20,   '');`

func TestHeadlinesAndWhatIsLeftOut(t *testing.T) {
	db, p := profiletest.Script(t, arms, "")
	const trials, months = "COUNT(DISTINCT TRIM(id))", "CASE WHEN months GLOB '[0-9]*' THEN CAST(months AS REAL) END"
	const noSite, noSize = "1 trial left out, as site is blank", "1 trial left out, as size is blank"
	for sql, want := range map[string][]string{
		"SELECT DISTINCT TRIM(id), name FROM arms WHERE site = 'Lung'":     {"2 trials, 3 rows", noSite},
		"SELECT " + trials + " FROM arms":                                  {"5 trials, 6 rows"},
		"SELECT COUNT(DISTINCT id) FROM arms":                              {"6 different values of id, from 5 trials"},
		"SELECT COUNT(*) FROM arms WHERE drug LIKE '%A%'":                  {"4 rows, from 3 trials"},
		"SELECT COUNT(DISTINCT pmid) FROM arms":                            {"6 publications, from 5 trials"},
		"SELECT COUNT(*) FROM (SELECT DISTINCT TRIM(id), drug FROM arms)":  {"6 rows, from 5 trials"},
		"SELECT AVG(size) FROM (SELECT DISTINCT TRIM(id), size FROM arms)": {"Average size: 180, over 4 trials", noSize},
		"SELECT SUM(size) FROM arms":                                       {"Total size: 820, over 5 rows of 4 trials", "1 row left out, as size is blank"},
		"SELECT DISTINCT site FROM arms":                                   {"2 values of site besides blanks, from 5 trials"},
		"SELECT 6 * 7 AS answer":                                           {"Answer: 42"},
		"SELECT ROUND(100.0 * COUNT(DISTINCT CASE WHEN drug = 'B' THEN TRIM(id) END) / " + trials + ", 1) FROM arms": {"40%: 2 of 5 trials"},
		"SELECT " + trials + " FROM arms WHERE " + months + " > 24": {
			"2 trials", "2 trials left out, as months is blank or not a number",
			"In 1 row, months is more than one plain number (the column has cells such as '26 (low)'); only the first number is read",
		},
		"SELECT id FROM arms WHERE TRIM(id) NOT IN (SELECT TRIM(id) FROM arms WHERE site = 'Lung')": {"3 trials", "1 trial included although site is blank"},
		"SELECT pmid, " + trials + " FROM arms GROUP BY 1": {
			"5 trials, 6 rows, in 6 groups by pmid", "The groups overlap, as a trial can be in several: they add up to 6, for 5 trials",
		},
		"SELECT site, " + trials + " FROM arms GROUP BY 1":                                                            {"5 trials, 6 rows, in 3 groups by site"},
		"SELECT id FROM arms ORDER BY size DESC LIMIT 1":                                                              {"1 of 5 trials", noSize, "The limit cuts through a tie at 300: 1 more left out"},
		"SELECT TRIM(id), GROUP_CONCAT(pmid) AS pmid, MAX(size) AS size FROM arms GROUP BY 1 ORDER BY 3 DESC LIMIT 3": {"3 of 5 trials", noSize},
		"SELECT COUNT(*) FROM (SELECT drug FROM arms GROUP BY 1 HAVING COUNT(*) > 1)":                                 {"2 values of drug"},
		"SELECT id FROM arms ORDER BY size DESC LIMIT 2":                                                              {"2 of 5 trials", noSize},
		"SELECT name, SUM(size) FROM arms WHERE size > 0 GROUP BY 1 ORDER BY 2 DESC LIMIT 2":                          {"The first 2 groups by name", "1 row left out, as size is blank"},
		"SELECT id FROM arms WHERE drug = 'A' AND name = 'Ibis'": {
			"None in this table", `The table has 3 trials where drug is "A", but none of them where name is "Ibis"`,
		},
		"SELECT " + trials + " FROM arms WHERE drug = 'A' AND name = 'Emu'": {"0 trials: none in this table", `There are no trials where name is "Emu"`},
		"SELECT name FROM arms GROUP BY 1 HAVING COUNT(*) > 5":              {"None in this table", "No group passes `COUNT(*) > 5`"},
	} {
		result, v, err := present.Run(t.Context(), db, p, sql, nil)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		if diff := cmp.Diff(want, append([]string{v.Headline}, v.LeftOut...)); diff != "" {
			t.Errorf("%s\n%s", sql, diff)
		}
		if plain, _ := db.Query(t.Context(), sql); !cmp.Equal(plain, result) {
			t.Errorf("%s gives %v, not %v", sql, plain, result)
		}
	}
}

func TestACountListsItsTrialsOneALine(t *testing.T) {
	db, p := profiletest.Script(t, arms, "")
	_, v, err := present.Run(t.Context(), db, p, "SELECT COUNT(DISTINCT TRIM(id)) FROM arms WHERE name = 'Heron' AND drug LIKE 'A%'", nil)
	if err != nil {
		t.Fatal(err)
	}
	want := present.Table{Columns: []string{"id", "name", "pmid", "drug"}, Total: 1, Unit: "trials", Rows: [][]present.Cell{{
		{Text: "NCT90000001", Link: "https://clinicaltrials.gov/study/NCT90000001"}, {Text: "Heron"},
		{Text: "11; 12", Link: "https://pubmed.ncbi.nlm.nih.gov/?term=11%2012"}, {Text: "A; A+B"},
	}}}
	if diff := cmp.Diff(want, v.Table); diff != "" {
		t.Error(diff)
	}
	if r, err := db.Query(t.Context(), v.ListSQL); err != nil || r.Total != 2 {
		t.Errorf("%s gave %v, %v", v.ListSQL, r, err)
	}
}

func TestValuesThatLookTheSameAreNamedOnce(t *testing.T) {
	db, p := profiletest.Script(t, arms+"UPDATE arms SET site = 'Small' || char(iif(pmid = '11', 160, 32)) || 'cell' WHERE site = 'Lung'", "")
	_, v, err := present.Run(t.Context(), db, p, "SELECT id FROM arms WHERE site IN ('Small cell', 'Small\u00a0cell')", nil)
	if reading := strings.Join(v.Reading, "\n"); err != nil || strings.Count(reading, "Small") != 1 {
		t.Errorf("got %q, %v", reading, err)
	}
}

func TestACutListCountsAllItsTrials(t *testing.T) {
	db, p := profiletest.Script(t, `CREATE TABLE trials AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 11999)
		SELECT 'T-' || (i / 2) AS trial_id, i AS arm FROM n`, "")
	_, v, err := present.Run(t.Context(), db, p, "SELECT trial_id, arm FROM trials WHERE arm >= 2", nil)
	if err != nil || v.Headline != "5,999 trials, 11,998 rows" || v.Table.Total != 5999 || !strings.Contains(v.Summary(), "first 10,000 rows of 11,998") {
		t.Errorf("got %q, %v", v.Summary(), err)
	}
}

// On random tables, the figures around a result must equal a count made row by row.
func TestTheSurveyAgreesWithACountByHand(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 12 {
		script := "CREATE TABLE trials (trial_id TEXT, site TEXT, phase TEXT);"
		matched, blank, rows := map[int]bool{}, map[int]bool{}, 0
		both := round%3 > 0
		for i := range 60 {
			id, site, phase := i, []string{"'Lung'", "'Skin'", "NULL", "''"}[random.IntN(4)], random.IntN(2)
			if round%2 == 0 {
				id = random.IntN(25)
			}
			script += fmt.Sprintf("INSERT INTO trials VALUES ('T-%d', %s, 'P%d');", id, site, phase)
			if other := phase == 1 || !both; other && site == "'Lung'" {
				matched[id], rows = true, rows+1
			} else if other && site != "'Skin'" {
				blank[id] = true
			}
		}
		for id := range matched {
			delete(blank, id)
		}
		db, p := profiletest.Script(t, script, "")
		for _, columns := range []string{"trial_id", "COUNT(DISTINCT trial_id)"} {
			sql := "SELECT " + columns + " FROM trials WHERE site = 'Lung'"
			if both {
				sql += " AND phase = 'P1'"
			}
			_, v, err := present.Run(t.Context(), db, p, sql, nil)
			want := fmt.Sprintf("%d trials", len(matched))
			if rows > len(matched) {
				want += fmt.Sprintf(", %d rows", rows)
			}
			if err != nil || v.Headline != want || len(v.Table.Rows) != len(matched) || !strings.HasPrefix(strings.Join(v.LeftOut, ""), fmt.Sprint(len(blank), " trial")) {
				t.Errorf("%s: got %q, %v; want %s, and %d left out", sql, v.Summary(), err, want, len(blank))
			}
		}
	}
}

func BenchmarkRun(b *testing.B) {
	db, p := profiletest.Sample(b)
	for b.Loop() {
		if _, _, err := present.Run(b.Context(), db, p, "SELECT COUNT(DISTINCT trial_id) FROM trials WHERE regimen LIKE '%mab%' AND enrolment > 300", nil); err != nil {
			b.Fatal(err)
		}
	}
}
