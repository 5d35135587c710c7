package explain_test

import (
	"strings"
	"testing"

	"trialbot/internal/ground"
	"trialbot/internal/profile/profiletest"
	"trialbot/internal/reading"
	"trialbot/pipeline/explain"
)

func TestAnIntricatePatternIsPutInTheQuestionsWords(t *testing.T) {
	_, p := profiletest.Script(t, `CREATE TABLE trials AS
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40)
		SELECT 'T-' || i AS trial_id, 'Stage ' || i || ' ' || CASE i % 2 WHEN 0 THEN 'Non-' ELSE '' END || 'Hodgkin Lymphoma, cohort ' || i AS disease FROM n`, "")
	asked := ground.New(p).Read("hodgkin lymphoma trials")
	for test, plain := range map[string]bool{
		"REPLACE(LOWER(disease), 'non-hodgkin', '') LIKE '%hodgkin%'":   true,
		"REPLACE(LOWER(disease), 'non-hodgkin', '') LIKE '%hodgkin%1%'": false, // other cells, so not those words
	} {
		parsed, err := reading.FromSQL(p, "SELECT trial_id FROM trials WHERE "+test)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(explain.Lines(parsed, asked), "\n"); strings.Contains(got, `names "hodgkin lymphoma"`) != plain {
			t.Errorf("%s:\n%s", test, got)
		}
	}
}
