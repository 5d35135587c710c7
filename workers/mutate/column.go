package mutate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltext"
	"trialbot/internal/sqltree"
)

// columns swaps a column for another of its table and type group that the query does not use yet.
func (m *mutator) columns(ref *sqltree.Ref) []Mutation {
	old := ref.Column
	if old == nil || ref.Source == nil || ref.Source.Table == nil || old.Kind == profile.Identifier || old == old.Table.Key {
		return nil
	}
	var bounds []sqltree.Literal // what the column is compared with at this place
	for _, l := range m.literals {
		if l.Column == old && l.Subject.Pos() <= ref.Node.Pos() && ref.Node.End() <= l.Subject.End() {
			bounds = append(bounds, l)
			if m.usesAgain(l.Subject, ref) {
				return nil // half of a conversion would be left on the old column
			}
		}
	}
	switch m.Clause(ref.Node, ref.Scope) {
	case sqltree.InSelect:
		if slices.Contains(old.Table.Show, old) && sqltree.Aggregates(ref.Scope.Select) == nil {
			return nil // it is there to identify the entity, not because it was asked for
		}
	case sqltree.InWhere, sqltree.InHaving:
		if len(bounds) == 0 {
			return nil
		}
	case sqltree.InOrderBy:
		if ref.Scope.Select.Limit == nil {
			return nil
		}
	default:
		return nil
	}
	var texts []string
	for _, c := range old.Table.Columns {
		used := slices.ContainsFunc(m.Refs, func(r *sqltree.Ref) bool {
			return r.Column == c || r.Column != nil && r.Column.SameAs == c
		})
		misfit := slices.ContainsFunc(bounds, func(l sqltree.Literal) bool { return !fits(l, c) })
		if c.Kind == old.Kind && c.SameAs == nil && !c.Note.Private && !used && !misfit {
			texts = append(texts, sqltext.Ident(c.Name))
		}
	}
	return m.replace(Column, ref.Ident.Pos(), ref.Ident.End(), m.shuffled(texts)...)
}

// usesAgain reports whether e names ref's column at another place.
func (m *mutator) usesAgain(e ast.Expr, ref *sqltree.Ref) bool {
	return slices.ContainsFunc(m.Refs, func(other *sqltree.Ref) bool {
		return other != ref && other.Column == ref.Column && e.Pos() <= other.Node.Pos() && other.Node.End() <= e.End()
	})
}

// fits reports whether comparing c with l makes sense: a year is no sample size.
func fits(l sqltree.Literal, c *profile.Column) bool {
	switch c.Kind {
	case profile.Number:
		n, err := strconv.ParseFloat(l.Value, 64)
		return err == nil && c.Min <= n && n <= c.Max
	case profile.Date:
		return true
	}
	sought := strings.ToLower(strings.Trim(l.Value, "%* "+strings.Join(l.Column.Separators, "")))
	return sought != "" && slices.ContainsFunc(c.Values, func(v profile.Value) bool {
		return strings.Contains(strings.ToLower(v.Text), sought)
	})
}
