package ground

import (
	"cmp"
	"slices"
	"strings"
)

// chooseMatches returns the columns in which the value at token i is meant, one for each role.
func (p *parser) chooseMatches(i int, v *value) []*match {
	t := p.at(i)
	switch {
	case t.cue != nil:
		return p.cuedMatches(i, v, t.cue)
	case v.concept != nil && v.role() == endpointRole && p.earlierEndpoint() != nil:
		return p.cuedMatches(i, v, p.earlierEndpoint())
	case v.role() == endpointRole || strings.HasSuffix(v.role(), "endpoint"):
		p.askEndpoint(i)
		return nil
	case v.role() == treatmentRole || v.role() == controlRole:
		return p.armMatches(i, v)
	case v.concept == nil:
		return p.storedMatches(i, v)
	case len(v.matches) == 0:
		return p.absent(i, v, p.withRole(v.role()))
	}
	return []*match{best(v, keep(v.matches, func(m *match) bool { return m.column.role == v.matches[0].column.role }))}
}

// earlierEndpoint returns the column of the endpoint that the earlier question was about.
func (p *parser) earlierEndpoint() []*column {
	if p.earlier != nil {
		for _, leaf := range p.earlier.Where.Leaves() {
			if c := p.byName[leaf.Column]; c != nil && strings.HasSuffix(c.role, "endpoint") {
				return []*column{c}
			}
		}
	}
	return nil
}

// askEndpoint deals with an endpoint that is named without "primary" or "secondary": unless the
// question is plainly about which trials measured it, it asks for the result.
func (p *parser) askEndpoint(i int) {
	t := p.at(i)
	columns := append(p.withRole(endpointRole), p.withRole("secondary endpoint")...)
	wantsResult := p.says(median, average, highest, lowest, greater, less, wonders) || p.has((*token).isLookup) || !p.has((*token).isNoun)
	if len(columns) == 0 || wantsResult {
		p.lacks(t, "outcomes")
		return
	}
	p.tieColumns(i, i, t.text+" as {}", columns)
}

func (p *parser) cuedMatches(i int, v *value, columns []*column) []*match {
	var matches []*match
	var roles []string
	for _, c := range columns {
		if slices.Contains(roles, c.role) {
			continue
		}
		roles = append(roles, c.role)
		found := keep(v.matches, func(m *match) bool { return m.column.role == c.role && slices.Contains(columns, m.column) })
		if len(found) == 0 && v.concept != nil && !slices.Contains(p.rolesFor(v.concept), c.role) {
			found = []*match{p.search(c, v.concept)}
		}
		if len(found) > 0 {
			matches = append(matches, best(v, found))
		}
	}
	if len(matches) == 0 {
		return p.absent(i, v, columns)
	}
	return matches
}

// best picks among columns of one role. A class of drugs is best found where classes are labelled,
// and anything else where it is found most.
func best(v *value, matches []*match) *match {
	if direct := keep(matches, func(m *match) bool { return m.direct }); len(direct) > 0 {
		most := slices.MaxFunc(direct, func(a, b *match) int { return a.rows - b.rows })
		if v.concept != nil && v.concept.Kind == classKind {
			ample := keep(direct, func(m *match) bool { return 4*m.rows >= most.rows })
			return slices.MinFunc(ample, func(a, b *match) int { return a.column.Distinct - b.column.Distinct })
		}
		matches = direct
	}
	return slices.MaxFunc(matches, func(a, b *match) int { return cmp.Or(a.rows-b.rows, a.column.Distinct-b.column.Distinct) })
}

// absent deals with a known concept that the columns do not hold. Usually the answer is "none",
// but not where the table may record it under a broader name.
func (p *parser) absent(i int, v *value, columns []*column) []*match {
	const coarse = 60 // distinct values
	t := p.at(i)
	if len(columns) == 0 {
		if v.is(combinationConcept) && (p.partners() >= 2 || p.at(i+1).hasRole(phaseRole) && p.at(i+2).is(slash)) {
			t.used, t.tags = true, []string{string(filler), string(plus)}
		} else if v.concept != nil && !t.isColumn() && p.roles[v.role()] != nil {
			p.offerTitle(i, v)
		}
		return nil
	}
	if t.isDual() {
		return nil // the table may name both drugs without the label
	}
	c := columns[0]
	if v.concept != nil && v.concept.Near != nil {
		if near := p.locate(v.concept.Near); len(near.matches) > 0 || near.concept.Near != nil {
			return p.cuedMatches(i, near, columns)
		}
	}
	// A short list of cancers would not record a condition that goes with them, such as brain metastases.
	if v.concept != nil && v.role() == diseaseRole && c.Distinct <= coarse && len(v.concept.Broader)+len(v.concept.Narrower) == 0 {
		p.lacks(t, v.concept.Name)
		return nil
	}
	if v.concept != nil && v.role() != treatmentRole && c.Distinct <= coarse && c.role != "status" {
		for _, broader := range v.concept.Lineage()[1:] {
			if m := p.search(c, broader); m.direct {
				p.tie(i, i, Choice{"All of " + m.spellings[0] + " (the table records nothing finer)", broader.Name})
				return nil
			}
		}
	}
	return []*match{{column: c}}
}

// offerTitle deals with a concept that no column is for, by offering to look in the titles.
func (p *parser) offerTitle(i int, v *value) {
	t, titles := p.at(i), p.withRole(titleRole)
	if len(titles) == 0 || v.role() == locationRole {
		p.lacks(t, v.role())
		return
	}
	words := titles[0].Label() + " mentions " + t.text
	p.tie(i, i, Choice{words, words})
}

// partners returns how many treatments the question names.
func (p *parser) partners() int {
	return len(keep(p.tokens, func(t *token) bool {
		return t.hasRole(treatmentRole) && !slices.ContainsFunc(t.cue, hasRole(controlRole))
	}))
}

// armMatches decides whether a treatment with no cue is the experimental one or the control.
func (p *parser) armMatches(i int, v *value) []*match {
	t := p.at(i)
	side := func(role string) []*match {
		return keep(v.matches, func(m *match) bool { return m.column.role == role })
	}
	tested, control := side(treatmentRole), side(controlRole)
	between := func(t *token) bool { return !t.isValue() && (t.is(filler, not, or) && !t.is(stop) || t.isNoun()) }
	before, next := p.seek(i-1, -1, between), p.seek(i+1, 1, between)
	partner := func(j int) bool { return p.at(j).hasRole(treatmentRole, therapyTypeRole) && p.at(j).cue == nil }
	firm := partner(before) && (p.any(before, i, tagged(plus, slash)) || p.at(before).hasRole(therapyTypeRole)) ||
		partner(next) && (p.any(i, next, tagged(plus, slash)) || p.at(next).hasRole(therapyTypeRole)) || p.at(i-1).is(plus)
	alternatives := partner(before) && p.any(before, i, tagged(or)) || partner(next) && p.any(i, next, tagged(or))
	likely := (partner(before) || partner(next)) && !alternatives || p.any(before, i, tagged(tests)) || p.any(i, next, tagged(tests)) ||
		p.has(func(o *token) bool {
			return slices.ContainsFunc(o.cue, hasRole(controlRole)) || o.hasRole(therapyTypeRole)
		})
	if p.earlier != nil && !likely && !firm {
		for _, leaf := range p.earlier.Where.Leaves() {
			if c := p.byName[leaf.Column]; c != nil && c.role == controlRole && len(control) > 0 && p.says(swap, and) && !p.says(with) {
				return []*match{best(v, control)}
			} else if c != nil && c.role == treatmentRole {
				likely = true
			}
		}
	}
	switch {
	case len(tested) > 0 && (len(control) == 0 || firm || likely):
		return []*match{best(v, tested)}
	case len(tested) > 0:
		a, b := best(v, tested).column.Label(), best(v, control).column.Label()
		p.tie(i, i,
			Choice{"In the experimental arm", t.text + " in " + a},
			Choice{"In the control arm", t.text + " in " + b},
			Choice{"In either arm", t.text + " in any arm"})
		return nil
	case len(control) > 0 && !firm:
		return []*match{best(v, control)}
	case len(control) == 0 && len(v.matches) > 0:
		return p.storedMatches(i, v)
	case v.concept == nil:
		return nil
	}
	return p.absent(i, v, p.withRole(treatmentRole))
}

// storedMatches picks the column for text that the glossary does not know.
func (p *parser) storedMatches(i int, v *value) []*match {
	t, matches := p.at(i), v.matches
	for _, prefer := range []func(*match) bool{
		func(m *match) bool { return m.column.role != "collaborator" && m.column.role != locationRole },
		func(m *match) bool { return m.item },
		func(m *match) bool { return m.column.Column == p.Table.Key },
		func(m *match) bool { return m.column.Table == p.Table },
	} {
		if preferred := keep(matches, prefer); len(preferred) > 0 {
			matches = preferred
		}
	}
	// An ordinary word that some cell happens to hold, such as "multiple", needs its column named.
	if c := matches[0].column; p.clinical && p.words.Common[t.key] && c.role != nameRole && len(c.Note.Values) == 0 &&
		!p.has(func(o *token) bool { return o != t && o.foundIn([]*column{c}) }) {
		words := c.Label() + " contains " + quote(matches[0].spellings[0])
		p.tie(i, i, Choice{words, words})
		return nil
	}
	if len(matches) > 1 {
		var columns []*column
		for _, m := range matches {
			columns = append(columns, m.column)
		}
		p.tieColumns(i, i, "{} is "+t.text, columns)
		return nil
	}
	return matches
}
