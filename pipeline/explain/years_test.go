package explain_test

import (
	"strings"
	"testing"

	"trialbot/internal/profile/profiletest"
	"trialbot/internal/reading"
	"trialbot/pipeline/explain"
)

func TestAYearSaysThatLaterPublicationsCount(t *testing.T) {
	_, p := profiletest.Script(t, `CREATE TABLE trials (trial_id TEXT, pmid TEXT, year INTEGER);
		INSERT INTO trials VALUES ('T-1', '90000001', 2018), ('T-1', '90000002', 2020), ('T-2', '90000003', 2020)`,
		"tables: {trials: {entity: {name: trial, key: trial_id}}}")
	parsed, err := reading.FromSQL(p, "SELECT COUNT(DISTINCT trial_id) FROM trials WHERE year = 2020")
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(explain.Lines(parsed, nil), "\n"); !strings.Contains(got, "year is 2020, for any publication of a trial") {
		t.Error(got)
	}
}
