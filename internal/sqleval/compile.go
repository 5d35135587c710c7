// Package sqleval works out what a SQL expression on one column gives for each of that column's
// stored values, as SQLite would, from the profile and without reading the table.
package sqleval

import (
	"fmt"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
)

// maxNodes bounds an expression once its aliases are spelt out, which can double it at each step.
const maxNodes = 4000

// Expr is an expression that depends on one stored column, or on none.
type Expr struct {
	Column *profile.Column // nil for a constant
	Origin *sqltree.Source
	term
	key string // the same for expressions that compute the same
}

type term struct {
	eval     func(cell Value) Value
	affinity affinity
	noCase   bool
	varies   bool
}

// Of returns the expression's value for a cell.
func (x *Expr) Of(cell Value) Value { return x.eval(cell) }

type compiler struct {
	query  *sqltree.Query
	result Expr
	key    strings.Builder
	nodes  int
	growth int // how many times longer replace() may have made a text
	failed bool
}

// Compile returns nil if e uses several columns, a subquery, or a function that is not modelled.
func Compile(q *sqltree.Query, e ast.Expr) *Expr {
	c := &compiler{query: q, growth: 1}
	if c.result.term = c.compile(e); c.failed {
		return nil
	}
	c.result.key = c.key.String()
	return &c.result
}

// Constant returns the value of e, if it uses no column.
func Constant(q *sqltree.Query, e ast.Expr) (Value, bool) {
	x := Compile(q, e)
	if x == nil || x.Column != nil {
		return Value{}, false
	}
	return x.Of(Value{}), true
}

func (c *compiler) fail() term {
	c.failed = true
	return constant(Value{})
}

func constant(v Value) term { return term{eval: func(Value) Value { return v }} }

func (c *compiler) compile(e ast.Expr) term {
	if c.nodes++; c.failed || c.nodes > maxNodes {
		return c.fail()
	}
	c.key.WriteByte('(')
	t := c.node(c.query.Expand(e))
	c.key.WriteByte(')')
	if !t.varies && !c.failed {
		t.eval = constant(t.eval(Value{})).eval
	}
	return t
}

func (c *compiler) all(list ...ast.Expr) (terms []term, varies bool) {
	for _, e := range list {
		t := c.compile(e)
		terms, varies = append(terms, t), varies || t.varies
	}
	return terms, varies
}

func (c *compiler) note(what ...any) { fmt.Fprintln(&c.key, what...) }

func (c *compiler) node(e ast.Expr) term {
	if literal, ok := c.query.Constant(e); ok {
		if blob, is := e.(*ast.Literal); is && blob.Kind == ast.LitBlob {
			return c.fail()
		}
		c.note(literal.Number, len(literal.Value), literal.Value)
		v := Text(literal.Value)
		if literal.Number {
			if v = v.numeric(); v.class != number {
				return c.fail()
			}
		}
		return constant(v)
	}
	switch e := e.(type) {
	case *ast.Literal:
		if e.Kind == ast.LitNull {
			return constant(Value{})
		}
	case *ast.Ident, *ast.QualifiedRef:
		return c.column(c.query.Ref(e))
	case *ast.CollateExpr:
		c.note("collate", e.Name.Name)
		t := c.compile(e.X)
		if t.noCase = strings.EqualFold(e.Name.Name, "nocase"); t.noCase {
			return t
		}
	case *ast.CastExpr:
		return c.cast(e)
	case *ast.UnaryExpr:
		if e.Op == ast.OpNot {
			return c.negate(true, c.compile(e.X))
		}
	case *ast.BinaryExpr:
		return c.binary(e.Op, e.X, e.Y)
	case *ast.IsExpr:
		return c.negate(e.Not != e.Distinct, c.is(e))
	case *ast.NullCheckExpr:
		c.note("null")
		x := c.compile(e.X)
		return c.negate(e.Test != ast.TestIsNull, term{varies: x.varies, eval: func(cell Value) Value { return truth(x.eval(cell).Null()) }})
	case *ast.BetweenExpr:
		return c.negate(e.Not, logic(false, c.binary(ast.OpGe, e.X, e.Lo), c.binary(ast.OpLe, e.X, e.Hi)))
	case *ast.InExpr:
		return c.negate(e.Not, c.in(e))
	case *ast.LikeExpr:
		return c.negate(e.Not, c.like(e))
	case *ast.CaseExpr:
		return c.choice(e)
	case *ast.FuncCall:
		return c.call(e)
	}
	return c.fail()
}

func (c *compiler) column(ref *sqltree.Ref) term {
	if ref == nil || ref.Column == nil || c.result.Column != nil && (c.result.Column != ref.Column || c.result.Origin != ref.Origin) {
		return c.fail()
	}
	c.note("cell")
	c.result.Column, c.result.Origin = ref.Column, ref.Origin
	return term{eval: func(cell Value) Value { return cell }, affinity: affinityOf(ref.Column.Declared), varies: true}
}

func (c *compiler) cast(e *ast.CastExpr) term {
	if e.Type == nil || affinityOf(e.Type.Name) == noAffinity {
		return c.fail()
	}
	to := strings.ToUpper(e.Type.Name)
	c.note("cast", to)
	x := c.compile(e.X)
	return term{varies: x.varies, affinity: affinityOf(to), eval: func(cell Value) Value { return cast(x.eval(cell), to) }}
}

func (c *compiler) negate(not bool, t term) term {
	if !not {
		return t
	}
	c.note("not")
	return term{varies: t.varies, eval: func(cell Value) Value {
		v := t.eval(cell)
		if v.Null() {
			return v
		}
		return truth(!v.True())
	}}
}

// logic is OR when decisive is true, and AND when it is false.
func logic(decisive bool, x, y term) term {
	return term{varies: x.varies || y.varies, eval: func(cell Value) Value {
		a := x.eval(cell)
		if !a.Null() && a.True() == decisive {
			return truth(decisive)
		}
		b := y.eval(cell)
		switch {
		case !b.Null() && b.True() == decisive:
			return truth(decisive)
		case a.Null() || b.Null():
			return Value{}
		}
		return truth(!decisive)
	}}
}

// strict applies f where neither operand is NULL.
func strict(x, y term, f func(a, b Value) Value) term {
	return term{varies: x.varies || y.varies, eval: func(cell Value) Value {
		a, b := x.eval(cell), y.eval(cell)
		if a.Null() || b.Null() {
			return Value{}
		}
		return f(a, b)
	}}
}

func comparison(op ast.Operator, x, y term) term {
	convert, noCase := max(x.affinity, y.affinity), x.noCase || y.noCase
	less := op == ast.OpLt || op == ast.OpLe || op == ast.OpNe
	same := op == ast.OpEq || op == ast.OpLe || op == ast.OpGe
	more := op == ast.OpGt || op == ast.OpGe || op == ast.OpNe
	return strict(x, y, func(a, b Value) Value {
		order := compare(a, b, convert, noCase)
		return truth(order < 0 && less || order == 0 && same || order > 0 && more)
	})
}

func (c *compiler) binary(op ast.Operator, left, right ast.Expr) term {
	c.note(op)
	x, y := c.compile(left), c.compile(right)
	switch {
	case op == ast.OpAnd || op == ast.OpOr:
		return logic(op == ast.OpOr, x, y)
	case op >= ast.OpEq && op <= ast.OpGe:
		return comparison(op, x, y)
	case op == ast.OpConcat:
		return strict(x, y, func(a, b Value) Value { return Text(a.String() + b.String()) })
	case op == ast.OpAdd || op == ast.OpSub || op == ast.OpMul:
		return strict(x, y, func(a, b Value) Value {
			v := Value{class: number, num: a.leading() * b.leading(), real: a.real || b.real}
			switch op {
			case ast.OpAdd:
				v.num = a.leading() + b.leading()
			case ast.OpSub:
				v.num = a.leading() - b.leading()
			}
			return v
		})
	}
	return c.fail()
}

func (c *compiler) is(e *ast.IsExpr) term {
	want, boolean := c.query.Boolean(e.Y)
	c.note("is", boolean)
	x, y := c.compile(e.X), c.compile(e.Y)
	return term{varies: x.varies || y.varies, eval: func(cell Value) Value {
		a, b := x.eval(cell), y.eval(cell)
		switch {
		case a.Null() || b.Null():
			return truth(a.Null() && b.Null())
		case boolean:
			return truth(a.True() == want)
		}
		return truth(compare(a, b, max(x.affinity, y.affinity), x.noCase || y.noCase) == 0)
	}}
}

func (c *compiler) in(e *ast.InExpr) term {
	c.note("in")
	x := c.compile(e.X)
	list, varies := c.all(e.List...)
	if varies || len(list) == 0 {
		return c.fail()
	}
	type member struct {
		text string
		num  float64
		class
	}
	key := func(v Value) member {
		switch x.affinity {
		case numberAffinity:
			v = v.numeric()
		case textAffinity:
			v = Text(v.String())
		}
		if v.class == number {
			return member{num: v.num, class: number}
		} else if x.noCase {
			v.text = lower(v.text)
		}
		return member{text: v.text, class: text}
	}
	members, otherwise := map[member]bool{}, truth(false)
	for _, t := range list {
		if v := t.eval(Value{}); v.Null() {
			otherwise = v
		} else {
			members[key(v)] = true
		}
	}
	return term{varies: x.varies, eval: func(cell Value) Value {
		v := x.eval(cell)
		switch {
		case v.Null():
			return v
		case members[key(v)]:
			return truth(true)
		}
		return otherwise
	}}
}

// PatternOf returns the pattern of a LIKE or GLOB, if it is a constant.
func PatternOf(q *sqltree.Query, e *ast.LikeExpr) (Pattern, bool) {
	pattern, ok := Constant(q, e.Y)
	var escape Value
	if ok && e.Escape != nil {
		escape, ok = Constant(q, e.Escape)
	}
	switch op := strings.ToLower(e.Op.Name); {
	case !ok || pattern.Null():
	case op == "like":
		return Like(pattern.String(), escape.String()), true
	case op == "glob":
		return Glob(pattern.String()), true
	}
	return Pattern{}, false
}

func (c *compiler) like(e *ast.LikeExpr) term {
	pattern, ok := PatternOf(c.query, e)
	if !ok {
		return c.fail()
	}
	fmt.Fprintf(&c.key, "%#v", pattern)
	return strict(c.compile(e.X), constant(integer(0)), func(a, _ Value) Value { return truth(pattern.Match(a.String())) })
}

func (c *compiler) choice(e *ast.CaseExpr) term {
	c.note("case", len(e.Whens))
	var tests, results []term
	for _, when := range e.Whens {
		if e.Operand != nil {
			tests = append(tests, c.binary(ast.OpEq, e.Operand, when.When))
		} else {
			tests = append(tests, c.compile(when.When))
		}
		results = append(results, c.compile(when.Then))
	}
	otherwise := constant(Value{})
	if e.Else != nil {
		otherwise = c.compile(e.Else)
	}
	return term{varies: c.result.Column != nil, eval: func(cell Value) Value {
		for i, test := range tests {
			if test.eval(cell).True() {
				return results[i].eval(cell)
			}
		}
		return otherwise.eval(cell)
	}}
}

// ComparesAsNumbers reports whether SQLite compares subject with the constant limit by size,
// as opposed to letter by letter, or a number with a text.
func ComparesAsNumbers(q *sqltree.Query, subject, limit ast.Expr) bool {
	x, y := Compile(q, subject), Compile(q, limit)
	if x == nil || y == nil || x.Column == nil {
		return x == nil && y != nil && y.Of(Value{}).class == number
	}
	a, b := x.Of(Cell(x.Column, "10")), y.Of(Value{})
	switch max(x.affinity, y.affinity) {
	case numberAffinity:
		a, b = a.numeric(), b.numeric()
	case textAffinity:
		return false
	}
	return a.class == number && b.class == number
}
