package present

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
)

// source is the FROM and WHERE that give a query its rows. Other queries on the same rows are made
// of the same text, so that they cannot disagree with it.
type source struct {
	*reading.Parsed
	top, base *sqltree.Scope
	alias     string // of Table, where other sources are joined to it
	conjuncts []ast.Expr
}

// sourceOf follows a query down through the subqueries that only reshape their rows. It returns nil
// if it meets anything else.
func sourceOf(parsed *reading.Parsed) *source {
	q := parsed.Query
	if parsed.Table == nil || !q.Resolved() || len(q.Root.Cores) != 1 {
		return nil
	}
	s := &source{Parsed: parsed, top: q.First(q.Root)}
	s.base = s.top
	for depth := 0; len(s.base.Sources) == 1 && s.base.Sources[0].Select != nil; depth++ {
		stmt := s.base.Sources[0].Select
		inner := q.First(stmt)
		if depth > 4 || len(stmt.Cores) != 1 || stmt.With != nil || inner == nil || inner.Select.Limit != nil || inner.Select.Having != nil ||
			slices.ContainsFunc(sqltree.Split(s.base.Select.Where, ast.OpAnd), s.narrows) {
			return nil
		}
		s.base = inner
	}
	uses := 0
	for _, from := range s.base.Sources {
		if join := from.Node.Join; join != nil && join.Type&(ast.JoinLeft|ast.JoinRight) != 0 {
			return nil
		}
		if from.Table == parsed.Table {
			if uses++; s.joined() {
				s.alias = from.Name
			}
		}
	}
	if uses != 1 || s.joined() && parsed.Table.Key == nil && !parsed.Table.RowID {
		return nil
	}
	s.conjuncts = sqltree.Split(s.base.Select.Where, ast.OpAnd)
	return s
}

// narrows reports whether e does more than keep blanks out of a measure, which ignores them anyway.
func (s *source) narrows(e ast.Expr) bool {
	c := s.condition(e)
	return c.Op != reading.Not || c.Parts[0].Op != reading.Blank ||
		!slices.ContainsFunc(s.Measures, func(m reading.Measure) bool { return m.Column == c.Parts[0].Column })
}

func (s *source) condition(e ast.Expr) *reading.Condition {
	if i := slices.IndexFunc(s.Filters, func(f reading.Filter) bool { return f.Expr == e }); i >= 0 {
		return s.Filters[i].Condition
	}
	return reading.ConditionOf(s.Query, e)
}

func (s *source) joined() bool { return len(s.base.Sources) > 1 }

// repeats reports whether an entity may have several of the source's rows.
func (s *source) repeats() bool { return s.joined() || s.Table.Repeats() }

// figures reports whether the query sums all its rows up in one.
func (s *source) figures() bool { return aggregated(s.top) && len(s.top.Select.GroupBy) == 0 }

func aggregated(s *sqltree.Scope) bool {
	return slices.ContainsFunc(s.Select.Columns, func(c *ast.ResultColumn) bool { return len(sqltree.Aggregates(c.Expr)) > 0 })
}

// aliasOf returns what qualifies a column in the source's SQL, and whether the column is there at all.
func (s *source) aliasOf(c *profile.Column) (alias string, ok bool) {
	for _, from := range s.base.Sources {
		if from.Table == c.Table && s.joined() {
			return from.Name, true
		}
	}
	return "", c.Table == s.Table
}

func (s *source) rowID() string { return (&profile.Column{Name: "_rowid_"}).Expr(s.alias) }

// identity is the SQL that tells one entity from another.
func (s *source) identity() string {
	if s.Table.Key == nil {
		return s.rowID()
	}
	return s.Table.Key.Clean(s.alias)
}

// texts returns tests as SQL that can be joined with AND.
func (s *source) texts(tests []ast.Expr) []string {
	texts := make([]string, len(tests))
	for i, e := range tests {
		texts[i] = "(" + s.Query.Text(e) + ")"
	}
	return texts
}

// sql selects columns from the source's rows that pass all the tests.
func (s *source) sql(columns string, tests []string) string {
	q, from := s.Query, s.base.Select.From
	sql := "SELECT " + columns + " FROM " + q.SQL[from[0].Pos():from[len(from)-1].End()]
	if q.Root.With != nil {
		sql = q.Text(q.Root.With) + " " + sql
	}
	if len(tests) > 0 {
		sql += " WHERE " + strings.Join(tests, " AND ")
	}
	return sql
}

// listed returns the columns by which the entities behind a figure are shown.
func (s *source) listed() []*profile.Column {
	columns := slices.Clone(s.Table.Show)
	add := func(c *profile.Column) {
		if c != nil && c.Table == s.Table && !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	tests := s.Where.Leaves()
	for _, m := range s.Measures {
		add(m.Column)
		tests = append(tests, m.Part.Leaves()...)
	}
	for _, test := range tests {
		add(test.Column)
	}
	return columns[:min(len(columns), maxColumns)]
}

// listing writes the columns of listed for a SELECT.
func (s *source) listing() string {
	var names []string
	for _, c := range s.listed() {
		name := c.Expr(s.alias)
		if c == s.Table.Key && c.Clean(s.alias) != name {
			name = c.Clean(s.alias) + " AS " + c.Expr("")
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
