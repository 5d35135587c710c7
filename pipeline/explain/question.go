package explain

import (
	"slices"
	"strconv"
	"strings"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltext"
)

var functions = map[reading.Func]string{
	reading.Sum: "total", reading.Average: "average", reading.Median: "median", reading.Min: "lowest", reading.Max: "highest",
}

// Unit returns the singular name of what counting the distinct values of c counts, or "" if that is
// only values. A nil c counts rows.
func Unit(c *profile.Column) string {
	if c == nil {
		return "row"
	}
	if c == c.Table.Key {
		return c.Table.Noun
	}
	if i := slices.IndexFunc(c.Table.Units, func(u profile.Unit) bool { return u.Key == c }); i >= 0 {
		return c.Table.Units[i].Noun
	}
	return ""
}

// counted names what a Count or a Share counts.
func (w wording) counted(r *reading.Reading, m reading.Measure) string {
	if m.Column == nil && !r.Table.Repeats() {
		return profile.Plural(r.Table.Noun)
	}
	if unit := Unit(m.Column); unit != "" {
		return profile.Plural(unit)
	}
	return "distinct " + w.column(m.Column)
}

// Measure names a sum, an average or an extreme, such as "average Enrolment".
func Measure(m reading.Measure) string { return applied(m.Func, m.Column.Label()) }

func applied(f reading.Func, to string) string {
	if f == reading.Sum && strings.HasPrefix(strings.ToLower(to), functions[f]) {
		return "sum of " + to
	}
	return functions[f] + " " + to
}

func (w wording) measure(r *reading.Reading, m reading.Measure) string {
	switch m.Func {
	case reading.Count:
		return "number of " + w.counted(r, m)
	case reading.Share:
		return "percentage of " + w.counted(r, m) + " where " + w.condition(m.Part)
	}
	return applied(m.Func, w.column(m.Column))
}

func (w wording) measures(r *reading.Reading) string {
	names := make([]string, len(r.Measures))
	for i, m := range r.Measures {
		names[i] = w.measure(r, m)
	}
	return Join(names, "and")
}

func (w wording) columns(columns []*profile.Column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = w.column(c)
	}
	return Join(names, "and")
}

func (w wording) groups(r *reading.Reading) string {
	names := make([]string, len(r.Groups))
	for i, g := range r.Groups {
		if names[i] = w.column(g.Column); g.ByYear {
			names[i] = "year of " + names[i]
		}
	}
	return Join(names, "and")
}

// asked returns the columns shown besides those that any list with these conditions would show.
func asked(r *reading.Reading) []*profile.Column {
	return slices.DeleteFunc(slices.Clone(r.Show), func(c *profile.Column) bool {
		return len(r.Measures) == 0 && (slices.Contains(r.Table.Show, c) || r.Order != nil && r.Order.Column == c ||
			slices.ContainsFunc(r.Where.Leaves(), func(test *reading.Condition) bool { return test.Column == c }))
	})
}

func (w wording) threshold(r *reading.Reading) string {
	test := strings.Replace(reading.NumberTests[r.Having.Op], "%", sqltext.Number(r.Having.Number), 1)
	if m := r.Measures[0]; m.Func == reading.Count && r.Having.Number != 1 {
		return "with " + test + " " + w.counted(r, m)
	}
	return "whose " + w.measure(r, r.Measures[0]) + " is " + test
}

// sortKey names what r is sorted by, and the end that comes first.
func (w wording) sortKey(r *reading.Reading) (key, first string) {
	ends := [2]string{"lowest", "highest"}
	if c := r.Order.Column; c == nil {
		key = w.measure(r, r.Measures[0])
	} else if key = w.column(c); c.Kind == profile.Date {
		ends = [2]string{"earliest", "latest"}
	}
	if r.Order.Descending {
		return key, ends[1]
	}
	return key, ends[0]
}

func (w wording) question(r *reading.Reading) string {
	entities, where := profile.Plural(r.Table.Noun), ""
	if r.Where != nil {
		where = " where " + w.condition(r.Where)
	}
	if r.CountGroups {
		text := "how many distinct " + w.groups(r)
		if r.Having != nil {
			text = "how many " + w.groups(r) + " " + strings.Replace(w.threshold(r), "with ", "have ", 1)
		}
		if where != "" {
			text += ", among " + entities + where
		}
		return text
	}
	ranked := len(r.Measures) == 0 && !r.Values && r.Order != nil && r.Limit > 0
	var text string
	switch {
	case len(r.Measures) == 1 && r.Measures[0].Func == reading.Count:
		text = "how many " + w.counted(r, r.Measures[0]) + where
	case slices.ContainsFunc(r.Measures, func(m reading.Measure) bool { return m.Func == reading.Share }):
		if text = w.measures(r); where != "" {
			text = "among " + entities + where + ", " + text
		}
	case len(r.Measures) > 0:
		text = w.measures(r) + " of " + entities + where
	case r.Values:
		text = "list the distinct " + w.columns(r.Show) + " of " + entities + where
	case ranked:
		key, first := w.sortKey(r)
		top := strconv.Itoa(r.Limit) + " " + entities
		if r.Limit == 1 {
			top = r.Table.Noun
		}
		text = "list the " + top + " with the " + first + " " + key + where
	default:
		text = "list " + entities + where
	}
	if len(r.Groups) > 0 {
		text += " by " + w.groups(r)
	}
	if r.Having != nil {
		text += ", only those " + w.threshold(r)
	}
	if extra := asked(r); len(extra) > 0 && !r.Values {
		text += ", showing " + w.columns(extra)
	}
	if r.Order != nil && !ranked && !usualOrder(r) {
		key, first := w.sortKey(r)
		text += ", sorted by " + key + ", " + first + " first"
	}
	if r.Limit > 0 && !ranked {
		text += ", top " + strconv.Itoa(r.Limit)
	}
	return text
}

// usualOrder reports whether r is in an order that nobody would need to ask for, and that drops nothing.
func usualOrder(r *reading.Reading) bool {
	c := r.Order.Column
	if r.Limit > 0 {
		return false
	}
	if c == nil {
		return r.Order.Descending
	}
	return !r.Order.Descending && (c == r.Table.Key || r.Values && c == r.Show[0] || len(r.Groups) > 0 && c == r.Groups[0].Column)
}
