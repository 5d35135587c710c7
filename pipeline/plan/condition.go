package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltext"
)

// Predicate compiles a condition on one table, whose columns it qualifies with alias unless that is "".
// An "or" comes in brackets, so the result can follow an AND.
func Predicate(c *reading.Condition, alias string) string {
	w := &writer{as: alias}
	for _, leaf := range c.Leaves() {
		if leaf.Column != nil {
			w.home = leaf.Column.Table
		}
	}
	return strings.Join(w.conjuncts(c), " AND ")
}

// writer writes columns and conditions as seen from one table.
type writer struct {
	profile *profile.Profile // nil where no other table can be reached
	home    *profile.Table
	joined  []*profile.Table
	as      string // the alias of home
	qualify bool
	err     error
}

func (w *writer) fail(err error) { w.err = cmp.Or(w.err, err) }

func (w *writer) alias(c *profile.Column) string {
	if w.qualify {
		return c.Table.Name
	}
	return w.as
}

func (w *writer) expr(c *profile.Column) string  { return c.Expr(w.alias(c)) }
func (w *writer) clean(c *profile.Column) string { return c.Clean(w.alias(c)) }

// sortKey writes a column so that it compares as what it holds, not as it is stored.
func (w *writer) sortKey(c *profile.Column) string {
	if c.Kind == profile.Number {
		return c.Numeric(w.alias(c))
	}
	return w.clean(c)
}

func (w *writer) path(to *profile.Table) []profile.Step {
	if to == w.home {
		return nil
	}
	var path []profile.Step
	if w.profile != nil {
		path = w.profile.Path(w.home, to)
	}
	if path == nil {
		w.fail(fmt.Errorf("there is no one clear way to join %s and %s", w.home.Name, to.Name))
	}
	return path
}

// foreign returns the one table outside the query that c is about, or nil.
func (w *writer) foreign(c *reading.Condition) *profile.Table {
	var table *profile.Table
	for _, leaf := range c.Leaves() {
		if leaf.Column == nil || leaf.Column.Table == w.home || table != nil && table != leaf.Column.Table {
			return nil
		}
		table = leaf.Column.Table
	}
	if c.Op == reading.Never || c.Op == reading.Ever || slices.Contains(w.joined, table) {
		return nil
	}
	return table
}

// conjuncts writes the tests that must all hold. Those on one other table are about one of its rows.
func (w *writer) conjuncts(c *reading.Condition) []string {
	var tests []string
	parts := slices.Clone(c.Conjuncts())
	for len(parts) > 0 {
		part := parts[0]
		parts = parts[1:]
		if table := w.foreign(part); table != nil {
			together := []*reading.Condition{part}
			parts = slices.DeleteFunc(parts, func(o *reading.Condition) bool {
				if w.foreign(o) == table {
					together = append(together, o)
				}
				return w.foreign(o) == table
			})
			tests = append(tests, w.related(table, reading.All(together...), "IN"))
		} else if len(parts) > 0 && isRange(part, parts[0]) {
			tests, parts = append(tests, fmt.Sprintf("%s BETWEEN %s AND %s", w.sortKey(part.Column), part.Bound, parts[0].Bound)), parts[1:]
		} else {
			tests = append(tests, w.test(part))
		}
	}
	return tests
}

func isRange(a, b *reading.Condition) bool {
	return a.Op == reading.AtLeast && b.Op == reading.AtMost && a.Column == b.Column && a.Column.Kind == profile.Number
}

// related writes that some row of another table (IN), or none (NOT IN), meets c.
func (w *writer) related(table *profile.Table, c *reading.Condition, in string) string {
	path := w.path(table)
	inner := &writer{profile: w.profile, home: table}
	tests := inner.conjuncts(c)
	w.fail(inner.err)
	for i, step := range slices.Backward(path) {
		from, op := step.From.Expr(""), "IN"
		if i == 0 {
			from, op = w.expr(step.From), in
		}
		if notNull := step.To.Expr("") + " IS NOT NULL"; op != "IN" && step.To.Blank > 0 && !slices.Contains(tests, notNull) {
			tests = append(tests, notNull)
		}
		tests = []string{fmt.Sprintf("%s %s (SELECT %s FROM %s WHERE %s)", from, op, step.To.Expr(""), sqltext.Ident(step.To.Table.Name), strings.Join(tests, " AND "))}
	}
	return strings.Join(tests, " AND ")
}

func (w *writer) test(c *reading.Condition) string {
	switch c.Op {
	case reading.And:
		if tests := w.conjuncts(c); len(tests) > 1 {
			return "(" + strings.Join(tests, " AND ") + ")"
		} else if len(tests) == 1 {
			return tests[0]
		}
	case reading.Or:
		return w.either(c)
	case reading.Not:
		return w.negation(c.Parts[0])
	case reading.Ever:
		return w.entities(c.Parts[0], "IN")
	case reading.Never:
		return w.entities(c.Parts[0], "NOT IN")
	case reading.Is, reading.Has:
		return w.text(c)
	case reading.Blank:
		return c.Column.BlankTest(w.alias(c.Column))
	case reading.Opaque:
		return "(" + c.Phrase + ")"
	}
	if c.Column.Kind == profile.Date {
		return w.date(c)
	}
	return fmt.Sprintf("%s %s %s", w.sortKey(c.Column), c.Op, number(c.Bound))
}

func (w *writer) either(c *reading.Condition) string {
	if whole := asOneList(c); whole != nil {
		return w.text(whole)
	}
	var tests []string
	for _, part := range c.Parts {
		if table := w.foreign(part); table != nil {
			tests = append(tests, w.related(table, part, "IN"))
		} else if test := w.test(part); !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	return "(" + strings.Join(tests, " OR ") + ")"
}

// asOneList returns alternatives that are all whole values of one column as one test, or nil.
func asOneList(c *reading.Condition) *reading.Condition {
	whole := &reading.Condition{Op: reading.Is, Column: c.Parts[0].Column}
	for _, part := range c.Parts {
		if part.Op != reading.Is || part.Column != whole.Column || len(part.Values) == 0 || !part.Column.Complete {
			return nil
		}
		whole.Values = append(whole.Values, part.Values...)
	}
	return whole
}

// negation writes that a row does not meet c. A blank cell meets no test but that for blanks.
func (w *writer) negation(c *reading.Condition) string {
	if c.Op == reading.Blank {
		return strings.TrimSuffix(w.test(c), "NULL") + "NOT NULL"
	}
	if known, column := reading.WithoutBlank(c); column != nil {
		test := negate(w.test(known))
		if column.BlankText {
			return "(" + test + " AND " + w.clean(column) + " IS NOT NULL)"
		}
		return test // SQL itself leaves out NULL
	}
	if slices.ContainsFunc(c.Leaves(), func(leaf *reading.Condition) bool { return leaf.Column != nil && hasGaps(leaf.Column) }) {
		if c.Column != nil && c.Bound == "" {
			return "(" + w.expr(c.Column) + " IS NULL OR " + negate(w.test(c)) + ")"
		}
		return "NOT COALESCE(" + w.test(c) + ", 0)"
	}
	return negate(w.test(c))
}

func negate(test string) string {
	if strings.HasPrefix(test, "(") {
		return "NOT " + test
	}
	return "NOT (" + test + ")"
}

// entities writes that some row of the entity (IN), or none (NOT IN), meets c.
func (w *writer) entities(c *reading.Condition, in string) string {
	inner := &writer{profile: w.profile, home: w.home}
	if table := inner.foreign(c); table != nil {
		return w.related(table, c, in)
	}
	key := w.home.Key
	if key == nil && in == "IN" {
		return w.test(c)
	} else if key == nil {
		return w.negation(c)
	}
	tests := inner.conjuncts(c)
	if w.fail(inner.err); key.Blank > 0 {
		tests = append(tests, key.Clean("")+" IS NOT NULL")
	}
	return fmt.Sprintf("%s %s (SELECT %s FROM %s WHERE %s)", w.clean(key), in, key.Clean(""), sqltext.Ident(w.home.Name), strings.Join(tests, " AND "))
}

// date compares ISO dates as text. A bound that is a year or a month stands for that whole period.
func (w *writer) date(c *reading.Condition) string {
	value, bound := w.clean(c.Column), sqltext.String(c.Bound)
	var test string
	switch c.Op {
	case reading.Equal:
		return value + " LIKE " + sqltext.String(c.Bound+"%")
	case reading.AtLeast, reading.Less:
		test = fmt.Sprintf("%s %s %s", value, c.Op, bound)
	default:
		test = fmt.Sprintf("substr(%s, 1, %d) %s %s", value, len(c.Bound), c.Op, bound)
	}
	if len(c.Column.Unreadable) > 0 {
		return "(" + test + " AND " + value + " GLOB '[0-9][0-9][0-9][0-9]*')"
	}
	return test
}

// number writes a bound, which is quoted if it is not in fact a number.
func number(bound string) string {
	if strings.Trim(bound, "0123456789.-e+") != "" || strings.Contains(bound, "--") {
		return sqltext.String(bound)
	}
	return bound
}
