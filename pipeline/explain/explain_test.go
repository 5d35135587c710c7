package explain_test

import (
	"slices"
	"strings"
	"testing"

	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/profile/profiletest"
	"trialbot/internal/reading"
	"trialbot/pipeline/explain"
)

func parse(t *testing.T, p *profile.Profile, sql string) *reading.Parsed {
	t.Helper()
	parsed, err := reading.FromSQL(p, sql)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// Each question must also be read back to the meaning of its query.
func TestQuestions(t *testing.T) {
	_, p := profiletest.Sample(t)
	reader := ground.New(p)
	const list, count = "SELECT DISTINCT trial_id FROM trials WHERE ", "SELECT COUNT(DISTINCT trial_id) FROM trials"
	for sql, want := range map[string]string{
		list + "disease = 'Melanoma' AND year_reported >= 2018 AND regimen LIKE '%nivolumab%'":              `list trials where Disease is "Melanoma" and Year reported is at least 2018 and Regimen contains "nivolumab"`,
		list + "phase IN ('Phase 1', 'Phase 2')":                                                            `list trials where Phase is "Phase 2" or "Phase 1"`,
		list + "phase <> 'Phase 1'":                                                                         `list trials where Phase is not "Phase 1"`,
		list + "comparator IS NULL":                                                                         `list trials where Comparator is blank`,
		list + "comparator <> 'Placebo'":                                                                    `list trials where Comparator is not "Placebo" and Comparator is not blank`,
		list + "regimen = 'Nivolumab'":                                                                      `list trials where Regimen is "Nivolumab"`,
		list + "year_reported > 2020":                                                                       `list trials where Year reported is after 2020`,
		list + "start_date < '2015'":                                                                        `list trials where Start date is before 2015`,
		list + "start_date >= '2020'":                                                                       `list trials where Start date is 2020 or later`,
		list + "CAST(follow_up_months AS REAL) <= 12.5":                                                     `list trials where Follow-up (months) is at most 12.5`,
		list + "phase = 'Phase 3' AND (disease = 'Melanoma' OR enrolment > 500)":                            `list trials where Phase is "Phase 3" and (Disease is "Melanoma" or Enrolment is more than 500)`,
		list + "trial_id NOT IN (SELECT trial_id FROM trials WHERE regimen LIKE '%Nivolumab%')":             `list trials where Regimen never contains "Nivolumab"`,
		"SELECT DISTINCT trial_id, sponsor FROM trials WHERE phase = 'Phase 1'":                             `list trials where Phase is "Phase 1", showing Sponsor`,
		"SELECT DISTINCT trial_id, enrolment FROM trials ORDER BY 2 DESC LIMIT 3":                           `list the 3 trials with the highest Enrolment`,
		"SELECT DISTINCT sponsor FROM trials":                                                               `list the distinct Sponsor of trials`,
		count + " WHERE status = 'Recruiting' GROUP BY phase":                                               `how many trials where Status is "Recruiting" by Phase`,
		count + " GROUP BY disease HAVING COUNT(DISTINCT trial_id) >= 10":                                   `how many trials by Disease, only those with at least 10 trials`,
		"SELECT COUNT(*) FROM trials":                                                                       `how many rows`,
		"SELECT AVG(n) FROM (SELECT DISTINCT trial_id, enrolment AS n FROM trials WHERE phase = 'Phase 3')": `average Enrolment of trials where Phase is "Phase 3"`,
	} {
		parsed := parse(t, p, sql)
		got := explain.Question(parsed)
		if got.Question != want || !got.Readable || len(got.Parts) != len(parsed.Where.Conjuncts()) {
			t.Errorf("%s\n got %+v\nwant %s", sql, got, want)
		}
		back := reader.Read(got.Question)
		if mayPass := strings.Contains(want, "(") || strings.Contains(want, "only those"); !back.Complete() && mayPass {
			continue // the reader may pass on brackets and thresholds, but must not misread them
		}
		if !back.Complete() || !reading.Same(back.Where, parsed.Where) || len(back.Measures) != len(parsed.Measures) {
			t.Errorf("%s\nwas read back as %s, less %v", got.Question, explain.Condition(back.Where), back.Unplaced)
		}
	}
}

func TestNothingIsLeftOutOrMisstated(t *testing.T) {
	_, p := profiletest.Script(t, `
CREATE TABLE sites (id INTEGER PRIMARY KEY, city TEXT, beds INT);
INSERT INTO sites VALUES (1, 'Small Town', 10), (2, 'Non-Small Town', 20), (3, 'Smallville', 30);
CREATE TABLE trials (trial_id TEXT, site REFERENCES sites, year INT, months TEXT, drug TEXT);
INSERT INTO trials VALUES ('T-1', 1, 2019, '5', 'A'), ('T-1', 1, 2020, '30', 'A+B'), ('T-2', 2, 2020, '7', 'B'), ('T-3', 2, 2018, '8', NULL);`, "")
	for sql, want := range map[string]string{
		"SELECT id FROM sites WHERE city LIKE 'small%'":                                                `city starts with "small"`,
		"SELECT id FROM sites WHERE city LIKE '%s_all%town'":                                           `"Small Town"`,
		"SELECT id FROM sites WHERE beds % 4 = 0":                                                      "`beds % 4 = 0`",
		"SELECT trial_id FROM trials WHERE months > 24":                                                "`months > 24`",
		"SELECT trial_id FROM trials WHERE drug LIKE '%A%'":                                            "alone or in combination",
		"SELECT trial_id FROM trials WHERE drug IS NOT 'A'":                                            `drug is not "A", or is blank`,
		"SELECT COUNT(*) FROM (SELECT drug FROM trials GROUP BY 1 HAVING COUNT(*) > 1)":                "Counting the values of drug",
		"SELECT CASE drug WHEN 'A+B' THEN 'A' ELSE drug END, COUNT(*) FROM trials GROUP BY 1":          `Counting "A+B" as "A"`,
		"SELECT AVG(year) FROM trials":                                                                 "counts several times",
		"SELECT CAST(AVG(beds) AS INT) FROM sites":                                                     "`CAST(AVG(beds) AS INT)`",
		"SELECT id FROM sites ORDER BY beds LIMIT 1 OFFSET 1":                                          "OFFSET 1",
		"SELECT id FROM sites ORDER BY beds, city DESC LIMIT 1":                                        "then by city (descending)",
		"SELECT id FROM sites EXCEPT SELECT site FROM trials":                                          "Less the result",
		"SELECT COUNT(*) FROM sites JOIN trials ON site = id WHERE year = 2020":                        "the number of rows",
		"SELECT city FROM sites JOIN trials ON site = id":                                              "JOIN trials",
		"SELECT a.id FROM sites a, sites b WHERE a.beds = 10 AND b.beds = 20":                          "`b.beds = 20`",
		"SELECT trial_id FROM (SELECT trial_id, MIN(year) AS y FROM trials GROUP BY 1) WHERE y = 2020": "the lowest year as y",
		"SELECT id FROM sites WHERE id NOT IN (SELECT site FROM trials WHERE year = 2020)":             "has no trial where (year is 2020)",
	} {
		if got := strings.Join(explain.Lines(parse(t, p, sql), nil), "; "); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestOnlySubstitutionsThatTheQueryMakesAreShown(t *testing.T) {
	_, p := profiletest.Sample(t)
	asked := &ground.Result{Substitutions: []ground.Substitution{
		{Phrase: "RCC", As: []string{"Renal Cell Carcinoma", "Renal Cell", "Kidney"}, Also: true},
		{Phrase: "Opdivo", As: []string{"Nivolumab"}},
	}}
	got := explain.Lines(parse(t, p, "SELECT trial_id FROM trials WHERE disease = 'Renal Cell Carcinoma'"), asked)
	if want := []string{"Listing trials", `Disease is "Renal Cell Carcinoma"`, "RCC: also 'Renal Cell Carcinoma'"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
