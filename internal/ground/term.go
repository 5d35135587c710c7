package ground

import (
	"slices"
	"strings"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

func (p *parser) placeTerm(i int) {
	t := p.at(i)
	if other := slices.IndexFunc(t.terms, func(o Term) bool { return !reading.Same(o.Condition, t.terms[0].Condition) }); other >= 0 {
		var choices []Choice
		for _, term := range t.terms {
			words := spellOut(term.Condition)
			choices = addOnce(choices, Choice{words, words})
		}
		p.tie(i, i, choices...)
		return
	}
	if t.terms[0].Phrase != "" { // a formal condition has none
		p.Learned = append(p.Learned, t.terms[0])
	}
	cond := clone(t.terms[0].Condition)
	p.addAtom(cond, p.subject(cond), i, i, i)
}

func clone(c *reading.Condition) *reading.Condition {
	copied := *c
	copied.Parts = nil
	for _, part := range c.Parts {
		copied.Parts = append(copied.Parts, clone(part))
	}
	return &copied
}

// spellOut puts a condition in words that read back to it.
func spellOut(c *reading.Condition) string {
	var parts []string
	for _, part := range c.Parts {
		parts = append(parts, spellOut(part))
	}
	switch {
	case isNegative(c):
		return "not " + parts[0]
	case len(parts) > 0:
		return strings.Join(parts, " "+string(c.Op)+" ")
	case c.Column == nil:
		return c.Phrase
	case c.Op == reading.Blank:
		return c.Column.Label() + " is blank"
	case c.Bound != "":
		return c.Column.Label() + " " + string(c.Op) + " " + c.Bound
	}
	verb, values := " is ", c.Values
	if c.Op == reading.Has && len(c.Terms) > 0 {
		verb, values = " contains ", c.Terms
	}
	for _, v := range values {
		parts = append(parts, quote(profile.Trim(v)))
	}
	return c.Column.Label() + verb + strings.Join(slices.Compact(parts), " or ")
}

func quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

func (p *parser) placeLiteral(i int) {
	t := p.at(i)
	columns := p.likeliest(t.cue)
	if len(columns) > 1 {
		p.tieColumns(t.span[0], t.span[1], "{} is "+quote(t.text), columns)
		return
	}
	how := t.how
	for k := i - 1; how == "" && k >= 0 && (p.at(k).quoted || p.at(k).is(or, and, pause)); k-- {
		how = p.at(k).how
	}
	c := columns[0]
	cond := c.literal(t.text, how == contains || how == "" && c.isProse())
	if how == "" && len(cond.Values) == 0 {
		cond = c.literal(t.text, true) // nothing said that it is the whole cell
	}
	p.addAtom(cond, c, i, t.span[0], t.span[1])
}

// literal returns the condition that a cell is, or contains, exactly this text, in any letter case.
func (c *column) literal(text string, within bool) *reading.Condition {
	cond := &reading.Condition{Op: reading.Is, Column: c.Column, Terms: []string{text}, Verbatim: within}
	if within {
		cond.Op = reading.Has
	}
	for _, v := range c.Values {
		if within && containsFold(v.Text, text) || strings.EqualFold(profile.Trim(v.Text), profile.Trim(text)) {
			cond.Values = append(cond.Values, v.Text)
		}
	}
	if len(cond.Values) == 0 && !within && c.searched() {
		// Not a whole cell, so take it as it would be without its quotes.
		m := &match{column: c}
		for _, h := range c.index().find(glossary.Key(text)) {
			if c.isItem(h) {
				m.add(h, true)
			}
		}
		if len(m.cells) > 0 {
			return m.condition(text)
		}
	}
	cond.Core = cond.Values
	return cond
}
