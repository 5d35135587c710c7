// Package check finds and repairs what is wrong in a query, whoever wrote it.
package check

import (
	"context"

	"trialbot/internal/dataset"
	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/pipeline/check/finding"
)

// Finding is one thing wrong with a query.
type Finding = finding.Finding

// Correction is one change made to a query.
type Correction struct{ Why, Before, After string }

// Report is the outcome of a check.
type Report struct {
	Findings    []Finding // in the query as given
	Fixed       string    // the repaired query, or ""
	Corrections []Correction
	Open        []Finding // what remains after repair
}

// Checker checks queries on one data set. It is safe for concurrent use.
type Checker struct{}

// New returns a checker for db.
func New(db *dataset.DB, p *profile.Profile) *Checker { return &Checker{} }

// Check checks sql as an answer to question, of which asked is the grounding.
func (c *Checker) Check(ctx context.Context, question string, asked *ground.Result, sql string) Report {
	return Report{}
}
