package check

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/check/finding"
)

// Verdict says whether a query says what a question says.
type Verdict int

// The verdicts.
const (
	CannotTell Verdict = iota // one of them was not wholly read, and what was read does not differ
	Agrees                    // perhaps by a narrower but defensible reading
	Disagrees
)

// Comparison is how a query's reading stands to a question's.
type Comparison struct {
	Verdict Verdict
	// Exact reports that they agree with no caution, and that no spelling of a value is missed.
	Exact bool
	// Missing are the conditions of the question that the query does not enforce, and Unexplained
	// the conditions of the query that nothing placed in the question calls for.
	Missing, Unexplained []*reading.Condition
}

// Compare compares a question's grounding with a query's reading. It does not read the data.
func Compare(asked *ground.Result, parsed *reading.Parsed) Comparison {
	comparison, _ := compare(asked, parsed)
	return comparison
}

// coverage is one comparison in the making.
type coverage struct {
	asked  *ground.Result
	parsed *reading.Parsed
	// intended overlooks the numbers that are compared as text, which are value errors.
	intended *reading.Parsed
	query    *sqltree.Query
	Comparison
	found []suspicion
}

func compare(asked *ground.Result, parsed *reading.Parsed) (Comparison, []suspicion) {
	c := &coverage{asked: asked, parsed: parsed, intended: parsed, query: parsed.Query}
	if !parsed.Whole {
		c.intended = reading.Intended(parsed.Query)
	}
	switch {
	case asked.Intent == ground.Lacks:
		c.add(certain(finding.New(finding.Coverage, finding.Error, "not-recorded", c.query.Root,
			"The question asks about %s, which this data set does not record.", quote(asked.Missing))))
	case asked.Intent != ground.Query:
	default:
		c.conditions()
		if !c.trusted() {
			c.found = nil
		} else if asked.Complete() {
			c.shape()
		}
	}
	switch {
	case slices.ContainsFunc(c.found, func(s suspicion) bool { return s.Kind == finding.Coverage && s.Severity == finding.Error }):
		c.Verdict = Disagrees
	case asked.Complete() && c.intended.Whole && len(c.Missing)+len(c.Unexplained) == 0:
		c.Verdict, c.Exact = Agrees, len(c.found) == 0
	case asked.Complete() && parsed.Whole:
		c.Verdict = Disagrees
	}
	return c.Comparison, c.found
}

func (c *coverage) add(s suspicion) {
	if len(c.found) < maxFindings {
		c.found = append(c.found, s)
	}
}

// trusted reports whether a difference can be laid to the query. Across several tables, a part of
// a question can be met in too many ways.
func (c *coverage) trusted() bool {
	t := c.parsed.Table
	if t == nil || c.asked.Table == nil {
		return false
	}
	if len(c.query.Profile.Tables) == 1 || len(t.Note.Columns) > 0 && t == c.asked.Table {
		return true
	}
	return c.asked.Complete() && c.parsed.Whole
}

func (c *coverage) readsSeveralTables() bool {
	return slices.ContainsFunc(c.query.Refs, func(r *sqltree.Ref) bool { return r.Column != nil && r.Column.Table != c.parsed.Table })
}

// filter is one conjunct of the query, and how the question accounts for it.
type filter struct {
	reading.Filter
	tied bool // it enforces a condition of the question
	// excess marks one that rules out rows which the question asks for outright.
	excess bool
}

func (c *coverage) conditions() {
	if len(c.query.Root.Cores) > 1 {
		return
	}
	asks := withoutAbsent(c.asked.Where).Conjuncts()
	var filters []*filter
	var all []*reading.Condition
	for _, f := range c.intended.Filters {
		f.Condition = withoutAbsent(sharingAbsent(f.Condition, places(c.asked.Where)))
		filters, all = append(filters, &filter{Filter: f}), append(all, f.Condition)
	}
	var enforced, unenforced []*reading.Condition
	for _, ask := range asks {
		if reading.Implies(reading.All(all...), widest(ask)) || c.broadly(ask, filters) || presupposed(ask, all) {
			enforced = append(enforced, ask)
		} else if reading.Implies(reading.All(all...), widest(byRow(ask))) {
			enforced = append(enforced, byRow(ask))
			c.negatesRows(ask, filters)
		} else if !ask.Implied {
			unenforced = append(unenforced, ask)
		}
	}
	for _, f := range filters {
		if f.tied = f.tied || c.harmless(f) || c.accounts(enforced, f); !f.tied {
			f.excess = !reading.Implies(reading.All(projected(asks, f.Condition)...), f.Condition)
		}
	}
	for _, m := range pair(unenforced, filters) {
		c.report(m)
	}
}

// broadly reports whether a filter seeks the very words of ask within the cell, and so finds more.
func (c *coverage) broadly(ask *reading.Condition, filters []*filter) bool {
	for _, f := range filters {
		has := f.Condition
		if has.Op != reading.Has || len(ask.Parts) > 0 || len(has.Values) == 0 || !names(ask, has.Terms[0]) {
			continue
		}
		place := projected([]*reading.Condition{ask}, has)[0]
		if sameColumn(place.Column, has.Column) && reading.Implies(narrowest(place), has) {
			f.tied = true
			c.add(certain(finding.New(finding.Coverage, finding.Caution, "broader", f.Expr,
				"For %s, the query also takes %s.", stated(ask), list(except(has.Values, place.Values), "and"))))
			return true
		}
	}
	return false
}

// negatesRows reports a query that leaves out an entity's rows, where the question leaves out the entity.
func (c *coverage) negatesRows(ask *reading.Condition, filters []*filter) {
	filters = slices.DeleteFunc(slices.Clone(filters), func(f *filter) bool { return !sharesColumn(ask, f.Condition) })
	if len(filters) == 0 || !c.asked.Complete() {
		return
	}
	noun := c.asked.Table.Noun
	f := finding.New(finding.Value, finding.Error, "rows-counted", filters[0].Expr,
		"The query tests each row on its own, so it keeps a %s that is ruled out by another of its rows. The question requires that %s.", noun, describe(ask))
	c.add(doubtful(f.With(c.replacement(ask, filters[:1])...)))
}

// harmless reports whether f only keeps out the unusable cells of a column that the question concerns.
func (c *coverage) harmless(f *filter) bool {
	return !slices.ContainsFunc(f.Condition.Conjuncts(), func(part *reading.Condition) bool {
		if part.Op != reading.Not || part.Parts[0].Column == nil {
			return true
		}
		leaf := part.Parts[0]
		column := leaf.Column
		concerned := column == column.Table.Key || slices.ContainsFunc(c.concerned(), func(other *profile.Column) bool { return sameColumn(column, other) })
		return !concerned || leaf.Op != reading.Blank && (leaf.Op != reading.Has || column.Kind != profile.Number)
	})
}

// concerned returns the columns that the question names in any role.
func (c *coverage) concerned() []*profile.Column {
	columns := slices.Concat(c.asked.Mentioned, c.asked.Show)
	for _, m := range c.asked.Measures {
		columns = append(columns, m.Column)
	}
	for _, g := range c.asked.Groups {
		columns = append(columns, g.Column)
	}
	if c.asked.Order != nil {
		columns = append(columns, c.asked.Order.Column)
	}
	for _, leaf := range places(c.asked.Where) {
		columns = append(columns, leaf.Column)
	}
	return columns
}

// mostOmitted is how many rows a defensibly narrow filter may leave out for each that it keeps.
const mostOmitted = 5

// accounts reports whether the conditions that the query enforces call for f, and notes where f
// is narrower than they are.
func (c *coverage) accounts(enforced []*reading.Condition, f *filter) bool {
	asks := projected(enforced, f.Condition)
	if reading.Implies(reading.All(asks...), f.Condition) {
		return true
	}
	var served, left []*reading.Condition
	for i, ask := range asks {
		if sharesColumn(ask, f.Condition) && reading.Implies(f.Condition, widest(enforced[i])) {
			served, left = append(served, enforced[i]), append(left, ask)
		}
	}
	if len(served) == 0 {
		return slices.ContainsFunc(asks, func(ask *reading.Condition) bool { return reading.Implies(narrowest(ask), f.Condition) })
	}
	ask := reading.All(left...)
	values, omitted := omissions(ask, f.Condition)
	s := suspicion{tests: []ast.Expr{f.Expr}}
	kept, _ := reading.Passing(f.Condition)
	column := f.Condition.Leaves()[0].Column
	switch {
	case len(served) == 1 && len(ask.Parts) == 0 && len(kept) > 0 && reachOf(ask, f.Condition) == enough && rowsOf(column, values) > mostOmitted*rowsOf(column, kept):
		s.Finding = finding.New(finding.Value, finding.Error, "missed-spelling", f.Expr, "For %s, the query leaves out most of what fits: %s.", stated(served[0]), omitted)
		s.ifItMatters = true
	case reading.Implies(narrowest(ask), f.Condition) || reachOf(ask, f.Condition) == enough:
		s.Finding = finding.New(finding.Coverage, finding.Caution, "narrower", f.Expr, "The query takes %s narrowly: it leaves out %s.", stated(reading.All(served...)), omitted)
	case reachOf(ask, f.Condition) == somePart:
		s.Finding = finding.New(finding.Value, finding.Error, "missed-spelling", f.Expr, "For %s, the query leaves out %s.", stated(reading.All(served...)), omitted)
		s.ifItMatters = true
	default:
		s.Finding = c.differs(reading.All(served...), []*filter{f})
		c.Unexplained = append(c.Unexplained, f.Condition)
	}
	switch {
	case c.asked.Complete() && (s.Severity == finding.Error || akin(values, f.Condition)):
		s.Fix = c.replacement(reading.All(served...), []*filter{f})
	case s.ifItMatters && len(served) == 1 && len(ask.Parts) == 0:
		s.Fix = c.replacement(core(ask), []*filter{f})
	case s.Severity == finding.Error:
		return true // the words that were not placed may narrow it so
	}
	c.add(s)
	return true
}
