package pipeline

import (
	"slices"

	"trialbot/bank"
	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltext"
	"trialbot/pipeline/check"
	"trialbot/pipeline/explain"
	"trialbot/pipeline/plan"
)

// readerWith returns a reader that knows those of terms that fit the data. Where terms give one
// phrase several meanings the reader gets them all, and asks which is meant.
func (p *Pipeline) readerWith(terms []bank.Term) *ground.Reader {
	var known []ground.Term
	for _, t := range terms {
		c := p.conditionOf(t)
		if c != nil && !slices.ContainsFunc(known, func(k ground.Term) bool { return k.Phrase == t.Phrase && reading.Same(k.Condition, c) }) {
			known = append(known, ground.Term{Phrase: t.Phrase, Condition: c})
		}
	}
	if len(known) == 0 {
		return p.base
	}
	return p.base.WithTerms(known)
}

// conditionOf reads a term against the data as it is now, or returns nil if it no longer fits. New
// rows do not change what a word means, but a renamed value would quietly narrow it.
func (p *Pipeline) conditionOf(t bank.Term) *reading.Condition {
	parsed, err := reading.FromSQL(p.Profile, "SELECT * FROM "+sqltext.Ident(t.Table)+" WHERE "+t.Condition)
	if err != nil || !parsed.Query.Resolved() || slices.ContainsFunc(parsed.Where.Leaves(), func(c *reading.Condition) bool {
		absent := (c.Op == reading.Is || c.Op == reading.Has) && len(c.Values) == 0
		return c.Op == reading.Opaque || t.Stale && absent && c.Column.Complete
	}) {
		return nil
	}
	for _, leaf := range parsed.Where.Leaves() {
		leaf.Core = leaf.Values // leaving out any of them is no narrower reading, but another meaning
	}
	return parsed.Where
}

// termsTaught returns what approving sql for q would teach, given the terms known: the one phrase
// that cannot be placed means what nothing else in the question explains.
func (p *Pipeline) termsTaught(q Question, sql string, known []bank.Term) []bank.Term {
	parsed, err := reading.FromSQL(p.Profile, sql)
	if err != nil {
		return nil
	}
	agrees := func(terms []bank.Term) bool {
		asked := p.readerWith(terms).Read(q.Text, q.Context...)
		// The query may take other words narrowly, but a term means exactly what the query does.
		loose := func(t ground.Term) bool {
			return !reading.Same(concerning(asked.Where, t.Condition), concerning(parsed.Where, t.Condition))
		}
		comparison := check.Compare(asked, parsed)
		return comparison.Exact || comparison.Verdict == check.Agrees && !slices.ContainsFunc(asked.Learned, loose)
	}
	phrases := unknownPhrases(p.base.Read(q.Text, q.Context...))
	if len(phrases) == 0 || agrees(known) {
		return nil
	}
	// Each phrase is tried as the new one, with the others as they are known. A known phrase that
	// the SQL takes differently is so taught anew.
	for _, phrase := range phrases {
		others := slices.DeleteFunc(slices.Clone(known), func(t bank.Term) bool { return t.Phrase == phrase })
		asked := p.readerWith(others).Read(q.Text, q.Context...)
		if !slices.Equal(unknownPhrases(asked), []string{phrase}) {
			continue
		}
		for _, c := range guesses(asked, parsed) {
			t, ok := p.term(phrase, c)
			if !ok || !agrees(append(slices.Clip(others), t)) {
				continue
			}
			if slices.ContainsFunc(known, func(k bank.Term) bool { return k.Phrase == phrase && k.Condition == t.Condition && !k.Stale }) {
				return nil // one side of a conflict, which is known already
			}
			return []bank.Term{t}
		}
	}
	return nil
}

// concerning returns the conjuncts of where that test a column which c tests.
func concerning(where, c *reading.Condition) *reading.Condition {
	columns := columnsTested(c)
	return reading.All(slices.DeleteFunc(slices.Clone(where.Conjuncts()), func(part *reading.Condition) bool {
		return !slices.ContainsFunc(columnsTested(part), func(name string) bool { return slices.Contains(columns, name) })
	})...)
}

// guesses returns what an unplaced phrase may stand for, the likeliest first: the unexplained
// conditions ("X trials"), their opposite ("trials that are not X"), or the values that the rest
// of the question does not name ("X or melanoma trials").
func guesses(asked *ground.Result, parsed *reading.Parsed) []*reading.Condition {
	var all []*reading.Condition
	if c := reading.All(check.Compare(asked, parsed).Unexplained...); c != nil {
		all = append(all, c)
		if c.Op == reading.Not || c.Op == reading.Never {
			all = append(all, c.Parts[0])
		}
	}
	for _, leaf := range parsed.Where.Leaves() {
		for _, named := range asked.Where.Leaves() {
			if leaf.Op != reading.Is || named.Column != leaf.Column {
				continue
			}
			rest := slices.DeleteFunc(slices.Clone(leaf.Values), func(v string) bool { return slices.Contains(named.Values, v) })
			if len(rest) > 0 {
				all = append(all, &reading.Condition{Op: reading.Is, Column: leaf.Column, Values: rest, Terms: rest})
			}
		}
	}
	return all
}

// term writes c as a term, if it is a condition on one table that reads back as itself.
func (p *Pipeline) term(phrase string, c *reading.Condition) (bank.Term, bool) {
	var table *profile.Table
	for _, leaf := range c.Leaves() {
		if leaf.Op == reading.Opaque || table != nil && leaf.Column.Table != table {
			return bank.Term{}, false
		}
		table = leaf.Column.Table
	}
	t := bank.Term{Phrase: phrase, Table: table.Name, Condition: plan.Predicate(c, ""), Meaning: explain.Condition(c)}
	back := p.conditionOf(t)
	return t, back != nil && reading.Same(back, c)
}
