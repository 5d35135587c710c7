// Package mention finds what a question names in a data set (tables, columns, stored values) and
// the cue words that say what shape its answer has. Unlike package ground it never needs to
// understand the whole question, so it works on any schema.
package mention

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

var (
	//go:embed cues.txt
	cuesFile string
	//go:embed endings.txt
	endingsFile string
)

// language is the content of the embedded files.
type language struct {
	cues    map[string][]Cue // by phrase
	longest int              // words in the longest phrase
	endings [][2]string
	word    *regexp.Regexp
	quote   *regexp.Regexp
}

var english = sync.OnceValue(func() *language {
	l := &language{
		cues:  map[string][]Cue{},
		word:  regexp.MustCompile(`\d{1,3}(?:,\d{3})+\b|\d*\.\d+|\d+|\pL+(?:n['’]t\b)|\pL+`),
		quote: regexp.MustCompile("\"[^\"]+\"|“[^”]+”|‘[^’]+’|``.+?''|\\B'[^']+'\\B"),
	}
	for _, line := range dataLines(cuesFile) {
		cue, phrases, _ := strings.Cut(line, ": ")
		for phrase := range strings.SplitSeq(phrases, ", ") {
			l.cues[phrase] = append(l.cues[phrase], Cue(cue))
			l.longest = max(l.longest, strings.Count(phrase, " ")+1)
		}
	}
	for _, line := range dataLines(endingsFile) {
		ending, replacement, _ := strings.Cut(line, " ")
		l.endings = append(l.endings, [2]string{ending, replacement})
	}
	return l
})

func dataLines(file string) (lines []string) {
	for line := range strings.Lines(file) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// Word is one word or number of a text.
type Word struct {
	Text       string // in lower case
	Stem       string
	Start, End int
	Capital    bool // capitalised, and not first in its sentence
	Quoted     bool
	Opens      bool // first in its sentence
	Digits     bool
	Number     float64 // of digits, or of a word such as "two"; else 0
}

// Split cuts text into words.
func Split(text string) []Word {
	var words []Word
	end := 0
	for _, at := range english().word.FindAllStringIndex(text, -1) {
		raw := text[at[0]:at[1]]
		w := Word{Text: strings.ReplaceAll(strings.ToLower(raw), "’", "'"), Start: at[0], End: at[1]}
		w.Stem = stem(w.Text)
		gap := text[end:at[0]]
		w.Opens = end == 0 || strings.ContainsAny(gap, ".?!") && strings.Contains(gap, " ")
		w.Capital = !w.Opens && raw != strings.ToLower(raw)
		if w.Digits = raw[0] <= '9'; w.Digits {
			w.Number, _ = strconv.ParseFloat(strings.ReplaceAll(raw, ",", ""), 64) // the pattern admits only numbers
		}
		for i, cue := range Numerals {
			if Is(w.Text, cue) {
				w.Number = float64(i + 1)
			}
		}
		words, end = append(words, w), at[1]
	}
	return words
}

// cut replaces the first ending of endings.txt that word has.
func cut(word string) string {
	for _, e := range english().endings {
		if root, ok := strings.CutSuffix(word, e[0]); ok && (len(root)+len(e[1]) >= 3 || word == e[0] && e[1] != "") {
			return root + e[1]
		}
	}
	return word
}

// Singular returns the word without the ending of a plural.
func (w Word) Singular() string {
	if strings.HasSuffix(w.Text, "s") && !strings.HasSuffix(w.Text, "ings") {
		return cut(w.Text)
	}
	return strings.TrimSuffix(w.Text, "s")
}

func stem(word string) string {
	if word = cut(word); len(word) > 3 {
		word = strings.TrimSuffix(word, "e")
	}
	return word
}

// Plural reports whether the word looks like a plural.
func (w Word) Plural() bool { return w.Singular() != w.Text }

// splitName cuts an identifier into words at punctuation and changes of case.
func splitName(name string) []Word {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(runes[i-1]) ||
			i > 1 && i+2 < len(runes) && unicode.IsLower(runes[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	return Split(spaced.String())
}

// Fold reduces text to its letters and digits, in lower case.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// Akin reports whether two stems are probably forms of one word: they are equal, or one is the
// other cut short, or they differ only in their endings.
func Akin(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := 0
	for shared < len(a) && a[shared] == b[shared] {
		shared++
	}
	return a == b || shared == len(a) && shared >= 4 || shared >= 5 && shared >= len(a)-3
}

// Common reports whether the word is one of the language's own, and so unlikely to be a name or value.
func (w Word) Common() bool {
	return slices.ContainsFunc(english().cues[w.Text], func(c Cue) bool { return !strings.HasSuffix(string(c), "-name") })
}
