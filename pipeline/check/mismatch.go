package check

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/ground"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/check/finding"
	"trialbot/pipeline/plan"
)

// mismatch is conditions of the question, and the filters that seem to stand for them.
type mismatch struct {
	asks    []*reading.Condition
	filters []*filter
}

// pair sorts what is left on both sides into mismatches, joining those that share a column or a term.
func pair(asks []*reading.Condition, filters []*filter) []*mismatch {
	var all []*mismatch
	for _, ask := range asks {
		all = append(all, &mismatch{asks: []*reading.Condition{ask}})
	}
	for _, f := range filters {
		if f.tied {
			continue
		}
		joined := &mismatch{}
		for _, related := range []func(ask, f *reading.Condition) bool{sharesTerm, sharesColumn} {
			if len(joined.asks) > 0 {
				break
			}
			all = slices.DeleteFunc(all, func(m *mismatch) bool {
				if !slices.ContainsFunc(m.asks, func(ask *reading.Condition) bool { return related(ask, f.Condition) }) {
					return false
				}
				joined.asks, joined.filters = append(joined.asks, m.asks...), append(joined.filters, m.filters...)
				return true
			})
		}
		joined.filters = append(joined.filters, f)
		all = append(all, joined)
	}
	return all
}

func (c *coverage) report(m *mismatch) {
	c.Missing = append(c.Missing, m.asks...)
	s := suspicion{}
	for _, f := range m.filters {
		if s.tests = append(s.tests, f.Expr); f.excess {
			c.Unexplained = append(c.Unexplained, f.Condition)
		}
	}
	ask := reading.All(m.asks...)
	switch {
	case len(m.filters) == 0:
		if c.testedUnread(ask) || !c.asked.Complete() && c.usesNumberOf(ask) {
			return
		}
		s.Finding = finding.New(finding.Coverage, finding.Error, "missing-condition", c.whereOrFrom(),
			"The question asks that %s, and the query does not test that.", describe(ask))
		if c.asked.Complete() {
			s.Fix = c.addition(ask)
		}
	case len(m.asks) == 0:
		f := m.filters[0]
		if !c.asked.Complete() || !f.excess || opaque(f.Condition) {
			return
		}
		s.Finding = finding.New(finding.Coverage, finding.Error, "extra-condition", f.Expr,
			"The query requires that %s, which the question does not ask for.", describe(f.Condition))
		if c.readsSeveralTables() { // it may be part of how they are linked
			s.Severity = finding.Caution
		} else if edit, ok := c.query.DropCondition(f.Expr); ok {
			s.Fix, s.ifItMatters, s.givenRows = []sqltree.Edit{edit}, true, true
		}
	default:
		if !c.misput(ask, m.filters, &s) {
			return
		}
	}
	c.add(s)
}

// misput words a condition that the query puts differently, unless that cannot safely be claimed.
func (c *coverage) misput(ask *reading.Condition, filters []*filter, s *suspicion) bool {
	if slices.ContainsFunc(filters, func(f *filter) bool { return opaque(f.Condition) }) {
		return false
	}
	var put []*reading.Condition
	for _, f := range filters {
		put = append(put, f.Condition)
	}
	leaves := reading.All(put...).Leaves()
	s.Finding = c.differs(ask, filters)
	// The query has the question's own words, but the table has them otherwise.
	misspelt := !negative(ask) && !negative(reading.All(put...)) &&
		!slices.ContainsFunc(leaves, func(leaf *reading.Condition) bool { return !lacking(leaf) || !sharesTerm(ask, leaf) })
	if misspelt {
		s.Kind, s.Rule = finding.Value, "absent-value"
	}
	if c.asked.Complete() || misspelt && (len(ask.Parts) == 0 || ask.Op == reading.All(put...).Op) {
		s.Fix = c.replacement(ask, filters)
		return true
	}
	return misspelt || !slices.ContainsFunc(leaves, func(leaf *reading.Condition) bool { return sharesTerm(ask, leaf) || c.mayBeUnplaced(leaf) })
}

func (c *coverage) differs(ask *reading.Condition, filters []*filter) Finding {
	var put []*reading.Condition
	for _, f := range filters {
		put = append(put, f.Condition)
	}
	return finding.New(finding.Coverage, finding.Error, "different-condition", filters[0].Expr,
		"The question asks that %s, but the query requires that %s.", describe(ask), describe(reading.All(put...)))
}

// mayBeUnplaced reports whether a phrase that was not understood could stand for leaf.
func (c *coverage) mayBeUnplaced(leaf *reading.Condition) bool {
	if tie := c.asked.Tie; tie != nil {
		tied := &reading.Condition{Phrase: tie.Phrase}
		for _, choice := range tie.Choices {
			tied.Terms = append(tied.Terms, choice.Label)
		}
		if sharesTerm(tied, leaf) {
			return true
		}
	}
	return slices.ContainsFunc(c.asked.Unplaced, func(p ground.Phrase) bool { return sharesTerm(&reading.Condition{Phrase: p.Text}, leaf) })
}

// usesNumberOf reports whether the query has a bound of ask, which a partial reading may have
// given to the wrong column.
func (c *coverage) usesNumberOf(ask *reading.Condition) bool {
	return slices.ContainsFunc(c.query.Literals(), func(l sqltree.Literal) bool {
		return slices.ContainsFunc(ask.Leaves(), func(leaf *reading.Condition) bool { return leaf.Bound != "" && leaf.Bound == l.Value })
	})
}

// testedUnread reports whether some part of the query that was not read uses a column of ask.
func (c *coverage) testedUnread(ask *reading.Condition) bool {
	read := func(ref *sqltree.Ref) bool {
		_, shown := c.query.Parent(ref.Node).(*ast.ResultColumn)
		return shown || slices.ContainsFunc(c.parsed.Filters, func(f reading.Filter) bool {
			return !opaque(f.Condition) && f.Expr.Pos() <= ref.Node.Pos() && ref.Node.End() <= f.Expr.End()
		})
	}
	return !c.intended.Whole && slices.ContainsFunc(c.query.Refs, func(ref *sqltree.Ref) bool {
		return sharesColumn(ask, &reading.Condition{Column: ref.Column}) && !read(ref)
	})
}

// scope returns the outermost SELECT that reads the table asked about.
func (c *coverage) scope() *sqltree.Scope {
	s := c.query.First(c.query.Root)
	for range c.query.Scopes {
		if s != nil && len(s.Sources) == 1 && s.Sources[0].Select != nil {
			s = c.query.First(s.Sources[0].Select)
		}
	}
	if s == nil || len(s.Sources) == 0 || len(s.Stmt.Cores) > 1 || len(c.query.Root.Cores) > 1 {
		return nil
	}
	return s
}

func (c *coverage) whereOrFrom() ast.Node {
	switch s := c.scope(); {
	case s == nil:
		return c.query.Root
	case s.Select.Where != nil:
		return s.Select.Where
	default:
		return s.Select.From[len(s.Select.From)-1]
	}
}

// compile writes ask for use within s, or returns "" if s does not read its one table.
func compile(ask *reading.Condition, s *sqltree.Scope) string {
	leaves := ask.Leaves()
	if s == nil || slices.ContainsFunc(leaves, func(l *reading.Condition) bool { return l.Column == nil || l.Column.Table != leaves[0].Column.Table }) {
		return ""
	}
	for _, source := range s.Sources {
		if source.Table != leaves[0].Column.Table {
			continue
		}
		if len(s.Sources) == 1 && source.Node.Alias == nil {
			return plan.Predicate(ask, "")
		}
		return plan.Predicate(ask, source.Name)
	}
	return ""
}

func (c *coverage) addition(ask *reading.Condition) []sqltree.Edit {
	if text := compile(ask, c.scope()); text != "" {
		return c.scope().AddCondition(text)
	}
	return nil
}

func (c *coverage) replacement(ask *reading.Condition, filters []*filter) []sqltree.Edit {
	slices.SortFunc(filters, func(a, b *filter) int { return a.Expr.Pos() - b.Expr.Pos() })
	ask = mapLeaves(ask, true, func(leaf *reading.Condition, _ bool) *reading.Condition {
		own := *leaf // of two identical columns, keep the one that the query uses
		if used := filters[0].Condition.Leaves()[0].Column; sameColumn(used, leaf.Column) {
			own.Column = used
		}
		return &own
	})
	text := compile(ask, c.query.ScopeOf(filters[0].Expr))
	if text == "" {
		return nil
	}
	edits := []sqltree.Edit{sqltree.Replace(filters[0].Expr, text)}
	for _, f := range filters[1:] {
		edit, ok := c.query.DropCondition(f.Expr)
		if !ok {
			return nil
		}
		edits = append(edits, edit)
	}
	return edits
}
