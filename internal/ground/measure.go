package ground

import (
	"slices"
	"strings"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

func (p *parser) readMeasures() {
	for i, t := range p.tokens {
		if t.is(chart) {
			p.Chart = true
		}
		switch {
		case t.free(count) && !p.at(i+1).is(spread):
			p.readCount(i)
		case t.key == "n" && !t.used && p.at(i+1).isNoun():
			p.readCount(i)
		case t.free(sum, average, median, spread), t.free(extreme) && p.wantsValue(i), t.free(highest, lowest) && p.amongMeasures(i):
			p.readAggregate(i)
		}
	}
	size := func(t *token) bool { return !t.used && t.names(hasRole(sizeRole)) }
	if at := p.find(0, size); at >= 0 && len(p.Measures) == 0 && len(p.Groups) > 0 && p.at(at+1).is(by) {
		p.readTotal(at, at) // "patients per cancer type"
	}
	// A header may begin with "total", but across trials the word asks for a sum.
	at := p.find(0, func(t *token) bool { return size(t) && !t.is(filler) })
	if at >= 0 && len(p.Measures) == 0 && p.says(across) && containsFold(p.at(at).text, "total") {
		p.addMeasure(reading.Sum, p.one(at, p.at(at).best()))
	}
}

// countOf returns the measure that counts what a token names; for any other token, the table's entities.
func (p *parser) countOf(t *token) reading.Measure {
	switch {
	case t.is(row) && p.Table.Repeats():
		return reading.Measure{Func: reading.Count}
	case t.isNoun() && t.nouns[0].key != nil:
		return reading.Measure{Func: reading.Count, Column: t.nouns[0].key}
	}
	return reading.Measure{Func: reading.Count, Column: p.Table.Key}
}

// headAfter returns the index of what a word such as "how many" at token i is about, or -1.
func (p *parser) headAfter(i int) int {
	if p.at(i-1).isUnit() && p.at(i).is(count) && !strings.Contains(p.at(i).text, " ") {
		return i - 1 // "row count"
	}
	for j := i + 1; j < len(p.tokens); j++ {
		switch t := p.tokens[j]; {
		case t.isNoun() && !t.is(after) || t.is(row) || !t.used && t.isColumn() && !t.isValue() && !p.at(j+1).isNoun():
			return j
		case t.isAlways() && t.isColumn() && t.isPlural() && !p.at(j+1).isNoun():
			return j
		case t.hasRole("publication type") && !p.at(j+1).isNoun() && !containsFold(t.text, "trial") && !containsFold(t.text, "stud"):
			return j
		case t.is(asks, copula, has, stop, by, anaphor, uses, includes) && !t.is(of):
			return -1
		}
	}
	return -1
}

func (p *parser) countedAfter(i int) reading.Measure {
	head := p.at(p.headAfter(i))
	if head.hasRole("publication type") && len(p.Table.Units) > 0 {
		return reading.Measure{Func: reading.Count, Column: p.Table.Units[0].Key}
	}
	if head.is(row) {
		head.used = true
	}
	if !head.isNoun() && !head.is(row) && p.earlier != nil && len(p.earlier.Measures) > 0 && p.earlier.Measures[0].Func == reading.Count {
		return p.earlier.Measures[0]
	}
	if !head.isNoun() && p.earlier != nil && p.earlier.unit != nil {
		return reading.Measure{Func: reading.Count, Column: p.earlier.unit}
	}
	return p.countOf(head)
}

func (p *parser) readCount(i int) {
	at := p.headAfter(i)
	head := p.at(at)
	p.use(i)
	// "…and how many they enrolled"
	if size := p.seek(i+1, 1, tagged(anaphor, asks, by)); at < 0 && size > i+1 && p.at(size).names(hasRole(sizeRole)) && (p.lookup || p.any(0, i, (*token).isEntity)) {
		p.Show = addOnce(p.Show, p.at(size).best()[0].Column)
		return
	}
	if p.Having != nil {
		p.CountGroups = !p.filtersGroups && i < p.find(0, func(t *token) bool { return t.number != "" })
		return
	}
	switch {
	case head.isNoun() || !head.isColumn() || head.is(row) || head.isFound() && !head.isAlways() || head.names((*column).isTime) && len(p.Groups) > 0:
		if at < 0 && (len(p.Measures) > 0 || p.says(sorted, often) && p.at(i-1).is(of, by, sorted, ascending, descending)) {
			return // "and how many"
		}
		p.appendMeasure(p.countedAfter(i))
	case head.names((*column).isNumber) && !p.at(at-1).is(distinct):
		p.readTotal(i, at)
	default:
		c := p.one(at, p.likeliest(head.best()))
		if c.isList() || c.Kind == profile.Prose {
			p.unplace(i, at)
		}
		p.appendMeasure(reading.Measure{Func: reading.Count, Column: c.Column, Same: p.sameValues(c)})
	}
}

// readTotal reads "how many patients", which is a sum unless the question is about single entities.
func (p *parser) readTotal(i, at int) {
	head := p.at(at)
	single := p.lookup && !p.says(sum, across) || p.earlier != nil && p.earlier.Limit == 1 || p.eachEntity
	ranked := p.says(highest, lowest) && !p.says(extreme)
	averaged := p.at(i).is(count) && p.any(i, len(p.tokens), tagged(average, median))
	if single || ranked || averaged {
		p.Show = addOnce(p.Show, head.candidates((*column).isNumber)[0].Column)
		head.used = !p.says(highest, lowest, average, median)
		return
	}
	// The size of a trial is not the number who were given one of its treatments.
	if k := slices.IndexFunc(p.atoms, func(a *atom) bool {
		return a.column != nil && (a.column.role == treatmentRole || a.column.role == controlRole)
	}); k >= 0 &&
		p.countsRecipients(at, p.atoms[k].from) {
		p.lacks(head, "the number of patients in each arm")
	}
	if !p.clinical && p.at(i).is(count) && p.Where == nil && len(p.Groups) == 0 && !p.says(sum) {
		return // it may as well ask how many different values there are
	}
	p.addMeasure(reading.Sum, p.one(at, head.candidates((*column).isNumber)))
}

// wantsValue reports whether "maximum" at token i asks for the value itself, not for what has it.
func (p *parser) wantsValue(i int) bool {
	if len(p.Groups) > 0 || len(keep(p.tokens, tagged(extreme, average, sum, median))) > 1 {
		return true
	}
	return !p.any(0, i, func(t *token) bool { return t.is(has) }) && p.Limit == 0
}

// amongMeasures reports whether "highest" at token i is one of several figures, as in "lowest and highest size".
func (p *parser) amongMeasures(i int) bool {
	isMeasure := tagged(highest, lowest, average, sum, median)
	skip := func(t *token) bool { return t.is(article) || t.names(sortable) }
	before, next := p.seek(i-1, -1, skip), p.seek(i+1, 1, skip)
	return p.at(before).is(and, pause) && isMeasure(p.at(p.seek(before-1, -1, skip))) || p.at(next).is(and, pause) && isMeasure(p.at(p.seek(next+1, 1, skip)))
}

func (p *parser) readAggregate(i int) {
	t := p.at(i)
	measurable := func(c *column) bool {
		return c.isNumber() || c.isTime() && t.is(highest, lowest, spread) || c.years && t.is(median, average)
	}
	at := p.seek(i+1, 1, func(o *token) bool {
		return !o.names(measurable) && (o.is(filler, highest, lowest, average, median, sum, count, slash) && !o.is(stop) || o.isNoun() && !t.is(sum))
	})
	if !p.at(at).names(measurable) {
		head := p.at(p.headAfter(i))
		switch at = p.find(0, func(o *token) bool {
			return o.names(measurable) && !o.is(filler) && (!o.used || slices.Contains(p.Show, o.best()[0].Column))
		}); {
		case t.is(sum) && (head.isNoun() || p.totalsEntities(i) && !p.has(func(o *token) bool { return o.names(measurable) })):
			if p.at(i - 1).isNoun() {
				head = p.at(i - 1)
			}
			p.use(i)
			if !p.says(count) {
				p.appendMeasure(p.countOf(head))
			}
			return
		case at < 0:
			at = p.find(0, func(o *token) bool { return o.names(measurable) && !o.used })
		}
	}
	columns := p.at(at).candidates(measurable)
	if at < 0 && p.earlier != nil && len(p.earlier.Measures) > 0 && p.earlier.Measures[0].Func != reading.Count && p.earlier.Measures[0].Func != reading.Share {
		columns = []*column{p.byName[p.earlier.Measures[0].Column]}
	}
	if len(columns) == 0 {
		return
	}
	for _, o := range p.tokens { // "on average, how many patients did they enrol"
		o.used = o.used || o != p.at(at) && !o.isValue() && slices.Equal(o.best(), columns) && o.names(hasRole(sizeRole))
	}
	if t.is(sum) && columns[0].role == sizeRole && at >= 0 {
		t.used = true
		if !p.at(at).used {
			p.readTotal(i, at)
		}
		return
	}
	for {
		c := p.one(at, columns)
		p.Show = keep(p.Show, func(o *profile.Column) bool { return o != c.Column })
		for _, f := range aggregates {
			if t.is(f.tag) {
				p.addMeasure(f.fn, c)
			}
		}
		for k := i; k < at || k == i; k++ {
			p.at(k).used = p.at(k).used || k == i || p.at(k).is(count)
		}
		// "average age and weight"
		if columns = p.at(at + 2).candidates(measurable); at < i || !p.at(at+1).is(and) || len(columns) == 0 || p.at(at+2).used {
			return
		}
		at += 2
	}
}

func (p *parser) addMeasure(f reading.Func, c *column) {
	p.appendMeasure(reading.Measure{Func: f, Column: c.Column})
}

func (p *parser) appendMeasure(m reading.Measure) {
	if slices.ContainsFunc(p.Measures, func(o reading.Measure) bool { return o.Func == m.Func && o.Column == m.Column }) {
		return
	}
	if m.Func == reading.Count && len(p.Measures) > 0 && p.Measures[0].Func != reading.Count {
		p.Measures = slices.Insert(p.Measures, 0, m) // a count comes first in its row
		return
	}
	p.Measures = append(p.Measures, m)
}

// countsRecipients reports whether the patients at token i are those given the treatment at token
// drug, rather than all those in its trials.
func (p *parser) countsRecipients(i, drug int) bool {
	noTrials := !p.has((*token).isEntity) && !p.says(anaphor)
	return noTrials && p.at(i).is(after) || p.any(i, drug, tagged(receives)) && !p.any(i, drug, (*token).isEntity)
}

// totalsEntities reports whether a "total" at token i, with no number to add up, asks for a count.
func (p *parser) totalsEntities(i int) bool {
	return p.says(count) || p.at(i-1).isNoun() || p.earlier != nil && len(p.earlier.Measures) == 0
}

// aggregates gives the functions that each word asks for.
var aggregates = []struct {
	tag tag
	fn  reading.Func
}{
	{sum, reading.Sum}, {average, reading.Average}, {median, reading.Median},
	{lowest, reading.Min}, {highest, reading.Max}, {spread, reading.Min}, {spread, reading.Max},
}
