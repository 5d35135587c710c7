package ground

import (
	"slices"
)

// readCues finds where the question says to look for each value: "sunitinib as the control",
// "status is recruiting", "vs chemo".
func (p *parser) readCues() {
	for i, t := range p.tokens {
		t.span = [2]int{i, i}
		if t.is(after) && (p.at(i-1).isValue() || p.at(i-1).is(after) && p.at(i-1).used) && !t.names((*column).isNumber) {
			t.used = true
		}
	}
	p.readComparing()
	for i, t := range p.tokens {
		switch {
		case t.used:
		case t.is(versus):
			p.cueControl(i)
		case t.is(anyArm):
			at := p.seek(i-1, -1, func(t *token) bool { return t.is(as, after, during) })
			if !p.at(at).hasRole(treatmentRole) {
				at = p.seek(i+1, 1, (*token).idle)
			}
			p.cue(at, i, i, append(p.withRole(treatmentRole), p.withRole(controlRole)...), false)
		case t.isColumn() && t.cue == nil && (!t.isValue() || t.isAlways() && p.at(i+1).is(copula) || t.hasRole(structureRole)):
			p.cueColumn(i)
		}
	}
}

// readComparing makes the "to" of "compared A to B" a "versus".
func (p *parser) readComparing() {
	for i, t := range p.tokens {
		if !t.is(compare) {
			continue
		}
		j := p.find(i+1, func(t *token) bool { return t.is(versus, to) })
		if j < 0 {
			j = p.find(i+1, tagged(with))
		}
		if j >= 0 {
			t.used, t.tags = true, []string{string(filler), string(tests)}
			p.at(j).tags = []string{string(versus)}
		}
	}
}

func (p *parser) cueControl(i int) {
	controls := p.withRole(controlRole)
	skip := func(t *token) bool { return t.idle() && !t.isValue() || t.is(after) }
	target, other := p.seek(i+1, 1, skip), p.seek(i-1, -1, skip)
	if p.at(target).isAlways() || p.at(target).is(whatever) { // "compared radiation to immunotherapy"
		p.use(target)
		target = other
	}
	// A drug that is only ever experimental makes this a comparison of two sets of trials.
	t := p.at(target)
	absent := t.isFound() && !t.foundIn(controls) && t.values[0].concept != nil && t.values[0].concept.Kind == drugKind
	if !absent && p.cue(target, i, i, controls, false) {
		p.at(target).span = [2]int{target, target}
	} else if p.at(target).names(hasRole(controlRole)) {
		p.use(i)
	}
}

func (p *parser) cueColumn(i int) {
	t := p.at(i)
	columns, last := t.best(), i
	// "as sponsor or collaborator"
	for p.at(last+1).is(or, slash) {
		if next := p.at(p.seek(last+2, 1, tagged(article, as))); !next.names((*column).isText) || next.isValue() {
			break
		}
		last = p.seek(last+2, 1, tagged(article, as))
		columns = addOnce(columns, p.at(last).best()...)
	}
	exact := slices.Clone(columns)
	for _, c := range exact {
		columns = addOnce(columns, p.withRole(c.role)...)
	}
	columns = keep(columns, func(c *column) bool { return c.isText() || c.role == phaseRole })

	ahead := p.seek(last+1, 1, func(t *token) bool {
		return !t.isValue() && (t.is(copula, equal, contains, called, article, not, both, either, only, alone, includes, has) || t.is(which) || t.key == "that")
	})
	linked := p.any(last+1, ahead-1, tagged(copula, equal, contains, called, includes)) || p.at(last+1).is(not) && p.at(ahead).hasRole(endpointRole) ||
		p.at(last+1).is(not) && !t.is(filler) && !t.isPlural() && p.at(ahead).foundIn(columns)
	behind := p.seek(i-1, -1, func(t *token) bool {
		return !t.isValue() && (t.is(as, article, copula, after, both, not, only, alone, uses, anaphor) || t.text == "(" || t.text == ")")
	})
	stated := p.any(behind+1, i-1, tagged(as, copula))
	weak := p.seek(last+1, 1, tagged(of, by, article, both, either, with))
	if word := p.at(ahead); p.any(last+1, ahead-1, tagged(contains)) && ahead < len(p.tokens) && !word.foundIn(columns) && !p.suits(word, columns) &&
		(!word.known() || word.isValue()) && (ahead+1 == len(p.tokens) || p.at(ahead+1).is(filler)) {
		word.quoted = true // "the title mentions frailty"
	}
	if p.at(ahead).quoted {
		columns = exact
	}
	switch {
	case linked && p.cue(ahead, i, last, columns, false):
		p.at(ahead).how = copula
		if p.any(last+1, ahead-1, tagged(contains, includes, has)) {
			p.at(ahead).how = contains
		}
		for k := last + 1; k < ahead; k++ {
			p.at(k).used = p.at(k).used || p.at(k).is(contains)
		}
	case stated && p.cue(behind, i, last, columns, false):
	case !stated && p.cue(behind, i, last, columns, t.isPlural() || !p.clinical || p.at(behind).hasRole(treatmentRole) && p.at(behind).isFound()):
	case t.isValue():
	case p.at(behind).isValue() && p.at(behind).cue == nil && p.at(behind+1).key == "as" && !t.is(filler) && t.names((*column).isText):
		p.unplace(behind, last) // the value is meant in this column, whatever it means in another
	case ahead == last+1 && p.cue(ahead, i, last, columns, p.at(ahead+1).isNoun()):
	case !p.at(p.seek(weak+1, 1, tagged(after))).isNoun() || p.at(last+1).is(by):
		p.cue(weak, i, last, columns, !p.at(last+1).is(by) && !p.at(weak).quoted && !p.at(weak).hasRole(endpointRole))
	}
}

// cue says that the value at token i, and those listed with it, are in columns, as tokens from to
// last say. With mustFind, the columns must hold the value; otherwise they need only be its kind.
func (p *parser) cue(i, from, last int, columns []*column, mustFind bool) bool {
	t := p.at(i)
	if t.cue != nil || t.used || len(columns) == 0 || !t.foundIn(columns) && (mustFind || !p.suits(t, columns)) {
		return false
	}
	step, listed := 1, 1
	if i < from {
		step = -1
	}
	t.cue, t.span = columns, [2]int{min(i, from), max(i, last)}
	for at := i; ; listed++ {
		next := p.seek(at+step, step, func(t *token) bool {
			return !t.isValue() && t.is(and, or, plus, slash, after, article, both, either) || t.text == "," || t.is(not) && p.at(i).hasRole(endpointRole)
		})
		o, lo, hi := p.at(next), min(at, next), max(at, next)
		joined := p.any(lo+1, hi-1, tagged(or, slash, plus)) || o.hasRole(endpointRole) || o.quoted
		elsewhere := func(c *column) bool { return c.isText() && !slices.Contains(columns, c) && o.foundIn([]*column{c}) }
		ownCue := step > 0 && p.at(p.seek(next+1, 1, tagged(as, article, copula, after))).names(elsewhere)
		if o.cue != nil || o.used || ownCue || !o.foundIn(columns) && (!joined || !p.suits(o, columns) || o.isAlways()) {
			break
		}
		o.cue, o.how, o.span, at = columns, t.how, [2]int{next, next}, next
	}
	for k := from; k <= last; k++ {
		// "PFS as a co-primary" also says how the endpoints were arranged.
		p.at(k).used = !p.at(k).isFound() || listed > 1 || p.at(k).isAlways()
	}
	if !p.at(from).used {
		t.span = [2]int{i, i}
	}
	return true
}

func (t *token) foundIn(columns []*column) bool {
	return slices.ContainsFunc(t.values, func(v *value) bool {
		return slices.ContainsFunc(v.matches, func(m *match) bool { return slices.Contains(columns, m.column) })
	})
}

// suits reports whether the token is the kind of value that one of the columns holds.
func (p *parser) suits(t *token, columns []*column) bool {
	return t.quoted || slices.ContainsFunc(t.values, func(v *value) bool {
		return v.concept != nil && slices.ContainsFunc(columns, func(c *column) bool {
			// Titles and summaries may mention anything; other prose, such as outcomes, fewer things.
			mentioned := kindRoles[v.concept.Kind] != "" && v.role() != diseaseRole && v.role() != treatmentRole
			return slices.Contains(p.rolesFor(v.concept), c.role) || c.role == titleRole || c.role == "summary" || c.isProse() && mentioned
		})
	})
}
