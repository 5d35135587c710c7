package explain

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
)

// whole reports whether the reading may stand for the query. To compare meanings, a reading passes
// over some details that still change the figures or the rows, and an explanation must not.
func whole(parsed *reading.Parsed) bool {
	if !parsed.Whole {
		return false
	}
	top := parsed.Query.First(parsed.Query.Root)
	return !truncates(top) && !picks(parsed.Query, top) && !countsPairs(parsed, top) && joinsSpeak(parsed)
}

// truncates reports whether a figure is cut to a whole number.
func truncates(top *sqltree.Scope) bool {
	return slices.ContainsFunc(sqltree.Find[*ast.CastExpr](top.Select), func(cast *ast.CastExpr) bool {
		return len(sqltree.Aggregates(cast.X)) > 0 && strings.Contains(strings.ToLower(cast.Type.Name), "int")
	})
}

// picks reports whether the lowest or highest of an entity's values is used, other than in a measure.
func picks(q *sqltree.Query, top *sqltree.Scope) bool {
	return slices.ContainsFunc(q.Refs, func(ref *sqltree.Ref) bool {
		picked := sqltree.Call(ref.Expr, "min", "max")
		if picked == nil || ref.Source == nil || isNullTest(q.Parent(ref.Node)) {
			return false
		}
		measured := slices.ContainsFunc(sqltree.Aggregates(top.Select), func(f *ast.FuncCall) bool { return within(ref.Node, f) })
		return !measured && slices.ContainsFunc(q.RefsIn(picked), func(of *sqltree.Ref) bool { return !of.Column.PerEntity })
	})
}

// countsPairs reports whether the rows of a subquery are counted, of which an entity can have several.
func countsPairs(parsed *reading.Parsed, top *sqltree.Scope) bool {
	q := parsed.Query
	if parsed.CountGroups || len(top.Sources) != 1 || top.Sources[0].Select == nil || len(parsed.Measures) != 1 ||
		!slices.ContainsFunc(sqltree.Aggregates(top.Select), func(f *ast.FuncCall) bool { return len(f.Args) == 0 }) {
		return false
	}
	inner := q.First(top.Sources[0].Select)
	var terms []ast.Expr
	for _, e := range inner.Select.GroupBy {
		terms = append(terms, Term(q, inner, e))
	}
	for _, out := range inner.Outputs {
		if inner.Select.Distinct == ast.DistinctDistinct {
			terms = append(terms, out.Expr)
		}
	}
	return slices.ContainsFunc(terms, func(e ast.Expr) bool {
		return e == nil || slices.ContainsFunc(q.RefsIn(e), func(ref *sqltree.Ref) bool {
			return ref.Column != parsed.Measures[0].Column && !slices.ContainsFunc(parsed.Groups, func(g reading.Group) bool { return g.Column == ref.Column })
		})
	})
}

// joinsSpeak reports whether the words of the reading account for the query's joins: another table
// is mentioned, and no figure counts a row once for each of its matches there.
func joinsSpeak(parsed *reading.Parsed) bool {
	others := otherTables(parsed)
	if len(others) == 0 {
		return true
	}
	mentioned := slices.Clone(parsed.Show)
	for _, c := range parsed.Where.Leaves() {
		mentioned = append(mentioned, c.Column)
	}
	for _, g := range parsed.Groups {
		mentioned = append(mentioned, g.Column)
	}
	if parsed.Order != nil {
		mentioned = append(mentioned, parsed.Order.Column)
	}
	if !slices.ContainsFunc(mentioned, func(c *profile.Column) bool { return c != nil && c.Table != parsed.Table }) {
		return false
	}
	weighed := slices.ContainsFunc(parsed.Measures, func(m reading.Measure) bool {
		return m.Column == nil || m.Func == reading.Sum || m.Func == reading.Average || m.Func == reading.Median
	})
	once := slices.ContainsFunc(parsed.Query.Scopes[1:], func(s *sqltree.Scope) bool {
		return len(s.Sources) > 1 && s.Select.Distinct == ast.DistinctDistinct
	})
	// A table that the subject refers to, directly or not, has at most one match.
	reached := []*profile.Table{parsed.Table}
	for i := 0; i < len(reached); i++ {
		for _, j := range parsed.Query.Profile.Joins {
			if j.From.Table == reached[i] && slices.Contains(others, j.To.Table) && !slices.Contains(reached, j.To.Table) {
				reached = append(reached, j.To.Table)
			}
		}
	}
	return !weighed || once || len(reached) > len(others)
}

// otherTables returns the tables that the query joins to its subject.
func otherTables(parsed *reading.Parsed) []*profile.Table {
	var tables []*profile.Table
	for _, s := range parsed.Query.Scopes {
		for _, source := range s.Sources {
			if t := source.Table; t != nil && t != parsed.Table && len(s.Sources) > 1 && s.Outer == nil && !slices.Contains(tables, t) {
				tables = append(tables, t)
			}
		}
	}
	return tables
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
