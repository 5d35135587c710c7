package ground

import (
	"slices"
	"strings"

	"trialbot/internal/glossary"
)

// completeEllipses reads "phase 2 or 3" as "phase 2 or phase 3", "BRAF and MEK inhibitors" as two
// inhibitors, and "same for 057" as the name in the earlier question with a new number.
func (p *parser) completeEllipses() {
	p.readDuals()
	isLink := tagged(or, and, slash, pause, versus, plus, to)
	for i, t := range p.tokens {
		if len(glossary.Split(t.text)) != 1 || t.quoted || t.isFound() || t.known() && t.number == "" && !t.isValue() && !isRoman(t.text) {
			continue
		}
		next := p.at(i + 1)
		hasUnit := next.names((*column).isNumber) && !next.is(after) || next.is(orMore, orLess, period)
		if t.number != "" && (hasUnit || next.key == "+" && next.start == t.end && !p.at(i+2).isValue()) {
			continue
		}
		var phrases []string
		if before := p.seek(i-1, -1, isLink); before < i-1 && p.at(before).isValue() && !p.isRange(before, i) {
			phrases = append(phrases, withLastWord(p.at(before).full, t.text))
		}
		if after := p.seek(i+1, 1, isLink); after > i+1 && p.at(after).isFound() && t.number == "" {
			if words := glossary.Split(p.at(after).text); len(words) > 1 {
				phrases = append(phrases, t.text+" "+p.at(after).text[words[len(words)-1].Start:])
			}
		}
		if p.earlier != nil && (t.number != "" || isRoman(t.text)) && p.at(i-1).is(swap, during, and, only) {
			for _, leaf := range p.earlier.Where.Leaves() {
				if leaf.Bound == "" {
					phrases = append(phrases, withLastWord(leaf.Phrase, t.text))
				}
			}
		}
		if t.hasRole("biomarker") && (p.at(i-1).is(plus, slash, with) || next.is(plus, slash) && p.at(i+2).isValue()) && p.partners() > 0 {
			phrases = append(phrases, t.text+" inhibitor") // "BRAF/MEK + IO"
		}
		for _, phrase := range phrases {
			if whole, _ := p.Reader.tokens(phrase); len(whole) == 1 && len(whole[0].values) > 0 && phrase != t.text {
				*t = token{text: t.text, full: phrase, key: whole[0].key, start: t.start, end: t.end, values: whole[0].values}
				break
			}
		}
	}
}

// isFound reports whether the token is a value that the table holds.
func (t *token) isFound() bool {
	return slices.ContainsFunc(t.values, func(v *value) bool { return len(v.matches) > 0 })
}

// isRange reports whether tokens i and j are the ends of a range with something between them, as in "phase 1-3".
func (p *parser) isRange(i, j int) bool {
	if !p.any(i, j, tagged(dash, to)) {
		return false
	}
	words := glossary.Split(p.at(i).full)
	from, to := words[len(words)-1].Key, p.at(j).key
	return !slices.Contains([]string{"#1#2", "#2#3", "#3#4", "iii", "iiiii", "iiiiv"}, from+to)
}

func isRoman(text string) bool {
	return len(text) <= 3 && strings.Trim(strings.ToLower(text), "iv") == ""
}

// withLastWord returns phrase with its last word replaced, or "" if it has only one.
func withLastWord(phrase, word string) string {
	words := glossary.Split(phrase)
	if len(words) < 2 {
		return ""
	}
	return phrase[:words[len(words)-2].End] + " " + word
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// dualPrefix begins the glossary's name for two drugs of one class given together.
const dualPrefix = "dual "

func (t *token) isDual() bool {
	return slices.ContainsFunc(t.values, func(v *value) bool { return v.concept != nil && strings.HasPrefix(v.concept.Name, dualPrefix) })
}

// readDuals reads "ICI plus another ICI" as one concept, since each half alone would say nothing.
func (p *parser) readDuals() {
	for i := 0; i < len(p.tokens); i++ {
		first := p.tokens[i]
		if len(first.values) == 0 || first.values[0].concept == nil || first.values[0].concept.Kind != classKind {
			continue
		}
		j := p.seek(i+1, 1, func(t *token) bool {
			return t.is(plus, with, and, slash, article, after, another) || t.concept(combinationConcept)
		})
		name := first.values[0].concept.Name
		if !p.at(j).concept(name) || !p.any(i, j, tagged(plus, with, and, slash)) {
			continue
		}
		joined := &token{text: p.phrase(i, j), start: first.start, end: p.at(j).end}
		if dual := p.conceptNamed(glossary.Key(dualPrefix + name)); dual != nil {
			joined.values = []*value{dual}
		}
		p.tokens = slices.Replace(p.tokens, i, j+1, joined)
	}
}
