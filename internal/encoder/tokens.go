package encoder

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxTokens   = 256
	longestWord = 100 // a longer one is unknown
)

var special = regexp.MustCompile(`\[(?:CLS|SEP|PAD|UNK|MASK)\]`)

// Tokens returns the ids of BERT's uncased WordPiece tokens in text, between [CLS] and [SEP].
func (e *Encoder) Tokens(text string) []int {
	ids := []int{e.vocab["[CLS]"]}
	specials := special.FindAllString(text, -1)
	for i, plain := range special.Split(text, -1) {
		for _, word := range splitWords(plain) {
			ids = e.appendPieces(ids, word)
		}
		if i < len(specials) {
			ids = append(ids, e.vocab[specials[i]])
		}
	}
	return append(ids[:min(len(ids), maxTokens-1)], e.vocab["[SEP]"])
}

// splitWords folds case and accents, and makes a word of each punctuation mark and ideograph.
func splitWords(text string) []string {
	var b strings.Builder
	for _, r := range norm.NFD.String(text) {
		switch {
		case r == '\t', r == '\n', r == '\r':
			b.WriteByte(' ')
		case r == utf8.RuneError, unicode.In(r, unicode.C, unicode.Mn):
		case unicode.IsPunct(r), r < utf8.RuneSelf && unicode.IsSymbol(r), unicode.Is(ideographs, r):
			b.WriteString(" " + string(r) + " ")
		default:
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(b.String())
}

// ideographs is BERT's own list, which is narrower than Unicode's Han.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x3400, Hi: 0x4DBF, Stride: 1}, {Lo: 0x4E00, Hi: 0x9FFF, Stride: 1}, {Lo: 0xF900, Hi: 0xFAFF, Stride: 1}},
	R32: []unicode.Range32{{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1}, {Lo: 0x2A700, Hi: 0x2CEAF, Stride: 1}, {Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1}},
}

// appendPieces takes the longest known piece of word again and again. If that fails, all of it is unknown.
func (e *Encoder) appendPieces(ids []int, word string) []int {
	before := len(ids)
	for prefix := ""; word != ""; prefix = "##" {
		end := len(word)
		if utf8.RuneCountInString(word) > longestWord {
			end = 0
		}
		for ; end > 0; end-- {
			if id, ok := e.vocab[prefix+word[:end]]; ok {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:before], e.vocab["[UNK]"])
		}
		word = word[end:]
	}
	return ids
}
