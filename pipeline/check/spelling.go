package check

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/agnivade/levenshtein"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// spelling is the same for texts that differ only in case, spacing, hyphens or a plural ending.
func spelling(text string) string {
	return glossary.Singular(reading.Fold(text))
}

// closest returns the candidates that are text in another spelling or, failing that, with a slip
// of the keys. Texts with different numbers or signs are never close.
func closest(text string, candidates []string) []string {
	key, digits := spelling(text), figures(text)
	var found []string
	least := 0
	if n := len(reading.Fold(text)); n >= 9 {
		least = 2
	} else if n >= 5 {
		least = 1
	}
	for _, candidate := range candidates {
		if max(len(candidate), len(text)) > 2*min(len(candidate), len(text))+2 || figures(candidate) != digits {
			continue
		}
		distance := slips(key, spelling(candidate))
		if distance < least {
			found, least = nil, distance
		}
		if distance == least && !slices.Contains(found, candidate) {
			found = append(found, candidate)
		}
	}
	return found
}

// slips counts the letters that differ, where two swapped neighbours count as one. Words that
// begin differently, as "resectable" and "unresectable" do, are far apart.
func slips(a, b string) int {
	const far = 99
	if a == b {
		return 0
	}
	if a == "" || b == "" || a[0] != b[0] || max(len(a)-len(b), len(b)-len(a)) > 2 {
		return far
	}
	for i := 1; i+1 < len(a) && len(a) == len(b); i++ {
		if a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
				return 1
			}
			break
		}
	}
	return levenshtein.ComputeDistance(a, b)
}

// figures returns the digits and signs of text.
func figures(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return -1
		}
		return r
	}, reading.Fold(text))
}

func allDigits(text string) bool { return wholeDigits(text) == len(text) }

func wholeDigits(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }

// index finds a column's stored values by their spelling.
type index struct {
	column *profile.Column
	cells  map[string][]string // by the spellings of all their items, in order
	items  map[string][]string // multi-valued cells, by the spelling of each item
}

// index returns the index of column, which it builds when first needed.
func (c *Checker) index(column *profile.Column) *index {
	build, known := c.indexes.Load(column)
	if !known {
		build, _ = c.indexes.LoadOrStore(column, sync.OnceValue(func() *index { return newIndex(column) }))
	}
	return build.(func() *index)()
}

func newIndex(column *profile.Column) *index {
	x := &index{column: column, cells: map[string][]string{}, items: map[string][]string{}}
	for _, v := range column.Values {
		keys := x.keys(v.Text)
		whole := x.whole(v.Text, keys)
		x.cells[whole] = append(x.cells[whole], v.Text)
		for _, key := range keys {
			if len(keys) > 1 {
				x.items[key] = append(x.items[key], v.Text)
			}
		}
	}
	return x
}

func (x *index) keys(cell string) []string {
	if len(x.column.Separators) == 0 {
		return []string{reading.Fold(cell)}
	}
	keys := x.column.Items(cell)
	for i, item := range keys {
		keys[i] = reading.Fold(item)
	}
	slices.Sort(keys)
	return keys
}

// spelt returns the cells that are text, in any spelling and with their items in any order.
func (x *index) spelt(text string) []string { return x.cells[x.whole(text, x.keys(text))] }

// whole joins the items of a cell by its first separator, since "A+B" is not "A/B".
func (x *index) whole(cell string, keys []string) string {
	at := strings.IndexAny(cell, strings.Join(x.column.Separators, ""))
	if at < 0 {
		return strings.Join(keys, "")
	}
	return strings.Join(keys, "\x01"+cell[at:at+1])
}

// among returns the multi-valued cells that hold text among other items.
func (x *index) among(text string) []string {
	return slices.Compact(slices.Clone(x.items[reading.Fold(text)]))
}

// holding returns the cells that are text or hold it as an item.
func (x *index) holding(text string) []string { return slices.Concat(x.spelt(text), x.among(text)) }
