package charts

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"trialbot/internal/dataset"
)

const (
	mostBars   = 20
	mostSeries = 4
	fewValues  = 10 // fewer make no distribution
	blank      = "(blank)"
)

var period = regexp.MustCompile(`^(19|20)\d\d(-\d\d){0,2}$`)

// column is one column of a result, as labels and as numbers.
type column struct {
	name     string
	texts    []string
	numbers  []float64 // NaN where there is none
	distinct int
	numeric  bool // every cell that is not blank is stored as a number
	timed    bool // every cell that is not blank is a year or a date
}

func columnsOf(d Data) []*column {
	columns := make([]*column, len(d.Columns))
	for i, name := range d.Columns {
		c := &column{name: name, numeric: true, timed: true}
		seen := map[string]bool{}
		for _, row := range d.Rows {
			text, x := cmp.Or(strings.TrimSpace(dataset.Text(row[i])), blank), math.NaN()
			switch v := row[i].(type) {
			case int64:
				x = float64(v)
			case float64:
				if !math.IsInf(v, 0) {
					x, text = v, strconv.FormatFloat(v, 'f', -1, 64)
				}
			default:
				c.numeric = c.numeric && text == blank
			}
			c.timed = c.timed && (text == blank || period.MatchString(text))
			c.texts, c.numbers, seen[text] = append(c.texts, text), append(c.numbers, x), true
		}
		if c.distinct = len(seen); c.distinct == 1 && seen[blank] {
			c.numeric, c.timed = false, false
		}
		columns[i] = c
	}
	return columns
}

// natural is the plot that a result has without being asked, or nil.
func natural(d Data) *plot {
	if len(d.Rows) < 2 || !d.Grouped && len(d.Columns) != 1 {
		return nil
	}
	if columns := columnsOf(d); d.Grouped {
		return breakdown(d, columns)
	} else if c := columns[0]; c.numeric && !c.timed && len(d.Rows) >= fewValues && d.Total <= len(d.Rows) {
		return distribution(c.name, "values", c.numbers)
	}
	return nil
}

func anyPlot(d Data) *plot {
	if len(d.Rows) == 0 || len(d.Columns) == 0 {
		return nil
	}
	if p := natural(d); p != nil {
		return p
	}
	columns := columnsOf(d)
	if d.Grouped && len(columns) > 1 {
		return breakdown(d, columns)
	}
	if c := columns[0]; len(d.Rows) == 1 && c.numeric {
		return &plot{kind: figure, unit: c.name, labels: []string{c.name}, series: [][]float64{c.numbers}}
	}
	if d.Total > len(d.Rows) {
		return nil // a part of a list would give wrong counts
	}
	return list(cmp.Or(d.Unit, "entries"), columns)
}

// breakdown plots one measure against the one or two columns that name the groups.
func breakdown(d Data, columns []*column) *plot {
	m := slices.IndexFunc(columns, func(c *column) bool { return c.numeric && !c.timed })
	if m < 0 {
		return nil
	}
	groups := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c.numeric && !c.timed })
	if len(groups) == 0 && len(columns) == 2 { // the groups are numbers too, and those cannot repeat
		if columns[1].distinct < len(d.Rows) {
			m = 1
		}
		groups = []*column{columns[1-m]}
	}
	if len(groups) == 0 || len(groups) > 2 {
		return nil
	}
	slices.SortStableFunc(groups, func(a, b *column) int { return b.distinct - a.distinct })
	p := cross(columns[m], groups)
	if p != nil && d.Overlap {
		p.notes = append(p.notes, "some are counted in several groups")
	}
	if p != nil && d.Total > len(d.Rows) {
		p.notes = append(p.notes, fmt.Sprintf("from the first %d of %d rows", len(d.Rows), d.Total))
	}
	return p
}

// cross has a label for each value of the first group, and a series for each of the second.
func cross(measure *column, groups []*column) *plot {
	p := &plot{kind: bars, unit: measure.name + " by " + groups[0].name}
	names := make([]string, len(measure.texts))
	if len(groups) == 2 {
		if groups[1].distinct > mostSeries { // too many for a legend: each pair gets a bar
			pairs := &column{name: groups[0].name + " and " + groups[1].name}
			for i, text := range groups[0].texts {
				pairs.texts = append(pairs.texts, text+" / "+groups[1].texts[i])
			}
			return cross(measure, []*column{pairs})
		}
		names, p.unit = groups[1].texts, p.unit+" and "+groups[1].name
		p.names = slices.Compact(slices.Sorted(slices.Values(names)))
	}
	p.labels = slices.Compact(slices.Sorted(slices.Values(groups[0].texts)))
	for range max(len(p.names), 1) {
		p.series = append(p.series, slices.Repeat([]float64{math.NaN()}, len(p.labels)))
	}
	for row, x := range measure.numbers {
		i, _ := slices.BinarySearch(p.labels, groups[0].texts[row])
		cell := &p.series[max(slices.Index(p.names, names[row]), 0)][i]
		if !math.IsNaN(*cell) {
			return nil // two figures for one group, which cannot be assumed to add up
		}
		*cell = x
	}
	p.arrange(groups[0].timed)
	return p
}

// arrange leaves periods in their order, and puts other labels largest first.
func (p *plot) arrange(timed bool) {
	order, sums := make([]int, len(p.labels)), make([]float64, len(p.labels))
	for i := range order {
		order[i] = i
		for _, values := range p.series {
			if !math.IsNaN(values[i]) {
				sums[i] += values[i]
			}
		}
	}
	switch most := min(mostBars, (tallest-top-p.legendHeight()-margin)/p.rowHeight()); {
	case timed && len(p.series) == 1 && len(order) > 3:
		if p.kind = line; p.labels[0] == blank {
			order, p.notes = order[1:], append(p.notes, "not shown: "+number(p.series[0][0])+" with no date")
		}
	case timed && len(order) <= most:
	default:
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sums[b], sums[a]) })
		if len(order) > most {
			order, p.notes = order[:most], append(p.notes, fmt.Sprintf("the largest %d of %d", most, len(order)))
		}
	}
	p.labels = pick(p.labels, order)
	for s := range p.series {
		p.series[s] = pick(p.series[s], order)
	}
}

func pick[T any](items []T, order []int) []T {
	picked := make([]T, len(order))
	for i, from := range order {
		picked[i] = items[from]
	}
	return picked
}

// list plots the last column that varies, since the columns that were asked for come last. The
// rows of one thing count once for each value that they have.
func list(unit string, columns []*column) *plot {
	key := columns[0]
	for _, c := range slices.Backward(columns) {
		measured := c.numeric && !c.timed
		if c.distinct < 2 || !measured && c.distinct == key.distinct && len(columns) > 1 {
			continue
		}
		things, values, seen := &column{name: key.name}, &column{name: c.name}, map[[2]string]bool{}
		for i, text := range c.texts {
			if pair := [2]string{key.texts[i], text}; !seen[pair] || c == key {
				seen[pair] = true
				things.texts = append(things.texts, key.texts[i])
				values.texts, values.numbers = append(values.texts, text), append(values.numbers, c.numbers[i])
			}
		}
		if !measured {
			return tally(unit, values, c.timed)
		}
		if len(things.texts) <= mostBars && len(things.texts) == key.distinct && c != key {
			return cross(values, []*column{things})
		}
		return distribution(c.name, unit, values.numbers)
	}
	return &plot{kind: figure, unit: unit, labels: []string{unit}, series: [][]float64{{float64(key.distinct)}}}
}

func tally(unit string, c *column, timed bool) *plot {
	counts := map[string]float64{}
	for _, text := range c.texts {
		if timed && text != blank {
			text = text[:len("2006")]
		}
		counts[text]++
	}
	measure, group := &column{name: unit}, &column{name: c.name, timed: timed}
	for text, n := range counts {
		group.texts, measure.numbers = append(group.texts, text), append(measure.numbers, n)
	}
	measure.texts = group.texts
	return cross(measure, []*column{group})
}

// distribution counts values in about ten bins of a round width. Its labels are the bins' ranges.
func distribution(name, unit string, numbers []float64) *plot {
	values := slices.DeleteFunc(slices.Clone(numbers), math.IsNaN)
	if len(values) == 0 {
		return nil
	}
	low, high := slices.Min(values), slices.Max(values)
	width := roundStep((high - low) / 12)
	first := math.Floor(low / width)
	bins := math.Floor(high/width) - first + 1
	if !(bins >= 1 && bins <= mostBars) { // the range overflows
		return nil
	}
	p := &plot{kind: histogram, unit: unit + " by " + name, series: [][]float64{make([]float64, int(bins))}}
	for i := range int(bins) {
		p.labels = append(p.labels, number((first+float64(i))*width)+binJoint+number((first+float64(i)+1)*width))
	}
	for _, x := range values {
		p.series[0][int(math.Floor(x/width)-first)]++
	}
	if n := len(numbers) - len(values); n > 0 {
		p.notes = append(p.notes, fmt.Sprintf("not shown: %d blank", n))
	}
	return p
}

const binJoint = " to under "

// roundStep is the least of 1, 2 or 5 times a power of ten that is at least x.
func roundStep(x float64) float64 {
	if x <= 0 {
		return 1
	}
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= x {
			return m * power
		}
	}
	return 10 * power
}
