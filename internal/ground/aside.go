package ground

// setAside accounts for a clause that only says why the question is asked, such as "journal club
// prep:" or "for the PRISMA diagram,". It must name an occasion and nothing that the data could hold.
func (p *parser) setAside() {
	isBreak := func(t *token) bool { return t.is(pause, stop) }
	for from := 0; from < len(p.tokens); {
		to := p.seek(from, 1, func(t *token) bool { return !isBreak(t) }) - 1
		whole := from == 0 && to == len(p.tokens)-1
		telling := func(t *token) bool {
			return t.isValue() || t.number != "" || t.isEntity() || t.isColumn() && !t.is(filler) || t.is(not, count, only, highest, lowest, by)
		}
		if !whole && p.any(from, to, tagged(occasion)) && !p.any(from, to, telling) {
			for i := from; i <= to; i++ {
				p.at(i).ignore()
			}
		}
		from = to + 2
	}
}

func (t *token) ignore() {
	*t = token{text: t.text, start: t.start, end: t.end, tags: []string{string(filler), string(polite)}}
}

// tidy settles the words whose part depends on their neighbours.
func (p *parser) tidy() {
	for i, t := range p.tokens {
		next := p.at(i + 1)
		switch {
		case t.is(not) && next.isNoun() && !p.at(i+2).meansSomething() && p.any(0, i, (*token).isUnit) && p.at(i-1).is(pause):
			// "rows, not trials"
			t.used, next.nouns, next.tags, next.columns = true, nil, []string{string(filler)}, nil
		case t.is(not) && t.key == "not" && next.is(row) && !next.isNoun() && p.any(0, i, (*token).isNoun):
			t.used, next.tags = true, []string{string(filler)}
		case t.is(includes) && p.any(0, i, func(o *token) bool {
			return o.hasRole(phaseRole) && o.values[0].matches != nil && o.values[0].matches[0].column.isList()
		}):
			// "Phase 2, including 1/2" only confirms what "phase 2" selects.
			end := p.seek(i+1, 1, func(o *token) bool {
				return o.number != "" || o.hasRole(phaseRole) || o.is(slash, and, or, article, widen) || o.text == ","
			})
			if p.any(i, end-1, tagged(slash)) {
				for _, o := range p.tokens[i:end] {
					o.ignore()
				}
			}
		case t.lacks == controlRole && p.at(i-1).concept(placeboConcept):
			t.used = true // a placebo is a control wherever the table lists it
		case t.is(doublet) && (p.partners() >= 2 || p.at(i-1).isDual()):
			t.used, t.tags = true, []string{string(filler), string(after)}
		case t.is(period) && p.at(i-1).is(during) && p.at(i-2).number == "" && !t.names((*column).isTime) && p.any(0, i, func(o *token) bool {
			return o.names(func(c *column) bool { return c.months == 1 && argument(t.tags, period) == "1" })
		}):
			t.used = true // "follow-up, in months"
		}
	}
}
