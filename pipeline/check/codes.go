package check

import (
	_ "embed"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
)

//go:embed words.txt
var wordsFile string

// words returns one of the lists in words.txt.
func words(name string) []string {
	_, rest, _ := strings.Cut(wordsFile, "\n"+name+":")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields(line)
}

// coded returns the cells that say term in a column's own code: T for yes, or F for female.
func coded(term string, c *profile.Column) []string {
	if len(c.Values) > 4 || !c.Complete {
		return nil
	}
	term = strings.ToLower(profile.Trim(term))
	plain := func(cell string) string { return strings.ToLower(profile.Trim(cell)) }
	cells := frequent(c)
	yes, no := words("yes"), words("no")
	if !slices.ContainsFunc(cells, func(cell string) bool { return !slices.Contains(yes, plain(cell)) && !slices.Contains(no, plain(cell)) }) {
		return slices.DeleteFunc(cells, func(cell string) bool {
			return !slices.ContainsFunc([][]string{yes, no}, func(side []string) bool {
				return slices.Contains(side, term) && slices.Contains(side, plain(cell))
			})
		})
	}
	for _, name := range []string{"female", "male"} {
		if side := words(name); slices.Contains(side, term) {
			return slices.DeleteFunc(cells, func(cell string) bool { return !slices.Contains(side, plain(cell)) })
		}
	}
	return nil
}

// misleads reports whether term stands in value only as part of something else: within a longer
// word or number, or after a word that denies it. Both are in lower case.
func misleads(value, term string) bool {
	parts := strings.Split(value, term)
	for i := 1; i < len(parts); i++ {
		before, _ := utf8.DecodeLastRuneInString(parts[i-1])
		ending := parts[i][:len(parts[i])-len(strings.TrimLeftFunc(parts[i], alphanumeric))]
		previous := strings.FieldsFunc(parts[i-1], func(r rune) bool { return !alphanumeric(r) })
		denied := len(previous) > 0 && slices.Contains(words("denies"), previous[len(previous)-1])
		// A long ending makes a related word, as in "chemoradiation"; a short one another, as in "phase iii".
		if !alphanumeric(before) && !denied && (ending == "" || ending == "s" || len(ending) > 2) {
			return false
		}
	}
	return len(parts) > 1
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// anotherName reports whether term, though a letter or two from a stored value, is something in
// its own right: a name in the glossary, or one with a short word that differs, as in hepatitis B.
func anotherName(term, stored string) bool {
	if spelling(term) == spelling(stored) {
		return false
	}
	g := glossary.Clinical()
	if own, other := g.Concepts[glossary.Key(term)], g.Concepts[glossary.Key(stored)]; len(own) > 0 {
		return !slices.ContainsFunc(own, func(s glossary.Sense) bool { return slices.Contains(other, s) })
	}
	split := func(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return !alphanumeric(r) }) }
	known := split(stored)
	return slices.ContainsFunc(split(term), func(word string) bool {
		return len(word) < 5 && !slices.ContainsFunc(known, func(k string) bool { return spelling(k) == spelling(word) })
	}) && !strings.Contains(spelling(term), spelling(stored))
}
