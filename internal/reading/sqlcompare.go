package reading

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqleval"
	"trialbot/internal/sqltree"
)

var (
	comparisons = map[ast.Operator]Op{ast.OpEq: Equal, ast.OpLt: Less, ast.OpLe: AtMost, ast.OpGt: Greater, ast.OpGe: AtLeast}
	mirrored    = map[Op]Op{Equal: Equal, Less: Greater, AtMost: AtLeast, Greater: Less, AtLeast: AtMost}
)

// test reads one comparison, or returns nil.
func (r *sqlReader) test(e ast.Expr, holds bool) *Condition {
	if c := r.blankness(e, holds); c != nil {
		return c
	}
	c, negated := r.bounds(e)
	x := sqleval.Compile(r.q, e)
	if c == nil && x != nil && x.Column != nil {
		c, negated = r.text(e, x)
	}
	if c == nil {
		return nil
	}
	column := c.Leaves()[0].Column
	if negated == holds {
		c = not(c)
	}
	// Not lets blanks through and the other tests do not; say so where the SQL does otherwise.
	blank := &Condition{Op: Blank, Column: column}
	switch passes := x != nil && blankGives(x, holds); {
	case column.Blank == 0 || passes == (negated == holds):
		return c
	case passes:
		return Any(c, blank)
	}
	return All(c, not(blank))
}

// blankGives reports whether the column's blank cells make x true or, if holds is false, false.
func blankGives(x *sqleval.Expr, holds bool) bool {
	var cell sqleval.Value
	if x.Column.BlankText {
		cell = sqleval.Text("")
	}
	v := x.Of(cell)
	return !v.Null() && v.True() == holds
}

// nullTest recognises the spellings of "x IS NULL" and its opposite.
func (r *sqlReader) nullTest(e ast.Expr) (x ast.Expr, null, ok bool) {
	switch e := sqltree.Unparen(e).(type) {
	case *ast.NullCheckExpr:
		return e.X, e.Test == ast.TestIsNull, true
	case *ast.IsExpr:
		literal, ok := e.Y.(*ast.Literal)
		return e.X, e.Not == e.Distinct, ok && literal.Kind == ast.LitNull
	}
	return nil, false, false
}

// aboutBlanks reports whether e only compares with NULL, empty text or a length of 0.
func (r *sqlReader) aboutBlanks(e ast.Expr) bool {
	if b, ok := sqltree.Unparen(e).(*ast.BinaryExpr); ok && (b.Op == ast.OpAnd || b.Op == ast.OpOr) {
		return r.aboutBlanks(b.X) && r.aboutBlanks(b.Y)
	}
	if _, _, ok := r.nullTest(e); ok {
		return true
	}
	x, y := sqltree.Operands(e)
	if in, ok := sqltree.Unparen(e).(*ast.InExpr); y == nil || ok && len(in.List) > 1 {
		return false
	}
	literal, ok := r.q.Constant(y)
	return ok && (strings.TrimSpace(literal.Value) == "" || literal.Value == "0" && sqltree.Call(x, "length") != nil)
}

// blankness reads a test of whether a column is blank, or returns nil.
func (r *sqlReader) blankness(e ast.Expr, holds bool) *Condition {
	if !r.aboutBlanks(e) {
		return nil
	}
	x := sqleval.Compile(r.q, e)
	if x == nil || x.Column == nil {
		// An expression that is not modelled, such as the year of a date, is NULL where its column is.
		subject, null, ok := r.nullTest(e)
		if !ok {
			return nil
		}
		g, ok := r.group(subject)
		return blankIf(ok, g.Column, null == holds)
	}
	// What cannot be read as a number counts as blank for a test on the number.
	passed, failed := false, false
	for _, v := range sample(x.Column) {
		if !slices.Contains(x.Column.Unreadable, v) {
			passes := x.Of(sqleval.Cell(x.Column, v.Text)).True()
			passed, failed = passed || passes, failed || !passes
		}
	}
	if !passed && !failed {
		passed = !x.Of(sqleval.Value{}).True()
	}
	onNull, onEmpty := x.Of(sqleval.Value{}).True(), x.Of(sqleval.Text("")).True()
	if x.Column.BlankText {
		r.need(onEmpty != passed)
	} else if onNull == passed && x.Column.Blank > 0 {
		return nil
	}
	return blankIf(passed != failed, x.Column, passed != holds)
}

func blankIf(ok bool, column *profile.Column, blank bool) *Condition {
	c := &Condition{Op: Blank, Column: column}
	switch {
	case !ok:
		return nil
	case blank:
		return c
	}
	return not(c)
}

// text reads a test as the stored values that pass it or, if it is negated, that fail it.
func (r *sqlReader) text(e ast.Expr, x *sqleval.Expr) (c *Condition, negated bool) {
	c = &Condition{Op: Is, Column: x.Column}
	subject, other := sqltree.Operands(e)
	sought := []ast.Expr{other}
	switch e := e.(type) {
	case *ast.BinaryExpr:
		if _, constant := sqleval.Constant(r.q, subject); subject != nil && constant {
			subject, other, sought = other, subject, []ast.Expr{subject}
		}
		negated = e.Op == ast.OpNe
		if call := sqltree.Call(subject, "instr"); call != nil && len(call.Args) == 2 && r.isNumber(other, 0) && (e.Op == ast.OpEq || e.Op == ast.OpNe || e.Op == ast.OpGt) {
			c.Op, subject, sought, negated = Has, call.Args[0], call.Args[1:], e.Op == ast.OpEq
		} else if e.Op != ast.OpEq && e.Op != ast.OpNe {
			return nil, false
		}
	case *ast.FuncCall:
		c.Op = Has
	case *ast.IsExpr:
		negated = e.Not != e.Distinct
	case *ast.InExpr:
		negated, sought = e.Not, e.List
	case *ast.LikeExpr:
		pattern, _ := sqleval.PatternOf(r.q, e)
		negated, sought, c.Terms = e.Not, nil, []string{pattern.Term()}
		if !pattern.Exact() {
			c.Op = Has
		}
		if !pattern.Exact() && !pattern.Anywhere() && !x.Column.Complete {
			return nil, false // the term alone would not say where it must stand
		}
	default:
		return nil, false
	}
	if subject == nil {
		return nil, false
	}
	for _, s := range sought {
		v, constant := sqleval.Constant(r.q, s)
		if !constant || v.Null() {
			return nil, false
		}
		c.Terms = append(c.Terms, v.String())
	}
	if _, named := r.group(subject); c.Op == Is && !named {
		return nil, false
	}
	c.Values = x.Outcome().Values(x.Column, !negated)
	if c.Op == Has {
		c.Terms[0] = strings.TrimFunc(c.Terms[0], func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|/+", r) })
		return c, negated
	}
	return splitAbsent(c), negated
}

// splitAbsent gives each member of a list that matches nothing a test of its own, so that it is not lost.
func splitAbsent(c *Condition) *Condition {
	if len(c.Terms) < 2 {
		return c
	}
	found := map[string]bool{}
	for _, v := range c.Values {
		found[Fold(v)] = true
	}
	var absent []*Condition
	c.Terms = slices.DeleteFunc(c.Terms, func(term string) bool {
		if found[Fold(term)] || !c.Column.Complete {
			return false
		}
		absent = append(absent, &Condition{Op: Is, Column: c.Column, Terms: []string{term}})
		return true
	})
	if len(c.Terms) == 0 {
		if len(c.Values) == 0 {
			return Any(absent...)
		}
		c.Terms = c.Values[:1]
	}
	return Any(append([]*Condition{c}, absent...)...)
}

// bounds reads a comparison of a number or a date with constants.
func (r *sqlReader) bounds(e ast.Expr) (c *Condition, negated bool) {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		op := comparisons[e.Op]
		if negated = e.Op == ast.OpNe; negated {
			op = Equal
		}
		if op == "" {
			return nil, false
		}
		if c = r.bound(e.X, op, e.Y); c == nil {
			c = r.bound(e.Y, mirrored[op], e.X)
		}
		return c, negated
	case *ast.IsExpr:
		return r.bound(e.X, Equal, e.Y), e.Not != e.Distinct
	case *ast.BetweenExpr:
		if low, high := r.bound(e.X, AtLeast, e.Lo), r.bound(e.X, AtMost, e.Hi); low != nil && high != nil {
			return All(low, high), e.Not
		}
	case *ast.InExpr:
		parts := make([]*Condition, len(e.List))
		for i, member := range e.List {
			if parts[i] = r.bound(e.X, Equal, member); parts[i] == nil {
				return nil, false
			}
		}
		return Any(parts...), e.Not
	case *ast.LikeExpr:
		pattern, ok := sqleval.PatternOf(r.q, e)
		term := strings.TrimSuffix(pattern.Term(), "-")
		if column, _ := r.datePrefix(e.X); ok && column != nil && isDate(term) && pattern.Match(term+"-01") && !pattern.Match(" "+term+"-01") {
			return &Condition{Op: Equal, Column: column, Bound: term}, e.Not
		}
	}
	return nil, false
}

func (r *sqlReader) bound(subject ast.Expr, op Op, limit ast.Expr) *Condition {
	v, constant := sqleval.Constant(r.q, limit)
	if !constant {
		return nil
	}
	if column, length := r.datePrefix(subject); column != nil {
		return r.dateBound(subject, &Condition{Op: op, Column: column, Bound: v.String()}, length, v)
	}
	column := r.plain(subject)
	n, err := strconv.ParseFloat(strings.TrimSpace(v.String()), 64)
	if column == nil || err != nil {
		return nil
	}
	numeric := r.charitable && column.Kind == profile.Number || sqleval.ComparesAsNumbers(r.q, subject, limit)
	if column.Kind != profile.Number && (op == Equal || !numeric) || !numeric && (op != Equal || !column.AsText) {
		return nil
	}
	return &Condition{Op: op, Column: column, Bound: strconv.FormatFloat(n, 'f', -1, 64)}
}

// dateBound corrects c for a comparison of text, in which "2024-05" is greater than "2024".
func (r *sqlReader) dateBound(subject ast.Expr, c *Condition, length int, limit sqleval.Value) *Condition {
	_, cast := r.q.Expand(subject).(*ast.CastExpr)
	if _, number := limit.Number(); !isDate(c.Bound) || number != cast {
		return nil
	}
	longest := 0
	for _, v := range sample(c.Column) {
		longest = max(longest, min(len(v.Text), length))
	}
	if len(c.Bound) < longest {
		switch c.Op {
		case Equal:
			return nil
		case AtMost:
			c.Op = Less
		case Greater:
			c.Op = AtLeast
		}
	}
	return c
}
