package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/check/finding"
	"trialbot/pipeline/explain"
)

// shape compares what is made of the rows: measures, groups, order and the columns shown. It needs
// both sides wholly read.
func (c *coverage) shape() {
	top := c.query.First(c.query.Root)
	if top == nil || !c.intended.Whole && !c.parsed.PerRow {
		return
	}
	if c.asked.CountGroups != c.parsed.CountGroups && c.asked.Having != nil {
		c.add(certain(c.wrong("different-result", resultOf(top), "Of the question and the query, one counts the groups and the other lists them.")))
	}
	if c.parsed.CountGroups {
		top = c.query.First(top.Sources[0].Select)
	}
	if c.asked.CountGroups == c.parsed.CountGroups && c.measures(top) {
		c.groups(top)
		c.ranking(top)
		c.shown(top)
	}
}

func (c *coverage) wrong(rule string, at ast.Node, format string, args ...any) Finding {
	return finding.New(finding.Coverage, finding.Error, rule, at, format, args...)
}

func resultOf(s *sqltree.Scope) ast.Node {
	columns := s.Select.Columns
	return &ast.ResultColumn{Span: ast.Span{Start: columns[0].Pos(), Stop: columns[len(columns)-1].End()}}
}

// extremeByOrder reports whether r finds m, a largest or smallest, by taking the first in order.
func extremeByOrder(r *reading.Reading, m reading.Measure) bool {
	return r.Limit == 1 && r.Order != nil && sameColumn(r.Order.Column, m.Column) &&
		(m.Func == reading.Max && r.Order.Descending || m.Func == reading.Min && !r.Order.Descending)
}

// measures reports whether the rest of the shape is still worth comparing.
func (c *coverage) measures(top *sqltree.Scope) bool {
	asked, got := &c.asked.Reading, &c.parsed.Reading
	if len(asked.Measures) == 0 && len(got.Measures) > 0 {
		if !extremeByOrder(asked, got.Measures[0]) && len(got.Groups) == 0 {
			c.add(certain(c.wrong("different-result", resultOf(top), "The question asks for a list, but the query gives the %s.", measured(got.Measures[0]))))
		}
		return false
	}
	for _, m := range asked.Measures {
		if extremeByOrder(got, m) {
			return false
		}
		if slices.ContainsFunc(got.Measures, func(other reading.Measure) bool { return c.sameMeasure(m, other) }) {
			continue
		}
		f := c.wrong("different-result", resultOf(top), "The question asks for the %s, which the query does not give.", measured(m))
		calls := sqltree.Aggregates(top.Select)
		name := map[reading.Func]string{reading.Sum: "SUM", reading.Average: "AVG", reading.Min: "MIN", reading.Max: "MAX"}[m.Func]
		if name != "" && len(asked.Measures) == 1 && len(calls) == 1 && len(got.Measures) == 1 && sameColumn(got.Measures[0].Column, m.Column) && !calls[0].Distinct {
			f = f.With(sqltree.Replace(calls[0].Name, name))
		}
		c.add(certain(f))
		return false
	}
	return true
}

func measured(m reading.Measure) string {
	switch {
	case m.Func == reading.Share:
		return "share in which " + describe(m.Part)
	case m.Func != reading.Count:
		return explain.Measure(m)
	case explain.Unit(m.Column) != "":
		return "number of " + profile.Plural(explain.Unit(m.Column))
	}
	return "number of different values of " + label(m.Column)
}

func (c *coverage) sameMeasure(asked, got reading.Measure) bool {
	if asked.Func != got.Func {
		return false
	}
	switch asked.Func {
	case reading.Share:
		part, put := withoutAbsent(asked.Part), withoutAbsent(sharingAbsent(got.Part, places(asked.Part)))
		placed := projected([]*reading.Condition{part}, put)[0]
		return reading.Implies(reading.All(put, c.asked.Where), widest(part)) &&
			(reading.Implies(reading.All(placed, c.asked.Where), put) || reading.Implies(narrowest(placed), put))
	case reading.Count: // counting rows for entities is a value error
		rows := func(column *profile.Column) bool { return column == nil || column == column.Table.Key || column.Unique }
		if got.Column == nil && explain.Unit(asked.Column) != "" || rows(asked.Column) && rows(got.Column) {
			return true
		}
	}
	return sameColumn(asked.Column, got.Column)
}

func (c *coverage) groups(top *sqltree.Scope) {
	asked, got := c.asked.Groups, c.parsed.Groups
	// Grouping by a table's key or by one of its names comes to the same.
	among := func(g reading.Group, others []reading.Group) bool {
		return slices.ContainsFunc(others, func(o reading.Group) bool {
			identifies := func(c *profile.Column) bool { return c.Unique || c == c.Table.Key }
			return sameColumn(g.Column, o.Column) && g.ByYear == o.ByYear || identifies(g.Column) && identifies(o.Column) || c.keyed(g.Column, o.Column)
		})
	}
	for _, g := range asked {
		if !among(g, got) {
			c.add(certain(c.wrong("different-groups", resultOf(top), "The question asks for a breakdown by %s, which the query does not make.", label(g.Column))))
			return
		}
	}
	for _, g := range got {
		if !among(g, asked) && !slices.ContainsFunc(asked, func(a reading.Group) bool { return a.Column.Unique }) {
			c.add(certain(c.wrong("different-groups", top.Select.GroupBy[0], "The query breaks the answer down by %s, which the question does not ask for.", label(g.Column))))
			return
		}
	}
	threshold := func(r *reading.Reading) string {
		return (&reading.Reading{Measures: c.asked.Measures, Having: r.Having}).Key()
	}
	if threshold(&c.asked.Reading) != threshold(&c.parsed.Reading) {
		at := resultOf(top)
		if top.Select.Having != nil {
			at = top.Select.Having
		}
		f := c.wrong("different-threshold", at, "The query does not keep the groups that the question asks for.")
		if b, ok := sqltree.Unparen(top.Select.Having).(*ast.BinaryExpr); ok && c.asked.Having != nil {
			want := string(c.asked.Having.Op) + " " + strconv.FormatFloat(c.asked.Having.Number, 'f', -1, 64)
			f.Message = "The question keeps the groups whose figure is " + want + ", and the query keeps others."
			f.Fix = []sqltree.Edit{{Start: b.X.End(), End: b.End(), Text: " " + want}}
		}
		c.add(certain(f))
	}
}

// keyed reports whether one column is a foreign key to the other's table.
func (c *coverage) keyed(a, b *profile.Column) bool {
	return slices.ContainsFunc(c.query.Profile.Joins, func(j profile.Join) bool {
		return j.From == a && j.To.Table == b.Table || j.From == b && j.To.Table == a.Table
	})
}

func (c *coverage) ranking(top *sqltree.Scope) {
	asked, got := &c.asked.Reading, &c.parsed.Reading
	terms := explain.SortTerms(top)
	by := func(o *reading.Order) string {
		if o.Column == nil {
			return "the figure"
		}
		return label(o.Column)
	}
	first := map[bool]string{true: "largest or latest", false: "smallest or earliest"}
	switch want, have := asked.Order, got.Order; {
	case want == nil:
	case have == nil || want.Column != have.Column && !sameColumn(want.Column, have.Column):
		f := c.wrong("different-order", resultOf(top), "The question ranks by %s, and the query does not.", by(want))
		if asked.Limit == 0 {
			f.Severity = finding.Caution
		}
		c.add(certain(f))
		return
	case want.Descending != have.Descending:
		f := c.wrong("different-order", resultOf(top), "The question wants the %s first, and the query the %s.", first[want.Descending], first[have.Descending])
		if len(terms) > 0 && terms[0].Nulls == ast.NullsDefault {
			f.Start, f.End = terms[0].Pos(), terms[0].End()
			f.Fix = []sqltree.Edit{{Start: terms[0].Expr.End(), End: terms[0].End(), Text: map[bool]string{true: " DESC", false: " ASC"}[want.Descending]}}
		}
		if asked.Limit == 0 {
			f.Severity = finding.Caution
		}
		c.add(certain(f))
	}
	if asked.Limit == got.Limit {
		return
	}
	limit, sel := top.Select.Limit, top.Select
	switch {
	case limit == nil && got.Limit == 0:
		f := c.wrong("different-limit", resultOf(top), "The question asks for the first %d, and the query gives all.", asked.Limit)
		c.add(doubtful(f.With(sqltree.Insert(sel.End(), " LIMIT "+strconv.Itoa(asked.Limit)))))
	case limit == nil:
		c.add(certain(c.wrong("different-limit", resultOf(top), "The query keeps only the very first, which the question does not ask for.")))
	case asked.Limit == 0:
		f := c.wrong("different-limit", limit, "The query stops after %d rows, and the question asks for all.", got.Limit)
		before := strings.TrimRight(c.query.SQL[:limit.Pos()], " ")
		c.add(doubtful(f.With(sqltree.Edit{Start: len(before), End: limit.End()})))
	default:
		f := c.wrong("different-limit", limit, "The question asks for the first %d, and the query gives %d.", asked.Limit, got.Limit)
		c.add(doubtful(f.With(sqltree.Replace(limit.Count, strconv.Itoa(asked.Limit)))))
	}
}

// shown finds the columns that were asked for and are not in the result.
func (c *coverage) shown(top *sqltree.Scope) {
	have := slices.Clone(c.parsed.Show)
	for _, g := range c.parsed.Groups {
		have = append(have, g.Column)
	}
	var absent []*profile.Column
	var labels []string
	for _, want := range c.asked.Show {
		if !slices.ContainsFunc(have, func(h *profile.Column) bool { return sameColumn(want, h) || h.Name == want.Name && c.keyed(want, h) }) {
			absent, labels = append(absent, want), append(labels, want.Label())
		}
	}
	if len(absent) == 0 || len(c.parsed.Measures) > 0 {
		return
	}
	f := finding.New(finding.Coverage, finding.Caution, "missing-column", resultOf(top), "The query does not show %s.", list(labels, "or"))
	switch {
	case len(c.query.Profile.Tables) > 1: // the same words may name a column of another table
	case len(absent) == len(c.asked.Show) && c.parsed.Values:
		f.Severity = finding.Error
	case len(top.Sources) == 1 && top.Sources[0].Table == absent[0].Table && top.Select.GroupBy == nil:
		for _, column := range absent {
			f.Fix = append(f.Fix, sqltree.Insert(f.End, ", "+column.Expr("")))
		}
	}
	c.add(certain(f))
}
