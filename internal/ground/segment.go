package ground

import (
	"regexp"
	"slices"
	"strings"

	"trialbot/internal/glossary"
)

// segmenter cuts a question into the phrases that explain it in the fewest steps.
type segmenter struct {
	*Reader
	text   string
	words  []glossary.Word
	joined string // the words' keys
	at     []int  // where each starts in joined
	offers map[[2]int]*token
}

const longestPhrase = 14 // words

func (s *segmenter) glossary() *glossary.Glossary { return s.lexicon.words }

// tokens returns the phrases of text, and the typos that it corrected.
func (r *Reader) tokens(text string) ([]*token, []Substitution) {
	s := &segmenter{Reader: r, text: text}
	words := s.rewrite(glossary.Split(text))
	tokens := s.segment(words)
	fixes := s.fixTypos(tokens)
	if len(fixes) > 0 {
		tokens = s.segment(s.rewrite(s.words))
	}
	return tokens, fixes
}

func (s *segmenter) load(words []glossary.Word) {
	var joined strings.Builder
	s.words, s.at = words, make([]int, len(words)+1)
	for i, w := range words {
		joined.WriteString(w.Key)
		s.at[i+1] = joined.Len()
	}
	s.joined = joined.String()
}

func (s *segmenter) key(i, j int) string { return s.joined[s.at[i]:s.at[j]] }

func (s *segmenter) raw(i int) string { return s.text[s.words[i].Start:s.words[i].End] }

func (s *segmenter) plural(i int) bool { return !strings.EqualFold(s.raw(i), s.words[i].Key) }

// whole reports whether words i to j can be one phrase: it has no loose mark at either end, and
// does not cross a clause.
func (s *segmenter) whole(i, j int) bool {
	if s.words[i].Key == "" || s.words[j-1].Key == "" {
		return false
	}
	for k := i + 1; k < j-1; k++ {
		if s.words[k].Key == "" && strings.ContainsAny(s.raw(k), ",?!") {
			return false
		}
	}
	return true
}

// rewrite replaces idioms, and the short forms of trial programmes, with plainer words.
func (s *segmenter) rewrite(words []glossary.Word) []glossary.Word {
	s.load(words)
	var out []glossary.Word
	for i := 0; i < len(words); {
		plain, end := s.idiomAt(i)
		if plain == "" {
			out, i = append(out, words[i]), i+1
			continue
		}
		for _, w := range glossary.Split(plain) {
			out = append(out, glossary.Word{Key: w.Key, Shape: w.Shape, Start: words[i].Start, End: words[end-1].End})
		}
		i = end
	}
	return out
}

func (s *segmenter) idiomAt(i int) (plain string, end int) {
	for j := min(i+longestPhrase, len(s.words)); j > i; j-- {
		if plain := s.glossary().Rewrites[s.key(i, j)]; plain != "" && s.whole(i, j) {
			return plain, j
		}
	}
	if i+1 < len(s.words) && s.words[i+1].Shape == glossary.Digits {
		for _, sense := range s.glossary().Concepts[s.words[i].Key] {
			if sense.Concept.Kind == programmeKind && glossary.Key(sense.Concept.Name) != s.words[i].Key {
				return sense.Concept.Name, i + 1
			}
		}
	}
	return "", i
}

// offer returns the token for words i to j, making it if need be.
func (s *segmenter) offer(i, j int) *token {
	t := s.offers[[2]int{i, j}]
	if t == nil {
		start, end := s.words[i].Start, s.words[j-1].End
		t = &token{text: s.text[start:end], full: s.text[start:end], key: s.key(i, j), start: start, end: end}
		s.offers[[2]int{i, j}] = t
	}
	return t
}

func (s *segmenter) segment(words []glossary.Word) []*token {
	s.load(words)
	s.offers = map[[2]int]*token{}
	for i := range words {
		s.offerWord(i)
		for j := i + 1; j <= min(i+longestPhrase, len(words)); j++ {
			s.offerKnown(i, j)
		}
		s.nameColumns(i)
	}
	for i := range words {
		s.offerStored(i)
	}
	forced := s.offerQuoted(s.offerFormal())

	n := len(words)
	cost, next := make([]float64, n+1), make([]int, n+1)
	for i := n - 1; i >= 0; i-- {
		cost[i] = -1
		for j := i + 1; j <= n; j++ {
			t := s.offers[[2]int{i, j}]
			if t == nil || j > i+1 && !t.known() || !fits(forced, i, j) {
				continue
			}
			if c := cost[j] + t.cost(); cost[j] >= 0 && (cost[i] < 0 || c <= cost[i]+1e-9) {
				cost[i], next[i] = c, j
			}
		}
	}
	var tokens []*token
	for i := 0; i < n; i = next[i] {
		tokens = append(tokens, s.offers[[2]int{i, next[i]}])
	}
	return tokens
}

// fits reports whether words i to j are a forced span, or clear of them all.
func fits(forced [][2]int, i, j int) bool {
	return !slices.ContainsFunc(forced, func(f [2]int) bool { return i < f[1] && f[0] < j && f != [2]int{i, j} })
}

// cost is lower for the readings of a phrase that are likelier to be meant.
func (t *token) cost() float64 {
	switch {
	case !t.known():
		return 4
	case len(t.terms) > 0:
		return 0.5
	case t.is(filler), t.isNoun():
		return 0.6
	case len(t.values) > 0 && t.values[0].concept != nil:
		return 0.8
	case t.number != "":
		return 1.15
	case len(t.tags) == 0 && !t.isValue() && t.isColumn() && t.columns[0].score < roleName:
		return 1.1
	}
	return 1
}

var markTags = map[string][]string{
	",": {string(pause)}, ";": {string(pause)}, "|": {string(pause)}, "(": {string(pause)}, ")": {string(pause)},
	":": {string(pause), string(equal)}, ".": {string(stop)}, "?": {string(stop)}, "!": {string(stop)}, "/": {string(slash)},
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d(-\d\d)?\b`)

// offerWord makes sure that each word is at least a token by itself.
func (s *segmenter) offerWord(i int) {
	w, t := s.words[i], s.offer(i, i+1)
	switch {
	case w.Shape == glossary.Digits:
		t.number = w.Key[1:]
		if date := isoDate.FindString(s.text[w.Start:]); date != "" && date[5:7] <= "12" {
			s.offer(i, i+2*strings.Count(date, "-")+1).number = date
		}
	case w.Key == "" || w.Key == "|":
		t.tags = []string{string(filler), string(dash), string(pause)}
		if tags, ok := markTags[s.raw(i)]; ok {
			t.tags = append([]string{string(filler)}, tags...)
		}
	}
}

// offerKnown offers words i to j as whatever the glossary, the schema and the approvals call so.
func (s *segmenter) offerKnown(i, j int) {
	if s.words[i].Key == "" || s.words[j-1].Key == "" {
		return
	}
	key, g := s.key(i, j), s.glossary()
	// In "3 arms and over 900 patients", "and over" does not end the first comparison.
	leads := j > i+1 && j < len(s.words) && s.words[j].Shape == glossary.Digits && s.tagged(key, orMore, orLess)
	if s.whole(i, j) && g.Tags[key] != nil && !s.accidental(i, j, key) && !leads {
		t := s.offer(i, j)
		t.tags = g.Tags[key]
		if t.is(numeral) {
			t.number = argument(t.tags, numeral)
		}
	}
	if s.allFunctional(i, j) && s.accidental(i, j, key) {
		return // "is t" is not "ist"
	}
	if found := s.terms[key]; found != nil {
		s.offer(i, j).terms = found
	}
	for _, n := range s.names[key] {
		t := s.offer(i, j)
		t.columns = addNamed(t.columns, n)
	}
	s.offerConcepts(i, j)
	if !s.whole(i, j) {
		return
	}
	if found := s.nouns[key]; found != nil {
		s.offer(i, j).nouns = found
	}
	if role := s.lacking[key]; role != "" {
		s.offer(i, j).lacks = role
	}
	if s.always[key] && g.Concepts[key] == nil && g.Tags[key] == nil {
		s.offer(i, j).tags = []string{string(filler)}
	}
}

// accidental reports whether separate words only happen to spell one word, as "a re" does "are".
func (s *segmenter) accidental(i, j int, key string) bool {
	return j > i+1 && s.glossary().Words[key] && strings.Contains(s.text[s.words[i].Start:s.words[j-1].End], " ") && len(key) <= 4
}

func (s *segmenter) allFunctional(i, j int) bool {
	for k := i; k < j; k++ {
		if s.glossary().Tags[s.words[k].Key] == nil && s.words[k].Key != "" {
			return false
		}
	}
	return true
}

func (s *segmenter) offerConcepts(i, j int) {
	key := s.key(i, j)
	for _, sense := range s.glossary().Concepts[key] {
		typed := s.text[s.words[i].Start:s.words[j-1].End]
		shouting := s.text == strings.ToUpper(s.text) && s.glossary().Tags[key] != nil
		if sense.Capitals && (typed != strings.ToUpper(typed) || shouting) || !sense.Capitals && s.glossary().Tags[key] != nil && j == i+1 && !s.tagged(key, sum, after) {
			continue
		}
		v := s.locate(sense.Concept)
		// "single arm" falls back on its words where no column describes designs.
		if j > i+1 && s.tagged(s.words[i].Key, numeral) && len(v.matches) == 0 && len(s.withRole("arms")) > 0 && v.role() == "design" {
			continue
		}
		t := s.offer(i, j)
		t.values = append(t.values, v)
		if sense.Capitals {
			t.tags = nil
		}
	}
}

var quotation = regexp.MustCompile(`"((?:[^"]|"")+)"|“([^”]+)”|(?:^|[^\pL\pN])['‘]([^'‘’]+)['’](?:$|[^\pL\pN])`)

// offerQuoted makes one token of each quotation outside the forced spans, and adds its span to them.
func (s *segmenter) offerQuoted(forced [][2]int) [][2]int {
	for _, m := range quotation.FindAllStringSubmatchIndex(s.text, -1) {
		from := slices.IndexFunc(m[2:], func(at int) bool { return at >= 0 }) + 2
		start, end := m[from], m[from+1]
		i := slices.IndexFunc(s.words, func(w glossary.Word) bool { return w.Start >= start })
		j := i
		for i >= 0 && j < len(s.words) && s.words[j].End <= end {
			j++
		}
		if j == i || !fits(forced, i, j) {
			continue
		}
		t := s.offer(i, j)
		t.text, t.start, t.end = strings.ReplaceAll(s.text[start:end], `""`, `"`), start, end
		t.quoted, t.nouns, t.lacks = true, nil, ""
		if !t.is(yes, no) {
			t.tags = nil
		}
		forced = append(forced, [2]int{i, j})
	}
	return forced
}
