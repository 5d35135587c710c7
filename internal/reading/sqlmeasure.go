package reading

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
)

var aggregates = map[string]Func{"sum": Sum, "total": Sum, "avg": Average, "median": Median, "min": Min, "max": Max}

func (r *sqlReader) addMeasure(e ast.Expr, rows *rowSource) {
	if m, ok := r.measure(e, rows); r.need(ok) {
		r.Measures = append(r.Measures, m)
	}
}

func (r *sqlReader) measure(e ast.Expr, rows *rowSource) (Measure, bool) {
	e = r.unrounded(e)
	call := sqltree.Aggregate(e)
	if call == nil {
		return r.share(e, rows)
	}
	if column, part, ok := r.count(call, rows); ok {
		m := Measure{Func: Count, Column: column}
		if call.Distinct && part == nil {
			g, _ := r.group(call.Args[0])
			m.Same = g.Same
		}
		return m, part == nil
	}
	f := aggregates[strings.ToLower(call.Name.Name)]
	if f == "" || len(call.Args) != 1 || call.Filter != nil || call.Distinct {
		return Measure{}, false
	}
	column := r.plain(call.Args[0])
	if column != nil && f != Min && f != Max {
		r.weigh(column.Table, rows)
	}
	return Measure{Func: f, Column: column}, column != nil
}

// weigh notes whether each of a table's entities, or other units, is taken once.
func (r *sqlReader) weigh(t *profile.Table, rows *rowSource) {
	once := slices.ContainsFunc(rows.distinct, func(c *profile.Column) bool { return isUnit(t, c) })
	r.need(once || len(rows.distinct) == 0)
	if !once && t.Repeats() {
		r.Whole, r.PerRow = false, true
	}
}

func isUnit(t *profile.Table, c *profile.Column) bool {
	return c == t.Key || slices.ContainsFunc(t.Units, func(u profile.Unit) bool { return u.Key == c })
}

// unrounded strips what only changes how a number is shown.
func (r *sqlReader) unrounded(e ast.Expr) ast.Expr {
	for {
		e = r.q.Expand(e)
		if call := sqltree.Call(e, "round"); call != nil && len(call.Args) > 0 {
			e = call.Args[0]
		} else if call := sqltree.Call(e, "nullif", "coalesce", "ifnull"); call != nil && len(call.Args) == 2 && r.isNumber(call.Args[1], 0) {
			e = call.Args[0]
		} else if cast, ok := e.(*ast.CastExpr); ok {
			e = cast.X
		} else {
			return e
		}
	}
}

// count reads a count of rows or of a column's distinct values; part is any test that limits it.
func (r *sqlReader) count(call *ast.FuncCall, rows *rowSource) (column *profile.Column, part *Condition, ok bool) {
	if call == nil || len(call.Args) > 1 || call.Distinct && len(call.Args) == 0 {
		return nil, nil, false
	}
	if call.Filter != nil {
		part = r.condition(call.Filter, true)
	}
	var counted ast.Expr
	if len(call.Args) == 1 {
		counted = r.q.Expand(call.Args[0])
	}
	summed := sqltree.Call(call, "sum", "total") != nil
	if !summed && sqltree.Call(call, "count") == nil {
		return nil, nil, false
	}
	if c, is := counted.(*ast.CaseExpr); is && c.Operand == nil && len(c.Whens) == 1 && r.plain(c) == nil && (c.Else == nil || summed && r.isNumber(c.Else, 0)) {
		part, counted = All(part, r.condition(c.Whens[0].When, true)), c.Whens[0].Then
	} else if x, _ := sqltree.Operands(counted); x != nil && summed {
		part, counted = All(part, r.condition(counted, true)), nil
	}
	if counted != nil && !r.isNumber(counted, 1) {
		g, ok := r.group(counted)
		if column = g.Column; !ok || g.ByYear || summed {
			return nil, nil, false
		}
		if call.Distinct {
			return column, part, true
		}
		if column.Blank > 0 && !isUnit(column.Table, column) {
			part = All(part, not(&Condition{Op: Blank, Column: column}))
		}
	}
	// Rows are counted, which a subquery may have made one for each value of a column.
	for _, c := range rows.distinct {
		if isUnit(c.Table, c) || len(rows.distinct) == 1 {
			return c, part, true
		}
	}
	return nil, part, len(rows.distinct) == 0
}

// share reads "100.0 * part / whole", with the 100 in any place.
func (r *sqlReader) share(e ast.Expr, rows *rowSource) (Measure, bool) {
	var above, below []ast.Expr
	scale := 1.0
	var factor func(e ast.Expr)
	factor = func(e ast.Expr) {
		e = r.unrounded(e)
		b, _ := e.(*ast.BinaryExpr)
		n, constant := r.number(e)
		switch {
		case constant:
			scale *= n
		case b != nil && b.Op == ast.OpMul && !r.exhausted():
			factor(b.X)
			factor(b.Y)
		case b != nil && b.Op == ast.OpDiv:
			factor(b.X)
			below = append(below, r.unrounded(b.Y))
		default:
			above = append(above, e)
		}
	}
	factor(e)
	if scale != 100 || len(above) != 1 || len(below) != 1 {
		return Measure{}, false
	}
	column, part, ok := r.count(sqltree.Aggregate(above[0]), rows)
	of, limit, okWhole := r.count(sqltree.Aggregate(below[0]), rows)
	if !ok || !okWhole || part == nil || limit != nil || of != column {
		return Measure{}, false
	}
	if column == nil && r.Table != nil {
		r.weigh(r.Table, rows)
	}
	r.need(!slices.ContainsFunc(part.Leaves(), func(c *Condition) bool { return c.Op == Opaque }))
	return Measure{Func: Share, Column: column, Part: part}, true
}
