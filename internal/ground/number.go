package ground

import (
	"slices"
	"strconv"
	"strings"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltext"
)

const (
	firstYear, lastYear = 1500, 2200
	monthsInYear        = 12
)

// comparison is a number in the question and the words around it: "at least 3 arms", "2019-2021".
type comparison struct {
	op        reading.Op // "" if none is stated
	bound     string
	upper     string // the other end of a range
	from, to  int    // its tokens, without the column's
	role      string // implied by the comparing word
	months    float64
	afterUnit int // a column named within or after it, or -1
}

var comparers = []struct {
	before, after tag
	op            reading.Op
}{
	{atLeast, orMore, reading.AtLeast}, {atMost, orLess, reading.AtMost}, {greater, "", reading.Greater}, {less, "", reading.Less},
}

func (p *parser) readNumbers() {
	var all []*comparison
	for i := 0; i < len(p.tokens); i++ {
		t := p.tokens[i]
		if t.number == "" || t.used {
			continue
		}
		next := p.at(i + 1)
		counts := next.isNoun() || next.names((*column).isNumber) || next.is(period, orMore, orLess) || p.at(i-1).isComparer()
		if t.is(numeral) && t.number == "1" && !counts {
			t.number = "" // "a suspended one"
			t.used = t.key == "one"
			continue
		}
		if t.isValue() && !p.at(i-1).isComparer() {
			continue // an id
		}
		c := p.comparisonAt(i)
		all, i = append(all, c), c.to
	}
	for k, c := range all {
		// In "2 or 3 arms" the first number borrows the second's words.
		named := p.at(p.seek(c.from-1, -1, (*token).idle)).names(sortable)
		for later := k + 1; later < len(all) && !named && !c.hasUnit() && p.joined(all[later-1].to, all[later].from); later++ {
			if isYear(c.bound) == isYear(all[later].bound) {
				c.afterUnit, c.months = all[later].afterUnit, all[later].months
			}
		}
		p.placeComparison(c)
	}
}

// joined reports whether only conjunctions stand between tokens i and j.
func (p *parser) joined(i, j int) bool {
	return j > i+1 && p.seek(i+1, 1, func(t *token) bool { return t.is(or, and, pause, slash, versus) || t.key == "but" }) >= j
}

func (p *parser) comparisonAt(i int) *comparison {
	c := &comparison{afterUnit: -1}
	c.bound, c.from, c.to = p.boundAt(i)
	if p.at(c.from-1).is(dash) && p.at(c.from-1).end == p.at(c.from).start && p.at(c.from-2).end < p.at(c.from-1).start && p.at(c.from-2).number == "" {
		c.bound, c.from = "-"+c.bound, c.from-1
	}
	if strings.HasSuffix(p.at(i).text, "0s") {
		c.upper = c.bound[:len(c.bound)-1] + "9"
	}
	before := p.seek(c.from-1, -1, func(t *token) bool {
		return t.is(article) || t.is(period) && isYear(c.bound) && p.at(c.from-2).is(article)
	})
	p.takeUnit(c)

	link, ranged := p.at(c.to+1), p.at(before).is(between)
	if link.is(to, dash) && !link.is(or) || ranged && link.is(and) {
		if j := p.seek(c.to+2, 1, tagged(month)); p.at(j).number != "" {
			c.upper, _, c.to = p.boundAt(j)
			if isYear(c.bound) && len(c.upper) == 2 {
				c.upper = c.bound[:2] + c.upper
			}
			if ranged || p.at(before).is(atLeast) {
				c.from = before
			}
			p.takeUnit(c)
			return c
		}
	}
	for _, k := range comparers {
		if t := p.at(before); t.free(k.before) {
			c.op, c.role, c.from = k.op, t.implied(), before
		}
	}
	if t := p.at(before); t.is(extreme) && p.at(before-1).is(has, copula) || t.key == "by" && isYear(c.bound) {
		c.op, c.from = map[bool]reading.Op{true: reading.AtLeast, false: reading.AtMost}[t.is(lowest)], before
	}
	if t := p.at(c.to + 1); c.op == "" && t.key == "+" && t.start == p.at(c.to).end {
		c.op, c.to = reading.AtLeast, c.to+1
	}
	for _, k := range comparers {
		if t := p.at(c.to + 1); t.is(k.after) && (c.op == "" || c.op == k.op) {
			c.op, c.role, c.to = k.op, t.implied(), c.to+1
		}
	}
	p.takeUnit(c)
	return c
}

// boundAt returns the number or date at token i, with the tokens that spell it.
func (p *parser) boundAt(i int) (bound string, from, to int) {
	bound, from, to = p.at(i).number, i, i
	if x, err := strconv.ParseFloat(bound, 64); err == nil && p.at(i+1).is(thousand) {
		return sqltext.Number(x * 1000), from, i + 1
	}
	if p.at(i-1).is(month) && isYear(bound) {
		return bound + "-" + argument(p.at(i-1).tags, month), i - 1, i
	}
	return bound, from, to
}

// takeUnit extends c over the word that says what it counts.
func (p *parser) takeUnit(c *comparison) {
	j := c.to + 1
	if p.at(j).is(sum) && p.at(j+1).names((*column).isNumber) {
		j++
	}
	t, follows := p.at(j), p.at(p.seek(j+1, 1, tagged(copula, of, equal)))
	ownNumber := follows.is(greater, less, atLeast, atMost, between) || follows.number != "" && !t.is(period)
	switch {
	case c.afterUnit >= 0 && !t.isColumn() || t.used:
	case t.is(period) && c.months == 0:
		c.months, _ = strconv.ParseFloat(argument(t.tags, period), 64)
		c.to = j
		if unit := p.seek(j+1, 1, tagged(of)); p.at(unit).names(func(col *column) bool { return col.months > 0 }) {
			c.afterUnit, c.to = unit, unit
		}
	case c.afterUnit < 0 && t.names((*column).isNumber) && (!ownNumber || c.op != "" && c.role == "") && !p.isDate(c):
		c.afterUnit, c.to = j, j
	}
}

func isYear(bound string) bool {
	year, err := strconv.Atoi(bound[:min(len(bound), 4)])
	return err == nil && year >= firstYear && year <= lastYear && (len(bound) == 4 || bound[4] == '-')
}

func (p *parser) placeComparison(c *comparison) {
	if p.readThreshold(c) {
		return
	}
	columns, named := p.columnsFor(c)
	switch {
	case len(columns) == 0:
		return
	case len(columns) > 1 && named >= 0:
		p.one(named, columns)
	case len(columns) > 1:
		p.tieColumns(c.from, c.to, "{} "+p.phrase(c.from, c.to), columns)
	}
	col := columns[0]
	cond := p.compare(col, c)
	if cond == nil || named >= 0 && named < c.from && p.at(named-1).is(average, median, extreme) && !p.clinical {
		return
	}
	from := c.from
	if named >= 0 && named < from && !p.any(named+1, from-1, func(t *token) bool { return !t.idle() && !t.is(not) }) {
		from = named
	}
	for i := c.from; i <= c.to; i++ {
		p.use(i)
	}
	if t := p.at(named); t.isFound() {
		t.columns = nil // "completed in 2020" still says "completed"
		from = c.from
	} else {
		t.used = true
	}
	p.addAtom(cond, col, c.to, from, c.to)
}

// columnsFor returns the columns that a comparison may be about, and the token that names them or -1.
func (p *parser) columnsFor(c *comparison) (columns []*column, named int) {
	before := p.seek(c.from-1, -1, func(t *token) bool {
		glue := t.idle() || t.is(not, equal) || t.text == "(" || t.text == ")"
		return glue && !t.names(func(c *column) bool { return !c.isText() }) || t.is(sum) && !t.isColumn()
	})
	back := p.at(before)
	// In "patients who had at least 2 treatments" the number has a unit of its own.
	unit := p.at(c.to + 1)
	otherUnit := c.to+1 < len(p.tokens) && (!unit.known() || unit.is(after) || unit.isNoun() && c.op != "" || unit.key == "%")
	if otherUnit && !c.hasUnit() && !isYear(c.bound) {
		return nil, -1
	}
	dated := isYear(c.bound) && c.afterUnit < 0 && c.months == 0
	onlyTime := c.role == timeRole || dated && c.op == "" && p.any(before+1, c.from, tagged(during))
	fits := func(col *column) bool {
		return col.isTime() && dated || col.isNumber() && !onlyTime && (c.months == 0 || col.months > 0 || col.role == "age")
	}
	if c.afterUnit >= 0 {
		columns = p.at(c.afterUnit).candidates(fits)
		if shared := keep(back.candidates(fits), func(col *column) bool { return slices.Contains(columns, col) }); len(shared) > 0 {
			return shared, before
		}
		return columns, c.afterUnit
	}
	if columns = back.candidates(fits); len(columns) > 0 && (!back.used || back.isColumn()) && (back.names(fits) || dated) {
		return columns, before
	}
	if c.op == "" && c.upper == "" && back.names((*column).isText) && !back.is(filler) && !dated {
		return back.candidates((*column).isText), before
	}
	if n := len(p.atoms); n > 0 && p.joined(p.atoms[n-1].to, c.from) && fits(p.atoms[n-1].column) {
		return []*column{p.atoms[n-1].column}, -1
	}
	// "Over 2000" may be a size, but "by 2020" and "2020+" are not.
	timely := c.role == timeRole || c.op == "" || c.op == reading.AtMost && p.at(c.from).is(filler) || p.at(c.to).key == "+"
	if dated && (timely || len(p.withRole(sizeRole)) == 0) {
		return p.timeColumns(c)
	}
	return p.impliedColumns(c, fits)
}

func (p *parser) impliedColumns(c *comparison, fits func(*column) bool) ([]*column, int) {
	for i, t := range p.tokens {
		if columns := t.candidates(fits); c.months > 0 && len(columns) > 0 && !t.is(period) {
			return columns, i
		}
	}
	if columns := keep(p.own(p.withRole(c.role)), fits); len(columns) > 0 {
		return columns, -1
	}
	if c.months > 0 && p.clinical && c.role != timeRole && c.op != "" {
		return keep(p.columns, fits), -1
	}
	if p.earlier != nil && !p.at(c.to+1).meansSomething() || p.earlier != nil && c.to+1 == len(p.tokens) {
		for _, leaf := range slices.Backward(p.earlier.Where.Leaves()) {
			if col := p.byName[leaf.Column]; leaf.Bound != "" && fits(col) {
				if c.op == "" && c.upper == "" {
					c.op = leaf.Op
				}
				return []*column{col}, -1
			}
		}
	}
	return nil, -1
}

// timeColumns returns the columns that a bare year may be about: those of the nearest word for a date, or else all.
func (p *parser) timeColumns(c *comparison) ([]*column, int) {
	for distance := 1; distance < len(p.tokens); distance++ {
		for _, i := range []int{c.from - distance, c.to + distance} {
			t := p.at(i)
			if t.is(conducts) && distance <= 2 && len(p.withRole(startRole)) == 0 {
				p.lacks(t, startRole)
			}
			if columns := t.candidates((*column).isTime); len(columns) > 0 && !t.used && (!t.isFound() && t.names((*column).isTime) || distance == 1) {
				return columns, i
			}
		}
	}
	columns := p.own(p.withRole(timeRole))
	for _, g := range p.Groups {
		if col := p.byName[g.Column]; col.isTime() {
			return []*column{col}, -1
		}
	}
	if p.earlier != nil {
		for _, leaf := range p.earlier.Where.Leaves() {
			if col := p.byName[leaf.Column]; slices.Contains(columns, col) {
				return []*column{col}, -1
			}
		}
	}
	aboutPapers := p.has(func(t *token) bool { return t.isNoun() && !t.isEntity() || t.hasRole("publication type") })
	if published := p.withRole(yearRole); len(published) == 1 && aboutPapers {
		return published, -1
	}
	return columns, -1
}

// compare returns the condition that c puts on col, or nil if it makes no sense there.
func (p *parser) compare(col *column, c *comparison) *reading.Condition {
	if col.isText() {
		return col.literal(p.at(c.from).text, false)
	}
	test := func(op reading.Op, bound string) *reading.Condition {
		if x, err := strconv.ParseFloat(bound, 64); err == nil && col.Kind == profile.Number {
			if c.months > 0 && col.months > 0 {
				x *= c.months / col.months
			}
			bound = sqltext.Number(x)
		} else if col.Kind == profile.Number || !isYear(bound) {
			return nil
		}
		return &reading.Condition{Op: op, Column: col.Column, Bound: bound}
	}
	switch {
	case c.upper != "":
		low, high := test(reading.AtLeast, c.bound), test(reading.AtMost, c.upper)
		if low == nil || high == nil || len(c.upper) < len(c.bound) || len(c.upper) == len(c.bound) && c.upper < c.bound {
			return nil
		}
		return reading.All(low, high)
	case c.op == "":
		return test(reading.Equal, c.bound)
	}
	return test(c.op, c.bound)
}

// readThreshold reads "sponsors with 8+ trials" and "trials with more than one paper", which compare a count.
func (p *parser) readThreshold(c *comparison) bool {
	unit := p.seek(c.to+1, 1, func(t *token) bool { return t.is(distinct) || t.isValue() || t.is(after) })
	counted, owner := p.at(unit), p.seek(c.from-1, -1, func(t *token) bool { return t.idle() && !t.names((*column).isLabel) || t.isValue() })
	n, err := strconv.ParseFloat(c.bound, 64)
	if !counted.isNoun() && !counted.is(row) || err != nil || isYear(c.bound) || c.upper != "" || c.afterUnit >= 0 || c.months > 0 ||
		!p.any(owner, c.from, tagged(has, during)) || p.Having != nil {
		return false
	}
	measure := p.countOf(counted)
	switch t := p.at(owner); {
	case len(p.Groups) > 0 && p.any(owner, c.from, tagged(anaphor)): // "by sponsor, only those with…"
		p.filtersGroups = true
	case t.isEntity() && p.Table.Key != nil && measure.Column != p.Table.Key && (counted.is(row) || counted.nouns[0].table == p.Table):
		p.Groups = append(p.Groups, reading.Group{Column: p.Table.Key})
	case t.names((*column).isLabel) && !t.isNoun() && (counted.is(row) || counted.nouns[0].table == p.Table):
		p.groupBy(owner)
	default:
		return false
	}
	p.Measures = append(p.Measures, measure)
	p.Having = &reading.Threshold{Op: reading.Equal, Number: n}
	if c.op != "" {
		p.Having.Op = c.op
	}
	for i := c.from; i <= c.to; i++ {
		p.use(i)
	}
	p.use(unit, owner)
	return true
}

func (c *comparison) hasUnit() bool { return c.afterUnit >= 0 || c.months > 0 }

// isDate reports whether the words before c, such as "since" or "in", make it a date.
func (p *parser) isDate(c *comparison) bool {
	return c.role == timeRole || isYear(c.bound) && p.at(c.from-1).is(during)
}
