package ground

import (
	"slices"
	"strconv"

	"trialbot/internal/reading"
)

// readLimit reads the number in "top 3" and "the 5 largest".
func (p *parser) readLimit() {
	isRank := func(t *token) bool { return t.is(highest, lowest) && !t.is(extreme) }
	for i, t := range p.tokens {
		n, err := strconv.Atoi(t.number)
		if err != nil || n < 1 || isYear(t.number) || p.at(i+1).is(period) || p.at(i-1).is(greater, less, atLeast, atMost, equal) {
			continue
		}
		later := p.at(i+1).isNoun() && p.at(i-1).is(article, which, lists) && p.any(i+2, len(p.tokens), isRank)
		if isRank(p.at(i-1)) && !p.at(i-1).is(quantity) || isRank(p.at(i+1)) || later {
			p.Limit, t.used = n, true
			return
		}
	}
}

func (p *parser) readOrder() {
	for i, t := range p.tokens {
		switch {
		case p.Order != nil && t.free(highest, lowest) && (t.key == "top" || p.at(i-1).key == "top"):
			t.used = true
		case p.Order != nil:
		case t.key == "top" && p.Limit > 0 && p.any(0, i, tagged(sorted)):
			t.used = true
		case t.key == "top" && p.any(i+1, len(p.tokens), func(o *token) bool { return o.free(highest, lowest) }):
			t.used = true
		case t.free(highest, lowest):
			p.readSuperlative(i)
		}
	}
	if p.Order == nil {
		p.readSort()
	}
}

func sortable(c *column) bool { return c.isNumber() || c.isTime() }

func (p *parser) readSuperlative(i int) {
	t := p.at(i)
	at := p.seek(i+1, 1, func(o *token) bool {
		return (o.used && !o.isNoun() && !o.is(average, sum, median) || o.is(filler) && !o.is(by, stop, and) && !o.names(sortable)) && !o.isNoun()
	})
	next := p.at(at)
	measure := p.find(i, func(o *token) bool { return o.is(average, sum, median) })
	label := p.labelFor(i, at)
	order := &reading.Order{Descending: t.is(highest)}
	plural := false
	switch {
	case label >= 0 && (p.ranksByCount(i, at, label) || measure == at && len(p.Measures) > 0):
		p.groupBy(label)
		if len(p.Measures) == 0 {
			p.appendMeasure(p.countOf(next))
		}
		next.used = next.used || next.is(row)
		plural = p.at(label).isPlural()
	case label >= 0 && label < i && t.is(quantity) && next.names(hasRole(sizeRole)) && !p.any(0, i, (*token).isEntity):
		p.groupBy(label)
		p.addMeasure(reading.Sum, p.one(at, next.best()))
	case t.is(quantity) && p.Table.Repeats() && (next.isNoun() && !next.isEntity() || next.is(row)) && p.any(0, i, (*token).isEntity):
		p.Groups = append(p.Groups, reading.Group{Column: p.Table.Key})
		p.appendMeasure(p.countOf(next))
		next.used = true
	case p.earlier != nil && len(p.earlier.Groups) > 0 && len(p.Groups) == 0 && t.implied() == "" && !next.isColumn():
	case len(p.Groups) > 0 && len(p.Measures) == 0 && t.implied() == "" && next.names(sortable):
		p.addMeasure(map[bool]reading.Func{true: reading.Max, false: reading.Min}[t.is(highest)], p.one(at, next.candidates(sortable)))
		t.used = true
		return
	default:
		c := p.rankedBy(i, at)
		if c == nil || len(p.Groups)+len(p.Measures) > 0 {
			return
		}
		order.Column = c.Column
		order.Descending = t.is(highest) != (c.isTime() && t.implied() == "age")
		order.Rows = c.isTime() && !c.PerEntity && (p.Limit <= 1 || !p.has((*token).isEntity))
		if subject := p.find(0, (*token).isNoun); subject >= 0 {
			// "The largest trials" are several; "the largest of the trials" is one.
			follows := subject > i && !p.any(i, subject, tagged(of, during, as))
			precedes := subject < i && p.at(subject+1).is(has) && !p.at(subject-1).is(of, as)
			plural = p.at(subject).isPlural() && (follows || precedes)
		}
	}
	t.used, p.Order = true, order
	if p.Limit == 0 && (!plural || !p.clinical) {
		p.Limit = 1
	}
}

// labelFor returns the token of the column that a superlative at token i ranks the values of, or -1.
func (p *parser) labelFor(i, next int) int {
	isLabel := func(t *token) bool {
		if !t.used && t.isYear() && len(p.withRole(timeRole)) > 0 {
			return true
		}
		return (!t.used && !t.isValue() || t.isAlways()) && !t.isNoun() && len(t.candidates((*column).isLabel)) > 0 &&
			(t.names((*column).isLabel) || t.names(hasRole(treatmentRole)) && t.columns[0].score < roleName) && (!t.names((*column).isNumber) || p.at(i).is(often))
	}
	if p.at(i).is(often) || p.at(i).key == "top" {
		for at := i + 1; at <= next+1; at++ {
			if isLabel(p.at(at)) {
				return at
			}
		}
	}
	if at := p.find(0, isLabel); at >= 0 && at < i {
		return at
	}
	return -1
}

// rankedBy returns the column that the superlative at token i is about.
func (p *parser) rankedBy(i, next int) *column {
	role := p.at(i).implied()
	fits := func(c *column) bool { return sortable(c) && (role != timeRole || c.isTime()) }
	if by := p.find(i, func(t *token) bool { return t.free(by) }); by >= 0 {
		if at := p.seek(by+1, 1, tagged(article, count)); p.at(at).names(fits) {
			for k := by; k < at; k++ {
				p.use(k)
			}
			return p.one(at, p.at(at).candidates(fits))
		}
	}
	if before := p.seek(i-1, -1, tagged(article)); role == "" && !p.at(next).names(fits) && p.at(before).names(fits) && !p.at(before).used {
		next = before // "accrued the most"
	}
	if p.at(next).isNoun() && p.at(next+1).names(fits) && !p.at(next+1).used {
		next++
	}
	if t := p.at(i + 1); t.names(fits) && t.isValue() && !t.isFound() {
		next = i + 1
	}
	if t := p.at(next); t.names(fits) && (role != "duration" || t.names(func(c *column) bool { return c.months > 0 || !p.clinical })) {
		return p.one(next, t.candidates(fits))
	}
	return p.impliedBy(i)
}

// impliedBy returns the column that a word such as "largest" or "newest" at token i implies.
func (p *parser) impliedBy(i int) *column {
	role := p.at(i).implied()
	if role == "age" && p.clinical {
		role = timeRole
	}
	columns := p.own(p.withRole(role))
	if at := p.find(0, func(t *token) bool { return t.names(func(c *column) bool { return slices.Contains(columns, c) }) }); at >= 0 && len(columns) > 1 {
		columns = p.at(at).candidates(func(c *column) bool { return slices.Contains(columns, c) })
	}
	switch {
	case len(columns) == 0:
		if role == sizeRole && p.clinical {
			p.lacks(p.at(i), role)
		}
		return nil
	case len(columns) > 1:
		p.tieColumns(i, i, p.at(i).text+" {}", columns)
	}
	return columns[0]
}

// readSort reads "sorted by year, newest first".
func (p *parser) readSort() {
	at := p.find(0, func(t *token) bool {
		return t.free(sorted, ascending, descending) && (!t.isColumn() || t.columns[0].score < roleName)
	})
	if at < 0 {
		at = p.find(0, func(t *token) bool { return t.free(by) })
		if at < 0 || !p.ranks(p.seek(at+1, 1, tagged(article))) {
			return
		}
	}
	isSortWord := tagged(sorted, ascending, descending, by)
	key := p.seek(at, 1, func(t *token) bool {
		return isSortWord(t) || t.is(filler) && !t.isColumn() && !t.is(stop) || t.isNoun()
	})
	order := &reading.Order{Descending: p.says(descending)}
	direction := p.find(0, tagged(ascending, descending))
	switch t := p.at(key); {
	case t.is(count, breakdown):
		p.use(key)
		if label := p.labelFor(at, at); len(p.Groups) == 0 && label >= 0 {
			p.groupBy(label)
		}
		order.Descending = !p.says(ascending)
	case t.isColumn():
		order.Column = p.one(key, p.likeliest(t.best())).Column
	case direction >= 0 && p.at(direction).implied() != "" && len(p.Groups) == 0:
		c := p.impliedBy(direction)
		if c == nil {
			return
		}
		order.Column = c.Column
	case len(p.Groups) == 0:
		shown := keep(p.tokens[:at], func(t *token) bool { return t.isColumn() && !t.used && !t.is(filler) })
		if len(shown) != 1 {
			return
		}
		order.Column = shown[0].best()[0].Column
	}
	p.Order = order
	for _, t := range p.tokens {
		t.used = t.used || isSortWord(t)
	}
}

// ranksByCount reports whether the superlative at token i, followed by token at, asks which value
// of the column at token label has the most or fewest entities.
func (p *parser) ranksByCount(i, at, label int) bool {
	t, next := p.at(i), p.at(at)
	counted := next.isUnit() || p.at(label).isYear() && next.names((*column).isTime) || !next.meansSomething() || at >= len(p.tokens)
	return t.is(often) || t.is(quantity) && counted || t.key == "top" && label > i
}
