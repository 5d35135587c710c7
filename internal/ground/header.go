package ground

import (
	"regexp"
	"slices"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
)

// header is a column's name as a bag of words, which a question may give in part and in any order.
type header struct {
	column *column
	words  []headerWord
}

type headerWord struct {
	key      string
	forms    []string // the key as written, as corrected, and its synonyms
	optional bool
	noun     bool // names the table
}

var (
	camelCase   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	headerBreak = regexp.MustCompile(`\(s\)|[\s_/|,.()]+`)
)

func (x *lexicon) header(name string) *header {
	h := &header{}
	for _, text := range headerBreak.Split(camelCase.ReplaceAllString(name, "$1 $2"), -1) {
		written := glossary.Key(text)
		if written == "" {
			continue
		}
		w := headerWord{key: written}
		if fixed := x.correct(written, false); fixed != "" {
			w.key = fixed
		}
		w.forms = append([]string{written, w.key}, x.words.Synonyms[w.key]...)
		w.optional = x.tagged(w.key, article, of, copula, as, or, and, anyOne, to, during, has)
		h.words = append(h.words, w)
	}
	return h
}

func (x *lexicon) addHeader(c *column, h *header) {
	h.column = c
	for i := range h.words {
		w := &h.words[i]
		w.noun = slices.Contains(x.nouns[w.key], noun{table: c.Table})
		for _, form := range w.forms {
			if !w.optional {
				x.parts[form] = addOnce(x.parts[form], h)
			}
		}
	}
}

// longestForm is the most words in a synonym.
const longestForm = 5

// nameColumns offers, for each span that starts at word i, the columns whose headers hold its words.
func (s *segmenter) nameColumns(i int) {
	if s.words[i].Key == "" {
		return
	}
	var headers []*header
	for j := i + 1; j <= min(i+longestForm, len(s.words)); j++ {
		headers = addOnce(headers, s.parts[s.key(i, j)]...)
	}
	for _, h := range headers {
		s.walkHeader(h, i)
	}
}

func (s *segmenter) walkHeader(h *header, start int) {
	flag := h.column.isFlag()
	matched := make([]bool, len(h.words))
	meant, negated := false, false
	var seen []string
	for at, last := start, -1; at < len(s.words); {
		end, found := s.headerWordsAt(h, at, matched, flag)
		if end == at {
			key := s.words[at].Key
			switch {
			case flag && !negated && s.tagged(key, not):
				negated = true
			case !s.isGlue(h, at, flag):
				return
			}
			at++
			continue
		}
		// "trial name" is a column, but not "trials in phase", nor "phase trials".
		if h.words[found[0]].noun && (s.plural(at) || at > start && found[0] < last) || last >= 0 && h.words[last].noun && s.tagged(s.words[at-1].Key, filler) {
			return
		}
		key := s.key(at, end)
		if slices.Contains(seen, key) {
			return
		}
		seen = append(seen, key)
		for _, k := range found {
			matched[k] = true
		}
		meant = meant || !h.words[found[0]].noun && s.glossary().Tags[key] == nil && h.words[found[0]].telling(s.lexicon)
		last, at = found[0], end
		if score := h.score(s.lexicon, matched, meant); score > 0 {
			t := s.offer(start, end)
			if slices.Contains(t.columns, named{h.column, roleName}) && score < roleName {
				score = roleName + 1 // of the columns with that role, the one whose header says it too
			}
			t.columns = addNamed(t.columns, named{h.column, score})
			t.negated = t.negated || negated
		}
	}
}

// headerWordsAt returns the end of the longest phrase at word i that is a form of header words, and those words.
func (s *segmenter) headerWordsAt(h *header, i int, matched []bool, again bool) (int, []int) {
	for j := min(i+longestForm, len(s.words)); j > i; j-- {
		if !s.whole(i, j) {
			continue
		}
		var found []int
		for k, w := range h.words {
			if !w.optional && (again || !matched[k]) && slices.Contains(w.forms, s.key(i, j)) && (again || found == nil) {
				found = append(found, k)
			}
		}
		if found != nil {
			return j, found
		}
	}
	return i, nil
}

// isGlue reports whether word i may stand between the words of a header.
func (s *segmenter) isGlue(h *header, i int, flag bool) bool {
	key := s.words[i].Key
	if key == "" {
		return s.raw(i) == "/" || s.raw(i) == "(" || s.raw(i) == ")"
	}
	inHeader := slices.ContainsFunc(h.words, func(w headerWord) bool { return w.optional && w.key == key })
	return inHeader || s.tagged(key, of, article) || flag && s.tagged(key, filler) && !s.tagged(key, and, with)
}

// telling reports whether the word says something by itself, unlike "type" or "used".
func (w headerWord) telling(x *lexicon) bool { return !x.tagged(w.key, filler) }

// score says how well the matched words name the column; 0 means that they do not.
func (h *header) score(x *lexicon, matched []bool, meant bool) int {
	have, need, head := 0, 0, 0
	for k, w := range h.words {
		if w.optional || w.noun {
			continue
		}
		need, head = need+1, k
		if matched[k] {
			have++
		}
	}
	lone := have == 1 && !matched[head] && slices.ContainsFunc(h.words, func(w headerWord) bool {
		return x.words.Common[w.key] && matched[slices.IndexFunc(h.words, func(o headerWord) bool { return o.key == w.key })]
	})
	switch {
	case have == 0:
		return 0
	case have == need:
		return wholeName - 1
	case h.column.isFlag():
		if !meant || 2*have < need || !matched[slices.IndexFunc(h.words, func(w headerWord) bool { return !w.optional && !w.noun && w.telling(x) })] && have < 2 {
			return 0
		}
	case lone, !meant && have < 2 && (x.clinical || !matched[head]):
		return 0
	}
	score := 10 + 50*have/need
	if h.column.Kind == profile.Empty {
		score -= 5
	}
	return score
}
