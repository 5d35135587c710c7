package retrieval

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// wordIndex scores entries by the cosine of their words, each weighted by its rarity.
type wordIndex struct {
	ids      map[string]int
	postings [][]int32 // for each word, the entries that have it
	lengths  []float32 // of each entry's vector
	scores   []float32 // scratch
}

func words(text string) []string {
	list := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, w := range list {
		if len(w) > 3 {
			list[i] = strings.TrimSuffix(w, "s")
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// weight is the square of a word's inverse frequency.
func (x *wordIndex) weight(entriesWithIt int) float32 {
	idf := math.Log(1 + float64(len(x.lengths))/float64(max(1, entriesWithIt)))
	return float32(idf * idf)
}

func (x *wordIndex) extend(entries []entry) {
	if x.ids == nil {
		x.ids = map[string]int{}
	}
	for i := len(x.lengths); i < len(entries); i++ {
		for _, w := range words(entries[i].text) {
			id, ok := x.ids[w]
			if !ok {
				id = len(x.postings)
				x.ids[w], x.postings = id, append(x.postings, nil)
			}
			x.postings[id] = append(x.postings[id], int32(i))
		}
	}
	x.lengths, x.scores = make([]float32, len(entries)), make([]float32, len(entries))
	for _, posting := range x.postings {
		spread(x.lengths, posting, x.weight(len(posting)))
	}
	for i, squared := range x.lengths {
		x.lengths[i] = float32(math.Sqrt(float64(squared)))
	}
}

func spread(sums []float32, posting []int32, weight float32) {
	for _, i := range posting {
		sums[i] += weight
	}
}

func (x *wordIndex) search(entries []entry, query string, offer func(entry int, score float32)) {
	if len(x.lengths) < len(entries) {
		x.extend(entries)
	}
	clear(x.scores)
	var squared float32
	for _, w := range words(query) {
		var posting []int32
		if id, ok := x.ids[w]; ok {
			posting = x.postings[id]
		}
		weight := x.weight(len(posting))
		squared += weight
		spread(x.scores, posting, weight)
	}
	length := float32(math.Sqrt(float64(squared)))
	for i, score := range x.scores {
		if score > 0 {
			offer(i, score/(length*x.lengths[i]))
		}
	}
}
