package explain

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqleval"
)

const (
	fewValues  = 3 // are named in preference to any summary
	mostValues = 8 // are named in preference to quoting SQL
)

// matchers are the ways in which a term can pick out cells. Both are in lower case.
var matchers = []struct {
	verb  reading.Verb
	match func(c *profile.Column, cell, term string) bool
}{
	{reading.VerbContains, func(*profile.Column, string, string) bool { return true }},
	{reading.VerbIncludes, func(c *profile.Column, cell, term string) bool {
		return len(c.Separators) > 0 && slices.Contains(c.Items(cell), term)
	}},
	{reading.VerbHasWord, func(_ *profile.Column, cell, term string) bool { return holdsWord(cell, term) }},
	{reading.VerbStartsWith, func(_ *profile.Column, cell, term string) bool { return strings.HasPrefix(cell, term) }},
	{reading.VerbEndsWith, func(_ *profile.Column, cell, term string) bool { return strings.HasSuffix(cell, term) }},
}

// textClaim words a test on text by the stored values that pass it, so that it says what the test
// does and not what it looks like. It returns nil if only the SQL can say that.
func (w wording) textClaim(c *reading.Condition) *claim {
	values := distinctTrimmed(c.Values)
	if !c.Column.Complete || len(values) == 0 {
		return w.unseenClaim(c)
	}
	if c.Op == reading.Has || len(values) > fewValues {
		for _, terms := range w.summaries(c) {
			if v, ok := selects(c, terms); ok {
				return &claim{c.Column, v, quoted(asStored(terms, values))}
			}
		}
	}
	if w.fromSQL && c.Op == reading.Has && len(values) > mostValues {
		return nil
	}
	return &claim{c.Column, reading.VerbIs, quoted(values)}
}

// unseenClaim words a test whose values are not known, or that no value passes.
func (w wording) unseenClaim(c *reading.Condition) *claim {
	if len(c.Terms) == 0 {
		return nil
	}
	if c.Op == reading.Is {
		return &claim{c.Column, reading.VerbIs, quoted(c.Terms)}
	}
	if w.fromSQL && c.Column.Complete {
		if v, ok := selects(c, c.Terms); ok {
			return &claim{c.Column, v, quoted(c.Terms)}
		}
		return nil
	}
	if w.fromSQL && !strings.Contains(c.Phrase, "%"+strings.ReplaceAll(c.Terms[0], "'", "''")+"%") {
		return nil // the pattern asks for more than the term
	}
	return &claim{c.Column, reading.VerbContains, quoted(c.Terms)}
}

// summaries returns the sets of terms that might select just the values of c.
func (w wording) summaries(c *reading.Condition) [][]string {
	var sets [][]string
	for _, test := range append([]*reading.Condition{c}, w.hints...) {
		if test.Column != nil && test.Column.Original() == c.Column.Original() && len(test.Terms) > 0 && (test != c || c.Op == reading.Has) {
			sets = append(sets, test.Terms[:1])
			if len(test.Terms) > 1 {
				sets = append(sets, test.Terms)
			}
		}
	}
	shortest := slices.MinFunc(c.Values, func(a, b string) int { return len(a) - len(b) })
	for _, item := range c.Column.Items(shortest) {
		sets = append(sets, []string{item})
	}
	return sets[:min(len(sets), mostValues)]
}

// selects returns the verb by which the terms pick out exactly the values of c, if there is one.
func selects(c *reading.Condition, terms []string) (reading.Verb, bool) {
	lower := make([]string, len(terms))
	for i, term := range terms {
		lower[i] = strings.ToLower(term)
	}
	holds := func(cell string) bool {
		return slices.ContainsFunc(lower, func(term string) bool { return strings.Contains(cell, term) })
	}
	passing := make(map[string]bool, len(c.Values))
	for _, v := range c.Values {
		if passing[v] = true; !holds(strings.ToLower(v)) {
			return reading.Verb{}, false
		}
	}
	wrong := make([]bool, len(matchers))
	for place, cell := range sqleval.Lowered(c.Column) {
		if !holds(cell) {
			continue
		}
		for i, m := range matchers {
			wrong[i] = wrong[i] || passing[c.Column.Values[place].Text] != slices.ContainsFunc(lower, func(term string) bool {
				return strings.Contains(cell, term) && m.match(c.Column, cell, term)
			})
		}
	}
	if i := slices.Index(wrong, false); i >= 0 {
		return matchers[i].verb, true
	}
	return reading.Verb{}, false
}

// asStored gives the terms that are abbreviations the capitals that they have in the values.
func asStored(terms, values []string) []string {
	terms = slices.Clone(terms)
	for i, term := range terms {
		for _, v := range values[:min(len(values), 100)] {
			lower := strings.ToLower(v)
			if at := strings.Index(lower, term); at >= 0 && len(lower) == len(v) {
				if stored := v[at : at+len(term)]; strings.EqualFold(stored, term) && len(term) < 7 && stored == strings.ToUpper(term) {
					terms[i] = stored
				}
				break
			}
		}
	}
	return terms
}

func holdsWord(cell, word string) bool {
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; from < len(cell); from++ {
		at := strings.Index(cell[from:], word)
		if at < 0 {
			break
		}
		from += at
		if !inWord(utf8.DecodeLastRuneInString(cell[:from])) && !inWord(utf8.DecodeRuneInString(cell[from+len(word):])) {
			return true
		}
	}
	return false
}

func distinctTrimmed(values []string) []string {
	var trimmed []string
	seen := map[string]bool{}
	for _, v := range values {
		// Values that differ only in their kind of space would look the same.
		if look := strings.Join(strings.Fields(v), " "); !seen[look] {
			trimmed, seen[look] = append(trimmed, profile.Trim(v)), true
		}
	}
	return trimmed
}

func quoted(values []string) []string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = quote(v)
	}
	return all
}
