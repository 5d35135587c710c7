package present

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/pipeline/explain"
)

// matched returns what meets the query's conditions, if that is known.
func (b *background) matched() (tally, bool) {
	if b.survey == nil || !b.survey.counted {
		return tally{}, false
	}
	return b.survey.matched, true
}

// describe writes "29 trials, 45 rows", without the rows where they say nothing new.
func (b *background) describe(t tally) string {
	text := count(t.entities, b.parsed.Table.Noun)
	if t.rows != t.entities && !b.source.joined() {
		text += ", " + count(t.rows, "row")
	}
	return text
}

// list presents rows that are not figures.
func (b *background) list(v *View, f *frame) {
	v.Headline = count(f.Total, "row")
	if b.parsed == nil || b.parsed.Table == nil {
		v.Table, _ = f.table(-1, "row")
		v.Table.Total = f.Total
		return
	}
	t, s := b.parsed.Table, b.source
	matched, surveyed := b.matched()
	// Each of the result's rows is then one of the table's, and no two are of one entity.
	plain := s != nil && s.top == s.base && !s.repeats() && s.top.Select.GroupBy == nil && len(b.parsed.Show) > 0 &&
		(s.top.Select.Distinct != ast.DistinctDistinct || f.index(t.Key) >= 0)
	everything := surveyed && s.top.Select.Limit == nil && s.top.Select.Having == nil
	key, unit := f.index(t.Key), t.Noun
	if key >= 0 && !plain && !ofEntities(f, t) {
		key = -1
	}
	switch {
	case plain:
		v.Table, _ = f.table(-1, unit)
		v.Table.Total, v.Headline = f.Total, count(f.Total, unit)
	case key >= 0 && (everything || !f.Cut()):
		var keyless int
		v.Table, keyless = f.table(key, unit)
		v.Headline = count(v.Table.Total-keyless, unit)
		if everything {
			v.Headline, v.Table.Total = b.describe(matched), max(v.Table.Total, matched.entities)
		}
	default:
		unit = "row"
		if b.parsed.Values && len(f.fields) == 1 && len(b.parsed.Show) == 1 {
			unit = cmp.Or(explain.Unit(f.fields[0].stored), "value")
			blanks := 0
			for _, row := range f.Rows {
				if cellText(row[0], false) == "" {
					blanks++
				}
			}
			if v.Headline = count(f.Total-blanks, unit); unit == "value" {
				v.Headline += " of " + f.fields[0].label
			}
			if blanks > 0 {
				v.Headline += " besides blanks"
			}
			f.grouped = true // so that a blank among the values is seen
		}
		v.Table, _ = f.table(-1, unit)
		if v.Table.Total = f.Total; everything {
			v.Headline += ", from " + count(matched.entities, t.Noun)
		}
		return
	}
	f.arrange(&v.Table, &b.parsed.Reading)
	if surveyed && !everything && s.top.Select.Having == nil && v.Table.Total < matched.entities {
		v.Headline = whole(v.Table.Total) + " of " + count(matched.entities, unit)
	}
}

// ofEntities reports whether the rows are about the table's entities, rather than pairs of them.
func ofEntities(f *frame, t *profile.Table) bool {
	keys := 0
	for _, field := range f.fields {
		if field.stored == t.Key {
			keys++
		}
	}
	return keys == 1
}

// breakdown presents a figure for each group.
func (b *background) breakdown(v *View, f *frame) {
	v.Table, _ = f.table(-1, "group")
	v.Table.Total, v.Headline = f.Total, count(f.Total, "group")
	r, s := b.parsed, b.source
	var by []string
	for _, g := range r.Groups {
		label := g.Column.Label()
		if g.ByYear {
			label = "year of " + label
		}
		by = append(by, label)
		if len(g.Column.Separators) > 0 && s != nil && !s.joined() {
			v.LeftOut = append(v.LeftOut, "Each combination in "+label+" is a group of its own")
		}
	}
	top := r.Query.First(r.Query.Root).Select
	if len(by) > 0 && len(by) == len(top.GroupBy) {
		v.Headline += " by " + explain.Join(by, "and")
	}
	if len(top.OrderBy) > 0 && top.Limit != nil && top.Limit.Offset == nil && r.Limit == f.Total {
		v.Headline = "The first " + v.Headline // and not all that there are
	}
	if r.Table == nil {
		return
	}
	noun, all := r.Table.Noun, top.Limit == nil && top.Having == nil && !f.Cut()
	sum, summed := b.sumOfCounts(f)
	matched, surveyed := b.matched()
	if !surveyed && summed && all && s != nil && !s.repeats() {
		matched, surveyed = tally{sum, sum}, true
	}
	if surveyed && all {
		v.Headline = b.describe(matched) + ", in " + v.Headline
	}
	spread := s == nil || s.joined() || len(by) < len(top.GroupBy) ||
		slices.ContainsFunc(r.Groups, func(g reading.Group) bool { return !g.Column.PerEntity || s.repeats() && g.Column.Blank > 0 })
	switch {
	case surveyed && summed && sum > matched.entities:
		v.Overlap = true
		v.LeftOut = append(v.LeftOut, fmt.Sprintf("The groups overlap, as a %s can be in several: they add up to %s, for %s", noun, whole(sum), count(matched.entities, noun)))
	case spread && f.Total > 1 && r.Table.Repeats() && (!summed || !surveyed || !all), spread && summed && s == nil:
		v.LeftOut = append(v.LeftOut, fmt.Sprintf("The groups may overlap, as a %s can be in several", noun))
	}
}

// sumOfCounts adds up the column that counts entities, if there is one.
func (b *background) sumOfCounts(f *frame) (sum int, ok bool) {
	for i, m := range b.measures(f) {
		if m != nil && m.Func == reading.Count && b.countsEntities(*m) {
			for _, row := range f.Rows {
				sum += integer(row[i])
			}
			return sum, true
		}
	}
	return 0, false
}

func (b *background) countsEntities(m reading.Measure) bool {
	if m.Column == nil {
		return b.source != nil && b.source.top == b.source.base && !b.source.repeats()
	}
	return m.Column == b.parsed.Table.Key
}
