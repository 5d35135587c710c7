package reading

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"trialbot/internal/profile"
)

// Key is equal for two readings of one data set when they mean the same, whatever their order and
// wording, and whichever of two identical columns they use. A list's key leaves out the columns
// that any list with those conditions would show.
func (r *Reading) Key() string {
	var summed []*profile.Column // blanks in these do not count anyway
	var measures, groups, shown []string
	for _, m := range r.Measures {
		measures = append(measures, r.measureKey(m))
		if len(r.Measures) == 1 && m.Func != Share {
			summed = append(summed, m.Column)
		}
	}
	if r.Having == nil && (r.Order == nil || r.Order.Column != nil || r.usualOrder()) { // otherwise the first is special
		slices.Sort(measures)
	}
	for _, g := range r.Groups {
		groups = append(groups, fmt.Sprint(columnKey(g.Column), g.ByYear))
	}
	slices.Sort(groups)
	for _, c := range r.Show {
		if r.Values || !r.showsAnyway(c) {
			shown = append(shown, columnKey(c))
		}
	}
	slices.Sort(shown)
	table, order := "", ""
	if r.Table != nil {
		table = r.Table.Name
	}
	if r.Order != nil && !r.usualOrder() {
		order = fmt.Sprint(columnKey(r.Order.Column), r.Order.Descending)
		if r.Limit > 0 {
			summed = append(summed, r.Order.Column)
		}
	}
	for _, g := range r.Groups {
		if r.Limit > 0 || r.Having != nil {
			summed = append(summed, g.Column)
		}
	}
	if r.Values && len(r.Show) == 1 {
		summed = append(summed, r.Show[0])
	}
	where := normal(withoutGuards(r.Where, summed...), r.Table, true)
	return digest(fmt.Sprintf("%q %q %q %t %q %q %v %t %q %d",
		table, where, slices.Compact(shown), r.Values, measures, groups, r.havingKey(), r.CountGroups, order, r.Limit))
}

// Key is equal for two conditions that select the same cells. c may be nil.
func (c *Condition) Key() string { return digest(normal(c, nil, true).String()) }

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:16])
}

// usualOrder reports whether a whole breakdown is merely sorted as any would be.
func (r *Reading) usualOrder() bool {
	return len(r.Groups) > 0 && r.Limit == 0 && r.Order.Descending == (r.Order.Column == nil)
}

func (r *Reading) showsAnyway(c *profile.Column) bool {
	same := func(other *profile.Column) bool { return other != nil && other.Original() == c.Original() }
	return len(r.Measures) == 0 && (r.Table != nil && (same(r.Table.Key) || slices.ContainsFunc(r.Table.Show, same)) ||
		r.Order != nil && same(r.Order.Column) ||
		slices.ContainsFunc(r.Where.Leaves(), func(leaf *Condition) bool { return same(leaf.Column) }))
}

func (r *Reading) measureKey(m Measure) string {
	column := m.Column
	if m.Func == Share && column == nil && r.Table != nil {
		column = r.Table.Key
	}
	counts := m.Func == Count || m.Func == Share
	if counts && column != nil && column.Table == r.Table && column.Blank == 0 && !r.Table.Repeats() && (column.Unique || column == r.Table.Key) {
		column = nil // counting these is counting rows
	}
	return fmt.Sprintf("%s %s %s", m.Func, columnKey(column), normal(m.Part, r.Table, true))
}

// havingKey makes "more than 2" and "at least 3" one threshold on a count.
func (r *Reading) havingKey() Threshold {
	if r.Having == nil {
		return Threshold{}
	}
	h := *r.Having
	if len(r.Measures) > 0 && r.Measures[0].Func == Count && h.Number == float64(int(h.Number)) {
		switch h.Op {
		case Greater:
			return Threshold{AtLeast, h.Number + 1}
		case Less:
			return Threshold{AtMost, h.Number - 1}
		}
	}
	return h
}

func columnKey(c *profile.Column) string {
	if c == nil {
		return ""
	}
	return strings.ToLower(fmt.Sprintf("%q.%q", c.Table.Name, c.Original().Name))
}
