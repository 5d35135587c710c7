package ground

import (
	"slices"
	"strings"

	"trialbot/internal/profile"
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
			p.use(at)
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
		case word >= 0 && word <= next && (p.at(word).is(alone) || c.role != treatmentRole || p.at(word+1).isNoun() || p.at(word+1).names(hasRole("arms"))):
		case p.at(before).free(alone), p.at(before).is(only) && before > p.lead() && c.isList() && !c.holdsNames() && c.role != phaseRole && p.earlier == nil:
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
				return len(c.Items(cell)) == 1 || !slices.ContainsFunc(c.Items(cell), func(item string) bool {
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
		if k < 0 || p.atoms[k].negator != nil {
			continue
		}
		// "except ipi monotherapy" may deny the pair or only the first.
		if a := p.atoms[k]; t.key != "non" && a.from > i && k+1 < len(p.atoms) && !p.related(a, p.atoms[k+1]) && p.seek(a.to+1, 1, tagged(after)) == p.atoms[k+1].from && !a.column.isFlagOrNil() {
			continue
		}
		for ; k > 0 && p.atoms[k].from < i && p.related(p.atoms[k-1], p.atoms[k]) && p.joined(p.atoms[k-1].to, p.atoms[k].from); k-- {
		}
		p.atoms[k].negator, t.used = t, true
	}
}

func (c *column) isFlagOrNil() bool { return c == nil || c.isFlag() }

// showInsteadOfFilter answers "was KEYNOTE-024 phase 3?" with the trial's phase.
func (p *parser) showInsteadOfFilter() {
	named := slices.ContainsFunc(p.atoms, func(a *atom) bool { return a.head.isLookup() && a.negator == nil })
	if !named && (p.earlier == nil || !p.earlier.lookup || !p.at(p.lead()).is(asks) && !p.says(anaphor)) || p.says(count, share) {
		p.lookup = named
		return
	}
	p.lookup = true
	yesOrNo := p.at(p.lead()).is(asks) && !p.any(0, p.lead()+1, func(t *token) bool { return t.key == "there" })
	p.atoms = keep(p.atoms, func(a *atom) bool {
		if a.head.isLookup() || a.column == nil || !yesOrNo && !a.column.isFlag() && a.column.role != followUpRole {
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

func (p *parser) related(a, b *atom) bool {
	return a.column != nil && b.column != nil && (a.column == b.column || a.column.role == b.column.role && a.column.role != "" && a.column.isText() && b.column.isText())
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
	insists := p.any(c.from()-2, c.to()+3, tagged(both))
	switch {
	case col.role == treatmentRole || col.role == controlRole:
		return p.linkTreatments(c, a, b, listed && !insists, says(slash))
	case !says(and, slash, plus) && a.column == b.column && len(b.cond.Values) > 0 && len(shared(a.cond.Values, b.cond.Values)) == len(b.cond.Values) && col.role == diseaseRole:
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

// choiceLabel returns the stored label, such as "Chemo/TKI", that "a or b" may be the wording of.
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
	combined := slices.ContainsFunc(p.tokens, func(t *token) bool { return t.concept(combinationConcept) })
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
	if col.isList() && col.role != phaseRole || slices.ContainsFunc(c.atoms, func(a *atom) bool { return a.column != col || a.cond.Bound != "" && a.cond.Op != reading.Equal }) {
		p.unplace(at, at)
		return
	}
	p.addGroup(col, col.Kind == profile.Date)
	for _, t := range p.tokens {
		t.used = t.used || t.is(compare)
	}
}

func ever(c *reading.Condition) *reading.Condition {
	if c.Op == reading.Ever {
		return c
	}
	return wrap(reading.Ever, c)
}

func wrap(op reading.Op, c *reading.Condition) *reading.Condition {
	return &reading.Condition{Op: op, Parts: []*reading.Condition{c}, Phrase: c.Phrase, Start: c.Start, End: c.End}
}

// negate denies a condition. Of a trial with several rows, it says that none of them meets it.
func (p *parser) negate(c *reading.Condition, col *column) *reading.Condition {
	switch {
	case c.Op == reading.Not:
		return c.Parts[0]
	case c.Op == reading.Ever:
		return wrap(reading.Never, c.Parts[0])
	case col != nil && col.isFlag() && c.Op == reading.Is:
		flipped := col.flag(!slices.Equal(c.Values, col.yes) || len(col.yes) == 0 && c.Terms[0] == "no")
		flipped.Phrase, flipped.Start, flipped.End = c.Phrase, c.Start, c.End
		return flipped
	}
	aboutRows := slices.ContainsFunc(p.tokens, func(t *token) bool { return t.is(row) || t.isNoun() && !t.isEntity() }) && !slices.ContainsFunc(p.tokens, (*token).isEntity)
	// "Not a combination" is only another way to say "a monotherapy".
	aboutRows = aboutRows || col != nil && col.role == therapyTypeRole
	never := slices.ContainsFunc(c.Leaves(), func(leaf *reading.Condition) bool {
		return leaf.Column != nil && (leaf.Column.Table != p.Table || p.Table.Repeats() && !leaf.Column.PerEntity && !aboutRows && !p.byName[leaf.Column].isOneAnEntity())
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
		if at < 0 || at > right.from() || isNegative(left.cond) && left.atoms[0].negator.start < p.at(left.from()).start {
			continue
		}
		reach := 0
		for n := min(k, len(clauses)-k); n > 1 && reach == 0; n-- {
			if p.parallel(clauses[k-n:k], clauses[k:k+n]) {
				reach = n
			}
		}
		if reach == 0 && (len(clauses) == 2 || k == len(clauses)-1 && p.any(clauses[k-2].to(), left.from(), tagged(either, has, uses)) || p.related(left.atoms[0], right.atoms[0])) {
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
