package ground

import (
	"slices"

	"trialbot/internal/glossary"
	"trialbot/internal/reading"
)

// readValues turns each value into a condition on the column where it belongs.
func (p *parser) readValues() {
	for i, t := range p.tokens {
		switch {
		case t.used || !t.isValue():
		case t.lacks != "" && p.at(i+1).is(greater, less, atLeast, atMost, between): // "enrolling more than"
		case len(t.terms) > 0:
			p.placeTerm(i)
		case t.quoted && t.cue != nil && (t.how != "" || t.cue[0].isProse() || !t.foundIn(t.cue)):
			p.placeLiteral(i)
		case t.hasRole(followUpRole) && len(p.Groups) > 0 && !p.says(count) && !p.any(0, len(p.tokens), (*token).isNoun):
			p.unplace(i, i) // "median follow-up by class" wants a figure, not the trials that report one
		case t.cue == nil && t.isAlways():
			t.used = true
		case len(t.values) == 0, t.cue == nil && t.isColumn() && p.asksFor(i):
		case t.cue == nil && (p.at(i+1).is(status, details) || p.inColumnList(i)) && t.hasRole("publication type") && t.isFound():
			p.use(i) // "original publication status"
			p.Show = addOnce(p.Show, t.values[0].matches[0].column.Column)
		default:
			p.placeValue(i)
		}
	}
}

// asksFor reports whether a phrase that is both a value and a column is meant as the column.
func (p *parser) asksFor(i int) bool {
	t := p.at(i)
	if t.values[0].concept != nil && t.isFound() {
		return t.columns[0].score == wholeName && !t.hasRole(followUpRole)
	}
	return t.columns[0].score >= roleName || !t.isFound() || t.values[0].concept == nil && !t.values[0].matches[0].item
}

func (p *parser) placeValue(i int) {
	t := p.at(i)
	v := p.chooseSense(i)
	if v == nil {
		return
	}
	matches := p.chooseMatches(i, v)
	if len(matches) == 0 {
		return
	}
	name := t.text
	if v.concept != nil {
		name = v.concept.Name
	}
	var conds []*reading.Condition
	for _, m := range matches {
		cond := m.condition(name)
		for _, other := range v.matches {
			if !slices.Contains(matches, other) && (other.column.role == m.column.role || t.cue == nil && m.column.role != treatmentRole) {
				cond.Also = append(cond.Also, other.condition(name))
			}
		}
		// The index of a large column is only a sample of its spellings.
		if v.concept != nil && !m.column.Complete {
			cond.Terms = addOnce(cond.Terms, storedNames(v.concept)...)
		}
		p.noteSubstitution(t, cond)
		conds = append(conds, cond)
	}
	p.addAtom(reading.Any(conds...), matches[0].column, i, t.span[0], t.span[1])
}

func storedNames(c *glossary.Concept) []string {
	var names []string
	for _, a := range c.Aliases {
		if a.Stored && a.Typed && !a.Capitals {
			names = append(names, a.Text)
		}
	}
	for _, member := range c.Family()[1:] {
		names = append(names, member.Name)
	}
	return names
}

func (p *parser) noteSubstitution(t *token, cond *reading.Condition) {
	others := keep(cond.Terms, func(term string) bool { return glossary.Key(term) != t.key })
	if len(others) > 0 {
		p.Substitutions = append(p.Substitutions, Substitution{Phrase: t.text, As: others, Also: len(others) < len(cond.Terms)})
	}
}

// chooseSense returns the one meaning of the value at token i that this table can hold.
func (p *parser) chooseSense(i int) *value {
	t := p.at(i)
	senses := keep(t.values, func(v *value) bool { return len(v.matches) > 0 })
	if len(senses) == 0 {
		senses = keep(t.values, p.placeable)
	}
	switch {
	case len(senses) == 0:
		return t.values[0]
	case len(senses) > 1:
		var choices []Choice
		for _, v := range senses {
			choices = append(choices, Choice{v.concept.Name, v.concept.Name})
		}
		p.tie(i, i, choices...)
		return nil
	}
	return senses[0]
}
