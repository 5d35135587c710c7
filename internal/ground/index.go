package ground

import (
	"slices"
	"strings"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
)

// index finds phrases in the stored values of one column.
type index struct {
	column *column
	words  map[string][]posting
	// inverted holds items such as "Leukemia, Myeloid, Acute" under the key of their natural order.
	inverted map[string][]hit
}

type posting struct{ value, start int32 }

// hit is a place in one of a column's values.
type hit struct{ value, start, end int }

// cellRef is a whole stored value, or with noted, an item that the notes give a word for.
type cellRef struct {
	column *column
	value  int
	noted  string
}

func newIndex(c *column) *index {
	ix := &index{column: c, words: map[string][]posting{}, inverted: map[string][]hit{}}
	for id, v := range c.Values {
		for w, ok := glossary.Next(v.Text, 0); ok; w, ok = glossary.Next(v.Text, w.End) {
			if w.Key != "" {
				ix.words[w.Key] = append(ix.words[w.Key], posting{int32(id), int32(w.Start)})
			}
		}
		if c.role == diseaseRole && strings.Contains(v.Text, ",") {
			ix.addInverted(id, v.Text)
		}
	}
	return ix
}

func (ix *index) addInverted(id int, cell string) {
	start := 0
	for item := range strings.SplitSeq(cell, "|") {
		if parts := strings.Split(item, ","); len(parts) > 1 {
			slices.Reverse(parts)
			key := glossary.Key(strings.Join(parts, " "))
			ix.inverted[key] = append(ix.inverted[key], hit{id, start, start + len(item)})
		}
		start += len(item) + 1
	}
}

// find returns the places where a phrase with that key stands as whole words.
func (ix *index) find(key string) []hit {
	hits := slices.Clone(ix.inverted[key])
	for n := 1; n <= len(key); n++ {
		for _, p := range ix.words[key[:n]] {
			if end, ok := matchKey(ix.column.Values[p.value].Text, int(p.start), key); ok {
				hits = append(hits, hit{int(p.value), int(p.start), end})
			}
		}
	}
	return hits
}

// matchKey reports whether the words of text from start on make up key, and where they end.
func matchKey(text string, start int, key string) (end int, ok bool) {
	for end = start; key != ""; {
		w, more := glossary.Next(text, end)
		if key, ok = strings.CutPrefix(key, w.Key); !more || !ok {
			return 0, false
		}
		end = w.End
	}
	return end, true
}

func (c *column) text(h hit) string { return c.Values[h.value].Text[h.start:h.end] }

// isItem reports whether a hit fills the space between two separators.
func (c *column) isItem(h hit) bool {
	const separators = "|;+/,:()"
	cell := c.Values[h.value].Text
	before, rest := profile.Trim(cell[:h.start]), profile.Trim(cell[h.end:])
	return (before == "" || strings.ContainsAny(before[len(before)-1:], separators)) &&
		(rest == "" || strings.ContainsAny(rest[:1], separators))
}

// searched reports whether a bare word of a question is looked for in the column.
func (c *column) searched() bool {
	switch {
	case !c.isText(), c.role == titleRole, c.role == "link", c.Kind == profile.Identifier && !c.Complete:
		return false
	case c.Kind == profile.Prose:
		return c.holdsNames()
	}
	return true
}

// holdsNames reports whether part of a cell, such as a surname, is enough to name it.
func (c *column) holdsNames() bool {
	return slices.Contains([]string{treatmentRole, controlRole, diseaseRole, sponsorRole, "collaborator", authorRole, nameRole, locationRole}, c.role)
}

func (x *lexicon) addCells(c *column) {
	const longestCell, mostCells = 100, 20_000
	for stored, words := range c.Note.Values {
		for _, key := range keys(words) {
			x.cells[key] = append(x.cells[key], cellRef{column: c, noted: stored})
		}
	}
	if !c.searched() {
		return
	}
	c.index()
	for id, v := range c.Values[:min(len(c.Values), mostCells)] {
		if len(v.Text) <= longestCell {
			if key := glossary.Key(v.Text); key != "" {
				x.cells[key] = append(x.cells[key], cellRef{column: c, value: id})
			}
		}
	}
}
