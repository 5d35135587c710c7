package ground

import (
	"slices"

	"trialbot/internal/reading"
)

func (p *parser) bindNegations() {
	for i, t := range p.tokens {
		if !t.free(not) {
			continue
		}
		j := p.seek(i+1, 1, func(t *token) bool { return t.idle() && !t.isValue() || t.isNoun() && !t.used || t.text == "(" })
		k := slices.IndexFunc(p.atoms, func(a *atom) bool { return a.from < i && i < a.to })
		if k < 0 {
			k = slices.IndexFunc(p.atoms, func(a *atom) bool { return a.from > i && a.from <= j })
		}
		// "Did not include X in the meta-analysis" denies the inclusion, not X.
		if flag := slices.IndexFunc(p.atoms, func(a *atom) bool {
			return a.from > i && a.column != nil && a.column.isFlag() && p.at(p.seek(a.from-1, -1, tagged(article))).key == "in"
		}); flag >= 0 && p.at(i+1).is(includes) {
			k = flag
		}
		if k < 0 || p.atoms[k].negator != nil {
			continue
		}
		// "except ipi monotherapy" may deny the pair or only the first.
		a := p.atoms[k]
		paired := k+1 < len(p.atoms) && !p.related(a, p.atoms[k+1]) && p.seek(a.to+1, 1, tagged(after)) == p.atoms[k+1].from
		if paired && t.key != "non" && t.start != a.head.start && a.from > i && !a.column.isFlagOrNil() {
			continue
		}
		for ; k > 0 && p.atoms[k].from < i && p.related(p.atoms[k-1], p.atoms[k]) && p.joined(p.atoms[k-1].to, p.atoms[k].from); k-- {
		}
		p.atoms[k].negator, t.used = t, true
	}
}

func (c *column) isFlagOrNil() bool { return c == nil || c.isFlag() }

// negate denies a condition. Of a trial with several rows, it says that none of them meets it.
func (p *parser) negate(c *reading.Condition, col *column) *reading.Condition {
	switch {
	case c.Op == reading.Not:
		return c.Parts[0]
	case c.Op == reading.Ever:
		return wrap(reading.Never, c.Parts[0])
	case col != nil && col.isFlag() && c.Op == reading.Is && p.says(yes):
		return wrap(reading.Not, c) // "not marked yes" takes in the blanks
	case col != nil && col.isFlag() && c.Op == reading.Is:
		flipped := col.flag(!slices.Equal(c.Values, col.yes) || len(col.yes) == 0 && c.Terms[0] == "no")
		flipped.Phrase, flipped.Start, flipped.End = c.Phrase, c.Start, c.End
		return flipped
	}
	aboutRows := p.has((*token).isSubunit) && !p.has((*token).isEntity) || p.says(sameRow)
	// "Not a combination" is only another way to say "a monotherapy".
	aboutRows = aboutRows || col != nil && col.role == therapyTypeRole
	never := slices.ContainsFunc(c.Leaves(), func(leaf *reading.Condition) bool {
		on := p.byName[leaf.Column]
		return on != nil && (on.Table != p.Table || p.Table.Repeats() && !on.PerEntity && !aboutRows && !on.isOneAnEntity())
	})
	// A blank does not say that the value was another one; an empty list does say that it lacks this.
	known := col != nil && col == p.subject(c) && col.Table == p.Table && col.Blank > 0 && !col.isList() && c.Op != reading.Blank
	switch {
	case never && known:
		return reading.All(wrap(reading.Never, c), wrap(reading.Not, blankIn(col, c)))
	case never:
		return wrap(reading.Never, c)
	case known:
		either := reading.Any(c, blankIn(col, c))
		either.Phrase, either.Start, either.End = c.Phrase, c.Start, c.End
		return wrap(reading.Not, either)
	}
	return wrap(reading.Not, c)
}

func blankIn(col *column, stated *reading.Condition) *reading.Condition {
	return &reading.Condition{Op: reading.Blank, Column: col.Column, Implied: true, Phrase: stated.Phrase, Start: stated.Start, End: stated.End}
}

// denial returns what a negative condition denies.
func denial(c *reading.Condition) *reading.Condition {
	denied, _ := reading.WithoutBlank(c.Parts[0])
	return denied
}

// isOneAnEntity reports whether an entity's rows differ in this column only by spelling.
func (c *column) isOneAnEntity() bool { return c.role == diseaseRole && !c.isList() }

func ever(c *reading.Condition) *reading.Condition {
	if c.Op == reading.Ever {
		return c
	}
	return wrap(reading.Ever, c)
}

func wrap(op reading.Op, c *reading.Condition) *reading.Condition {
	return &reading.Condition{Op: op, Parts: []*reading.Condition{c}, Phrase: c.Phrase, Start: c.Start, End: c.End}
}
