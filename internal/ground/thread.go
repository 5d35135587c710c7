package ground

import (
	"slices"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// follows reports whether the question leans on the earlier one. A complete question does not.
func (p *parser) follows(earlier *Result) bool {
	if earlier == nil || p.says(fresh) {
		return false
	}
	lead := p.lead()
	first, entity := p.at(lead), p.find(0, (*token).isNoun)
	lookup := p.has((*token).isLookup)
	// "their" in "list the trials and their sponsors" points within the question.
	if back := p.find(0, tagged(anaphor)); back >= 0 && (entity < 0 || back < entity) && !p.any(0, back, (*token).isLookup) {
		return true
	}
	// "Chart the lung trials" and "non-lung trials" only look like continuations.
	standsAlone := entity >= 0 && (first.is(breakdown, sorted, chart) || first.key == "non")
	if first.is(and, or, only, swap, widen, not, by, breakdown, sorted, chart, plus) && !standsAlone || p.says(drop) {
		return true
	}
	if last := p.at(p.seek(len(p.tokens)-1, -1, tagged(polite, thanks, stop, pause))); last.is(swap, widen) || last.is(only) && p.valueCount() <= 1 {
		return true
	}
	if entity >= 0 || lookup {
		return false
	}
	newDisease := p.has(func(t *token) bool { return t.hasRole(diseaseRole) })
	return p.valueCount() <= 1 || p.says(count, which, lists, asks, anyOne, swap, only, share) && !newDisease
}

// valueCount returns how many kinds of value the question names.
func (p *parser) valueCount() int {
	var roles []string
	for _, t := range p.tokens {
		if len(t.values) > 0 && !t.isAlways() {
			roles = addOnce(roles, t.values[0].role())
		}
	}
	return len(roles)
}

// isLookup reports whether the token names one entity, by its name or id.
func (t *token) isLookup() bool {
	const fewSpellings = 3
	return slices.ContainsFunc(t.values, func(v *value) bool {
		return v.concept == nil && len(v.matches[0].cells) <= fewSpellings &&
			(v.role() == nameRole || v.matches[0].column.Kind == profile.Identifier)
	})
}

// liftColumns reads "any phase" and "drop the year filter", which take a column's conditions back.
func (p *parser) liftColumns() {
	for i, t := range p.tokens {
		if !t.isColumn() || t.used || t.isValue() && !t.isAlways() {
			continue
		}
		before := p.seek(i-1, -1, tagged(article))
		next := p.seek(i+1, 1, tagged(filter))
		anyValue := p.at(before).is(anyOne) && p.at(before).key != "all" || p.at(before).is(anyOne) && (p.earlier != nil || p.at(before-1).is(during, across))
		isFilterOf := p.at(next).isValue() || p.at(next).number != "" || p.at(next).isComparer()
		switch {
		case isFilterOf:
			continue
		case p.at(before).is(drop), p.at(before).is(not) && next > i+1 && p.earlier != nil:
		case anyValue && p.meansWhichever(before, i, next):
		case p.at(next).is(moot) && !t.names((*column).isFlag):
			before = next
		default:
			continue
		}
		p.use(before, i)
		for _, c := range t.best() {
			p.lifted = append(p.lifted, &atom{column: c})
		}
	}
}

// carryOver joins a follow-up with what the earlier question had settled.
func (p *parser) carryOver() {
	old := p.earlier
	if old == nil {
		// With nothing to point at, "how many of those" would count everything.
		if back := p.find(0, tagged(anaphor)); back >= 0 && !p.has((*token).isNoun) && p.Where == nil {
			p.unplace(back, back)
		}
		return
	}
	for i, t := range p.tokens {
		if t.is(swap) && !p.at(i+1).isColumn() {
			t.used = true
		}
	}
	for _, phrase := range old.Unplaced {
		p.Unplaced = append(p.Unplaced, Phrase{Text: phrase.Text})
	}
	if old.Tie != nil {
		p.Unplaced = append(p.Unplaced, Phrase{Text: old.Tie.Phrase})
	}
	if old.Intent == Lacks && p.Intent == Query {
		p.Intent, p.Missing = Lacks, old.Missing
	}
	p.Learned = append(p.Learned, old.Learned...)
	if at := p.find(0, tagged(both, either)); at >= 0 && p.Where == nil && len(p.lifted) == 0 {
		p.unplace(at, at) // it points at conditions that the thread has since replaced
	}
	narrowed := p.Where != nil || len(p.Measures) > 0
	p.carryConditions()
	for _, s := range old.Substitutions {
		if slices.ContainsFunc(p.Where.Leaves(), func(c *reading.Condition) bool { return containsFold(c.Phrase, s.Phrase) }) {
			p.Substitutions = append(p.Substitutions, s)
		}
	}
	// "Those" are then some of the rows that the conditions select, which no condition can say.
	partial := old.Limit > 0 || old.Having != nil || len(old.Measures) > 0 && old.Measures[0].Func == reading.Share
	if back := p.find(0, tagged(anaphor)); partial && back >= 0 && !p.Chart && (narrowed || len(old.Measures) > 0) {
		p.unplace(back, back)
	}
	p.carryShape()
}

func (p *parser) carryConditions() {
	kept := keep(p.earlier.Where.Conjuncts(), func(c *reading.Condition) bool { return !p.isLifted(c) })
	added := p.Where.Conjuncts()
	if p.has((*token).isLookup) && !p.says(not, widen) {
		kept = nil
	}
	narrows := p.says(anaphor, narrow) && !p.says(swap)
	widens := (p.says(widen) || p.at(p.lead()).is(or, plus) || p.says(includes)) && !narrows && !p.says(with)
	for _, now := range added {
		i := slices.IndexFunc(kept, func(before *reading.Condition) bool { return p.sameSubject(before, now) })
		negative := now.Op == reading.Not || now.Op == reading.Never
		switch {
		case i < 0 && widens && !negative && p.says(includes, widen) && !p.at(p.lead()).is(and):
			// Everything was there already; adding the condition would narrow instead.
			if at := p.find(0, tagged(widen, includes)); p.tokens[at].is(write, includes) || at > p.lead() {
				p.unplace(at, len(p.tokens)-1)
			}
			kept = append(kept, now)
		case i < 0, negative && !isNegative(kept[i]) && !reading.Same(kept[i], denial(now)), negative && isNegative(kept[i]) && !p.says(swap):
			kept = append(kept, now)
		case widens && isNegative(kept[i]) && reading.Same(denial(kept[i]), now):
			kept = slices.Delete(kept, i, i+1)
		case widens && !isNegative(kept[i]):
			kept[i] = reading.Any(kept[i], now)
		case !negative && !p.says(swap) && p.narrowsSame(kept[i], now, narrows):
			kept = append(kept, now)
		default:
			kept = append(keep(kept, func(c *reading.Condition) bool { return !p.sameSubject(c, now) || slices.Contains(added, c) }), now)
		}
	}
	p.Where = reading.All(kept...)
}

func isNegative(c *reading.Condition) bool { return c.Op == reading.Not || c.Op == reading.Never }

// narrowsSame reports whether now adds to an earlier condition on its column rather than replaces it.
func (p *parser) narrowsSame(before, now *reading.Condition, narrows bool) bool {
	a, b := before.Leaves()[0], now.Leaves()[0]
	if a.Bound != "" && b.Bound != "" {
		return narrows || a.Op != reading.Equal && b.Op != reading.Equal && a.Op[0] != b.Op[0] && len(now.Parts) == 0
	}
	if isNegative(before) {
		return !reading.Same(denial(before), now)
	}
	c := p.byName[b.Column]
	return c != nil && c.isList() && (narrows || p.says(with, plus) || p.says(only) && c.role == treatmentRole) && !reading.Implies(now, before)
}

func (p *parser) sameSubject(a, b *reading.Condition) bool {
	ca, cb := p.subject(a), p.subject(b)
	if ca == nil || cb == nil {
		return false
	}
	// "What about CTLA-4" replaces a drug, though the two are in different columns.
	return ca == cb || ca.role == cb.role && (ca.role == controlRole || ca.role == treatmentRole && p.says(swap) && !p.says(with, plus))
}

// subject returns the one column, or one of the like columns, that a condition is about.
func (p *parser) subject(c *reading.Condition) *column {
	var subject *column
	for _, leaf := range c.Leaves() {
		next := p.byName[leaf.Column]
		if next == nil || subject != nil && next != subject && (next.role != subject.role || next.role == "") {
			return nil
		}
		subject = next
	}
	return subject
}

func (p *parser) isLifted(c *reading.Condition) bool {
	return slices.ContainsFunc(p.lifted, func(a *atom) bool {
		subject := p.subject(c)
		return subject != nil && a.column != nil && (subject == a.column || subject.role != "" && subject.role == a.column.role) &&
			(a.cond == nil || reading.Same(a.cond, c))
	})
}

// hadCondition reports whether the earlier question holds exactly this condition.
func (p *parser) hadCondition(c *reading.Condition) bool {
	return p.earlier != nil && slices.ContainsFunc(p.earlier.Where.Conjuncts(), func(old *reading.Condition) bool { return reading.Same(old, c) })
}

func (p *parser) carryShape() {
	old := p.earlier
	first := p.at(p.seek(p.lead(), 1, func(t *token) bool { return t.is(filler) && !t.is(lists, swap, only) }))
	switch {
	case len(p.Measures) > 0:
		if len(p.Groups) == 0 && p.says(swap) {
			p.Groups = old.Groups
		}
	case len(p.Groups) > 0:
	case p.Order != nil && p.Order.Column == nil && len(old.Groups) > 0:
		p.Measures, p.Groups, p.Having = old.Measures, old.Groups, old.Having
	case len(p.Show) > 0 || p.Order != nil || (first.is(lists) || p.says(lists) && p.says(anaphor)) && !p.Chart && !p.says(only, swap) || p.says(which) && p.says(anaphor):
		if len(old.Measures) == 0 {
			p.Show = addOnce(slices.Clone(old.Show), p.Show...)
			if p.Order == nil {
				p.Order, p.Limit = old.Order, old.Limit
			}
		}
	default:
		where := p.Where
		p.Reading = old.Reading
		p.Where = where
	}
	for _, a := range p.lifted {
		if a.cond == nil && p.says(drop) {
			p.Show = keep(p.Show, func(c *profile.Column) bool { return c != a.column.Column })
		}
	}
}

// meansWhichever reports whether the "any" at token at, before the column at token i, means
// "whichever", unlike that of "with any collaborator" or "any sponsors?".
func (p *parser) meansWhichever(at, i, next int) bool {
	t := p.at(i)
	exists := p.at(at-1).is(has) && (!p.at(next).is(filler) || !t.is(filler))
	return !exists && !t.names((*column).isFlag) && (p.earlier != nil || p.clinical && at > p.lead() || !p.at(at).is(filler))
}
