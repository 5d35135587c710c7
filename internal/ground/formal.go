package ground

import (
	"regexp"
	"slices"
	"strings"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// formal reads conditions in the exact form in which explanations are written, such as
//
//	Phase is "Phase 3" and (Regimen never contains "placebo" or Year is at least 2020)
//
// Nothing in it is interpreted, so an explanation can be edited and asked again.
type formal struct {
	*lexicon
	rest string
}

var formalStart = regexp.MustCompile(`(?i)\bwhere `)

// offerFormal makes one token of each formal condition, and returns their spans.
func (s *segmenter) offerFormal() (forced [][2]int) {
	done := 0
	for _, at := range formalStart.FindAllStringIndex(s.text, -1) {
		if at[0] < done {
			continue
		}
		f := &formal{lexicon: s.lexicon, rest: s.text[at[1]:]}
		cond := f.junction(reading.Or)
		end := len(s.text) - len(f.rest)
		if cond == nil || strings.Trim(f.rest, " ?.") != "" && !f.take(",") && !f.take("by") {
			continue
		}
		i := slices.IndexFunc(s.words, func(w glossary.Word) bool { return w.Start >= at[1] })
		j := i
		for j < len(s.words) && s.words[j].End <= end {
			j++
		}
		*s.offer(i, j) = token{text: s.text[at[1]:end], start: at[1], end: end, terms: []Term{{Condition: cond}}}
		forced, done = append(forced, [2]int{i, j}), end
	}
	return forced
}

// take consumes the words, if they come next.
func (f *formal) take(words string) bool {
	rest := strings.TrimLeft(f.rest, " ")
	if len(rest) < len(words) || !strings.EqualFold(rest[:len(words)], words) {
		return false
	}
	if rest = rest[len(words):]; rest != "" && !strings.ContainsAny(rest[:1], ` "(),?.`) && !strings.ContainsAny(words, "(),") {
		return false
	}
	f.rest = rest
	return true
}

func (f *formal) junction(op reading.Op) *reading.Condition {
	var parts []*reading.Condition
	for more := true; more; more = f.take(string(op)) {
		var part *reading.Condition
		if op == reading.Or {
			part = f.junction(reading.And)
		} else {
			part = f.operand()
		}
		if part == nil {
			return nil
		}
		parts = append(parts, part)
	}
	if op == reading.Or {
		return reading.Any(parts...)
	}
	return reading.All(parts...)
}

func (f *formal) operand() *reading.Condition {
	for opening, op := range map[string]reading.Op{"(": "", "not (": reading.Not, "in no row (": reading.Never, "in some row (": reading.Ever} {
		if f.take(opening) {
			inner := f.junction(reading.Or)
			switch {
			case inner == nil || !f.take(")"):
				return nil
			case op == "":
				return inner
			}
			return wrap(op, inner)
		}
	}
	return f.claim()
}

func (f *formal) claim() *reading.Condition {
	c := f.column()
	if c == nil {
		return nil
	}
	// The longest wording comes first, since "is" begins "is not".
	for _, verb := range []reading.Verb{
		reading.VerbHasWord, reading.VerbContains, reading.VerbIncludes, reading.VerbStartsWith, reading.VerbEndsWith, reading.VerbIs,
	} {
		for i, words := range []string{verb.Never, verb.Not, verb.Yes} {
			if !f.take(words) {
				continue
			}
			cond := f.objects(c, verb)
			switch {
			case cond == nil:
			case i < 2:
				cond = wrap([]reading.Op{reading.Never, reading.Not}[i], cond)
			case f.take("in some row"):
				cond = wrap(reading.Ever, cond)
			}
			return cond
		}
	}
	return nil
}

// column consumes the longest label that comes next, unless two columns have it.
func (f *formal) column() *column {
	var found []*column
	start, shortest := f.rest, f.rest
	for source, c := range f.byName {
		if f.rest = start; !f.take(source.Label()) && !f.take(source.Table.Noun+"'s "+source.Label()) {
			continue
		}
		if len(f.rest) < len(shortest) {
			found, shortest = nil, f.rest
		}
		if len(f.rest) == len(shortest) {
			found = addOnce(found, c)
		}
	}
	if f.rest = shortest; len(found) != 1 {
		return nil
	}
	return found[0]
}

var (
	formalText  = regexp.MustCompile(`^ *"((?:[^"]|"")*)"`)
	formalBound = regexp.MustCompile(`^ *(-?\d[\d-]*(?:\.\d+)?)`)
)

func (f *formal) objects(c *column, verb reading.Verb) *reading.Condition {
	if verb == reading.VerbIs && f.take("blank") {
		return &reading.Condition{Op: reading.Blank, Column: c.Column}
	}
	var parts []*reading.Condition
	for rest := f.rest; ; {
		m := formalText.FindStringSubmatch(rest)
		if m == nil {
			break
		}
		f.rest = rest[len(m[0]):]
		parts = append(parts, f.textTest(c, verb, strings.ReplaceAll(m[1], `""`, `"`)))
		var more bool
		if rest, more = strings.CutPrefix(f.rest, " or"); !more {
			break
		}
	}
	if parts != nil || verb != reading.VerbIs || c.isText() {
		return reading.Any(parts...)
	}
	return f.comparison(c)
}

func (f *formal) comparison(c *column) *reading.Condition {
	tests, start := reading.NumberTests, f.rest
	if c.Kind == profile.Date || c.years && (strings.HasPrefix(start, " after") || strings.HasPrefix(start, " before")) {
		tests = reading.DateTests
	}
	for _, op := range []reading.Op{reading.Less, reading.AtMost, reading.Greater, reading.AtLeast, reading.Equal} {
		before, after, _ := strings.Cut(tests[op], "%")
		if f.rest = start; before != "" && !f.take(strings.TrimSpace(before)) && op != reading.Equal {
			continue
		}
		if m := formalBound.FindStringSubmatch(f.rest); m != nil {
			if f.rest = f.rest[len(m[0]):]; after == "" || f.take(strings.TrimSpace(after)) {
				return &reading.Condition{Op: op, Column: c.Column, Bound: m[1]}
			}
		}
	}
	return nil
}

func (f *formal) textTest(c *column, verb reading.Verb, text string) *reading.Condition {
	if verb == reading.VerbIs || verb == reading.VerbContains {
		return c.literal(text, verb == reading.VerbContains)
	}
	lower := strings.ToLower(text)
	word := regexp.MustCompile(`(^|[^a-z])` + regexp.QuoteMeta(strings.ToValidUTF8(lower, "?")) + `($|[^a-z])`)
	cond := &reading.Condition{Op: reading.Has, Column: c.Column, Terms: []string{text}}
	for _, v := range c.Values {
		cell := strings.ToLower(profile.Trim(v.Text))
		if verb == reading.VerbHasWord && word.MatchString(cell) || verb == reading.VerbIncludes && slices.Contains(c.Items(cell), lower) ||
			verb == reading.VerbStartsWith && strings.HasPrefix(cell, lower) || verb == reading.VerbEndsWith && strings.HasSuffix(cell, lower) {
			cond.Values = append(cond.Values, v.Text)
		}
	}
	cond.Core = cond.Values
	return cond
}
