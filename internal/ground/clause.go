package ground

import (
	"slices"
	"strings"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

func (p *parser) related(a, b *atom) bool {
	x, y := a.column, b.column
	return x != nil && y != nil && (x == y || x.role == y.role && x.role != "" && x.isText() && y.isText())
}

func (p *parser) continues(c *clause, next *atom) bool {
	last := c.atoms[len(c.atoms)-1]
	if !p.related(last, next) || next.negator != nil || p.says(share) && p.any(last.to+1, next.from-1, tagged(asks, copula, has, uses)) {
		return false
	}
	if c.atoms[0].negator != nil { // a negation reaches only along a list
		return p.seek(last.to+1, 1, func(t *token) bool { return t.is(and, or, plus, slash, after, article) || t.text == "," }) >= next.from
	}
	return !p.any(last.to+1, next.from-1, tagged(stop))
}

// build sets the clause's condition, and reports whether it is one to apply.
func (p *parser) build(c *clause) bool {
	// Alternatives are runs of atoms that hold together: "nivo + ipi or pembro + chemo".
	runs := [][]*atom{{c.atoms[0]}}
	for k, a := range c.atoms[1:] {
		switch n := len(runs) - 1; p.link(c, k) {
		case reading.Or:
			runs = append(runs, []*atom{a})
		case reading.And:
			runs[n] = append(runs[n], a)
		default: // what follows says which part of what came before is meant
			runs[n][len(runs[n])-1] = a
		}
	}
	c.cond = p.alternatives(c, runs)
	first := c.atoms[0]
	if next := p.seek(c.to()+1, 1, func(t *token) bool { return t.is(filler) && !t.is(and) }); p.at(next).free(moot) {
		p.use(next)
		p.lifted = append(p.lifted, &atom{column: first.column})
		return false
	}
	if n := first.negator; n != nil && p.hadCondition(c.cond) && (n.is(drop) || p.at(c.to()+1).is(filter) || p.any(0, first.from, tagged(only))) {
		p.lifted = append(p.lifted, &atom{column: first.column, cond: c.cond})
		return false
	}
	if first.negator != nil {
		c.cond = p.negate(c.cond, first.column)
	}
	return true
}

func (p *parser) alternatives(c *clause, runs [][]*atom) *reading.Condition {
	all := func(run []*atom) *reading.Condition {
		var conds []*reading.Condition
		for _, a := range run {
			conds = append(conds, a.cond)
		}
		return reading.All(conds...)
	}
	var options []*reading.Condition
	longest := slices.MaxFunc(runs, func(a, b []*atom) int { return len(a) - len(b) })
	for k, run := range runs {
		// In "pembro plus axitinib or lenvatinib" the lone drug shares the other's partner.
		if len(run) < len(longest) {
			shared := longest[1:]
			if slices.IndexFunc(runs, func(r []*atom) bool { return len(r) == len(longest) }) < k {
				shared = longest[:len(longest)-1]
			}
			if run = slices.Concat(shared, run); len(run) != len(longest) || !cooccur(run[0], run[len(run)-1]) {
				p.unplace(c.from(), c.to())
			}
		}
		options = append(options, all(run))
	}
	return reading.Any(options...)
}

// cooccur reports whether one row could meet both atoms.
func cooccur(a, b *atom) bool {
	return a.column != b.column || a.cond.Bound != "" || len(a.cond.Parts)+len(b.cond.Parts) > 0 || len(shared(a.cond.Values, b.cond.Values)) > 0
}

func shared(a, b []string) []string {
	in := make(map[string]bool, len(b))
	for _, v := range b {
		in[v] = true
	}
	return keep(a, func(v string) bool { return in[v] })
}

// link returns how atom k of the clause is joined to the next: And, Or, or "" if the next narrows it.
func (p *parser) link(c *clause, k int) reading.Op {
	a, b := c.atoms[k], c.atoms[k+1]
	says := func(tags ...tag) bool { return p.any(a.to+1, b.from-1, tagged(tags...)) }
	col, together := a.column, cooccur(a, b)
	if at := p.find(a.to+1, func(t *token) bool { return t.free(or, versus, to) && !t.is(filler) || t.free(or) }); at >= 0 && at < b.from {
		p.use(at)
		if p.at(at).is(versus) {
			p.contrast(c, at)
		}
		if label := choiceLabel(a, b); label != "" && p.at(at).is(or) && len(c.atoms) == 2 && !p.says(either) {
			p.tie(at, at, Choice{"Only those labelled " + label, "/"}, Choice{"Either one", "or either"})
		}
		if both := shared(a.cond.Values, b.cond.Values); len(both) > 0 && col.role == diseaseRole && a.column == b.column {
			a.cond.Core, b.cond.Core = both, both // "gastric or GEJ" is one label
		}
		return reading.Or
	}
	listed := says(and, pause) && !says(plus, with)
	// "How many are phase 2 and how many phase 3", like "for each of A and B", asks for a figure for each.
	each := p.seek(c.from()-1, -1, tagged(of, article))
	forEach := p.at(each).free(by) && !p.at(each).is(filler) || p.says(count) && p.says(separately)
	if listed && (says(count) || forEach) {
		p.at(each).used = p.at(each).used || p.at(each).is(by)
		p.contrast(c, b.from)
		return reading.Or
	}
	if listed && !says(and) && p.any(b.to, c.to(), tagged(or)) { // "a, b or c"
		return reading.Or
	}
	if a.cond.Bound != "" || b.cond.Bound != "" || !col.isText() {
		if a.cond.Op == reading.Equal && b.cond.Op == reading.Equal {
			if p.says(both) && col.Table.Repeats() && !col.PerEntity {
				a.cond, b.cond = ever(a.cond), ever(b.cond)
				return reading.And
			}
			return reading.Or
		}
		return reading.And
	}
	// "A monotherapy arm and a combination arm" are two things that one trial had.
	twoArms := listed && p.at(a.from-1).is(some) && p.at(b.from-1).is(some) && !col.PerEntity
	insists := p.any(c.from()-2, c.to()+3, tagged(both)) || twoArms
	switch {
	case col.role == treatmentRole || col.role == controlRole:
		return p.linkTreatments(c, a, b, listed && !insists, says(slash))
	case !says(and, slash, plus) && col.role == diseaseRole && b.within(a):
		return ""
	case insists && !together && (!col.PerEntity && col.Table.Repeats() && !col.isOneAnEntity() || col.Table != p.Table):
		a.cond, b.cond = ever(a.cond), ever(b.cond)
		return reading.And
	case insists && col.isList() && col.role != diseaseRole, col.role == endpointRole && !says(slash):
		return reading.And
	case !together, listed && !insists && slices.Contains([]string{diseaseRole, phaseRole, locationRole}, col.role), listed && c.atoms[0].negator != nil:
		// Of another table's rows, "English and French" may ask for both or for either.
		if !says(and, pause, slash, plus, to) && b.from > a.to+1 || col.Table != p.Table && says(and) && p.manyOf(col.Table) {
			p.unplace(a.from, b.to)
		}
		return reading.Or
	}
	return reading.And
}

// choiceLabel returns the stored label, of the form "a/b", that "a or b" may be the wording of.
func choiceLabel(a, b *atom) string {
	if a.column == b.column && a.column.role == controlRole {
		for _, cell := range shared(a.cond.Values, b.cond.Values) {
			if strings.Count(cell, "/") == 1 && !strings.Contains(cell, "+") && slices.ContainsFunc(a.head.values, (*value).isClass) {
				return cell
			}
		}
	}
	return ""
}

func (p *parser) linkTreatments(c *clause, a, b *atom, listed, slashed bool) reading.Op {
	combined := p.has(func(t *token) bool { return t.concept(combinationConcept) })
	switch {
	case cooccur(a, b):
		return reading.And
	case slashed && len(a.cond.Values) > 0 && len(b.cond.Values) > 0, listed && c.atoms[0].negator != nil:
		return reading.Or
	case listed && !combined && len(a.cond.Values) > 0 && len(b.cond.Values) > 0:
		first, second := a.head.text, p.phrase(b.from, b.to)
		p.tie(a.from, b.to, Choice{"Either one", first + " or " + second}, Choice{"Given together", first + " + " + second})
	}
	return reading.And
}

// contrast reads "phase 2 vs phase 3" as a breakdown by that column.
func (p *parser) contrast(c *clause, at int) {
	col := c.atoms[0].column
	for _, t := range p.tokens {
		t.used = t.used || t.is(compare)
	}
	if c.atoms[0].head.isLookup() && !p.says(count) {
		return // each trial has its own line anyway
	}
	unlike := func(a *atom) bool { return a.column != col || a.cond.Bound != "" && a.cond.Op != reading.Equal }
	if col.isList() && col.role != phaseRole || slices.ContainsFunc(c.atoms, unlike) {
		p.unplace(at, at)
		return
	}
	p.addGroup(col, col.Kind == profile.Date)
}

// within reports whether a selects some of the values that other does, and no more.
func (a *atom) within(other *atom) bool {
	return a.column == other.column && len(a.cond.Values) > 0 && len(shared(other.cond.Values, a.cond.Values)) == len(a.cond.Values)
}
