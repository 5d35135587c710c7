package check_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"trialbot/internal/reading"
	"trialbot/pipeline/check"
	"trialbot/pipeline/plan"
)

func TestCoverageErrors(t *testing.T) {
	const where = "SELECT trial_id FROM trials WHERE "
	const melanoma = where + "disease = 'Melanoma'"
	sample(t).run(t, []example{
		{"phase 3 melanoma trials", where + "phase LIKE '%3' AND 'melanoma' = lower(disease)", "", ""},
		{"phase 3 melanoma trials", melanoma, "missing-condition", "'Melanoma' AND phase = 'Phase 3'"},
		{"melanoma trials", melanoma + " AND phase = 'Phase 3'", "extra-condition", melanoma},
		{"melanoma trials", where + "disease = 'Breast Cancer'", "different-condition", melanoma},
		{"melanoma trials", where + "disease <> 'Melanoma'", "different-condition", melanoma},
		{"melanoma or breast cancer trials", melanoma, "different-condition", "'Breast Cancer'"},
		{"phase 3 melanoma trials", melanoma + " OR phase = 'Phase 3'", "different-condition", " AND "},
		{"trials with more than 500 patients", where + "enrolment >= 501", "", ""},
		{"trials with more than 500 patients", where + "enrolment < 500", "different-condition", "enrolment > 500"},
		{"trials with more than 500 patients", where + "enrolment > 600", "different-condition", "enrolment > 500"},
		{"trials that started in 2018", where + "start_date BETWEEN '2018-01-01' AND '2018-12-31'", "", ""},
		{"trials with follow-up over 24 months", where + "follow_up_months > 12", "different-condition text-and-number", "AS REAL) > 24"},
		{"trials testing ipilimumab", where + "regimen = 'Ipilimumab'", "narrower?", "LIKE '%ipilimumab%'"},
		{"trials whose regimen includes nivolumab or ipilimumab", where + "regimen = 'Nivolumab|Ipilimumab'", "different-condition", " OR "},
		{"keytruda trials", where + "regimen LIKE '%keytruda%'", "absent-value", "embrolizumab"},
		{"RCC trials", where + "disease = 'RCC'", "absent-value", "'Renal Cell Carcinoma'"},
		{"how many melanoma trials?", melanoma, "different-result", ""},
		{"largest enrolment", "SELECT MIN(enrolment) FROM trials", "different-result", ""},
		{"how many trials by phase?", "SELECT status, COUNT(DISTINCT trial_id) FROM trials GROUP BY status", "different-groups", ""},
		{"the 5 largest trials", "SELECT DISTINCT trial_id, enrolment FROM trials WHERE enrolment NOTNULL ORDER BY enrolment LIMIT 3", "different-limit different-order", "DESC LIMIT 5"},
		{"trials without nivolumab", where + "regimen NOT LIKE '%nivolumab%'", "rows-counted", "NOT IN (SELECT"},
		{"melanoma trials", melanoma + " LIMIT 3", "different-limit", melanoma},
		{"melanoma trials and their sponsors", melanoma, "missing-column?", "trial_id, sponsor FROM"},

		// A true "none" stays none.
		{"thyroid cancer trials", where + "disease = 'Thyroid Cancer'", "", ""},
		{"phase 4 melanoma trials", melanoma + " AND phase = 'Phase 4'", "", ""},
		{"thyroid cancer trials", melanoma, "different-condition", "hyroid"},

		// With words that were not placed, only what is safe is claimed, and nothing is added or dropped.
		{"zorblaxed melanoma trials", melanoma + " AND phase = 'Phase 3'", "", ""},
		{"zorblaxed phase 3 melanoma trials", melanoma, "missing-condition", ""},
	})
}

func TestCompare(t *testing.T) {
	b := sample(t)
	const melanoma = "SELECT trial_id FROM trials WHERE disease = 'Melanoma'"
	for _, c := range []struct {
		question, sql string
		want          check.Verdict
		unexplained   string
	}{
		{"melanoma trials", melanoma, check.Agrees, ""},
		{"breast cancer trials", melanoma, check.Disagrees, "disease = 'Melanoma'"},
		{"zorblaxed melanoma trials", melanoma + " AND enrolment > 500", check.CannotTell, "enrolment > 500"},
		{"melanoma trials", melanoma + " AND enrolment % 2", check.CannotTell, "enrolment % 2"},
		{"melanoma trials", melanoma + " EXCEPT SELECT trial_id FROM trials WHERE enrolment > 9", check.CannotTell, ""},
	} {
		parsed, err := reading.FromSQL(b.profile, c.sql)
		if err != nil {
			t.Fatal(err)
		}
		got := check.Compare(b.reader.Read(c.question), parsed)
		var phrases []string
		for _, u := range got.Unexplained {
			phrases = append(phrases, u.Phrase)
		}
		if got.Verdict != c.want || strings.Join(phrases, "; ") != c.unexplained {
			t.Errorf("%s\n%s\ngot %v, with %q unexplained", c.question, c.sql, got.Verdict, phrases)
		}
	}
}

// randomQuestion combines a form with one or two conditions.
func randomQuestion(r *rand.Rand) string {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	trials := pick("", "NSCLC ", "phase 2 or 3 ", "randomised ", "melanoma or RCC ", "thyroid cancer ", "nivo ", "recruiting ") + "trials" +
		pick("", " without ipilimumab", " with nivolumab and ipilimumab", " with more than 300 patients", " that started before 2018", " that started in 2020",
			" with follow-up of at least 24 months", " with OS as primary endpoint", " not controlled by placebo", " with no comparator", " reported between 2018 and 2021")
	return strings.Replace(pick("#", "how many #", "how many # by disease", "average enrolment of #", "median enrolment of #", "the 3 largest #", "the largest #",
		"sponsors of #", "how many # per start year", "total enrolment of # by sponsor", "how many # by regimen", "what percent of # are completed",
		"which sponsor has the most #", "sponsors with more than 2 #", "longest follow-up of #"), "#", trials, 1)
}

func TestWhatThePlannerWritesPasses(t *testing.T) {
	b := sample(t)
	random := rand.New(rand.NewPCG(5, 6))
	planned := 0
	for range 400 {
		question := randomQuestion(random)
		asked := b.reader.Read(question)
		if !asked.Complete() {
			continue
		}
		sql, err := plan.SQL(b.profile, &asked.Reading)
		if err != nil {
			continue
		}
		planned++
		if report := b.check(t, question, sql); len(report.Findings) > 0 || !report.Comparison.Exact {
			t.Errorf("%s\n%s\n%+v", question, sql, report)
		}
	}
	if planned < 200 {
		t.Errorf("only %d questions were planned", planned)
	}
}

// Whatever is done to a query's text, the check ends with a sound report.
func TestDamagedQueries(t *testing.T) {
	b := sample(t)
	random := rand.New(rand.NewPCG(7, 8))
	queries := []string{
		`SELECT t.acronym , COUNT ( * ) FROM trials t JOIN trials u ON t.trial_id = u.trial_id WHERE t.disease IN ( 'melanoma' , "Breast Cancer" ) GROUP BY 1 HAVING COUNT ( * ) > 1 ORDER BY 2 DESC LIMIT 3`,
		`WITH a AS ( SELECT DISTINCT trial_id , enrolment FROM trials WHERE follow_up_months > 24 OR NOT regimen LIKE '%nivo%' ) SELECT AVG ( enrolment ) FROM a`,
		`SELECT trial_id FROM trials WHERE start_date BETWEEN '2018' AND 2020 AND comparator IS NULL AND trial_id NOT IN ( SELECT trial_id FROM trials WHERE instr ( regimen , 'Ipi' ) > 0 ) UNION VALUES ( 1 )`,
		`SELECT SUM ( enrolment ) , CASE phase WHEN 'phase 3' THEN 1 ELSE 0 END FROM trials WHERE phase = 'Phase 3' AND regimen = 'Nivolumab' AND enrolment > 100 AND sponsor <> ''`,
	}
	words := strings.Fields(strings.Join(queries, " "))
	for i := range 1500 {
		damaged := strings.Fields(queries[i%len(queries)])
		for range random.IntN(3) {
			damaged[random.IntN(len(damaged))] = []string{"", words[random.IntN(len(words))]}[random.IntN(2)]
		}
		question, sql := randomQuestion(random), strings.Join(damaged, " ")
		b.verify(t, question, sql, b.check(t, question, sql))
	}
}
