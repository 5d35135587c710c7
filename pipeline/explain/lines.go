package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
)

// lines words a query whose reading is whole.
func (w wording) lines(parsed *reading.Parsed) []string {
	r, q := &parsed.Reading, parsed.Query
	top := q.First(q.Root)
	lines := []string{w.unit(parsed)}
	for _, t := range otherTables(parsed) {
		lines = append(lines, "Joined with "+t.Name)
	}
	for _, c := range r.Where.Conjuncts() {
		lines = append(lines, w.plainly(c)+w.remark(c, r.Where))
	}
	if len(r.Groups) > 0 && !r.CountGroups {
		lines = append(lines, "By "+w.groups(r))
	}
	for _, g := range r.Groups {
		lines = append(lines, merges(g.Same)...)
	}
	for _, m := range r.Measures {
		lines = append(lines, merges(m.Same)...)
	}
	if r.Having != nil {
		lines = append(lines, "Only those "+w.threshold(r))
	}
	if extra := asked(r); len(extra) > 0 && !r.Values {
		lines = append(lines, "Showing "+w.columns(extra))
	}
	if r.Order != nil {
		key, first := w.sortKey(r)
		if r.Limit > 0 && top.Select.Limit == nil {
			return append(lines, "Only the "+first+" "+key+", with any ties")
		}
		if !usualOrder(r) {
			lines = append(lines, "Sorted by "+key+", "+first+" first"+w.tieBreakers(q, top))
		}
		if c := r.Order.Column; c != nil && !c.PerEntity && len(r.Measures) == 0 && top.Select.GroupBy != nil && !r.Values {
			lines = append(lines, "A "+r.Table.Noun+" with several values is ranked by its "+first)
		}
	}
	if r.Limit == 1 {
		lines = append(lines, "Only the first")
	} else if r.Limit > 1 {
		lines = append(lines, fmt.Sprintf("Only the first %d", r.Limit))
	}
	return lines
}

// plainly words a condition. One that only SQL could say is put in the question's own words, if it
// selects exactly the cells that those words were found in.
func (w wording) plainly(c *reading.Condition) string {
	text := w.condition(c)
	if !strings.Contains(text, "`") {
		return text
	}
	for _, hint := range w.hints {
		switch {
		case hint.Op != reading.Has || !hint.Column.Complete:
		case reading.Same(c, hint):
			return w.column(hint.Column) + " names " + quote(hint.Phrase) + ", under any of its names"
		case reading.Same(c, &reading.Condition{Op: reading.Not, Parts: []*reading.Condition{hint}}):
			return w.column(hint.Column) + " does not name " + quote(hint.Phrase) + " under any of its names"
		}
	}
	return text
}

// merges says which stored values are counted as one.
func merges(same [][]string) []string {
	var lines []string
	for _, values := range same {
		if others := slices.DeleteFunc(distinctTrimmed(values), func(v string) bool { return v == values[0] }); len(others) > 0 {
			lines = append(lines, "Counting "+Join(quoted(others), "and")+" as "+quote(values[0]))
		}
	}
	return lines
}

func (w wording) unit(parsed *reading.Parsed) string {
	r := &parsed.Reading
	entities := profile.Plural(r.Table.Noun)
	if r.Where == nil {
		entities = "all " + entities
	}
	switch {
	case r.CountGroups:
		return "Counting the values of " + w.groups(r) + " among " + entities
	case r.Values:
		return "Listing the different values of " + w.columns(r.Show) + " among " + entities
	case len(r.Measures) == 0:
		return "Listing " + entities
	}
	line := Capital(w.measures(r))
	if m := r.Measures[0]; len(r.Measures) == 1 && m.Func == reading.Count {
		line = "Counting " + w.counted(r, m)
		if m.Column != nil && Unit(m.Column) != "" && !m.Column.Unique {
			line += " (by " + m.Column.Label() + "), not rows"
		}
	}
	for _, m := range r.Measures {
		if weighed := m.Func == reading.Sum || m.Func == reading.Average || m.Func == reading.Median; weighed && r.Table.Repeats() {
			return line + ", " + weighing(parsed, m.Column)
		}
	}
	return line
}

// weighing says how a sum or an average treats an entity that has several rows.
func weighing(parsed *reading.Parsed, c *profile.Column) string {
	q, unit, picked := parsed.Query, parsed.Table.Noun, ""
	var by []*profile.Column
	for _, s := range q.Scopes[1:] {
		if s.Select.Distinct != ast.DistinctDistinct && s.Select.GroupBy == nil {
			continue
		}
		for _, out := range s.Outputs {
			for _, ref := range q.RefsIn(out.Expr) {
				if call := sqltree.Call(out.Expr, "min", "max"); call != nil && ref.Column == c {
					picked = functions[reading.Func(strings.ToLower(call.Name.Name))]
				}
				by = append(by, ref.Column)
			}
		}
	}
	if i := slices.IndexFunc(by, func(key *profile.Column) bool { return key != c && Unit(key) != "" }); i >= 0 && !slices.Contains(by, parsed.Table.Key) {
		unit = Unit(by[i])
	}
	switch {
	case c.PerEntity:
		return "taking each " + unit + " once"
	case picked != "":
		return "taking each " + unit + " once, at its " + picked + " value"
	}
	return "taking each different value once for each " + unit
}

// remark says what a condition lets through that a reader might not expect.
func (w wording) remark(c, where *reading.Condition) string {
	if c.Op == reading.Not {
		column := c.Parts[0].Column
		guarded := slices.ContainsFunc(where.Conjuncts(), func(other *reading.Condition) bool {
			return other.Op == reading.Not && other.Parts[0].Op == reading.Blank && other.Parts[0].Column == column ||
				other.Column == column && other.Op != reading.Blank
		})
		if column != nil && column.Blank > 0 && !guarded {
			return ", or is blank"
		}
		return ""
	}
	// A trial that was reported twice has two years.
	if column := c.Column; c.Bound != "" && column.Table.Repeats() && !column.PerEntity && len(column.Table.Units) > 0 && holdsYears(column) {
		return ", for any " + column.Table.Units[0].Noun + " of a " + column.Table.Noun + ", not only its first"
	}
	for _, test := range c.Leaves() {
		if c.Op == reading.Never || test.Column == nil || len(test.Column.Separators) == 0 {
			continue
		}
		combined := !test.Column.Complete || slices.ContainsFunc(test.Values, func(v string) bool { return len(test.Column.Items(v)) > 1 })
		if one := w.claim(test); combined && one != nil && one.verb != reading.VerbIs {
			return ", alone or in combination"
		}
	}
	return ""
}

// tieBreakers words the later sort terms, where they decide what a limit keeps.
func (w wording) tieBreakers(q *sqltree.Query, s *sqltree.Scope) string {
	if terms := SortTerms(s); s.Select.Limit != nil && len(terms) > 1 {
		return ", then by " + w.order(q, s, terms[1:])
	}
	return ""
}

// SortTerms returns the ORDER BY of s, less any first terms that only put blanks last.
func SortTerms(s *sqltree.Scope) []*ast.OrderingTerm {
	terms := s.Select.OrderBy
	for len(terms) > 1 && isNullTest(sqltree.Unparen(terms[0].Expr)) {
		terms = terms[1:]
	}
	return terms
}
