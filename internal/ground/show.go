package ground

import (
	"slices"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// readShown takes the columns that no rule has claimed as those to show.
func (p *parser) readShown() {
	for i, t := range p.tokens {
		switch {
		case t.isNoun() && !t.used:
			t.used = true
			if !t.isEntity() && p.unit == nil {
				p.unit = t.nouns[0].key
			}
		case p.isEmphasis(i):
			t.used = true
		case t.is(wonders) && i == p.lead():
			p.showImplied(i)
		case !t.isColumn(), t.is(unsure), t.used && !p.asksWhich(i), t.isFound() && t.cue != nil:
		case t.names(hasRole(titleRole)) && p.Where != nil && p.at(p.seek(i-1, -1, tagged(article))).is(searches): // asks to look there, not to see it
		case t.is(filler) && p.isPadding(i):
		case t.used && len(p.Measures) > 0:
		default:
			columns := t.best()
			if t.is(filler) && t.names(hasRole(treatmentRole)) { // "which drugs" may be in any of them
				columns = p.withRole(treatmentRole)[:1]
				p.Show = addOnce(p.Show, p.likeliest(t.best())[0].Column)
			}
			if t.columns[0].score < wholeName-1 && columns[0].holdsNames() {
				columns = p.likeliest(columns)
			}
			if columns[0].role == controlRole { // the kind of control alone does not say what was given
				columns = addOnce(columns, p.withRole(controlRole)[0])
			}
			if len(columns) > 1 && columns[0].Table != columns[len(columns)-1].Table {
				columns = []*column{p.one(i, columns)}
			}
			if len(p.Measures) > 0 && !slices.ContainsFunc(p.Groups, func(g reading.Group) bool { return slices.Contains(columns, p.byName[g.Column]) }) {
				continue // a column has no place beside a total
			}
			t.used = true
			for _, c := range columns {
				p.Show = addOnce(p.Show, c.Column)
			}
		}
	}
	for i, t := range p.tokens {
		// "author and year or phase" lists columns, and joins no conditions.
		if next := p.at(p.seek(i+1, 1, tagged(article))); t.free(or) && p.isShown(p.at(i-1)) && p.isShown(next) {
			t.used = true
		}
	}
}

func (p *parser) isShown(t *token) bool {
	return t.names(func(c *column) bool { return slices.Contains(p.Show, c.Column) })
}

// introduces reports whether "different" at token i only stresses what is counted or listed.
func (p *parser) introduces(i int) bool {
	next := p.at(p.seek(i+1, 1, func(t *token) bool { return t.isValue() && !t.isColumn() || t.is(after, kindOf) && !t.isColumn() }))
	return (next.isNoun() || next.isColumn()) && !p.at(p.seek(i-1, -1, tagged(some))).is(has, uses, during)
}

// showImplied answers a leading "when", "where" or "who" with a column, unless another is asked for.
func (p *parser) showImplied(i int) {
	role := p.at(i).implied()
	asked := p.any(i+1, len(p.tokens), func(t *token) bool {
		return t.isColumn() && !t.used && !t.is(filler) && (role != timeRole || t.names((*column).isTime))
	})
	columns := p.own(p.withRole(role))
	switch {
	case asked || p.Order != nil && role == timeRole && p.byName[p.Order.Column] != nil && p.byName[p.Order.Column].isTime():
	case role == authorRole && !p.clinical && p.has((*token).isNoun):
	case role == timeRole && p.says(conducts) && len(p.withRole(startRole)) == 0:
		p.lacks(p.at(i), startRole)
	case p.clinical && p.Where != nil && !p.lookup && (role == authorRole || !p.says(conducts)) && role != timeRole:
		// "Who tested nivolumab?" and "where was ORR primary?" ask for the trials.
		for _, c := range append(columns, p.withRole(sponsorRole)...) {
			p.Show = addOnce(p.Show, c.Column)
		}
	case len(columns) == 0 || role == authorRole:
		p.unplace(i, i)
	default:
		for _, c := range columns {
			p.Show = addOnce(p.Show, c.Column)
		}
	}
}

// showAll shows as much about an entity as a list has room for.
func (p *parser) showAll() {
	const room = 12
	for _, c := range p.Columns(p.Table) {
		if len(addOnce(slices.Clone(p.Show), p.Table.Show...)) < room {
			p.Show = append(p.Show, c)
		}
	}
}

// checkShape completes a breakdown with its count, and refuses the shapes that make no sense.
func (p *parser) checkShape() {
	p.checkJoins()
	p.checkUnfamiliar()
	if p.eachEntity && slices.ContainsFunc(p.Measures, func(m reading.Measure) bool {
		return m.Func != reading.Count && (m.Func != reading.Average && m.Func != reading.Median || !p.clinical)
	}) {
		p.unplace(0, len(p.tokens)-1)
	}
	switch asked := keep(p.Show, func(c *profile.Column) bool { return p.Order == nil || c != p.Order.Column }); {
	case len(p.Measures)+len(p.Groups) > 0:
	case p.says(allColumns), len(asked) == 0 && !p.clinical && p.says(details):
		p.Show = slices.Clone(p.Table.Columns)
	case len(p.Show) == 0 && p.lookup && p.earlier == nil:
		p.showAll()
	}
	if p.eachEntity && len(p.Measures) == 1 && p.Measures[0].Func == reading.Count && p.Table.Repeats() && p.Measures[0].Column != p.Table.Key {
		p.Groups = append(p.Groups, reading.Group{Column: p.Table.Key})
	}
	if len(p.Groups) > 0 && len(p.Measures) == 0 {
		p.Measures = []reading.Measure{p.countOf(p.at(p.find(0, func(t *token) bool { return t.isNoun() || t.is(row) })))}
		if old := p.earlier; old != nil && len(old.Measures) > 0 && !p.has((*token).isNoun) {
			p.Measures = old.Measures
		}
	}
	if len(p.Measures) > 0 {
		grouped := func(c *profile.Column) bool {
			return slices.ContainsFunc(p.Groups, func(g reading.Group) bool { return g.Column == c })
		}
		strayOrder := p.Order != nil && (len(p.Groups) == 0 || p.Order.Column != nil && !grouped(p.Order.Column))
		if strayOrder || slices.ContainsFunc(p.Show, func(c *profile.Column) bool { return !grouped(c) }) {
			p.unplace(0, len(p.tokens)-1)
		}
		p.Show = nil
	}
	needsGroups := p.Order != nil && p.Order.Column == nil || p.says(breakdown) && !p.says(count)
	if p.Limit > 0 && p.Order == nil || needsGroups && len(p.Groups) == 0 {
		p.unplace(0, len(p.tokens)-1)
	}
	p.Values = len(p.Measures) == 0 && len(p.Show) > 0 && p.Order == nil && p.earlier == nil && !p.lookup && p.byName[p.Show[0]].isLabel() &&
		(p.says(distinct) && !p.clinical || p.Where == nil && !p.has((*token).isNoun) && p.clinical)
}

// isEmphasis reports whether token i only repeats what the rest of the question says.
func (p *parser) isEmphasis(i int) bool {
	t := p.at(i)
	bounded := slices.ContainsFunc(p.Where.Leaves(), func(c *reading.Condition) bool { return c.Bound != "" })
	return t.free(row) || t.free(vague) && bounded || t.free(distinct) && p.introduces(i) || t.free(compare) && p.lookup && len(p.atoms) > 1
}

// asksWhich reports whether a class that every row has, at token i, is asked about: "which ICIs".
func (p *parser) asksWhich(i int) bool {
	before := p.at(p.seek(i-1, -1, tagged(article, anyOne)))
	return p.at(i).isAlways() && !p.at(i+1).isNoun() && (before.is(which, lists) || p.inColumnList(i))
}

// isPadding reports whether a word such as "cancer" or "patients" at token i is not meant as its column.
func (p *parser) isPadding(i int) bool {
	before := p.at(i - 1)
	return len(p.Measures)+len(p.Groups) > 0 || before.isValue() && !p.at(i).is(status) || p.at(i+1).isNoun() ||
		p.at(i).names((*column).isNumber) && !before.is(which, article)
}
