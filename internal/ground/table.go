package ground

import (
	"slices"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// chooseTable picks the table that the question is about, and leaves each token the meanings that suit it.
func (p *parser) chooseTable() {
	tables := p.profile.Tables
	switch {
	case len(tables) == 1:
		p.Table = tables[0]
		return
	case p.earlier != nil && p.earlier.Table != nil:
		p.Table = p.earlier.Table
	default:
		p.Table = p.subjectTable()
	}
	if p.Table == nil {
		p.Table = tables[0]
		p.unplace(0, len(p.tokens)-1)
		return
	}
	for i, t := range p.tokens {
		p.suitTable(i, t)
	}
}

// subjectTable returns the table of the first noun or, with none, the one table that explains every phrase.
func (p *parser) subjectTable() *profile.Table {
	explainsAll := func(table *profile.Table) bool {
		return !slices.ContainsFunc(p.tokens, func(t *token) bool {
			return (t.isNoun() || t.isColumn() || t.isFound()) && !t.is(filler) && !t.isOf(table)
		})
	}
	tables := keep(p.profile.Tables, explainsAll)
	for _, t := range p.tokens {
		if t.isNoun() && len(t.nouns) == 1 && (len(tables) == 0 || slices.Contains(tables, t.nouns[0].table) || !t.isColumn()) {
			return t.nouns[0].table
		}
	}
	if len(tables) == 1 {
		return tables[0]
	}
	return nil
}

func (t *token) isOf(table *profile.Table) bool {
	return slices.ContainsFunc(t.nouns, func(n noun) bool { return n.table == table }) ||
		t.names(func(c *column) bool { return c.Table == table }) ||
		slices.ContainsFunc(t.values, func(v *value) bool {
			return slices.ContainsFunc(v.matches, func(m *match) bool { return m.column.Table == table })
		})
}

func (p *parser) suitTable(i int, t *token) {
	own := t.candidates(func(c *column) bool { return c.Table == p.Table })
	if t.isNoun() && t.nouns[0].table != p.Table && len(own) > 0 && t.names(func(c *column) bool { return c == own[0] }) && t.columns[0].score == wholeName {
		t.nouns = nil
	}
	if t.isNoun() {
		t.columns = nil
		return
	}
	// "the name of the singer" and "singer name" say whose column it is.
	owner := p.at(p.seek(i+1, 1, func(t *token) bool { return t.is(of, article, and, pause, anyOne) || t.isColumn() && !t.isNoun() }))
	if p.at(i - 1).isNoun() {
		owner = p.at(i - 1)
	}
	tables := []*profile.Table{p.Table}
	if owner.isNoun() {
		tables = []*profile.Table{owner.nouns[0].table, p.Table}
	}
	for _, table := range tables {
		columns := keep(t.columns, func(n named) bool { return n.Table == table })
		if len(columns) > 0 && (columns[0].score >= t.columns[0].score-1 || owner.isNoun()) {
			t.columns = columns
			break
		}
	}
	for k, v := range t.values {
		if own := keep(v.matches, func(m *match) bool { return m.column.Table == p.Table }); len(own) > 0 && v.concept != nil {
			t.values = slices.Clone(t.values)
			t.values[k] = &value{concept: v.concept, matches: own, always: v.always}
		}
	}
}

// own keeps the columns of the question's table.
func (p *parser) own(columns []*column) []*column {
	return keep(columns, func(c *column) bool { return c.Table == p.Table })
}

// readRelations accounts for the nouns. One of another table must own something that the question
// names, or else ask for entities that have such a row: "students who have pets".
func (p *parser) readRelations() {
	for i, t := range p.tokens {
		if !t.isNoun() || t.used || slices.ContainsFunc(t.nouns, func(n noun) bool { return n.table == p.Table }) {
			continue
		}
		other := t.nouns[0].table
		owns := slices.ContainsFunc(p.atoms, func(a *atom) bool { return a.column != nil && a.column.Table == other }) ||
			slices.ContainsFunc(p.tokens, func(o *token) bool { return !o.is(filler) && o.names(func(c *column) bool { return c.Table == other }) })
		path := p.profile.Path(p.Table, other)
		switch before := p.at(p.seek(i-1, -1, tagged(some))); {
		case path == nil:
		case owns:
			t.used = true
			continue
		case before.is(has) || before.key == "without" || before.key == "no":
			key := path[len(path)-1].To
			p.addAtom(wrap(reading.Ever, wrap(reading.Not, &reading.Condition{Op: reading.Blank, Column: key})), nil, i, i, i)
			continue
		}
		p.unplace(i, i)
	}
}
