package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"trialbot/internal/dataset"
	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/profile/profiletest"
	"trialbot/pipeline/plan"
)

type subject struct {
	db      *dataset.DB
	profile *profile.Profile
	reader  *ground.Reader
}

func newSubject(db *dataset.DB, p *profile.Profile) subject { return subject{db, p, ground.New(p)} }

func openSample(t *testing.T) subject { return newSubject(profiletest.Sample(t)) }

func (s subject) sql(t *testing.T, r *ground.Result) string {
	t.Helper()
	sql, err := plan.SQL(s.profile, &r.Reading)
	if err != nil {
		t.Fatal(err)
	}
	return sql
}

// keys runs a reading, and returns its figures or, of a list, the distinct first cells, sorted.
func (s subject) keys(t *testing.T, r *ground.Result) string {
	t.Helper()
	sql := s.sql(t, r)
	result, err := s.db.Query(t.Context(), sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	var lines []string
	for _, row := range result.Rows {
		if len(r.Measures) == 0 {
			row = row[:1]
		}
		lines = append(lines, strings.Trim(fmt.Sprint(row), "[]"))
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), ", ")
}
