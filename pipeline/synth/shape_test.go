package synth

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/profile/profiletest"
	"trialbot/internal/sqltree"
)

func TestOnlyListsGainIdentifyingColumns(t *testing.T) {
	db, p := profiletest.Sample(t)
	const shown = "trial_id, acronym, phase, disease"
	for sql, want := range map[string]string{
		"SELECT sponsor FROM trials":                                 "SELECT " + shown + ", sponsor FROM trials",
		"SELECT upper(sponsor) FROM trials":                          "SELECT " + shown + ", upper(sponsor) FROM trials",
		"SELECT enrolment FROM trials ORDER BY 1 DESC":               "SELECT enrolment, " + shown + " FROM trials ORDER BY 1 DESC",
		"SELECT DISTINCT acronym FROM trials":                        "SELECT DISTINCT trial_id, phase, disease, acronym FROM trials",
		"WITH t AS (SELECT * FROM trials) SELECT sponsor FROM t":     "WITH t AS (SELECT * FROM trials) SELECT " + shown + ", sponsor FROM t",
		"SELECT b.acronym FROM trials a JOIN trials b USING (phase)": "SELECT b.trial_id, b.phase, b.disease, b.acronym FROM trials a JOIN trials b USING (phase)",
		"SELECT * FROM trials WHERE sponsor <> ''": "SELECT " + shown +
			", sponsor, regimen, comparator, therapy_line, status, enrolment, start_date, year_reported FROM trials WHERE sponsor <> ''",

		"SELECT DISTINCT sponsor FROM trials":                             "",
		"SELECT count(*) FROM trials":                                     "",
		"SELECT sponsor FROM trials GROUP BY sponsor":                     "",
		"SELECT phase FROM trials UNION SELECT status FROM trials":        "",
		"SELECT phase FROM (SELECT DISTINCT phase FROM trials)":           "",
		"SELECT sponsor FROM (SELECT * FROM trials GROUP BY sponsor)":     "",
		"SELECT (SELECT max(enrolment) FROM trials), 1 + 1":               "",
		"SELECT sum(enrolment) / 2.0, sponsor FROM trials WHERE phase>''": "",
	} {
		if want == "" {
			want = sql
		}
		q, err := sqltree.Parse(sql, p)
		if err != nil {
			t.Fatal(err)
		}
		got := sqltree.Apply(sql, identify(q, &ground.Result{}))
		if _, err := db.Query(t.Context(), got); got != want || err != nil {
			t.Errorf("%v\n got %s\nwant %s", err, got, want)
		}
	}
}

func TestAWideDatabaseIsCutToWhatMatters(t *testing.T) {
	var script strings.Builder
	for table, refers := range map[string]string{"people": "", "stays": "people", "prescriptions": "stays", "invoices": "stays", "menus": ""} {
		fmt.Fprintf(&script, "CREATE TABLE %s (%[1]s_id INTEGER PRIMARY KEY, %[1]s_size, a, b, c, d, e, f, g", table)
		if refers != "" {
			fmt.Fprintf(&script, ", parent REFERENCES %s", refers)
		}
		script.WriteString(");")
	}
	_, p := profiletest.Script(t, script.String(), "")
	focus := []*profile.Column{p.Table("people").Column("people_size"), p.Table("menus").Column("a")}
	for want, got := range map[string][]*profile.Table{
		"people prescriptions stays":                relevant(p, focus, nil, []string{"what was prescribed?"}),
		"menus people":                              relevant(p, focus, []*profile.Table{p.Table("menus")}, nil),
		"invoices menus people prescriptions stays": relevant(p, nil, nil, []string{"no clue"}),
	} {
		var names []string
		for _, table := range got {
			names = append(names, table.Name)
		}
		if slices.Sort(names); strings.Join(names, " ") != want {
			t.Errorf("got %v, want %s", names, want)
		}
	}
}

func TestValuesComeNearestFirst(t *testing.T) {
	_, p := profiletest.Sample(t)
	for literal, want := range map[string]string{"%renal%": "Renal Cell Carcinoma", "Melanomma": "Melanoma"} {
		if got := nearest(p.Tables[0].Column("disease"), literal); got[0] != want {
			t.Errorf("nearest to %s: %v", literal, got)
		}
	}
}
