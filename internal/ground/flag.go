package ground

import (
	"slices"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// readBlanks reads "sample size is missing", "no trial name" and "with a collaborator".
func (p *parser) readBlanks() {
	for i, t := range p.tokens {
		if !t.isColumn() || t.used || t.isFound() {
			continue
		}
		before := p.seek(i-1, -1, func(t *token) bool {
			return t.is(article, some, has) || t.idle() && p.at(i-1).is(some) && !t.isColumn()
		})
		next := p.seek(i+1, 1, func(t *token) bool { return t.idle() && !t.is(has, during) || t.is(not) && t.key != "no" })
		follows := p.at(p.seek(i+1, 1, tagged(copula, of, equal, by, article)))
		isFlag := t.names((*column).isFlag)
		from, to, isBlank := i, i, true
		switch {
		case p.at(next).free(blank, filled):
			to, isBlank = next, p.at(next).is(blank)
		case p.at(before).free(blank, filled):
			from, isBlank = before, p.at(before).is(blank)
		case isFlag || follows.isValue() && (!follows.hasRole(diseaseRole) || t.names(hasRole(diseaseRole))) || follows.is(contains) || t.is(filler) ||
			p.at(p.seek(i-1, -1, tagged(article, copula, as, not))).isValue() && p.at(before).key != "no" && p.at(before).key != "without":
			continue
		case p.saysNone(before, i) && (p.clinical || t.best()[0].Blank > 0):
			from = before
		case p.at(i-1).is(some) && p.at(i-2).is(has) && t.names(func(c *column) bool { return c.Blank > 0 && c.isText() }):
			isBlank = false
		default:
			continue
		}
		c := p.one(i, p.likeliest(t.best()))
		cond := &reading.Condition{Op: reading.Blank, Column: c.Column}
		if !isBlank {
			cond = &reading.Condition{Op: reading.Not, Parts: []*reading.Condition{cond}}
		}
		p.use(from, to)
		p.addAtom(cond, c, i, from, to)
	}
}

func hasRole(role string) func(*column) bool { return func(c *column) bool { return c.role == role } }

// likeliest narrows columns that share a role to the most detailed one.
func (p *parser) likeliest(columns []*column) []*column {
	if role := columns[0].role; role != "" && columns[0].isText() && !slices.ContainsFunc(columns, func(c *column) bool { return c.role != role }) {
		return []*column{slices.MaxFunc(columns, func(a, b *column) int { return a.Distinct - b.Distinct })}
	}
	return columns
}

// readFlags reads the name of a yes-or-no column as "yes", unless the question asks to see it.
func (p *parser) readFlags() {
	for i, t := range p.tokens {
		columns := t.candidates((*column).isFlag)
		if at := p.seek(i+1, 1, tagged(pause, copula)); len(columns) > 0 && p.bothAnswers(at) {
			p.use(at, at+1, at+2)
			if c := p.one(i, columns); p.says(count, breakdown, versus) {
				p.addGroup(c, false)
			} else {
				p.Show = addOnce(p.Show, c.Column)
			}
		}
		// "Results posted" names a date too, but only "when" asks for that.
		alsoFlag := slices.ContainsFunc(t.columns, func(n named) bool { return n.isFlag() && n.score >= roleName }) && !p.says(wonders, highest, lowest, sorted)
		if len(columns) == 0 || t.used || !t.names((*column).isFlag) && !t.isValue() && !alsoFlag {
			continue
		}
		answer := p.seek(i+1, 1, func(t *token) bool { return t.is(copula, equal, as) || t.text == "(" })
		said := p.at(answer)
		before := p.seek(i-1, -1, func(t *token) bool { return t.idle() && !t.is(whether) || t.isEntity() })
		if p.at(i+1).is(status) || p.at(before).is(whether) || p.at(i+1).is(moot) || p.inColumnList(i) {
			p.at(i + 1).used = p.at(i+1).used || p.at(i+1).is(status, moot)
			t.values = nil
			continue
		}
		c := p.one(i, columns)
		wanted, to := !t.negated, i
		if said.is(yes, no) && (answer > i+1 || !p.at(answer+1).meansSomething() || answer+1 == len(p.tokens)) {
			wanted, to = said.is(yes), answer
			p.use(answer)
		}
		from := i
		if p.at(before).free(yes) || p.at(before).free(no) && p.at(before).quoted { // "marked yes for…"
			wanted, from = p.at(before).is(yes), before
			p.use(before)
		}
		p.addAtom(c.flag(wanted), c, i, from, to)
	}
}

// inColumnList reports whether token i continues a list of columns to show, ahead of any condition.
func (p *parser) inColumnList(i int) bool {
	before := p.seek(i-1, -1, tagged(article, and, pause))
	t := p.at(before)
	return before < i-1 && p.any(before, i, tagged(and, pause)) && t.isColumn() && !t.used && !t.isValue() && !t.is(filler) && !p.at(i).negated &&
		!p.any(0, before, (*token).isValue)
}

func (c *column) flag(wanted bool) *reading.Condition {
	values, term := c.yes, "yes"
	if !wanted {
		values, term = c.no, "no"
	}
	if len(values) > 0 {
		term = profile.Trim(values[0])
	}
	return &reading.Condition{Op: reading.Is, Column: c.Column, Values: values, Core: values, Terms: []string{term}}
}

// saysNone reports whether token at, before the column at token i, is "no", "without" or "doesn't have a".
func (p *parser) saysNone(at, i int) bool {
	t := p.at(at)
	return t.free(not) && (t.key == "no" || t.key == "without" || at < i-1 && p.any(at, i, tagged(has, some)))
}

// bothAnswers reports whether "yes vs no" or the like begins at token i.
func (p *parser) bothAnswers(i int) bool {
	return p.at(i).is(yes, no) && p.at(i+1).is(versus, slash, or, and) && p.at(i+2).is(yes, no)
}
