package reading

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
)

// rowSource is the FROM and WHERE of a SELECT, with the subqueries in FROM spelt out.
type rowSource struct {
	tables    []*sqltree.Source
	conjuncts []ast.Expr
	distinct  []*profile.Column // the columns by which a subquery in FROM drops repeated rows
}

func (r *sqlReader) rows(s *sqltree.Scope) *rowSource {
	rows := &rowSource{}
	r.gather(s, rows, nil)
	return rows
}

func (r *sqlReader) gather(s *sqltree.Scope, rows *rowSource, within []*sqltree.Scope) {
	for _, source := range s.Sources {
		if join := source.Node.Join; join != nil && join.Type&(ast.JoinLeft|ast.JoinRight|ast.JoinNatural) != 0 {
			r.need(false) // the ON of an outer join removes no rows
		} else {
			rows.conjuncts = append(rows.conjuncts, sqltree.Split(source.Node.On, ast.OpAnd)...)
		}
		if source.Table != nil {
			rows.tables = append(rows.tables, source)
			continue
		}
		inner := r.simple(source.Select)
		if !r.need(inner != nil && !slices.Contains(within, inner)) {
			continue
		}
		r.need(inner.Select.Limit == nil && inner.Select.Having == nil)
		r.gather(inner, rows, append(within, inner))
		var distinct []ast.Expr
		for _, e := range inner.Select.GroupBy {
			distinct = append(distinct, r.term(inner, e))
		}
		for _, out := range inner.Outputs {
			if inner.Select.Distinct == ast.DistinctDistinct {
				distinct = append(distinct, out.Expr)
			}
			r.need(inner.Select.GroupBy != nil || len(sqltree.Aggregates(out.Expr)) == 0)
		}
		for _, e := range distinct {
			if g, ok := r.group(e); r.need(ok) {
				rows.distinct = append(rows.distinct, g.Column)
			}
		}
	}
	rows.conjuncts = append(rows.conjuncts, sqltree.Split(s.Select.Where, ast.OpAnd)...)
}

// filters reads the conjuncts, other than those that join the tables along their keys.
func (r *sqlReader) filters(rows *rowSource) []Filter {
	var filters []Filter
	var seen []*profile.Table
	joins := 0
	for _, source := range rows.tables {
		r.need(!slices.Contains(seen, source.Table))
		seen = append(seen, source.Table)
		if len(source.Node.Using) == 1 {
			joins++
		}
	}
	for _, e := range rows.conjuncts {
		if a, b := r.equated(e); a != nil && r.joined(a.Column, b.Column) {
			joins++
			continue
		}
		filters = append(filters, Filter{Expr: e, Condition: r.condition(e, true)})
	}
	r.need(joins == len(rows.tables)-1)
	r.separate(filters)
	return filters
}

// separate marks as Ever the subqueries on a table that several of them test, since each may be
// met by a different row of it.
func (r *sqlReader) separate(filters []Filter) {
	tested := map[*profile.Table][]int{}
	for i, f := range filters {
		leaves := f.Condition.Leaves()
		if len(sqltree.Find[*ast.SelectStmt](f.Expr)) == 1 && f.Condition.Op != Ever && f.Condition.Op != Never && len(leaves) > 0 && leaves[0].Column != nil {
			tested[leaves[0].Column.Table] = append(tested[leaves[0].Column.Table], i)
		}
	}
	for _, places := range tested {
		for _, i := range places {
			if len(places) > 1 {
				filters[i].Condition = r.at(filters[i].Expr, &Condition{Op: Ever, Parts: []*Condition{filters[i].Condition}})
			}
		}
	}
}

// equated returns the columns of "a = b", where they are read from different sources.
func (r *sqlReader) equated(e ast.Expr) (a, b *sqltree.Ref) {
	eq, ok := sqltree.Unparen(e).(*ast.BinaryExpr)
	if !ok || eq.Op != ast.OpEq {
		return nil, nil
	}
	x, y := r.q.RefsIn(eq.X), r.q.RefsIn(eq.Y)
	if len(x) != 1 || len(y) != 1 || x[0].Origin == y[0].Origin || r.plain(eq.X) == nil || r.plain(eq.Y) == nil {
		return nil, nil
	}
	return x[0], y[0]
}

// joined reports whether a and b, of different tables, refer to each other or to the same key.
func (r *sqlReader) joined(a, b *profile.Column) bool {
	targets := func(c *profile.Column) []*profile.Column {
		found := []*profile.Column{c}
		for _, j := range r.q.Profile.Joins {
			if j.From == c {
				found = append(found, j.To)
			}
		}
		return found
	}
	ofB := targets(b)
	return a.Table != b.Table && slices.ContainsFunc(targets(a), func(c *profile.Column) bool { return slices.Contains(ofB, c) })
}

// membership reads "x IN (SELECT y …)".
func (r *sqlReader) membership(e *ast.InExpr, holds bool) *Condition {
	s := r.simple(e.Select)
	if s == nil || len(s.Outputs) != 1 {
		return nil
	}
	return r.related(r.plain(e.X), r.plain(s.Outputs[0].Expr), s, r.rows(s), holds)
}

// existence reads "EXISTS (SELECT … WHERE y = outer.x …)".
func (r *sqlReader) existence(e *ast.ExistsExpr, holds bool) *Condition {
	s := r.simple(e.Select)
	if s == nil || slices.ContainsFunc(s.Outputs, func(o sqltree.Output) bool { return len(sqltree.Aggregates(o.Expr)) > 0 }) {
		return nil
	}
	rows := r.rows(s)
	for i, conjunct := range rows.conjuncts {
		outer, inner := r.equated(conjunct)
		if outer != nil && slices.Contains(rows.tables, outer.Origin) {
			outer, inner = inner, outer
		}
		if outer != nil && !slices.Contains(rows.tables, outer.Origin) && slices.Contains(rows.tables, inner.Origin) {
			rows.conjuncts = slices.Delete(rows.conjuncts, i, i+1)
			return r.related(outer.Column, inner.Column, s, rows, holds)
		}
	}
	return nil
}

// related reads a subquery that is tied to the outer row by outer = inner. A test on another
// table stands as it is, for "has a row there that meets it".
func (r *sqlReader) related(outer, inner *profile.Column, s *sqltree.Scope, rows *rowSource, holds bool) *Condition {
	if outer == nil || inner == nil || s.Select.GroupBy != nil || s.Select.Having != nil || s.Select.Limit != nil {
		return nil
	}
	sameEntity := outer == inner && outer == outer.Table.Key
	if !sameEntity && !r.joined(outer, inner) {
		return nil
	}
	for _, e := range rows.conjuncts {
		if slices.ContainsFunc(r.q.RefsIn(e), func(ref *sqltree.Ref) bool { return !slices.Contains(rows.tables, ref.Origin) }) {
			return nil
		}
	}
	c := withoutGuards(conjoin(conditionsOf(r.filters(rows))...), inner)
	if c == nil {
		c = not(&Condition{Op: Blank, Column: inner})
	}
	switch {
	case !holds:
		return &Condition{Op: Never, Parts: []*Condition{c}}
	case sameEntity:
		return &Condition{Op: Ever, Parts: []*Condition{c}}
	}
	return c
}
