package check

import (
	"maps"
	"slices"
	"strings"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqleval"
)

// A question's condition can be read in more than one way: on another column (Also), or for the
// values that it names outright (Core). These functions give the limits of that latitude.

// mapLeaves rebuilds c with each leaf replaced. affirmed is false for a leaf under a negation.
func mapLeaves(c *reading.Condition, affirmed bool, f func(leaf *reading.Condition, affirmed bool) *reading.Condition) *reading.Condition {
	if len(c.Parts) == 0 {
		return f(c, affirmed)
	}
	mapped := *c
	mapped.Parts = nil
	for _, part := range c.Parts {
		mapped.Parts = append(mapped.Parts, mapLeaves(part, affirmed != (c.Op == reading.Not || c.Op == reading.Never), f))
	}
	return &mapped
}

// core returns leaf with only the values that its phrase names outright, if there are any.
func core(leaf *reading.Condition) *reading.Condition {
	if len(leaf.Core) == 0 {
		return leaf
	}
	narrow := *leaf
	narrow.Values = leaf.Core
	return &narrow
}

// byRow returns ask with each test on all of an entity's rows made a test on one row.
func byRow(ask *reading.Condition) *reading.Condition {
	row := *ask
	if row.Parts = nil; ask.Op == reading.Never {
		row.Op = reading.Not
	}
	for _, part := range ask.Parts {
		row.Parts = append(row.Parts, byRow(part))
	}
	return &row
}

// widest returns what any defensible reading of ask implies.
func widest(ask *reading.Condition) *reading.Condition {
	wide := mapLeaves(ask, true, func(leaf *reading.Condition, affirmed bool) *reading.Condition {
		all := append([]*reading.Condition{leaf}, leaf.Also...)
		if affirmed {
			return reading.Any(all...)
		}
		for i := range all {
			all[i] = core(all[i])
		}
		return reading.All(all...)
	})
	if negative(ask) || ask.Op == reading.Ever {
		return reading.Any(ask, wide)
	}
	return reading.Any(wide, &reading.Condition{Op: reading.Ever, Parts: []*reading.Condition{wide}})
}

// narrowest returns what implies any defensible reading of ask on its own columns.
func narrowest(ask *reading.Condition) *reading.Condition {
	if ask.Op == reading.Ever {
		ask = ask.Parts[0]
	}
	return mapLeaves(ask, true, func(leaf *reading.Condition, affirmed bool) *reading.Condition {
		if affirmed {
			return core(leaf)
		}
		return reading.Any(leaf, &reading.Condition{Op: reading.Blank, Column: leaf.Column})
	})
}

// projected moves each leaf of asks to a column that the filter uses, where that is defensible.
func projected(asks []*reading.Condition, filter *reading.Condition) []*reading.Condition {
	used := func(c *reading.Condition) bool {
		return slices.ContainsFunc(c.Leaves(), func(leaf *reading.Condition) bool {
			return slices.ContainsFunc(filter.Leaves(), func(f *reading.Condition) bool { return sameColumn(f.Column, leaf.Column) })
		})
	}
	moved := make([]*reading.Condition, len(asks))
	for i, ask := range asks {
		moved[i] = mapLeaves(ask, true, func(leaf *reading.Condition, _ bool) *reading.Condition {
			if at := slices.IndexFunc(leaf.Also, used); at >= 0 && !used(leaf) {
				return leaf.Also[at]
			}
			return leaf
		})
	}
	return moved
}

// places returns the leaves of c and their alternatives.
func places(c *reading.Condition) []*reading.Condition {
	var all []*reading.Condition
	for _, leaf := range c.Leaves() {
		all = append(all, leaf)
		for _, also := range leaf.Also {
			all = append(all, also.Leaves()...)
		}
	}
	return all
}

// reach is how much of what a phrase names gets through a filter.
type reach int

const (
	nothing reach = iota
	somePart
	enough
)

// reachOf judges a filter by the phrase of ask that fares worst. ask is made of tests on text.
// Phrases that must hold together, as two drugs do, leave no value that each names outright.
func reachOf(ask, filter *reading.Condition) reach {
	best := map[int]reach{} // by the phrase's place: one phrase may test several columns
	for _, leaf := range ask.Leaves() {
		r := nothing
		switch outright := len(leaf.Core) > 0 && ask.Op != reading.And; {
		case negative(ask) || len(leaf.Values) == 0:
		case !outright && reading.Overlap(leaf, filter), outright && reading.Implies(core(leaf), filter):
			r = enough
		case reading.Overlap(core(leaf), filter), reading.Overlap(leaf, filter) && slices.ContainsFunc(filter.Terms, func(term string) bool { return names(leaf, term) }):
			r = somePart
		}
		best[leaf.Start] = max(best[leaf.Start], r)
	}
	return slices.Min(slices.Collect(maps.Values(best)))
}

// omissions returns the stored texts that meet ask and not the filter, and words all that does.
func omissions(ask, filter *reading.Condition) (values []string, text string) {
	values, blank := reading.Passing(reading.All(ask, &reading.Condition{Op: reading.Not, Parts: []*reading.Condition{filter}}))
	switch {
	case len(values) > 0:
		return values, spellings(values)
	case blank:
		return nil, "the rows where it is blank"
	}
	return nil, "some rows that fit"
}

// akin reports whether each of the values holds a term of the filter, or means the same by the notes.
func akin(values []string, filter *reading.Condition) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(v string) bool {
		return !slices.ContainsFunc(filter.Leaves(), func(leaf *reading.Condition) bool {
			return slices.ContainsFunc(leaf.Terms, func(term string) bool {
				return strings.Contains(spelling(v), spelling(term)) || slices.Contains(synonyms(leaf.Column, term), profile.Trim(v))
			})
		})
	})
}

// presupposed reports whether a filter tests a column that is filled in just as many rows as meet
// ask, and so evidently in those alone: a kind of combination is given only for combinations.
func presupposed(ask *reading.Condition, filters []*reading.Condition) bool {
	if ask.Op != reading.Is && ask.Op != reading.Has || len(ask.Column.Values) != 2 {
		return false
	}
	return slices.ContainsFunc(filters, func(f *reading.Condition) bool {
		const tooFewToTell = 10
		c := f.Column
		return len(f.Values) > 0 && c.Table == ask.Column.Table && !sameColumn(c, ask.Column) && c.Blank >= tooFewToTell &&
			c.Table.Rows-c.Blank == rowsOf(ask.Column, ask.Values) && c.Table.Rows != 2*c.Blank
	})
}

func rowsOf(c *profile.Column, values []string) int {
	rows := 0
	for _, place := range sqleval.Places(c, values) {
		rows += c.Values[place].Rows
	}
	return rows
}

// synonyms returns the values that the notes give the same meaning as value.
func synonyms(c *profile.Column, value string) []string {
	for _, group := range c.Note.Same {
		if slices.ContainsFunc(group, func(name string) bool { return spelling(name) == spelling(value) }) {
			return group
		}
	}
	return nil
}

func lacking(c *reading.Condition) bool {
	return (c.Op == reading.Is || c.Op == reading.Has) && len(c.Values) == 0 && c.Column.Complete
}

// withoutAbsent drops the alternatives that match nothing, where others are left.
func withoutAbsent(c *reading.Condition) *reading.Condition {
	if c == nil || len(c.Parts) == 0 {
		return c
	}
	var parts []*reading.Condition
	for _, part := range c.Parts {
		excludesNothing := c.Op == reading.And && part.Op == reading.Not && lacking(part.Parts[0])
		if !excludesNothing && (c.Op != reading.Or || !lacking(part) || len(part.Also) > 0) {
			parts = append(parts, withoutAbsent(part))
		}
	}
	if len(parts) == 0 {
		return c
	}
	if len(parts) == 1 && (c.Op == reading.And || c.Op == reading.Or) {
		return parts[0]
	}
	pruned := *c
	pruned.Parts = parts
	return &pruned
}

// sharingAbsent gives a term that both sides seek in vain the question's own form, so that they compare equal.
func sharingAbsent(filter *reading.Condition, asked []*reading.Condition) *reading.Condition {
	return mapLeaves(filter, true, func(leaf *reading.Condition, _ bool) *reading.Condition {
		for _, ask := range asked {
			unlisted := leaf.Column != nil && !leaf.Column.Complete && sameColumn(leaf.Column, ask.Column) && len(leaf.Terms) > 0
			if (unlisted || lacking(leaf) && lacking(ask)) && names(ask, leaf.Terms[0]) {
				return ask
			}
		}
		return leaf
	})
}

func negative(c *reading.Condition) bool {
	return c.Op == reading.Not || c.Op == reading.Never || slices.ContainsFunc(c.Parts, negative)
}

func opaque(c *reading.Condition) bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *reading.Condition) bool { return leaf.Op == reading.Opaque })
}

func sameColumn(a, b *profile.Column) bool {
	return a != nil && b != nil && a.Original() == b.Original()
}

func sharesColumn(ask, filter *reading.Condition) bool {
	return slices.ContainsFunc(places(ask), func(a *reading.Condition) bool {
		return slices.ContainsFunc(filter.Leaves(), func(f *reading.Condition) bool { return sameColumn(a.Column, f.Column) })
	})
}

// sharesTerm reports whether the filter uses some of the words, or the number, of ask.
func sharesTerm(ask, filter *reading.Condition) bool {
	return slices.ContainsFunc(places(ask), func(a *reading.Condition) bool {
		return slices.ContainsFunc(filter.Leaves(), func(f *reading.Condition) bool {
			if f.Bound != "" {
				return f.Bound == a.Bound || a.Column == nil && strings.Contains(a.Phrase, f.Bound)
			}
			return slices.ContainsFunc(f.Terms, func(term string) bool {
				key := spelling(term)
				return names(a, term) || len(key) > 3 && slices.ContainsFunc(spokenAs(a), func(own string) bool {
					own = spelling(own)
					return len(own) > 3 && (strings.Contains(key, own) || strings.Contains(own, key))
				})
			})
		})
	})
}

func spokenAs(c *reading.Condition) []string {
	return append(slices.Clip(c.Terms[:min(len(c.Terms), 100)]), c.Phrase)
}

// names reports whether term is one of the spellings that c seeks, or its phrase, or words of that.
func names(c *reading.Condition, term string) bool {
	key := spelling(term)
	if slices.ContainsFunc(spokenAs(c), func(own string) bool { return own != "" && spelling(own) == key }) {
		return true
	}
	pad := func(s string) string { return " " + strings.Join(strings.Fields(strings.ToLower(s)), " ") + " " }
	return len(key) > 3 && strings.Contains(pad(c.Phrase), pad(term))
}
