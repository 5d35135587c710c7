package sqltree

import (
	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
)

// Literal is a string, number or blob written in a query.
type Literal struct {
	Node   ast.Expr // includes a number's sign
	Value  string   // without quotes
	Number bool

	// Test is the innermost comparison, LIKE, IN, BETWEEN, instr or CASE that compares it with
	// something, or nil: as for a LIMIT, or the 1 and 4 in substr(d, 1, 4) = '2020'.
	Test ast.Expr
	// Subject is the other side of Test, and Column the one stored column that Subject is computed
	// from. Column is nil if there are none or several, or if Subject is a count.
	Subject ast.Expr
	Column  *profile.Column
}

// Constant returns the literal that e is, within any parentheses, without its Test. A
// double-quoted name that is no column counts as a string, as its author may have meant.
func (q *Query) Constant(e ast.Expr) (Literal, bool) {
	switch e := Unparen(e).(type) {
	case *ast.Literal:
		number := e.Kind == ast.LitInteger || e.Kind == ast.LitFloat
		return Literal{Node: e, Value: e.Value, Number: number}, number || e.Kind == ast.LitString || e.Kind == ast.LitBlob
	case *ast.UnaryExpr:
		if inner, ok := e.X.(*ast.Literal); ok && e.Op == ast.OpMinus && (inner.Kind == ast.LitInteger || inner.Kind == ast.LitFloat) {
			return Literal{Node: e, Value: "-" + inner.Value, Number: true}, true
		}
	case *ast.Ident:
		r := q.refs[e]
		if r == nil {
			value, ok := boolean(e)
			if value {
				return Literal{Node: e, Value: "1", Number: true}, true
			}
			return Literal{Node: e, Value: "0", Number: true}, ok
		}
		return Literal{Node: e, Value: e.Name}, r.Problem == NoSuchColumn && e.Quote == ast.QuoteDouble
	}
	return Literal{}, false
}

// Literals returns every literal of the query, in the order of the text.
func (q *Query) Literals() []Literal {
	var found []Literal
	ast.Walk(q.Root, func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok {
			return true
		}
		literal, ok := q.Constant(e)
		if !ok {
			return true
		}
		if id, named := literal.Node.(*ast.Ident); named && !q.isValue(id) {
			return false
		}
		literal.Test, literal.Subject = q.comparison(literal.Node)
		if literal.Subject != nil && Call(q.Expand(literal.Subject), "count") == nil {
			if refs := q.RefsIn(literal.Subject); len(refs) == 1 {
				literal.Column = refs[0].Column
			}
		}
		found = append(found, literal)
		return false
	})
	return found
}

// isValue tells TRUE, FALSE and double-quoted strings from the aliases that are spelt like them.
func (q *Query) isValue(id *ast.Ident) bool {
	_, inExpr := q.parents[id].(ast.Expr)
	return q.refs[id] != nil || inExpr
}

// comparison climbs from a literal, through expressions that use no column, to what compares it.
func (q *Query) comparison(e ast.Expr) (test, subject ast.Expr) {
	for {
		parent := q.parents[e]
		if when, ok := parent.(*ast.CaseWhen); ok {
			if c := q.parents[when].(*ast.CaseExpr); when.When == e && c.Operand != nil {
				return c, c.Operand
			}
		}
		test, ok := parent.(ast.Expr)
		if !ok {
			return nil, nil
		}
		if x, y := Operands(test); x != nil {
			if x == e {
				return test, y
			}
			return test, x
		}
		if len(q.RefsIn(test)) > 0 {
			return nil, nil
		}
		e = test
	}
}

// Operands returns the two sides of a comparison, LIKE, IS, IN, BETWEEN or instr, or nil for
// another expression. The second side of IN and BETWEEN is their first value, if they have one.
func Operands(e ast.Expr) (x, y ast.Expr) {
	switch e := Unparen(e).(type) {
	case *ast.BinaryExpr:
		if e.Op >= ast.OpEq && e.Op <= ast.OpGe {
			return e.X, e.Y
		}
	case *ast.LikeExpr:
		return e.X, e.Y
	case *ast.IsExpr:
		return e.X, e.Y
	case *ast.BetweenExpr:
		return e.X, e.Lo
	case *ast.InExpr:
		if len(e.List) > 0 {
			return e.X, e.List[0]
		}
		return e.X, nil
	case *ast.FuncCall:
		if Call(e, "instr") != nil && len(e.Args) == 2 {
			return e.Args[0], e.Args[1]
		}
	}
	return nil, nil
}

// Boolean returns the value of e if it is the word TRUE or FALSE.
func (q *Query) Boolean(e ast.Expr) (value, ok bool) {
	if q.Ref(e) != nil {
		return false, false
	}
	return boolean(Unparen(e))
}
