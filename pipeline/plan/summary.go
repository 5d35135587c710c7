package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltext"
	"trialbot/pipeline/explain"
)

var functions = map[reading.Func]string{
	reading.Sum: "SUM", reading.Average: "AVG", reading.Median: "MEDIAN", reading.Min: "MIN", reading.Max: "MAX",
}

// summary writes counts and other measures, broken down by any groups.
func (q *query) summary() string {
	var items, positions, guards []string
	for i, g := range q.Groups {
		items, positions = append(items, q.group(g)), append(positions, strconv.Itoa(i+1))
		// A blank is no answer to "which has the most".
		if g.Column.Blank > 0 && (q.Limit > 0 || q.Having != nil) {
			guards = append(guards, q.clean(g.Column)+" IS NOT NULL")
		}
	}
	from := q.from(guards...)
	if q.repeatsInflate() {
		from = q.oncePerEntity(from)
		for i, g := range q.Groups {
			if !g.ByYear {
				items[i] = q.expr(g.Column) // the subquery has tidied it
			}
		}
	}
	for _, m := range q.Measures {
		items = append(items, named(q.measure(m), q.measureName(m)))
	}
	sql := "SELECT " + strings.Join(items, ", ") + from
	if len(q.Groups) == 0 {
		return sql
	}
	sql += "\nGROUP BY " + strings.Join(positions, ", ")
	if q.Having != nil {
		sql += fmt.Sprintf("\nHAVING %s %s %s", q.measure(q.Measures[0]), q.Having.Op, sqltext.Number(q.Having.Number))
	}
	if q.CountGroups {
		return "SELECT COUNT(*) AS " + sqltext.Ident(plural(q.Groups[0].Column)) + "\nFROM (" + indent(sql) + ")"
	}
	return sql + q.groupOrder(positions)
}

func indent(sql string) string { return strings.ReplaceAll(sql, "\n", "\n      ") }

func (q *query) groupOrder(positions []string) string {
	first, measure := q.Groups[0], strconv.Itoa(len(q.Groups)+1)
	switch {
	case q.Order != nil && q.Order.Column == nil:
		return q.orderBy(measure, false)
	case q.Order != nil:
		at := slices.IndexFunc(q.Groups, func(g reading.Group) bool { return g.Column == q.Order.Column })
		return q.orderBy(strconv.Itoa(at+1), false)
	case len(q.Groups) > 1 || first.Column.Kind == profile.Number || first.Column.Kind == profile.Date:
		return "\nORDER BY " + strings.Join(positions, ", ")
	}
	return "\nORDER BY " + measure + " DESC, 1"
}

// repeatsInflate reports whether a measure would count an entity once for each of its rows.
func (q *query) repeatsInflate() bool {
	return q.Table.Repeats() && slices.ContainsFunc(q.Measures, func(m reading.Measure) bool {
		return m.Func == reading.Sum || m.Func == reading.Average || m.Func == reading.Median
	})
}

// oncePerEntity wraps from in a subquery that has each entity's values once.
func (q *query) oncePerEntity(from string) string {
	columns := []*profile.Column{q.Table.Key}
	for _, g := range q.Groups {
		columns = append(columns, g.Column)
	}
	for _, m := range q.Measures {
		if m.Column == nil || m.Part != nil || m.Func == reading.Count && m.Column != q.Table.Key || len(q.joins) > 0 {
			q.fail(fmt.Errorf("these figures cannot be taken for each %s in one query; ask for them one at a time", q.Table.Noun))
			return from
		}
		columns = append(columns, m.Column)
	}
	var items []string
	for i, c := range columns {
		at := slices.IndexFunc(q.Groups, func(g reading.Group) bool { return g.Column == c })
		switch {
		case slices.Index(columns, c) < i:
		case at >= 0 && !q.Groups[at].ByYear:
			items = append(items, q.group(q.Groups[at]))
		case c == q.Table.Key:
			items = append(items, named(q.clean(c), c.Name))
		default:
			items = append(items, q.expr(c))
		}
	}
	return "\nFROM (" + indent("SELECT DISTINCT "+strings.Join(items, ", ")+from) + ")"
}

func (q *query) group(g reading.Group) string {
	if g.ByYear {
		return named("substr("+q.clean(g.Column)+", 1, 4)", g.Column.Name+" year")
	}
	return named(q.merged(g.Column, g.Same), g.Column.Name)
}

// merged writes a column's value, with each list of same reduced to its first.
func (q *query) merged(c *profile.Column, same [][]string) string {
	value := q.clean(c)
	if len(same) == 0 {
		return value
	}
	sql := "CASE " + value
	for _, list := range same {
		for _, other := range list[1:] {
			sql += " WHEN " + sqltext.String(other) + " THEN " + sqltext.String(list[0])
		}
	}
	return sql + " ELSE " + value + " END"
}

func (q *query) measure(m reading.Measure) string {
	switch m.Func {
	case reading.Count:
		if q.countsRows(m) {
			return "COUNT(*)"
		}
		return "COUNT(DISTINCT " + q.merged(m.Column, m.Same) + ")"
	case reading.Share:
		part := strings.Join(q.conjuncts(m.Part), " AND ")
		if q.countsRows(m) {
			return "100.0 * COUNT(CASE WHEN " + part + " THEN 1 END) / COUNT(*)"
		}
		return fmt.Sprintf("100.0 * COUNT(DISTINCT CASE WHEN %s THEN %s END) / COUNT(DISTINCT %[2]s)", part, q.clean(m.Column))
	case reading.Sum, reading.Average, reading.Median:
		if m.Column.Kind != profile.Number {
			q.fail(errNotNumber)
		}
	}
	return functions[m.Func] + "(" + q.sortKey(m.Column) + ")"
}

func (q *query) countsRows(m reading.Measure) bool {
	return m.Column == nil || m.Column == q.Table.Key && q.Table.Entities == q.Table.Rows
}

func (q *query) measureName(m reading.Measure) string {
	switch {
	case m.Func == reading.Share:
		return "percent"
	case m.Func != reading.Count:
		return string(m.Func) + " " + m.Column.Label()
	case m.Column != nil:
		return plural(m.Column)
	case q.Table.Repeats():
		return "rows"
	}
	return profile.Plural(q.Table.Noun)
}

// plural names what the distinct values of c are.
func plural(c *profile.Column) string {
	if unit := explain.Unit(c); unit != "" {
		return profile.Plural(unit)
	}
	return "distinct " + c.Label()
}
