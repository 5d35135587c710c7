// Package check finds and repairs what is wrong in a query, whoever wrote it.
//
// System checks (syntax.go, names.go) come first, since the others need a query that runs. Value
// checks compare each test with the profile of its column, coverage checks compare the query's
// reading with the question's, and package skeleton judges its structure. A finding may carry its
// own repair, as edits of the text; repair.go applies these and checks again.
package check

import (
	"context"
	"slices"
	"sync"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/dataset"
	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/check/finding"
	"trialbot/pipeline/skeleton"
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
	Open        []Finding // what remains after repair, with offsets into Fixed if there is one
	// Comparison says whether the query as given says what the question says.
	Comparison Comparison
}

// Wrong reports whether the query as given has an error.
func (r Report) Wrong() bool { return Errors(r.Findings) > 0 }

// Errors counts the findings that are errors rather than cautions.
func Errors(findings []Finding) int {
	n := 0
	for _, f := range findings {
		if f.Severity == finding.Error {
			n++
		}
	}
	return n
}

// Checker checks queries on one data set. It is safe for concurrent use.
type Checker struct {
	db        *dataset.DB
	profile   *profile.Profile
	structure *skeleton.Checker
	indexes   sync.Map // *profile.Column to a func() *index
}

// New returns a checker for db.
func New(db *dataset.DB, p *profile.Profile) *Checker {
	return &Checker{db: db, profile: p, structure: skeleton.New(db, p)}
}

// Check checks sql as an answer to question, of which asked is the grounding. With no question,
// asked may be nil, and the query is checked against the data alone.
func (c *Checker) Check(ctx context.Context, question string, asked *ground.Result, sql string) Report {
	if asked == nil {
		asked = &ground.Result{}
	}
	return c.inspect(ctx, question, asked, sql).repair(ctx)
}

// inspection is the findings in one version of a query.
type inspection struct {
	*Checker
	question string
	asked    *ground.Result
	sql      string

	query      *sqltree.Query // nil if it does not parse
	conditions map[ast.Expr]*reading.Condition
	runs       bool
	findings   []Finding
	structural int // how many of the findings, at their end, are from package skeleton
	comparison Comparison
}

func (c *Checker) inspect(ctx context.Context, question string, asked *ground.Result, sql string) *inspection {
	in := &inspection{Checker: c, question: question, asked: asked, sql: sql}
	if in.findings = in.system(ctx); !in.runs {
		return in
	}
	in.conditions = map[ast.Expr]*reading.Condition{}
	var coverage []suspicion
	in.comparison, coverage = compare(asked, reading.FromQuery(in.query))
	in.findings = in.confirm(ctx, merge(slices.Concat(in.values(), in.counting()), coverage))
	own := in.findings
	for _, f := range c.structure.Check(ctx, skeleton.Input{Question: question, Asked: asked, Query: in.query}) {
		// A wrong value can make a sound structure look wrong, and its repair is the smaller one.
		explained := (f.Fix != nil || f.Rule == "contradiction") && slices.ContainsFunc(own, func(o Finding) bool {
			return o.Severity == finding.Error && o.Fix != nil && f.Start < o.End && o.Start < f.End
		})
		if !explained {
			in.findings, in.structural = append(in.findings, f), in.structural+1
		}
	}
	return in
}

// merge joins value and coverage findings. Where both concern one test, the value finding says
// what is wrong with it, and the coverage finding, which knows the question, how to repair it.
func merge(values, coverage []suspicion) []suspicion {
	var rest []suspicion
	for _, c := range coverage {
		covered := false
		for i := range values {
			v := &values[i]
			if !c.concerns(v.Finding) {
				continue
			}
			if c.Fix != nil {
				v.Fix = c.Fix
			}
			covered = covered || c.Kind == finding.Value && v.graver(c)
		}
		if !covered {
			rest = append(rest, c)
		}
	}
	return append(values, rest...)
}
