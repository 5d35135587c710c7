package ground

import (
	"slices"
	"strings"

	"trialbot/internal/reading"
)

// clause is one or more neighbouring atoms about the same thing: "melanoma or lung", "nivo + ipi".
type clause struct {
	atoms []*atom
	cond  *reading.Condition
}

func (c *clause) from() int { return c.atoms[0].from }
func (c *clause) to() int   { return c.atoms[len(c.atoms)-1].to }

// readLogic joins the atoms with and, or and not.
func (p *parser) readLogic() {
	slices.SortStableFunc(p.atoms, func(a, b *atom) int { return a.from - b.from })
	p.readAlone()
	p.dropConnectives()
	p.bindNegations()
	p.showInsteadOfFilter()
	var clauses []*clause
	for _, a := range p.atoms {
		if n := len(clauses); n > 0 && p.continues(clauses[n-1], a) {
			clauses[n-1].atoms = append(clauses[n-1].atoms, a)
		} else {
			clauses = append(clauses, &clause{atoms: []*atom{a}})
		}
	}
	clauses = keep(clauses, p.build)
	p.checkClashes(clauses)
	clauses = p.joinAlternatives(clauses)
	base, part := clauses, []*clause(nil)
	if at := p.find(0, tagged(share)); at >= 0 {
		base, part = p.splitShare(at, clauses)
		if len(part) > 0 {
			for _, t := range p.tokens {
				t.used = t.used || t.is(share)
			}
			p.Measures = append(p.Measures, reading.Measure{Func: reading.Share, Column: p.countedAfter(at).Column, Part: conjoin(part)})
		}
	}
	p.Where = conjoin(base)
}

func conjoin(clauses []*clause) *reading.Condition {
	var conds []*reading.Condition
	for _, c := range clauses {
		for _, cond := range c.cond.Conjuncts() {
			if !slices.ContainsFunc(conds, func(o *reading.Condition) bool { return reading.Same(o, cond) }) {
				conds = append(conds, cond)
			}
		}
	}
	return reading.All(conds...)
}

// splitShare parts "what percent of A are B" into A and B.
func (p *parser) splitShare(at int, clauses []*clause) (base, part []*clause) {
	subject := p.find(at, func(t *token) bool { return t.isNoun() || t.is(anaphor) })
	verb := p.find(max(subject, at), func(t *token) bool {
		return t.is(copula, has, asks, tests, uses, includes, not) || t.isColumn() && t.used
	})
	if verb < 0 {
		// "The percentage of trials in melanoma" is clear, but "of phase 3 trials in melanoma" is not.
		if verb = subject; subject < 0 || slices.ContainsFunc(clauses, func(c *clause) bool { return c.from() > at && c.from() < subject }) {
			return clauses, nil
		}
	}
	// In "trials that used A were B" the first verb still describes the base.
	if t := p.at(verb); t.is(with) || p.at(verb-1).key == "that" || t.is(tests) || t.is(uses) {
		if later := p.find(verb+1, tagged(asks)); later >= 0 && slices.ContainsFunc(clauses, func(c *clause) bool { return c.from() > verb && c.to() < later }) {
			verb = later
		}
	}
	for _, c := range clauses {
		if c.to() < verb {
			base = append(base, c)
		} else {
			part = append(part, c)
		}
	}
	return base, part
}

// readAlone reads "kids only" and "OS as the sole endpoint": the cell holds nothing else.
func (p *parser) readAlone() {
	for _, a := range p.atoms {
		c := a.column
		if c == nil || len(a.cond.Parts) > 0 || a.cond.Bound != "" || a.cond.Op == reading.Blank {
			continue
		}
		next := p.seek(a.to+1, 1, tagged(after))
		word := p.find(a.from, func(t *token) bool { return t.free(alone, only) })
		switch before := p.seek(a.from-1, -1, tagged(during, after)); {
		case word >= 0 && word <= next && (p.at(word).is(alone) || c.listsOptions() || c.role == treatmentRole && (p.at(word+1).isNoun() || p.at(word+1).names(hasRole("arms")))):
		case p.at(before).free(alone), p.at(before).is(only) && before > p.lead() && c.listsOptions() && !c.holdsNames() && c.role != phaseRole && p.earlier == nil:
			word = before
		default:
			continue
		}
		p.use(word)
		if single := p.conceptNamed(monotherapyConcept); c.role == treatmentRole && single != nil && len(single.matches) > 0 {
			a.cond = reading.All(a.cond, p.addAtomless(single.matches[0].condition(monotherapyConcept), word))
		} else if c.isList() {
			a.cond.Op, a.cond.Also = reading.Is, nil
			a.cond.Values = keep(a.cond.Values, func(cell string) bool {
				items := c.Items(cell)
				return len(items) == 1 || !slices.ContainsFunc(items, func(item string) bool {
					return !slices.ContainsFunc(a.cond.Terms, func(term string) bool { return strings.EqualFold(term, item) })
				})
			})
			a.cond.Core = a.cond.Values
		}
	}
}

func (p *parser) addAtomless(cond *reading.Condition, i int) *reading.Condition {
	cond.Phrase, cond.Start, cond.End = p.at(i).text, p.at(i).start, p.at(i).end
	return cond
}

func (x *lexicon) conceptNamed(name string) *value {
	if senses := x.words.Concepts[name]; len(senses) > 0 {
		return x.locate(senses[0].Concept)
	}
	return nil
}

// dropConnectives treats "combined" in "A combined with B" as a plus, not as a condition of its own.
func (p *parser) dropConnectives() {
	if p.partners() < 2 && !slices.ContainsFunc(p.atoms, func(a *atom) bool { return a.head.isDual() }) {
		return
	}
	p.atoms = keep(p.atoms, func(a *atom) bool {
		if !a.head.concept(combinationConcept) {
			return true
		}
		a.cond.Implied = p.partners() < 2 || !p.says(or)
		next := p.seek(a.to+1, 1, (*token).idle)
		if !p.any(a.to+1, next-1, tagged(with)) || !p.at(next).hasRole(treatmentRole) {
			return true
		}
		a.head.tags = []string{string(filler), string(plus)}
		return false
	})
}

// showInsteadOfFilter answers "was it phase 3?", asked of a named trial, with the trial's phase.
func (p *parser) showInsteadOfFilter() {
	named := slices.ContainsFunc(p.atoms, func(a *atom) bool { return a.head.isLookup() && a.negator == nil })
	if !named && (p.earlier == nil || !p.earlier.lookup || !p.at(p.lead()).is(asks) && !p.says(anaphor)) || p.says(count, share) {
		p.lookup = named || p.earlier != nil && p.earlier.lookup && len(p.atoms) == 0
		return
	}
	p.lookup = true
	yesOrNo := p.at(p.lead()).is(asks) && !p.any(0, p.lead()+1, func(t *token) bool { return t.key == "there" })
	p.atoms = keep(p.atoms, func(a *atom) bool {
		if a.head.isLookup() || a.column == nil || !yesOrNo && !a.column.isFlag() && a.column.role != followUpRole && a.column.role != "status" {
			return true
		}
		p.Show = addOnce(p.Show, a.column.Column)
		if a.column.role == followUpRole {
			for _, c := range p.withRole("duration") {
				p.Show = addOnce(p.Show, c.Column)
			}
		}
		for i := p.seek(a.to+1, 1, (*token).idle); p.at(i).is(or); i++ {
			p.use(i)
		}
		return false
	})
}

// checkClashes refuses two separate conditions that no cell could meet at once.
func (p *parser) checkClashes(clauses []*clause) {
	for k, a := range clauses {
		for _, b := range clauses[k+1:] {
			col := a.atoms[0].column
			if col != nil && col == b.atoms[0].column && col.isText() && !col.isList() && !p.any(a.to(), b.from(), tagged(or)) && !p.says(share) &&
				!isNegative(a.cond) && !isNegative(b.cond) && !reading.Overlap(a.cond, b.cond) && !reading.Same(a.cond, b.cond) {
				p.unplace(a.from(), b.to())
			}
		}
	}
}

// joinAlternatives reads an "or" between clauses. Its reach is plain only where both sides have
// the same form, as in "pembro in melanoma or nivo in lung", or where they stand side by side.
func (p *parser) joinAlternatives(clauses []*clause) []*clause {
	for k := 1; k < len(clauses); k++ {
		left, right := clauses[k-1], clauses[k]
		at := p.find(left.to()+1, func(t *token) bool { return t.free(or) })
		if at < 0 || at > right.from() || left.atoms[0].negator != nil && left.atoms[0].negator.start < p.at(left.from()).start {
			continue
		}
		reach := 0
		for n := min(k, len(clauses)-k); n > 1 && reach == 0; n-- {
			if p.parallel(clauses[k-n:k], clauses[k:k+n]) {
				reach = n
			}
		}
		lastPair := k > 1 && k == len(clauses)-1 && p.any(clauses[k-2].to(), left.from(), tagged(either, has, uses))
		if reach == 0 && (len(clauses) == 2 || lastPair || p.related(left.atoms[0], right.atoms[0])) {
			reach = 1
		}
		if reach == 0 {
			continue
		}
		p.use(at)
		joined := &clause{cond: reading.Any(conjoin(clauses[k-reach:k]), conjoin(clauses[k:k+reach]))}
		for _, c := range clauses[k-reach : k+reach] {
			joined.atoms = append(joined.atoms, c.atoms...)
		}
		clauses = slices.Replace(clauses, k-reach, k+reach, joined)
		k -= reach
	}
	return clauses
}

func (p *parser) parallel(left, right []*clause) bool {
	covers := func(these, those []*clause) bool {
		return !slices.ContainsFunc(these, func(a *clause) bool {
			return !slices.ContainsFunc(those, func(b *clause) bool { return p.related(a.atoms[0], b.atoms[0]) })
		})
	}
	return covers(left, right) && covers(right, left)
}

// listsOptions reports whether "only" after one of the column's values rules out its others. After
// a design or a disease it just narrows the question: "randomised only".
func (c *column) listsOptions() bool {
	return c.isList() && slices.Contains([]string{phaseRole, "age group", endpointRole, controlRole, locationRole}, c.role)
}
