package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/explain"
)

// measures returns the measure in each column of the result, or nil where that is not certain.
func (b *background) measures(f *frame) []*reading.Measure {
	found, q := make([]*reading.Measure, len(f.fields)), b.parsed.Query
	var places []int
	for i, field := range f.fields {
		if field.aggregate {
			places = append(places, i)
		}
	}
	for n := range b.parsed.Measures {
		m := &b.parsed.Measures[n]
		if len(places) == len(b.parsed.Measures) {
			found[places[n]] = m
			continue
		}
		// Among figures that were not all understood, a share is still the only quotient.
		quotients := slices.DeleteFunc(slices.Clone(places), func(i int) bool {
			return !slices.ContainsFunc(sqltree.Find[*ast.BinaryExpr](q.First(q.Root).Outputs[i].Expr), func(e *ast.BinaryExpr) bool { return e.Op == ast.OpDiv })
		})
		if m.Func == reading.Share && len(quotients) == 1 {
			found[quotients[0]] = m
		}
	}
	return found
}

// figures presents one row of counts, averages or shares, and lists the entities behind it.
func (b *background) figures(v *View, f *frame) {
	matched, surveyed := b.matched()
	row, measures := f.Rows[0], b.measures(f)
	if r := b.parsed; r.CountGroups {
		if v.Headline = count(integer(row[0]), "group"); len(r.Groups) == 1 && !r.Groups[0].ByYear {
			c := r.Groups[0].Column
			if v.Headline = count(integer(row[0]), cmp.Or(explain.Unit(c), "value")); explain.Unit(c) == "" {
				v.Headline += " of " + c.Label()
			}
		}
		v.Table, _ = f.table(-1, "row")
		return
	}
	var parts []string
	for i, m := range measures {
		text := ""
		if m != nil && b.parsed.Table != nil {
			text = b.measure(*m, row[i], len(row) == 1)
		}
		if text == "" {
			text = f.labelled(i)
		} else if !surveyed && m.Func == reading.Count && b.countsEntities(*m) {
			matched.entities = integer(row[i])
		}
		parts = append(parts, text)
	}
	v.Headline = explain.Capital(strings.Join(parts[:min(len(parts), maxColumns)], "; "))
	if b.empty(f) {
		if v.Headline = "None in this table"; measures[0] != nil && measures[0].Func == reading.Count {
			v.Headline = parts[0] + ": none in this table"
		}
		v.Table.Unit = "rows"
		return
	}
	if b.survey == nil || matched.entities == 0 || len(parts) > maxColumns {
		v.Table, _ = f.table(-1, "row")
		return
	}
	s := b.source
	listing, key := frameOf(s.listed(), b.survey.listed), -1
	if s.repeats() {
		key = listing.index(s.Table.Key)
	}
	v.Table, _ = listing.table(key, s.Table.Noun)
	listing.arrange(&v.Table, &s.Reading)
	v.Table.Total = max(v.Table.Total, matched.entities)
	distinct := ""
	if key >= 0 {
		distinct = "DISTINCT "
	}
	v.ListSQL = s.sql(distinct+s.listing(), s.texts(s.conjuncts))
}

// measure writes one figure with its unit and what it is taken over, or "" if it has no unit.
func (b *background) measure(m reading.Measure, cell any, alone bool) string {
	if m.Func == reading.Count {
		return b.counted(m, integer(cell), alone)
	}
	_, surveyed := b.matched()
	noun := b.parsed.Table.Noun
	if m.Func == reading.Share {
		return b.share(m, cell)
	}
	text := explain.Measure(m) + ": " + figure(cell)
	if !surveyed || m.Column.Table != b.parsed.Table {
		return text
	}
	over := b.survey.valued(m)
	if b.parsed.PerRow || b.source.top == b.source.base && over.rows > over.entities && m.Func != reading.Min && m.Func != reading.Max {
		return fmt.Sprintf("%s, over %s of %s", text, count(over.rows, "row"), count(over.entities, noun))
	}
	return text + ", over " + count(over.entities, noun)
}

func (b *background) share(m reading.Measure, cell any) string {
	matched, surveyed := b.matched()
	all, noun := matched.entities, b.parsed.Table.Noun
	if !b.countsEntities(m) {
		all, noun, surveyed = matched.rows, explain.Unit(m.Column), surveyed && m.Column == nil
	}
	percent, ok := number(cell)
	if !ok || noun == "" {
		return ""
	}
	if !surveyed {
		return fmt.Sprintf("%s%% of %s", figure(cell), profile.Plural(noun))
	}
	// The percentage tells the number above the line, unless it was rounded by half of one or more.
	q, exactUpTo := b.parsed.Query, math.Inf(1)
	for _, call := range sqltree.Find[*ast.FuncCall](q.Root.Cores[0]) {
		if sqltree.Call(call, "round") != nil {
			literal, _ := q.Constant(call.Args[len(call.Args)-1])
			decimals, _ := strconv.Atoi(literal.Value)
			exactUpTo = min(exactUpTo, 100*math.Pow10(decimals))
		}
	}
	if _, real := cell.(float64); !real {
		exactUpTo = 50
	}
	if float64(all) >= exactUpTo {
		return fmt.Sprintf("%s%% of %s", figure(cell), count(all, noun))
	}
	return fmt.Sprintf("%s%%: %s of %s", figure(cell), whole(int(math.Round(percent*float64(all)/100))), count(all, noun))
}

// counted names a count by its unit only if the survey agrees, since a key that was not tidied, or a
// join, can make the query count something slightly different.
func (b *background) counted(m reading.Measure, n int, alone bool) string {
	matched, surveyed := b.matched()
	t := b.parsed.Table
	text := count(n, "row")
	if unit := explain.Unit(m.Column); m.Column != nil && (unit == "" || m.Column.Padding != "" && !b.trims(m.Column)) {
		text = count(n, "different value") + " of " + m.Column.Label()
	} else if m.Column != nil {
		text = count(n, unit)
	}
	if b.countsEntities(m) {
		valued := surveyed && slices.ContainsFunc(b.parsed.Measures, func(m reading.Measure) bool { return b.survey.valued(m).entities == n })
		switch {
		case surveyed && n == matched.entities && alone:
			return b.describe(matched)
		case valued || m.Column == nil:
			return count(n, t.Noun)
		case surveyed && text == count(n, t.Noun):
			text = count(n, "row")
		}
	}
	if surveyed && alone && matched.rows > 0 {
		text += ", from " + count(matched.entities, t.Noun)
	}
	return text
}

// trims reports whether the query ever takes the padding off a column.
func (b *background) trims(c *profile.Column) bool {
	q := b.parsed.Query
	return slices.ContainsFunc(q.Refs, func(ref *sqltree.Ref) bool {
		call, ok := q.Parent(ref.Node).(*ast.FuncCall)
		return ok && ref.Column == c && sqltree.Call(call, "trim") != nil && (len(call.Args) == 2 || c.Padding == " ")
	})
}
