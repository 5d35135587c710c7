package ground

import (
	"cmp"
	"slices"
	"strings"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
)

// fixTypos corrects the unknown words among tokens that are one slip from exactly one known word.
func (s *segmenter) fixTypos(tokens []*token) (fixes []Substitution) {
	const mostFixes = 8 // beyond that it is not a question with typos
	tried := 0
	for _, t := range tokens {
		i := slices.IndexFunc(s.words, func(w glossary.Word) bool { return w.Start == t.start && w.End == t.end })
		if t.known() || i < 0 || s.words[i].Shape != glossary.Letters {
			continue
		}
		if tried++; tried > mostFixes {
			break
		}
		if fixed := cmp.Or(s.correct(t.key, true), s.correctPlural(t.text)); fixed != "" {
			s.words[i].Key = fixed
			fixes = append(fixes, Substitution{Phrase: t.text, As: []string{fixed}})
		}
	}
	return fixes
}

// correctPlural returns the noun that text is the plural of, but for two exchanged letters, or "".
func (x *lexicon) correctPlural(text string) string {
	for i := 2; i < len(text) && !x.words.Common[glossary.Key(text)]; i++ {
		if key := glossary.Key(text[:i-1] + text[i:i+1] + text[i-1:i] + text[i+1:]); x.nouns[key] != nil {
			return key
		}
	}
	return ""
}

// correct returns the word of the glossary, or with stored also of the headers and cells, that word is a
// typo of. It returns "" if word is itself known, or if none or several are as near.
func (x *lexicon) correct(word string, stored bool) string {
	const shortest = 5
	if len(word) < shortest || x.words.Common[word] || x.words.Words[word] || strings.Contains(word, "#") {
		return ""
	}
	var nearest []string
	least := 3
	try := func(known string) {
		if known == word {
			least, nearest = 0, nil
		}
		if d := slips(word, known); d > 0 && d < least {
			least, nearest = d, []string{known}
		} else if d > 0 && d == least {
			nearest = addOnce(nearest, known)
		}
	}
	for _, known := range x.words.WordsFrom(word[0]) {
		try(known)
	}
	if stored {
		for _, known := range x.vocabulary()[word[0]] {
			if known == word || slips(word, known) > 0 && !x.isOthersTypo(known) {
				try(known)
			}
		}
	}
	slices.Sort(nearest)
	if len(nearest) == 0 || slices.ContainsFunc(nearest, func(other string) bool { return !x.synonymous(nearest[0], other) }) {
		return ""
	}
	return nearest[0]
}

// listVocabulary returns the words of the headers and the searched cells, by their first byte.
func (x *lexicon) listVocabulary() map[byte][]string {
	words := map[byte][]string{}
	for word := range x.parts {
		words[word[0]] = append(words[word[0]], word)
	}
	for _, c := range x.columns {
		if c.searched() {
			for word := range c.index().words {
				if word[0] != '#' && len(word) > 4 {
					words[word[0]] = append(words[word[0]], word)
				}
			}
		}
	}
	return words
}

// isOthersTypo reports whether a stored word is itself a misspelling of a name in the glossary.
func (x *lexicon) isOthersTypo(stored string) bool {
	return !x.words.Words[stored] && slices.ContainsFunc(x.words.WordsFrom(stored[0]), func(known string) bool {
		return x.words.Concepts[known] != nil && slips(stored, known) > 0
	})
}

// Nearest returns the labels and stored values that a phrase resembles, the closest first.
func (r *Reader) Nearest(phrase string) []string {
	const mostValues, longest, offered = 300, 40, 3
	if r.words.Tags[glossary.Key(phrase)] != nil {
		return nil
	}
	var candidates []string
	for _, c := range r.columns {
		candidates = append(candidates, c.Label())
		if c.searched() {
			for _, v := range c.Values[:min(len(c.Values), mostValues)] {
				candidates = append(candidates, keep(c.Items(v.Text), func(item string) bool { return len(item) <= longest })...)
			}
		}
	}
	slices.Sort(candidates)
	return profile.Nearest(phrase, slices.Compact(candidates), offered)
}

// synonymous reports whether two words are the same, or two spellings of one thing.
func (x *lexicon) synonymous(a, b string) bool {
	sa, sb := x.words.Concepts[a], x.words.Concepts[b]
	return a == b || sa != nil && slices.Equal(sa, sb) || x.words.Tags[a] != nil && slices.Equal(x.words.Tags[a], x.words.Tags[b])
}

// slips returns 1 or 2 if typed could be that many slips from known, and otherwise 0. Real words
// and drug names often differ by a consonant, so the shorter the word, the fewer slips count.
func slips(typed, known string) int {
	const anyLetter, twoSlips = 7, 9
	if len(known) < 5 || typed[0] != known[0] || max(len(typed)-len(known), len(known)-len(typed)) > 2 {
		return 0
	}
	a, b := typed, known
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	sameSound := func() bool { return consonants(typed) == consonants(known) }
	switch {
	case a == b, a == "" && strings.HasPrefix(known, typed) && strings.Contains("drs", b):
		return 0 // the same word, or another form of it
	case a == "" && len(b) == 1, len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]:
		return 1 // a letter left out, or two exchanged
	case len(a) == 1 && len(b) <= 1 && (len(typed) >= anyLetter || len(typed) >= 6 && sameSound()):
		return 1
	case len(typed) >= twoSlips && sameSound():
		return 2
	}
	return 0
}

// consonants returns word without its vowels and doubled letters.
func consonants(word string) string {
	var out []byte
	for i := range len(word) {
		if !strings.Contains("aeiouy", word[i:i+1]) && (i == 0 || word[i] != word[i-1]) {
			out = append(out, word[i])
		}
	}
	return string(out)
}
