package reading

import (
	"slices"
	"strconv"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
)

// countedGroups returns the subquery of "SELECT COUNT(*) FROM (… GROUP BY … HAVING …)", or nil.
func (r *sqlReader) countedGroups(s *sqltree.Scope) *sqltree.Scope {
	if len(s.Outputs) != 1 || len(s.Sources) != 1 || s.Select.Where != nil || s.Select.GroupBy != nil {
		return nil
	}
	count, inner := sqltree.Call(s.Outputs[0].Expr, "count"), r.simple(s.Sources[0].Select)
	if count == nil || !count.Star || inner == nil || inner.Select.GroupBy == nil || inner.Select.Limit != nil {
		return nil
	}
	if len(sqltree.Aggregates(inner.Select)) == 0 {
		return nil // it counts distinct values
	}
	return inner
}

// collapsed returns x if e is the MIN(x), MAX(x) or GROUP_CONCAT(x) that a list grouped by entity
// shows under the column's own name.
func (r *sqlReader) collapsed(s *sqltree.Scope, e ast.Expr) *profile.Column {
	call := sqltree.Call(e, "min", "max", "group_concat")
	if call == nil || len(call.Args) != 1 || len(s.Select.GroupBy) != 1 || s.Select.Having != nil {
		return nil
	}
	key, column := r.plain(r.term(s, s.Select.GroupBy[0])), r.plain(call.Args[0])
	named := func(out sqltree.Output) bool { return out.Expr == e && out.Name == column.Name }
	if key == nil || key != key.Table.Key || column == nil || !slices.ContainsFunc(s.Outputs, named) {
		return nil
	}
	return column
}

// result reads what the outermost SELECT makes of its rows.
func (r *sqlReader) result(s *sqltree.Scope, rows *rowSource) {
	sel := s.Select
	var measured []ast.Expr
	for _, out := range s.Outputs {
		switch e := out.Expr; {
		case out.Column != nil:
			r.show(out.Column)
		case r.collapsed(s, e) != nil:
			r.show(r.collapsed(s, e))
		case e != nil && len(sqltree.Aggregates(e)) > 0:
			measured = append(measured, e)
		default:
			if g, ok := r.group(e); r.need(ok && (!g.ByYear || len(sel.GroupBy) > 0)) {
				r.show(g.Column)
			}
		}
	}
	for _, e := range sel.GroupBy {
		if g, ok := r.group(r.term(s, e)); r.need(ok) && !slices.ContainsFunc(r.Groups, func(o Group) bool { return o.Column == g.Column && o.ByYear == g.ByYear }) {
			r.Groups = append(r.Groups, g)
		}
	}
	for _, e := range measured {
		r.addMeasure(e, rows)
	}
	r.having(sel.Having, rows)
	r.order(s, rows)
	r.limit(sel.Limit)
	r.subject()

	if len(r.Measures) > 0 {
		r.Show = slices.DeleteFunc(r.Show, func(c *profile.Column) bool {
			return slices.ContainsFunc(r.Groups, func(g Group) bool { return g.Column == c })
		})
		return
	}
	// With nothing measured, DISTINCT and GROUP BY only drop repeats.
	distinct := sel.Distinct == ast.DistinctDistinct || len(r.Groups) > 0 || len(rows.distinct) > 0
	r.Values = distinct && len(r.Show) > 0 && r.Table != nil && !slices.Contains(r.Show, r.Table.Key)
	for _, g := range r.Groups {
		r.need(!g.ByYear && slices.Contains(r.Show, g.Column))
	}
	r.Groups = nil
}

func (r *sqlReader) show(c *profile.Column) {
	if !slices.Contains(r.Show, c) {
		r.Show = append(r.Show, c)
	}
}

// subject takes, of several joined tables, the one that is measured or shown first.
func (r *sqlReader) subject() {
	switch {
	case len(r.Measures) > 0 && r.Measures[0].Column != nil:
		r.Table = r.Measures[0].Column.Table
	case len(r.Measures) == 0 && len(r.Show) > 0:
		r.Table = r.Show[0].Table
	}
}

// term resolves a GROUP BY or ORDER BY term, which may be the number of a result column.
func (r *sqlReader) term(s *sqltree.Scope, e ast.Expr) ast.Expr {
	if n, ok := r.integer(e); ok && n >= 1 && n <= len(s.Outputs) && s.Outputs[n-1].Expr != nil {
		return s.Outputs[n-1].Expr
	}
	return e
}

func (r *sqlReader) integer(e ast.Expr) (int, bool) {
	literal, _ := r.q.Constant(e)
	n, err := strconv.Atoi(literal.Value)
	return n, literal.Number && err == nil
}

func (r *sqlReader) having(e ast.Expr, rows *rowSource) {
	if e == nil {
		return
	}
	b, ok := sqltree.Unparen(e).(*ast.BinaryExpr)
	if !r.need(ok && comparisons[b.Op] != "") {
		return
	}
	literal, _ := r.q.Constant(b.Y)
	if n, err := strconv.ParseFloat(literal.Value, 64); r.need(err == nil && literal.Number && r.firstMeasure(b.X, rows)) {
		r.Having = &Threshold{Op: comparisons[b.Op], Number: n}
	}
}

// firstMeasure reports whether e is the first measure, and makes it so if none is shown.
func (r *sqlReader) firstMeasure(e ast.Expr, rows *rowSource) bool {
	m, ok := r.measure(e, rows)
	if ok && len(r.Measures) == 0 {
		r.Measures = []Measure{m}
	}
	return ok && r.measureKey(m) == r.measureKey(r.Measures[0])
}

// order reads the first sort term; later ones only break ties.
func (r *sqlReader) order(s *sqltree.Scope, rows *rowSource) {
	for _, term := range s.Select.OrderBy {
		e, descending := r.q.Expand(r.term(s, term.Expr)), term.Order == ast.SortDesc
		if _, _, blanksLast := r.nullTest(e); blanksLast {
			continue
		}
		if column := r.collapsed(s, e); column != nil {
			r.need(column.PerEntity || descending == (sqltree.Call(e, "max") != nil))
			r.Order = &Order{Column: column, Descending: descending}
		} else if len(sqltree.Aggregates(e)) > 0 {
			if r.need(r.firstMeasure(e, rows)) {
				r.Order = &Order{Descending: descending}
			}
		} else if g, ok := r.group(e); r.need(ok) {
			r.Order = &Order{Column: g.Column, Descending: descending}
		}
		return
	}
}

func (r *sqlReader) limit(l *ast.Limit) {
	if l == nil {
		return
	}
	if n, ok := r.integer(l.Count); r.need(ok && n != 0 && l.Offset == nil) {
		r.Limit = max(n, 0)
	}
}

// extreme reads "x = (SELECT MAX(x) … the same rows)" as the first in order of x, with its ties.
func (r *sqlReader) extreme(rows *rowSource) {
	for i, f := range r.Filters {
		b, ok := sqltree.Unparen(f.Expr).(*ast.BinaryExpr)
		if !ok || b.Op != ast.OpEq || len(r.Measures) > 0 || r.Limit > 0 {
			continue
		}
		subquery, ok := sqltree.Unparen(b.Y).(*ast.SubqueryExpr)
		if !ok {
			continue
		}
		s := r.simple(subquery.Select)
		if s == nil || len(s.Outputs) != 1 || s.Select.GroupBy != nil {
			continue
		}
		call, column := sqltree.Call(s.Outputs[0].Expr, "min", "max"), r.plain(b.X)
		if call == nil || len(call.Args) != 1 || column == nil || r.plain(call.Args[0]) != column {
			continue
		}
		others, inner := slices.Delete(slices.Clone(r.Filters), i, i+1), r.rows(s)
		own := func(filters []Filter) *Condition { return withoutGuards(All(conditionsOf(filters)...), column) }
		if len(inner.tables) == len(rows.tables) && Same(own(others), own(r.filters(inner))) {
			r.Filters, r.Limit = others, 1
			r.Order = &Order{Column: column, Descending: sqltree.Call(call, "max") != nil}
			return
		}
	}
}
