package ground

import (
	"slices"
	"strings"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// readGroups reads "by phase", "per year" and "status breakdown".
func (p *parser) readGroups() {
	measured := p.says(count, sum, average, median, highest, lowest, breakdown, chart, share, spread) || p.earlier != nil && len(p.earlier.Measures) > 0
	for i, t := range p.tokens {
		before := p.at(i - 1)
		counts := t.is(count) && !t.is(breakdown) && t.isPlural()
		if counts && before.isColumn() && !before.isNoun() && !before.isValue() && !before.is(after) {
			p.readGroup(i - 1) // "status counts"
		}
		if t.is(by) && !p.any(i+1, len(p.tokens), func(o *token) bool { return !o.is(polite, thanks, pause, stop) }) {
			t.used = !measured // "…with the phase for each"
		}
		if !t.free(by, breakdown) {
			continue
		}
		at := p.seek(i+1, 1, func(t *token) bool { return t.is(article, distinct, of, kindOf) && !t.isColumn() })
		if t.is(breakdown) {
			t.used = !t.is(count)
			if p.any(i+1, len(p.tokens), tagged(by)) {
				continue
			}
			if !p.at(at).isColumn() || p.at(at).used || p.at(at).isNoun() {
				at = p.seek(i-1, -1, tagged(of))
			}
			if !p.at(at).isColumn() { // "distribution of trials across cancer types"
				at = p.find(i, func(o *token) bool {
					return o.isColumn() && !o.isNoun() && !o.isValue() && p.any(i, len(p.tokens), tagged(across))
				})
			}
		}
		next := p.at(at)
		entity := p.at(p.seek(at, 1, func(t *token) bool { return !t.isNoun() && (t.isValue() || t.is(after, of, article, anaphor)) }))
		switch {
		case entity.isEntity() && t.is(by) && t.key != "by" && !entity.isColumn() && entity.nouns[0].table == p.Table,
			next.isEntity() && t.is(by) && !next.isColumn() && next.nouns[0].table == p.Table:
			t.used, p.eachEntity = true, true
		case t.is(by) && p.ranks(at):
		case t.is(by) && !measured && (!next.isYear() || !p.at(i-1).names((*column).isTime)) && p.any(0, i, func(o *token) bool { return o.isColumn() && !o.used && !o.isValue() && !o.is(filler) && !o.isNoun() }):
			t.used = next.isColumn() // "follow-up by arm" only shows both
		default:
			groups := len(p.Groups)
			for ; p.readGroup(at); at = p.seek(at+2, 1, tagged(by, article, and)) {
				t.used = !t.is(count)
				if !p.at(at+1).is(and, pause, slash) {
					break
				}
			}
			// "By regimen" must not be lost where the column cannot be grouped; "by sponsor X" is a filter.
			if t.is(by) && len(p.Groups) == groups && next.isColumn() && !next.isValue() && !p.at(p.seek(at+1, 1, tagged(copula, equal))).isValue() {
				p.unplace(i, at)
			}
		}
	}
}

// ranks reports whether the column at token i, after "by", is one to sort on.
func (p *parser) ranks(i int) bool {
	const fewNumbers = 12
	t := p.at(i)
	return t.is(count) || t.names(func(c *column) bool { return c.isNumber() && c.Distinct > fewNumbers }) ||
		t.isColumn() && (p.Limit > 0 || p.says(ascending, descending, sorted)) && !p.says(count, breakdown, average, sum) && !t.names((*column).isText)
}

func (p *parser) readGroup(i int) bool {
	t := p.at(i)
	// In "by sponsor X" the column says where to look for X.
	isCue := p.at(i-1).is(filler) && t.names((*column).isText) && p.at(i+1).foundIn(t.best())
	if t.used || t.isFound() && !t.isAlways() && !t.isColumn() || isCue {
		return false
	}
	if t.isYear() {
		return p.groupByYear(i)
	}
	columns := t.candidates((*column).isLabel)
	if len(columns) == 0 || !t.names((*column).isLabel) && !t.names(hasRole(columns[0].role)) {
		return false
	}
	p.groupBy(i)
	return true
}

// groupByYear groups by the year of the date that the question names, or of the only one there is.
func (p *parser) groupByYear(i int) bool {
	columns := p.at(i).candidates((*column).isTime)
	if at := p.find(0, func(t *token) bool { return !t.used && !t.is(period) && !t.isFound() && t.names((*column).isTime) }); at >= 0 {
		columns = p.at(at).candidates((*column).isTime)
		p.use(at)
	} else if len(columns) == 0 {
		columns = p.own(p.withRole(timeRole))
	}
	switch {
	case len(columns) == 0:
		return false
	case len(columns) > 1:
		p.tieColumns(i, i, "year of {}", columns)
	}
	p.use(i)
	p.addGroup(columns[0], columns[0].Kind == profile.Date)
	return true
}

// groupBy groups by the column that token i names.
func (p *parser) groupBy(i int) {
	if p.at(i).isYear() && p.groupByYear(i) {
		return
	}
	c := p.one(i, p.likeliest(p.at(i).candidates((*column).isLabel)))
	p.addGroup(c, c.Kind == profile.Date && containsFold(p.at(i).text, "year"))
}

func (p *parser) addGroup(c *column, byYear bool) {
	if !slices.ContainsFunc(p.Groups, func(g reading.Group) bool { return g.Column == c.Column }) {
		p.Groups = append(p.Groups, reading.Group{Column: c.Column, ByYear: byYear, Same: p.sameValues(c)})
	}
}

// sameValues returns the lists of a column's values that are one thing spelt in several ways.
func (x *lexicon) sameValues(c *column) [][]string {
	const mostValues = 2000
	if !c.isText() || len(c.Values) > mostValues {
		return nil
	}
	var order []string
	lists := map[string][]string{}
	for _, v := range c.Values {
		text := profile.Trim(v.Text)
		key := x.meaning(c, text)
		if lists[key] == nil {
			order = append(order, key)
		}
		lists[key] = addOnce(lists[key], text)
	}
	var same [][]string
	for _, key := range order {
		if len(lists[key]) > 1 {
			same = append(same, lists[key])
		}
	}
	return same
}

// meaning returns a key that is equal for the values of c that mean the same.
func (x *lexicon) meaning(c *column, text string) string {
	for _, group := range c.Note.Same {
		if slices.Contains(group, text) {
			text = group[0]
		}
	}
	if !x.clinical {
		return text
	}
	if c.role == authorRole { // "(2)" only tells one of an author's papers from another
		text, _, _ = strings.Cut(text, "(")
	}
	var items []string
	for _, item := range c.Items(text) {
		key := glossary.Key(item)
		if senses := x.words.Concepts[key]; len(senses) == 1 && roleFor(senses[0].Concept) == c.role && c.role != sponsorRole {
			key = senses[0].Concept.Name
		}
		items = append(items, key)
	}
	slices.Sort(items)
	return strings.Join(items, "|")
}
