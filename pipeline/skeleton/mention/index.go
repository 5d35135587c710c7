package mention

import (
	"slices"
	"strings"

	"trialbot/internal/profile"
)

const longestValue = 200 // bytes; a longer cell is prose that nobody quotes

// Index holds the names and values of one data set. It is safe for concurrent use.
type Index struct {
	names   map[string][]Name // by nameKey
	values  map[string][]Stored
	tables  map[*profile.Table][]Word
	columns map[*profile.Column][]Word
}

// Stored is a value as a column holds it.
type Stored struct {
	Column *profile.Column
	Text   string
}

// NewIndex indexes p.
func NewIndex(p *profile.Profile) *Index {
	x := &Index{
		names: map[string][]Name{}, values: map[string][]Stored{},
		tables: map[*profile.Table][]Word{}, columns: map[*profile.Column][]Word{},
	}
	for _, t := range p.Tables {
		x.tables[t] = content(splitName(t.Name))
		x.addName(x.tables[t], Name{Table: t})
		for _, c := range t.Columns {
			x.addColumn(c)
			x.addValues(c)
		}
	}
	return x
}

func (x *Index) addColumn(c *profile.Column) {
	words := content(splitName(c.Name))
	x.columns[c] = words
	name := Name{Table: c.Table, Column: c}
	x.addName(words, name)
	if len(words) == 2 { // "date of birth" for birth_date
		x.addName([]Word{words[1], words[0]}, name)
	}
	if own := x.Own(c); len(own) < len(words) {
		x.addName(own, name)
	}
}

func (x *Index) addName(words []Word, n Name) {
	if key := nameKey(words); key != "" && !slices.Contains(x.names[key], n) {
		x.names[key] = append(x.names[key], n)
	}
}

func (x *Index) addValues(c *profile.Column) {
	if c.Kind == profile.Number || c.Kind == profile.Date {
		return
	}
	for _, v := range c.Values {
		if len(v.Text) > longestValue {
			continue
		}
		if key := Fold(v.Text); strings.Trim(key, "0123456789") != "" {
			x.values[key] = append(x.values[key], Stored{c, v.Text})
		}
	}
}

// nameKey joins words so that "life expectancies" and LIFEEXPECTANCY have the same key.
func nameKey(words []Word) string {
	var key strings.Builder
	for _, w := range words {
		key.WriteString(w.Singular())
	}
	return key.String()
}

// content drops the filler from a name, unless nothing else is left.
func content(words []Word) []Word {
	kept := slices.DeleteFunc(slices.Clone(words), func(w Word) bool { return Is(w.Text, Filler, Clause) })
	if len(kept) == 0 {
		return words
	}
	return kept
}

// TableWords returns the words of a table's name.
func (x *Index) TableWords(t *profile.Table) []Word { return x.tables[t] }

// ColumnWords returns the words of a column's name.
func (x *Index) ColumnWords(c *profile.Column) []Word { return x.columns[c] }

// Own returns the words of a column's name that are not its table's, or all if they all are.
func (x *Index) Own(c *profile.Column) []Word {
	own := slices.DeleteFunc(slices.Clone(x.columns[c]), func(w Word) bool {
		return slices.ContainsFunc(x.tables[c.Table], func(t Word) bool { return t.Stem == w.Stem })
	})
	if len(own) == 0 {
		return x.columns[c]
	}
	return own
}

// Called reports whether a column's name ends in a word of that cue.
func (x *Index) Called(c *profile.Column, cue Cue) bool {
	words := x.columns[c]
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1].Text
	for i := range len(last) {
		// Names are often glued together, as in "stuid", but "percentage" is no age.
		if (i == 0 || cue != AgeName) && Is(strings.TrimSuffix(last[i:], "s"), cue) {
			return true
		}
	}
	return false
}

// Marked reports whether any word of a column's name is of that cue.
func (x *Index) Marked(c *profile.Column, cue Cue) bool {
	return slices.ContainsFunc(splitName(c.Name), func(w Word) bool { return Is(w.Text, cue) })
}
