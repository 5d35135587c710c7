package reading

import (
	"math"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqleval"
	"trialbot/internal/sqltree"
)

// sampleSize is how many of a column's values show what an expression does to it.
const sampleSize = 200

// plain returns the column that e stands for, as it is, tidied or read as a number, or nil.
func (r *sqlReader) plain(e ast.Expr) *profile.Column {
	if e == nil {
		return nil
	}
	if c := r.q.Column(e); c != nil {
		return c
	}
	if picked := r.picked(e); picked != nil {
		return r.plain(picked)
	}
	x := sqleval.Compile(r.q, e)
	if x == nil || x.Column == nil || isTest(r.q.Expand(e)) {
		return nil
	}
	numbers, dropped := 0, 0
	for _, v := range sample(x.Column) {
		got := x.Of(sqleval.Cell(x.Column, v.Text))
		want, isNumber := x.Column.NumberIn(v.Text)
		n, gaveNumber := x.Column.NumberIn(got.String())
		_, cast := got.Number()
		if cast || x.Column.Kind == profile.Number {
			if isNumber && (!gaveNumber || n != want) || x.Column.Kind == profile.Date {
				return nil
			}
			numbers++
		} else if !got.Null() && Fold(got.String()) != Fold(v.Text) || got.Null() && isNumber {
			return nil
		} else if got.Null() {
			dropped++
		}
	}
	if dropped > 0 && numbers == 0 || numbers > 0 && sqltree.Call(r.q.Expand(e), "length", "instr") != nil {
		return nil
	}
	return x.Column
}

// picked returns x if e names the MIN(x) or MAX(x) by which a subquery takes one value for each entity.
func (r *sqlReader) picked(e ast.Expr) ast.Expr {
	call := sqltree.Call(r.q.Expand(e), "min", "max")
	if call == nil || len(call.Args) != 1 || r.q.ScopeOf(call) == r.q.ScopeOf(e) {
		return nil
	}
	s := r.q.ScopeOf(call)
	for _, term := range s.Select.GroupBy {
		if key := r.plain(r.term(s, term)); key != nil && isUnit(key.Table, key) {
			return call.Args[0]
		}
	}
	return nil
}

func sample(c *profile.Column) []profile.Value { return c.Values[:min(len(c.Values), sampleSize)] }

func isTest(e ast.Expr) bool {
	x, _ := sqltree.Operands(e)
	return x != nil
}

// group reads a column, its year, or a CASE that gives some of its spellings another's name.
func (r *sqlReader) group(e ast.Expr) (Group, bool) {
	if c := r.plain(e); c != nil || e == nil {
		return Group{Column: c}, c != nil
	}
	if c, length := r.datePrefix(e); c != nil {
		return Group{Column: c, ByYear: length == len("2006")}, length == len("2006") || length >= len("2006-01-02")
	}
	merge, ok := r.q.Expand(e).(*ast.CaseExpr)
	if !ok {
		return Group{}, false
	}
	x, c := sqleval.Compile(r.q, merge), r.plain(merge.Else)
	if x == nil || c == nil || c.Kind == profile.Number {
		return Group{}, false
	}
	g := Group{Column: c}
	for _, v := range c.Values {
		name, own := x.Of(sqleval.Cell(c, v.Text)).String(), profile.Trim(v.Text)
		if profile.Trim(name) == own {
			continue
		}
		at := slices.IndexFunc(g.Same, func(same []string) bool { return same[0] == name })
		if at < 0 {
			at, g.Same = len(g.Same), append(g.Same, []string{name})
		}
		g.Same[at] = append(g.Same[at], own)
	}
	return g, true
}

// datePrefix returns the Date column of which e gives the first characters, and how many.
func (r *sqlReader) datePrefix(e ast.Expr) (*profile.Column, int) {
	e = r.q.Expand(e)
	if cast, ok := e.(*ast.CastExpr); ok {
		if c, length := r.datePrefix(cast.X); length == len("2006") {
			return c, length
		}
	}
	var date ast.Expr
	length := 0
	if call := sqltree.Call(e, "substr", "substring"); call != nil && len(call.Args) == 3 && r.isNumber(call.Args[1], 1) {
		date = call.Args[0]
		length, _ = r.integer(call.Args[2])
	} else if call := sqltree.Call(e, "strftime"); call != nil && len(call.Args) == 2 {
		format, _ := r.q.Constant(call.Args[0])
		date, length = call.Args[1], map[string]int{"%Y": 4, "%Y-%m": 7, "%Y-%m-%d": 10}[format.Value]
	} else if call := sqltree.Call(e, "date"); call != nil && len(call.Args) == 1 {
		date, length = call.Args[0], 10
	} else {
		date, length = e, math.MaxInt
	}
	if length <= 0 {
		return nil, 0
	}
	if c := r.plain(date); c != nil && c.Kind == profile.Date {
		return c, length
	}
	return nil, 0
}

func (r *sqlReader) number(e ast.Expr) (float64, bool) {
	if e == nil {
		return 0, false
	}
	v, _ := sqleval.Constant(r.q, e)
	return v.Number()
}

func (r *sqlReader) isNumber(e ast.Expr, want float64) bool {
	n, ok := r.number(e)
	return ok && n == want
}

// PlainColumn returns the column that e stands for, as it is, tidied or read as a number, or nil.
func PlainColumn(q *sqltree.Query, e ast.Expr) *profile.Column { return newSQLReader(q).plain(e) }
