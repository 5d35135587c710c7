package mention

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"trialbot/internal/profile"
)

const longestName = 6 // words

// Question is a question with what it mentions.
type Question struct {
	*Index
	Text   string
	Words  []Word
	Names  []Name  // longest matches; one span may name several things
	Values []Value // longest matches, which never overlap
	Quotes []Span

	phrases []Phrase
}

// Name is a place where a question names a table or, if Column is set, a column.
type Name struct {
	Span
	Table  *profile.Table
	Column *profile.Column
}

// Value is a place where a question names something that one or more columns hold.
type Value struct {
	Span
	In []Stored
}

// Read finds what text mentions.
func (x *Index) Read(text string) *Question {
	q := &Question{Index: x, Text: text, Words: Split(text)}
	q.phrases = findPhrases(q.Words)
	q.findQuotes()
	q.findNames()
	q.findValues()
	q.Names = slices.DeleteFunc(q.Names, func(n Name) bool {
		return slices.ContainsFunc(q.Values, func(v Value) bool { return v.Overlaps(n.Span) })
	})
	return q
}

// Quote returns the question's own text for s.
func (q *Question) Quote(s Span) string { return q.Text[q.Words[s.From].Start:q.Words[s.To-1].End] }

func (q *Question) findQuotes() {
	for _, at := range english().quote.FindAllStringIndex(q.Text, -1) {
		s := Span{From: len(q.Words)}
		for i, w := range q.Words {
			if at[0] <= w.Start && w.End <= at[1] {
				q.Words[i].Quoted = true
				s = Span{min(s.From, i), i + 1}
			}
		}
		if s.Len() > 0 {
			q.Quotes = append(q.Quotes, s)
		}
	}
}

func (q *Question) findNames() {
	covered := 0
	for i, first := range q.Words {
		if first.Quoted || Is(first.Text, Filler, Clause) || first.Opens && Is(first.Text, Ask) {
			continue
		}
		for to := min(i+longestName, len(q.Words)); to > max(i, covered); to-- {
			s := Span{i, to}
			if Is(q.Words[to-1].Text, Filler, Clause) || strings.Contains(q.Quote(s), ", ") {
				continue
			}
			names := q.names[nameKey(content(q.Words[i:to]))]
			for _, n := range names {
				n.Span = s
				q.Names = append(q.Names, n)
			}
			if len(names) > 0 {
				covered = to
				break
			}
		}
	}
}

func (q *Question) findValues() {
	var found []Value
	for i := range q.Words {
		key := ""
		for j := i; j < len(q.Words) && len(key) < longestValue; j++ {
			w, s := q.Words[j], Span{i, j + 1}
			forms := []string{Fold(w.Text)}
			if w.Plural() {
				forms = append(forms, w.Singular())
			}
			if w.Capital && len(w.Text) > 4 && w.EndsIn(PlaceEnding) { // of a place: Asian, European
				forms = append(forms, w.Text[:len(w.Text)-1], w.Text[:len(w.Text)-2])
			}
			for _, form := range forms {
				if in := q.values[key+form]; in != nil && q.mayBeValue(s) {
					found = append(found, Value{s, in})
					break
				}
			}
			key += forms[0]
		}
	}
	slices.SortStableFunc(found, func(a, b Value) int { return b.Len() - a.Len() })
	for _, v := range found {
		if !slices.ContainsFunc(q.Values, func(o Value) bool { return o.Overlaps(v.Span) }) {
			q.Values = append(q.Values, v)
		}
	}
	slices.SortFunc(q.Values, func(a, b Value) int { return a.From - b.From })
}

// mayBeValue rules out words that have a likelier use, as large tables hold almost any word.
func (q *Question) mayBeValue(s Span) bool {
	if q.Words[s.From].Quoted {
		return true
	}
	if slices.ContainsFunc(q.Names, func(n Name) bool { return n.From <= s.From && s.To <= n.To }) {
		return false
	}
	return slices.ContainsFunc(q.Words[s.From:s.To], func(w Word) bool {
		return !w.Common() && !w.Digits || w.Capital && len(w.Text) > 1
	})
}

// Where returns the places of the question's words that resemble w, allowing for other endings,
// typing errors, and names that are abbreviated or glued together.
func (q *Question) Where(w Word) (places []int) {
	for i, o := range q.Words {
		if o.Stem == w.Stem || !o.Digits && !Is(o.Text, Filler, Clause, Ask) && resembles(o, w) {
			places = append(places, i)
		}
	}
	return places
}

func resembles(asked, name Word) bool {
	a, n := asked.Stem, name.Stem
	return Akin(a, n) || asked.Capital && len(a) > 4 && len(n) > 4 && a[:4] == n[:4] ||
		len(n) == 3 && strings.HasPrefix(a, n) ||
		len(a) >= 3 && strings.HasPrefix(n, a) ||
		strings.HasSuffix(n, a) && (len(asked.Singular()) >= 4 || len(a) == 3 && len(n) >= 6 || Is(a, KeyName)) ||
		len(a) >= 5 && len(n) >= 5 && a[0] == n[0] && levenshtein.ComputeDistance(a, n) <= min(len(a), len(n))/4
}

// Echoes returns the share of words that the question has in some form.
func (q *Question) Echoes(words []Word) float64 {
	found := 0
	for _, w := range words {
		if len(q.Where(w)) > 0 {
			found++
		}
	}
	return float64(found) / float64(max(len(words), 1))
}

// shaping groups the cues that call for the same shape of query.
var shaping = [][]Cue{
	{Best, High, Low, Late, Early, Old, Young}, {High, Late}, {Low, Early}, {Common}, {Count}, {Sum}, {Average}, {Each},
	{Sort, Descending, Ascending, Alphabetical}, {Descending}, {More, AtLeast, OrMore}, {Less, AtMost, OrLess},
	{Not, OtherThan}, {Both}, {Or}, {And, Along},
}

// Skeleton returns the question's words with every table, column and value masked. The kinds of
// its cue words follow, so that a model can take a rare word for a common one of the same kind.
func (q *Question) Skeleton() (tokens []string) {
	for i := 0; i < len(q.Words); {
		token, next := q.mask(i)
		if q.Words[i].Opens {
			tokens = append(tokens, ".")
		} else if strings.Contains(q.Text[q.Words[i-1].End:q.Words[i].Start], ",") {
			tokens = append(tokens, ",")
		}
		if token != "[value]" || tokens[len(tokens)-1] != token {
			tokens = append(tokens, token)
		}
		i = next
	}
	tokens = append(tokens, ".")
	for _, cues := range shaping {
		for range q.Find(cues...) {
			tokens = append(tokens, "<"+string(cues[0])+">")
		}
	}
	return tokens
}

func (q *Question) mask(i int) (token string, next int) {
	w := q.Words[i]
	for _, v := range q.Values {
		if v.Holds(i) {
			return "[value]", v.To
		}
	}
	if at := slices.IndexFunc(q.Names, func(n Name) bool { return n.Holds(i) }); at >= 0 {
		n := q.Names[at]
		switch {
		case n.Len() == 1 && Is(w.Text, Count, Sum, Average, Sort, High, Low, Amount):
			return w.Text, i + 1
		case slices.ContainsFunc(q.Names, func(o Name) bool { return o.Span == n.Span && o.Column == nil }):
			token = "[table]"
		case n.Column.Kind == profile.Number && !q.Called(n.Column, KeyName):
			token = "[measure]"
		default:
			token = "[column]"
		}
		if q.Words[n.To-1].Plural() {
			token += "s"
		}
		return token, n.To
	}
	switch {
	case w.Quoted || w.Capital && !w.Common():
		return "[value]", i + 1
	case w.Digits:
		return "[number]", i + 1
	}
	return w.Text, i + 1
}
