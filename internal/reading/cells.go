package reading

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"trialbot/internal/profile"
	"trialbot/internal/sqleval"
)

// cells is the set of a column's possible cells that pass a test. They lie on a line: numbers and
// dates by size, and texts by their place in the profile. Membership flips at each cut.
type cells struct {
	column *profile.Column
	sized  bool // the line is of numbers or dates
	cuts   []float64
	blank  bool
}

// cellsOf returns the cells that pass a leaf, or nil if they cannot be listed.
func cellsOf(c *Condition) *cells {
	if c.Column == nil {
		return nil
	}
	column := c.Column.Original()
	s := &cells{column: column, sized: column.Kind == profile.Number || column.Kind == profile.Date}
	switch c.Op {
	case Blank:
		s.blank = true
		return s
	case Is, Has:
		return s.listed(c)
	}
	from, to, ok := extent(column, c.Bound)
	if !ok {
		return nil
	}
	s.sized = true
	s.cuts = map[Op][]float64{
		Equal: {from, to}, Less: {math.Inf(-1), from}, AtMost: {math.Inf(-1), to},
		Greater: {to, math.Inf(1)}, AtLeast: {from, math.Inf(1)},
	}[c.Op]
	if s.cuts == nil || s.cuts[0] == s.cuts[1] {
		return nil
	}
	return s
}

func (s *cells) listed(c *Condition) *cells {
	if len(c.Values) == 0 || !s.column.Complete {
		return nil
	}
	spans := make([][2]float64, len(c.Values))
	places := sqleval.Places(s.column, c.Values)
	for i, v := range c.Values {
		ok := places != nil
		if s.sized {
			spans[i][0], spans[i][1], ok = extent(s.column, v)
		} else if ok {
			spans[i] = [2]float64{float64(places[i]), float64(places[i] + 1)}
		}
		if !ok {
			return nil
		}
	}
	slices.SortFunc(spans, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	s.cuts = make([]float64, 0, 2*len(spans))
	for _, span := range spans {
		if last := len(s.cuts) - 1; last > 0 && span[0] <= s.cuts[last] {
			s.cuts[last] = max(s.cuts[last], span[1])
		} else {
			s.cuts = append(s.cuts, span[0], span[1])
		}
	}
	return s
}

// extent returns the first point of the line that equals bound, and the first that is greater.
func extent(c *profile.Column, bound string) (from, to float64, ok bool) {
	if c.Kind == profile.Date {
		return period(bound)
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(bound), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, 0, false
	}
	if sqleval.WholeNumbers(c) && math.Abs(n) < 1<<52 {
		return math.Ceil(n), math.Floor(n) + 1, true
	}
	return n, math.Nextafter(n, math.Inf(1)), true
}

// period returns the first second of a year, month, day or time, and the first after it.
func period(date string) (from, to float64, ok bool) {
	const layout = "2006-01-02 15:04:05"
	if len(date) > len(layout) {
		return 0, 0, false
	}
	start, err := time.Parse(layout[:len(date)], strings.Replace(date, "T", " ", 1))
	var end time.Time
	switch len(date) {
	case len("2006"):
		end = start.AddDate(1, 0, 0)
	case len("2006-01"):
		end = start.AddDate(0, 1, 0)
	case len("2006-01-02"):
		end = start.AddDate(0, 0, 1)
	case len("2006-01-02 15:04"):
		end = start.Add(time.Minute)
	case len(layout):
		end = start.Add(time.Second)
	}
	return float64(start.Unix()), float64(end.Unix()), err == nil && !end.IsZero()
}

func isDate(s string) bool {
	_, _, ok := period(s)
	return ok
}

// all returns every cell that the column can hold.
func (s *cells) all() *cells {
	all := &cells{column: s.column, sized: s.sized, cuts: []float64{math.Inf(-1), math.Inf(1)}, blank: s.column.Blank > 0}
	if !s.sized {
		all.cuts = []float64{0, float64(max(len(s.column.Values), 1))}
	}
	return all
}

func (s *cells) complement() *cells { return s.all().merge(s, without) }

func both(a, b bool) bool    { return a && b }
func either(a, b bool) bool  { return a || b }
func without(a, b bool) bool { return a && !b }

func (s *cells) comparable(other *cells) bool {
	return s != nil && other != nil && s.column == other.column && s.sized == other.sized
}

// merge returns the cells for which keep holds of their membership of s and of other.
func (s *cells) merge(other *cells, keep func(a, b bool) bool) *cells {
	merged := &cells{column: s.column, sized: s.sized, blank: keep(s.blank, other.blank)}
	for i, j := 0, 0; i < len(s.cuts) || j < len(other.cuts); {
		var at float64
		if j == len(other.cuts) || i < len(s.cuts) && s.cuts[i] <= other.cuts[j] {
			at = s.cuts[i]
		} else {
			at = other.cuts[j]
		}
		if i < len(s.cuts) && s.cuts[i] == at {
			i++
		}
		if j < len(other.cuts) && other.cuts[j] == at {
			j++
		}
		if keep(i%2 == 1, j%2 == 1) != (len(merged.cuts)%2 == 1) {
			merged.cuts = append(merged.cuts, at)
		}
	}
	return merged
}

func (s *cells) empty() bool { return len(s.cuts) == 0 && !s.blank }

func (s *cells) within(other *cells) bool { return s.merge(other, without).empty() }

// String names the cells by their own text, so that it does not depend on the profile's order.
func (s *cells) String() string {
	if s.sized {
		return fmt.Sprint(columnKey(s.column), s.cuts, s.blank)
	}
	return fmt.Sprintf("%s %q %t", columnKey(s.column), slices.Sorted(slices.Values(s.texts())), s.blank)
}

func (s *cells) texts() []string {
	var texts []string
	for i := 0; i < len(s.cuts) && !s.sized; i += 2 {
		for place := int(s.cuts[i]); place < min(int(s.cuts[i+1]), len(s.column.Values)); place++ {
			texts = append(texts, s.column.Values[place].Text)
		}
	}
	return texts
}
