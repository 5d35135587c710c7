// Package explain puts SQL into plain words, whoever wrote it. What it cannot word, it quotes.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
)

// wording is what the words for a condition depend on.
type wording struct {
	subject *profile.Table       // columns of other tables are named with their table
	fromSQL bool                 // a condition's Phrase is SQL, which can be quoted
	hints   []*reading.Condition // the question's own tests, whose terms may sum up a list of values
}

// Lines says what a query does: its unit, each condition, its grouping, order and limit. They end
// with the substitutions of asked, which may be nil, as far as the query bears them out.
func Lines(parsed *reading.Parsed, asked *ground.Result) []string {
	w := wording{subject: parsed.Table, fromSQL: true}
	if asked != nil {
		w.hints = asked.Where.Leaves()
	}
	var lines []string
	if whole(parsed) {
		lines = w.lines(parsed)
	} else {
		for _, clause := range w.statement(parsed.Query, parsed.Query.Root) {
			lines = append(lines, Capital(clause))
		}
		if parsed.PerRow {
			lines = append(lines, fmt.Sprintf("Each row counts, so a %s with several rows counts several times", parsed.Table.Noun))
		}
	}
	return append(lines, substitutions(parsed, asked)...)
}

// Standalone is a query put as one question.
type Standalone struct {
	Question string
	Parts    []string // a question for each of its conditions alone
	// Readable reports that nothing had to be quoted, so that the question can be asked as it is.
	Readable bool
}

// Question puts a query as one question that needs no thread.
func Question(parsed *reading.Parsed) Standalone {
	w := wording{subject: parsed.Table, fromSQL: true}
	var s Standalone
	if whole(parsed) {
		s.Question = w.question(&parsed.Reading)
	} else {
		s.Question = strings.Join(w.statement(parsed.Query, parsed.Query.Root), ", ")
	}
	s.Readable = whole(parsed) && !strings.Contains(s.Question, "`")
	if parsed.Table != nil {
		for _, c := range parsed.Where.Conjuncts() {
			s.Parts = append(s.Parts, w.question(&reading.Reading{Table: parsed.Table, Where: c}))
		}
	}
	return s
}

// Reading puts a reading as one question that needs no thread. r.Table must be set.
func Reading(r *reading.Reading) string { return wording{subject: r.Table}.question(r) }

// Condition words a condition, such as: Phase is "Phase 3". It returns "" for nil.
func Condition(c *reading.Condition) string {
	if c == nil {
		return ""
	}
	return wording{}.condition(c)
}

// Test words one test of a query, such as a conjunct of its WHERE clause.
func Test(q *sqltree.Query, e ast.Expr) string { return wording{fromSQL: true}.test(q, e) }

// whole reports whether the reading may stand for the query. A reading passes over some details
// that cannot change which question is answered, but that do change the figures or rows shown.
func whole(parsed *reading.Parsed) bool {
	if !parsed.Whole {
		return false
	}
	q := parsed.Query
	top := q.First(q.Root)
	for _, cast := range sqltree.Find[*ast.CastExpr](top.Select) {
		if len(sqltree.Aggregates(cast.X)) > 0 && strings.Contains(strings.ToLower(cast.Type.Name), "int") {
			return false
		}
	}
	// A subquery that picks one of an entity's values is worded only where that value is measured.
	for _, ref := range q.Refs {
		picked := sqltree.Call(ref.Expr, "min", "max")
		if picked == nil || ref.Source == nil || isNullTest(q.Parent(ref.Node)) {
			continue
		}
		for _, of := range q.RefsIn(picked) {
			if !of.Column.PerEntity && !slices.ContainsFunc(sqltree.Aggregates(top.Select), func(f *ast.FuncCall) bool { return within(ref.Node, f) }) {
				return false
			}
		}
	}
	// Rows of a subquery that keeps several columns distinct are no count of any one of them.
	counted := slices.ContainsFunc(sqltree.Aggregates(top.Select), func(f *ast.FuncCall) bool { return f.Star })
	for _, s := range q.Scopes {
		inFrom := slices.ContainsFunc(top.Sources, func(source *sqltree.Source) bool { return source.Select == s.Stmt })
		if counted && inFrom && s.Select.Distinct == ast.DistinctDistinct && len(parsed.Measures) == 1 && len(s.Outputs) > 1+len(parsed.Groups) {
			return false
		}
	}
	return true
}

func within(n, outer ast.Node) bool { return outer.Pos() <= n.Pos() && n.End() <= outer.End() }

func isNullTest(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.IsExpr:
		literal, ok := n.Y.(*ast.Literal)
		return ok && literal.Kind == ast.LitNull
	case *ast.NullCheckExpr:
		return true
	}
	return false
}

func substitutions(parsed *reading.Parsed, asked *ground.Result) []string {
	if asked == nil || len(asked.Substitutions) == 0 {
		return nil
	}
	same := reading.Same(asked.Where, parsed.Where)
	sql := reading.Fold(parsed.Query.SQL)
	borneOut := func(as string) bool {
		return same || strings.Contains(sql, reading.Fold(as)) || slices.ContainsFunc(parsed.Where.Leaves(), func(c *reading.Condition) bool {
			return slices.ContainsFunc(c.Values, func(v string) bool { return profile.Trim(v) == profile.Trim(as) })
		})
	}
	var lines []string
	for _, s := range asked.Substitutions {
		var as []string
		for _, text := range s.As {
			if quoted := "'" + profile.Trim(text) + "'"; borneOut(text) && !slices.Contains(as, quoted) {
				as = append(as, quoted)
			}
		}
		if more := len(as) - mostValues; more > 1 {
			as = append(as[:mostValues], fmt.Sprintf("%d more", more))
		}
		verb := "read as"
		if s.Also {
			verb = "also"
		}
		if line := fmt.Sprintf("%s: %s %s", s.Phrase, verb, Join(as, "and")); len(as) > 0 && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
