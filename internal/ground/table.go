package ground

import (
	"slices"
	"strings"

	"trialbot/internal/glossary"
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
		return !p.has(func(t *token) bool {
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
	if t.isNoun() && t.nouns[0].table == p.Table && len(own) > 0 && t.columns[0].score == wholeName && !p.says(count) && !p.any(0, i-1, (*token).isColumn) {
		t.nouns, t.columns = nil, []named{{own[0], wholeName}} // "the cost of", where costs have a cost
		return
	}
	if t.isNoun() {
		t.columns = nil
		return
	}
	// In "a cat that is age 3" the age may be the cat's.
	near := p.at(p.seek(i-1, -1, (*token).idle))
	itsToo := func(n named) bool { return n.Table != p.Table && near.isOf(n.Table) && !near.isOf(p.Table) }
	if slices.ContainsFunc(t.columns, itsToo) && len(own) > 0 && near != p.at(i-1) {
		p.unplace(i, i)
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
		onTheWay := func(c *column) bool {
			return c != nil && slices.ContainsFunc(p.profile.Path(p.Table, c.Table), func(s profile.Step) bool { return s.To.Table == other })
		}
		owns := slices.ContainsFunc(p.atoms, func(a *atom) bool { return onTheWay(a.column) }) ||
			p.has(func(o *token) bool { return !o.is(filler) && o.names(func(c *column) bool { return c.Table == other }) })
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

// manyOf reports whether one entity can have several rows of another table.
func (p *parser) manyOf(other *profile.Table) bool {
	return slices.ContainsFunc(p.profile.Path(p.Table, other), func(s profile.Step) bool { return s.Many })
}

// checkJoins refuses the readings of a question on several tables that are too often not what was meant.
func (p *parser) checkJoins() {
	if p.clinical && len(p.profile.Tables) == 1 {
		return
	}
	for i, t := range p.tokens {
		foreign := t.isColumn() && t.used && !t.isValue() && !t.names(func(c *column) bool { return c.Table == p.Table })
		unnamed := foreign && t.columns[0].score < wholeName-1 && !p.has(func(o *token) bool { return o.isNoun() && o.isOf(t.columns[0].Table) })
		// "For each manufacturer" wants names, where the column holds only their codes.
		coded := t.names(func(c *column) bool {
			return slices.ContainsFunc(p.Groups, func(g reading.Group) bool { return g.Column == c.Column }) && p.nouns[t.key] != nil && !c.isText()
		})
		// Nor is a key what is meant by "the advisor" or "their counties".
		pointer := t.used && !t.isValue() && t.names(func(c *column) bool {
			refers := slices.ContainsFunc(p.profile.Joins, func(j profile.Join) bool { return j.From == c.Column })
			return refers && slices.Contains(p.Show, c.Column) && !c.isText() && !p.saysID(t)
		})
		if unnamed || coded || pointer || t.is(both) && !p.clinical {
			p.unplace(i, i)
		}
	}
	for i, t := range p.tokens {
		// Two names in a row, as in "feature type name", are likelier one name that was not recognised.
		if !p.clinical && t.isPlainColumn() && p.at(i+1).isPlainColumn() && t.columns[0].score < roleName {
			p.unplace(i, i+1)
		}
	}
	for _, c := range p.Where.Conjuncts() {
		if c.Op == reading.Never && slices.ContainsFunc(p.Show, func(shown *profile.Column) bool { return shown.Table != p.Table && p.manyOf(shown.Table) }) {
			p.unplace(0, len(p.tokens)-1)
		}
	}
}

func (p *parser) saysID(t *token) bool {
	words := glossary.Split(t.text)
	return slices.ContainsFunc(words, func(w glossary.Word) bool {
		return slices.Contains(p.words.Synonyms["id"], w.Key) || slices.Contains(p.words.Synonyms["number"], w.Key)
	})
}

// checkUnfamiliar refuses the readings that are safe for trials, whose columns have known roles,
// but that on other data are too often not what was meant.
func (p *parser) checkUnfamiliar() {
	if p.clinical {
		return
	}
	leaves := p.Where.Leaves()
	// "How many advisors" was taken for a column of numbers.
	uncounted := p.says(count) && len(p.Measures) == 0 && p.Order == nil
	// The text is likelier in another column than nowhere.
	unfound := slices.ContainsFunc(leaves, func(c *reading.Condition) bool { return c.Op == reading.Has && len(c.Values) == 0 })
	// "How many friends does Dan have" does not count the friends who are Dan.
	circular := slices.ContainsFunc(p.Measures, func(m reading.Measure) bool {
		return m.Func == reading.Count && slices.ContainsFunc(leaves, func(c *reading.Condition) bool { return c.Column == m.Column && c.Op == reading.Is })
	})
	// In "who had no exhibition in 2004" the negation may reach over both conditions.
	at := p.find(0, tagged(not))
	reaches := at >= 0 && p.any(at, len(p.tokens), (*token).isNoun) && (len(leaves) > 1 || !p.any(0, at, (*token).isNoun))
	if uncounted || unfound || circular || reaches || p.has(p.isOverlooked) {
		p.unplace(0, len(p.tokens)-1)
	}
}

// isOverlooked reports whether a token that was read as grammar may be a value or a column here.
func (p *parser) isOverlooked(t *token) bool {
	const shortest = 4
	lower := strings.ToLower(t.text)
	if t.isColumn() && t.used && strings.HasPrefix(lower, "number of") { // "number of rooms" is not "room number"
		return !strings.HasPrefix(strings.ToLower(t.columns[0].Name), "n")
	}
	shown := slices.ContainsFunc(t.columns, func(n named) bool { return slices.Contains(p.Show, n.Column) })
	named := t.isColumn() && !t.used && !shown && t.columns[0].score >= wholeName-1
	return t.is(filler) && len(t.key) >= shortest && (p.cells[t.key] != nil || named) || t.is(count) && strings.Contains(lower, "numbers")
}
