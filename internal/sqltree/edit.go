package sqltree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// Edit replaces the bytes from Start to End of a query with Text.
type Edit struct {
	Start, End int
	Text       string
}

// Replace returns the edit that puts text in the place of n.
func Replace(n ast.Node, text string) Edit { return Edit{n.Pos(), n.End(), text} }

// Insert returns the edit that adds text at a byte offset.
func Insert(at int, text string) Edit { return Edit{at, at, text} }

// Overlaps reports whether e and other change the same bytes, or one inserts within the other.
func (e Edit) Overlaps(other Edit) bool { return e.Start < other.End && other.Start < e.End }

// Apply makes the edits, whose offsets are all in sql as given. Insertions at one place keep
// their order. An edit that overlaps one to its left is left out.
func Apply(sql string, edits ...Edit) string {
	var out strings.Builder
	at := 0
	for _, e := range inOrder(edits) {
		if e.Start >= at {
			out.WriteString(sql[at:e.Start])
			out.WriteString(e.Text)
			at = e.End
		}
	}
	return out.String() + sql[at:]
}

// AddCondition returns the edits that make s also require predicate, which needs parentheses of
// its own if it is an OR. s must have a FROM clause.
func (s *Scope) AddCondition(predicate string) []Edit {
	where := s.Select.Where
	if where == nil {
		return []Edit{Insert(s.Select.From[len(s.Select.From)-1].End(), " WHERE "+predicate)}
	}
	if b, ok := where.(*ast.BinaryExpr); ok && b.Op == ast.OpOr {
		return []Edit{Insert(where.Pos(), "("), Insert(where.End(), ") AND "+predicate)}
	}
	return []Edit{Insert(where.End(), " AND "+predicate)}
}

// DropCondition returns the edit that removes e, an operand of an AND or OR or the whole of a
// WHERE or HAVING clause. It reports false if e is none of these.
func (q *Query) DropCondition(e ast.Expr) (Edit, bool) {
	switch parent := q.parents[e].(type) {
	case *ast.ParenExpr:
		return q.DropCondition(parent)
	case *ast.BinaryExpr:
		if parent.Op != ast.OpAnd && parent.Op != ast.OpOr {
			break
		}
		if parent.X == e {
			return Edit{Start: e.Pos(), End: parent.Y.Pos()}, true
		}
		return Edit{Start: parent.X.End(), End: e.End()}, true
	case *ast.SelectQuery:
		if e != parent.Where && e != parent.Having {
			break
		}
		start := parent.Pos()
		for _, child := range parent.Children() {
			if child.End() <= e.Pos() {
				start = child.End()
			}
		}
		return Edit{Start: start, End: e.End()}, true
	}
	return Edit{}, false
}

// Origin returns where an offset of the edited text was before the edits: one place, or, for an
// offset within new text, the span that this replaced.
func Origin(edits []Edit, offset int) (start, end int) {
	for _, e := range inOrder(edits) {
		switch {
		case offset <= e.Start:
			return offset, offset
		case offset < e.Start+len(e.Text):
			return e.Start, e.End
		}
		if offset += e.End - e.Start - len(e.Text); offset == e.End {
			break
		}
	}
	return offset, offset
}

func inOrder(edits []Edit) []Edit {
	return slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
}
