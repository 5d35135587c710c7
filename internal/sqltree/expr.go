package sqltree

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// Unparen returns e without the parentheses around it.
func Unparen(e ast.Expr) ast.Expr {
	for {
		paren, ok := e.(*ast.ParenExpr)
		if !ok {
			return e
		}
		e = paren.X
	}
}

// Split returns the operands of a chain of op, such as the conjuncts of ast.OpAnd. e may be nil.
func Split(e ast.Expr, op ast.Operator) []ast.Expr {
	if e == nil {
		return nil
	}
	if b, ok := Unparen(e).(*ast.BinaryExpr); ok && b.Op == op {
		return append(Split(b.X, op), Split(b.Y, op)...)
	}
	return []ast.Expr{e}
}

// Call returns e if it calls one of the functions named, in lower case, or else nil.
func Call(e ast.Expr, names ...string) *ast.FuncCall {
	if call, ok := Unparen(e).(*ast.FuncCall); ok && slices.Contains(names, strings.ToLower(call.Name.Name)) {
		return call
	}
	return nil
}

// Aggregate returns e if it calls an aggregate function, other than over a window, or else nil.
func Aggregate(e ast.Expr) *ast.FuncCall {
	call := Call(e, "count", "sum", "total", "avg", "median", "percentile", "percentile_cont", "percentile_disc",
		"group_concat", "string_agg", "json_group_array", "json_group_object")
	if extreme := Call(e, "min", "max"); extreme != nil && len(extreme.Args) == 1 {
		call = extreme
	}
	if call == nil || call.Over != nil {
		return nil
	}
	return call
}

// Find returns the nodes of type T within n, in the order of the text, without entering subqueries.
func Find[T ast.Node](n ast.Node) []T {
	var found []T
	ast.Walk(n, func(child ast.Node) bool {
		if match, ok := child.(T); ok {
			found = append(found, match)
		}
		_, subquery := child.(*ast.SelectStmt)
		return !subquery || child == n
	})
	return found
}

// Aggregates returns the aggregate calls within n, without entering subqueries.
func Aggregates(n ast.Node) []*ast.FuncCall {
	return slices.DeleteFunc(Find[*ast.FuncCall](n), func(call *ast.FuncCall) bool { return Aggregate(call) == nil })
}

// Clause is a part of a SELECT.
type Clause int

// The clauses. InFrom includes ON.
const (
	Elsewhere Clause = iota
	InSelect
	InFrom
	InWhere
	InGroupBy
	InHaving
	InOrderBy
	InLimit
)

// Clause returns the part of s that holds n.
func (q *Query) Clause(n ast.Node, s *Scope) Clause {
	if s == nil {
		return Elsewhere
	}
	for n != nil && q.parents[n] != ast.Node(s.Select) {
		n = q.parents[n]
	}
	switch n := n.(type) {
	case *ast.ResultColumn:
		return InSelect
	case *ast.TableRef:
		return InFrom
	case *ast.OrderingTerm:
		return InOrderBy
	case *ast.Limit:
		return InLimit
	case ast.Expr:
		switch n {
		case s.Select.Where:
			return InWhere
		case s.Select.Having:
			return InHaving
		}
		return InGroupBy
	}
	return Elsewhere
}

func boolean(e ast.Expr) (value, ok bool) {
	id, isName := e.(*ast.Ident)
	if !isName || id.Quote != ast.QuoteNone {
		return false, false
	}
	value = strings.EqualFold(id.Name, "true")
	return value, value || strings.EqualFold(id.Name, "false")
}
