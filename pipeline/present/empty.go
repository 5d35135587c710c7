package present

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/dataset"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/pipeline/explain"
)

// countUpTo is the size of table up to which counting the near misses costs nothing noticeable.
const countUpTo = 20_000

// empty reports whether the result rests on no rows at all.
func (b *background) empty(f *frame) bool {
	switch {
	case f.Total == 0:
		return true
	case !f.figures() || b.survey == nil:
		return false
	case b.survey.counted:
		return b.survey.matched.rows == 0
	}
	return len(b.survey.listed) == 0
}

// whyEmpty names the first condition after which nothing is left.
func (b *background) whyEmpty(ctx context.Context) []string {
	s := b.source
	if s == nil {
		return nil
	}
	entities := profile.Plural(s.Table.Noun)
	if s.Table.Rows == 0 {
		return []string{"The table has no rows"}
	}
	absent := func(e ast.Expr) bool {
		c := s.condition(e)
		return (c.Op == reading.Is || c.Op == reading.Has) && c.Column.Complete && len(c.Values) == 0
	}
	words := func(tests ...ast.Expr) string {
		parts := make([]string, len(tests))
		for i, e := range tests {
			if parts[i] = explain.Test(s.Query, e); len(tests) > 1 && s.condition(e).Op == reading.Or {
				parts[i] = "(" + parts[i] + ")"
			}
		}
		return strings.Join(parts, " and ")
	}
	if i := slices.IndexFunc(s.conjuncts, absent); i >= 0 {
		return []string{fmt.Sprintf("There are no %s where %s", entities, words(s.conjuncts[i]))}
	}
	// After all the conditions nothing is left, unless a later clause may be the cause.
	later := s.top.Select.Having != nil || s.top.Select.Limit != nil && s.Limit == 0 || s.top != s.base && s.top.Select.Where != nil
	before := ""
	for i := range s.conjuncts {
		found := ""
		if i < len(s.conjuncts)-1 || later {
			var err error
			if found, err = s.amount(ctx, b.db, s.conjuncts[:i+1]); err != nil {
				return []string{"I could not find which condition left nothing"}
			}
		}
		switch {
		case found != "":
			before = found
		case i == 0:
			return []string{fmt.Sprintf("There are no %s where %s", entities, words(s.conjuncts[0]))}
		default:
			return []string{fmt.Sprintf("The table has %s where %s, but none of them where %s", before, words(s.conjuncts[:i]...), words(s.conjuncts[i]))}
		}
	}
	if having := s.top.Select.Having; having != nil {
		return []string{"No group passes `" + s.Query.Text(having) + "`"}
	}
	return nil
}

// amount says how many entities pass the tests, or "" for none. In a large table it stops at the first.
func (s *source) amount(ctx context.Context, db *dataset.DB, tests []ast.Expr) (string, error) {
	if s.Table.Rows > countUpTo || s.joined() {
		r, err := db.Query(ctx, s.sql("1", s.texts(tests))+" LIMIT 1")
		if err != nil || r.Total == 0 {
			return "", err
		}
		return profile.Plural(s.Table.Noun), nil
	}
	counts := "COUNT(*), COUNT(*)"
	if s.repeats() {
		counts = "COUNT(*), COUNT(DISTINCT " + s.identity() + ")"
	}
	r, err := db.Query(ctx, s.sql(counts, s.texts(tests)))
	if err != nil || integer(r.Rows[0][0]) == 0 {
		return "", err
	}
	return count(integer(r.Rows[0][1]), s.Table.Noun), nil
}
