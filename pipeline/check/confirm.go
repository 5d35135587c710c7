package check

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/sqltree"
	"trialbot/pipeline/check/finding"
)

// Limits on running a query to confirm a finding. Beyond them, the finding is taken to matter.
const (
	smallRows   = 5000 // the rows of its tables, multiplied
	maxConfirms = 6
)

// suspicion is a finding before it is confirmed.
type suspicion struct {
	Finding
	// ifItMatters marks an error that is only a caution if its repair leaves the answer as it is,
	// such as a missed spelling in rows that other conditions rule out anyway.
	ifItMatters bool
	givenRows   bool       // and then only if that answer has rows, since any condition suits an empty one
	tests       []ast.Expr // of a coverage finding: the tests that it would replace
}

func certain(f Finding) suspicion  { return suspicion{Finding: f} }
func doubtful(f Finding) suspicion { return suspicion{Finding: f, ifItMatters: true} }

func (s suspicion) concerns(f Finding) bool {
	return slices.ContainsFunc(s.tests, func(e ast.Expr) bool { return e.Pos() <= f.Start && f.End <= e.End() })
}

// graver reports whether s is at least as grave as other.
func (s suspicion) graver(other suspicion) bool {
	return other.Severity == finding.Caution || s.Severity == finding.Error && (other.ifItMatters || !s.ifItMatters)
}

func (in *inspection) confirm(ctx context.Context, suspicions []suspicion) []Finding {
	var findings []Finding
	var before map[string]int
	tried := 0
	// An answer that is wrong anyway says nothing about what matters.
	telling := in.small() && !slices.ContainsFunc(suspicions, func(s suspicion) bool { return s.Severity == finding.Error && !s.ifItMatters })
	for _, s := range suspicions {
		if s.ifItMatters && s.Severity == finding.Error && s.Fix != nil && tried < maxConfirms && telling {
			if tried++; tried == 1 {
				before = in.answer(ctx, in.sql)
			}
			if before != nil && (len(before) > 1 || !s.givenRows) && maps.Equal(before, in.answer(ctx, sqltree.Apply(in.sql, s.Fix...))) {
				s.Severity, s.Fix = finding.Caution, nil
				s.Message += " With the present data, that does not change the answer."
			}
		}
		findings = append(findings, s.Finding)
	}
	return findings
}

// small reports whether the query is sure to be quick.
func (in *inspection) small() bool {
	for _, s := range in.query.Scopes {
		rows := 1
		for _, source := range s.Sources {
			if source.Open || s.Stmt.With != nil && s.Stmt.With.Recursive || source.Table != nil && source.Table.View {
				return false
			}
			if source.Table != nil {
				rows *= max(source.Table.Rows, 1)
			}
			if rows > smallRows {
				return false
			}
		}
	}
	return true
}

// answer returns how often each row is in a query's result, or nil if it fails.
func (in *inspection) answer(ctx context.Context, sql string) map[string]int {
	result, err := in.db.Query(ctx, sql)
	if err != nil || result.Cut() {
		return nil
	}
	rows := map[string]int{"": 1} // so that no rows differ from a failure
	for _, row := range result.Rows {
		rows[fmt.Sprintf("%#v", row)]++
	}
	return rows
}
