package ground

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
)

// column is a column and what the glossary makes of it.
type column struct {
	*profile.Column
	role    string
	yes, no []string // the stored values of a yes-or-no column
	months  float64  // the unit of a column of durations, or 0
	years   bool     // a column of numbers that are years
	index   func() *index
}

// named is a column that a phrase may name.
type named struct {
	*column
	score int
}

// The scores of a name. Part of a header scores less than any of these.
const (
	wholeName = 100
	roleName  = 80
)

func (c *column) isFlag() bool   { return len(c.yes)+len(c.no) > 0 }
func (c *column) isTime() bool   { return c.years || c.Kind == profile.Date }
func (c *column) isNumber() bool { return c.Kind == profile.Number && !c.years }
func (c *column) isText() bool {
	return c.Kind != profile.Number && c.Kind != profile.Date && !c.isFlag()
}
func (c *column) isList() bool { return len(c.Separators) > 0 }

func (c *column) isProse() bool {
	return c.role == titleRole || c.Kind == profile.Prose && !c.holdsNames()
}

// isLabel reports whether the column has few enough values to break a result down by.
func (c *column) isLabel() bool {
	const mostLists = 30
	return c.Kind != profile.Prose && (!strings.ContainsAny(strings.Join(c.Separators, ""), "|;") || c.Distinct <= mostLists)
}

func (x *lexicon) addColumn(source *profile.Column) {
	c := x.byName[source.Original()]
	if c == nil {
		c = &column{Column: source}
		c.index = sync.OnceValue(func() *index { return newIndex(c) })
		x.readFlag(c)
		x.columns = append(x.columns, c)
	}
	x.byName[source] = c

	h := x.header(source.Name)
	c.years = c.years || c.Kind == profile.Number && c.Min >= firstYear && c.Max <= lastYear && x.periodOf(h) == monthsInYear
	if c.role == "" {
		c.role = x.chooseRole(c, source, h)
	}
	if c.isNumber() && c.months == 0 {
		c.months = x.periodOf(h)
	}
	x.addHeader(c, h)
	if source.Note.Label != "" {
		x.addHeader(c, x.header(source.Note.Label))
	}
	for _, key := range keys(append([]string{source.Name, source.Label()}, source.Note.Words...)) {
		x.names[key] = addNamed(x.names[key], named{c, wholeName})
	}
}

func (x *lexicon) chooseRole(c *column, source *profile.Column, h *header) string {
	role := x.roles[source.Note.Role]
	if role == nil {
		role = x.roleOf(c, h)
	}
	switch {
	case role != nil:
		c.years = c.years || role.Kind == timeRole && c.Kind == profile.Number
		return role.Name
	case x.clinical && c.Kind == profile.Category && !c.isFlag():
		return x.roleByContent(c)
	}
	return ""
}

func (x *lexicon) readFlag(c *column) {
	for _, v := range c.Values {
		switch key := glossary.Key(v.Text); {
		case x.tagged(key, yes, yesCell):
			c.yes = append(c.yes, v.Text)
		case x.tagged(key, no, noCell):
			c.no = append(c.no, v.Text)
		default:
			c.yes, c.no = nil, nil
			return
		}
	}
}

// periodOf returns the months in the unit of time that a header names, or 0.
func (x *lexicon) periodOf(h *header) float64 {
	for _, w := range h.words {
		if x.tagged(w.key, period) {
			months, _ := strconv.ParseFloat(argument(x.words.Tags[w.key], period), 64)
			return months
		}
	}
	return 0
}

// roleOf returns the role with the longest name in the header, among those that fit the cells.
func (x *lexicon) roleOf(c *column, h *header) *glossary.Concept {
	runs := map[string]bool{}
	for i := range h.words {
		run := ""
		for _, w := range h.words[i:] {
			run += w.key
			runs[run] = true
		}
	}
	var best *glossary.Concept
	longest := 0
	for _, role := range x.words.Roles {
		for _, a := range role.Aliases {
			if (a.Stored && runs[a.Key] || len(h.words) == 1 && a.Text == role.Name && runs[a.Key]) && len(a.Key) > longest && c.fits(role.Kind) {
				best, longest = role, len(a.Key)
			}
		}
	}
	return best
}

func (c *column) fits(holds string) bool {
	switch holds {
	case "number":
		return c.isNumber()
	case timeRole:
		return c.Kind == profile.Date || c.Kind == profile.Number && c.Min >= firstYear && c.Max <= lastYear
	case "flag":
		return c.isFlag()
	}
	return c.isText() || c.Kind == profile.Number && c.Distinct <= 5 && c.Max <= 5 // such as a phase
}

// roleByContent finds the role of a column with an unknown header from what most of its cells name.
func (x *lexicon) roleByContent(c *column) string {
	const sample = 40
	rows, total := map[string]int{}, 0
	for _, v := range c.Values[:min(sample, len(c.Values))] {
		total += v.Rows
		if items := c.Items(v.Text); len(items) > 0 {
			if senses := x.words.Concepts[glossary.Key(items[0])]; len(senses) > 0 {
				rows[roleFor(senses[0].Concept)] += v.Rows
			}
		}
	}
	for role, n := range rows {
		// Drugs under an unknown header may be either arm's.
		if 2*n > total && role != treatmentRole {
			return role
		}
	}
	return ""
}

func roleFor(c *glossary.Concept) string { return cmp.Or(kindRoles[c.Kind], c.Kind) }

func (x *lexicon) addRoleNames() {
	for _, role := range x.words.Roles {
		columns := x.withRole(role.Name)
		for _, a := range role.Aliases {
			if !a.Typed {
				continue
			}
			for _, c := range columns {
				x.names[a.Key] = addNamed(x.names[a.Key], named{c, roleName})
			}
			if len(columns) == 0 && x.clinical {
				x.lacking[a.Key] = role.Name
			}
		}
	}
}

// withRole returns the columns that have a role, the most detailed first.
func (x *lexicon) withRole(role string) []*column {
	found := keep(x.columns, func(c *column) bool { return c.role == role && role != "" || role == timeRole && c.isTime() })
	slices.SortStableFunc(found, func(a, b *column) int { return b.Distinct - a.Distinct })
	return found
}

// addNamed adds n to the candidates, which stay in order of score, unless it is there with a better one.
func addNamed(list []named, n named) []named {
	if i := slices.IndexFunc(list, func(o named) bool { return o.column == n.column }); i < 0 {
		list = append(list, n)
	} else {
		list[i].score = max(list[i].score, n.score)
	}
	slices.SortStableFunc(list, func(a, b named) int { return b.score - a.score })
	return list
}

// keep returns the items that pass, in a new slice.
func keep[T any](items []T, pass func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if pass(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// addOnce appends those of items that list lacks.
func addOnce[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Columns returns the columns of t that hold something of their own, those most asked about first.
func (r *Reader) Columns(t *profile.Table) []*profile.Column {
	var first, rest []*profile.Column
	for _, role := range []string{
		diseaseRole, treatmentRole, controlRole, phaseRole, "status", sizeRole, endpointRole, yearRole, startRole, sponsorRole, authorRole, "line",
	} {
		if columns := r.withRole(role); len(columns) > 0 && columns[0].Table == t {
			first = append(first, columns[0].Column)
		}
	}
	for _, c := range r.columns {
		if c.Table == t && c.Kind != profile.Empty {
			rest = append(rest, c.Column)
		}
	}
	return addOnce(first, rest...)
}
