package reading_test

import (
	"math/rand/v2"
	"testing"

	"trialbot/internal/reading"
)

func TestKeys(t *testing.T) {
	_, p := open(t)
	const list = "SELECT DISTINCT trial FROM arm WHERE "
	meanings := [][]string{
		{list + "disease = 'Skin' AND size > 40", list + "size >= 41 AND illness LIKE 'sk%'", "SELECT size, trial, disease FROM arm WHERE NOT (size <= 40 OR disease <> 'Skin')"},
		{list + "disease = 'Skin' OR size > 40"},
		{list + "disease = 'Skin' AND size >= 40"},
		{list + "disease IN ('Skin', 'Breast')", list + "disease = 'Breast' OR illness = 'Skin'", list + "trim(disease) <> 'Lung'"},
		{list + "disease = 'Ovary'", list + "illness LIKE '%ovary%'"},
		{list + "disease = 'Thyroid'"},
		{list + "disease = 'HER2+'"},
		{list + "disease = 'HER2-'"},
		{list + "disease = 'Skin' AND disease = 'Breast'"},
		{list + "disease = 'Skin' AND disease = 'Lung'"},
		{list + "size > 5000"},
		{list + "size > 6000"},
		{list + "control <> 'Chemo'"},
		{list + "control IS NOT 'Chemo'", list + "coalesce(control, '') NOT IN ('Chemo')"},
		{list + "drugs NOT LIKE '%Ipi%'"},
		{list + "trial NOT IN (SELECT trial FROM arm WHERE drugs LIKE '%Ipi%')"},
		{list + "started LIKE '2020-%'", list + "started >= '2020' AND started < '2021-01'", list + "started BETWEEN '2020-01-01' AND '2020-12-31'"},
		{"SELECT DISTINCT trial, drugs FROM arm WHERE size > 6000"},
		{"SELECT count(DISTINCT trial) FROM arm WHERE size > 6000"},
		{"SELECT count(*) FROM arm WHERE size > 6000"},
		{"SELECT trial FROM arm ORDER BY size DESC LIMIT 2", "SELECT trial, size FROM arm WHERE size NOTNULL ORDER BY 2 DESC LIMIT 2"},
		{"SELECT trial FROM arm ORDER BY size LIMIT 2"},
		{"SELECT count(*) FROM arm GROUP BY disease HAVING count(*) > 2", "SELECT illness, count(1) n FROM arm GROUP BY 1 HAVING n >= 3"},
	}
	taken := map[string]string{}
	for _, same := range meanings {
		key := read(t, p, same[0]).Key()
		if other, clash := taken[key]; clash {
			t.Errorf("one key for\n%s\n%s", other, same[0])
		}
		taken[key] = same[0]
		for _, sql := range same[1:] {
			if read(t, p, sql).Key() != key {
				t.Errorf("different keys for\n%s\n%s", same[0], sql)
			}
		}
	}
}

func randomTest(r *rand.Rand, depth int) string {
	if depth == 0 {
		leaves := []string{
			"disease = 'Skin'", "trim(illness) IN ('Lung', 'Skin')", "disease <> 'Ovary'", "drugs LIKE '%Nivo%'", "drugs NOT LIKE '%Ipi%'",
			"control = 'Chemo'", "control <> 'Placebo'", "control IS NULL", "coalesce(control, 'Care') = 'Care'", "size > 40", "size <= 100", "size <> 41",
			"size NOT BETWEEN 41 AND 250", "size NOTNULL", "started >= '2020-06'", "started NOT LIKE '2020%'", "started <= '2020-12-31'",
			"CAST(months AS REAL) < 12", "coalesce(size, 0) < 50",
		}
		return leaves[r.IntN(len(leaves))]
	}
	a, b := randomTest(r, r.IntN(depth)), randomTest(r, r.IntN(depth))
	return []string{"(" + a + " AND " + b + ")", "(" + a + " OR " + b + ")", "NOT (" + a + ")", "((" + a + ") IS NOT TRUE)"}[r.IntN(4)]
}

func TestImplicationsHoldOfTheRows(t *testing.T) {
	db, p := open(t)
	type sample struct {
		sql   string
		where *reading.Condition
		rows  int64 // a bit for each
	}
	random := rand.New(rand.NewPCG(3, 4))
	samples := make([]sample, 300)
	for i := range samples {
		where := randomTest(random, i%4)
		result, err := db.Query(t.Context(), "SELECT coalesce(sum(1 << rowid), 0) FROM arm WHERE "+where)
		if err != nil {
			t.Fatal(err)
		}
		samples[i] = sample{where, read(t, p, "SELECT trial FROM arm WHERE "+where).Where, result.Rows[0][0].(int64)}
	}
	implications := 0
	for _, a := range samples {
		if !reading.Same(a.where, a.where) {
			t.Errorf("%s is not the same as itself", a.sql)
		}
		for _, b := range samples {
			if reading.Implies(a.where, b.where) {
				if implications++; a.rows&^b.rows != 0 {
					t.Fatalf("%s does not imply %s", a.sql, b.sql)
				}
			}
		}
	}
	if implications < 5*len(samples) {
		t.Errorf("only %d implications were found", implications)
	}
}
