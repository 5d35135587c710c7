package plan

import (
	"regexp"
	"slices"
	"strings"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltext"
)

// text writes a test on text in the most readable form that selects exactly the condition's values.
func (w *writer) text(c *reading.Condition) string {
	col := c.Column
	switch {
	case c.Verbatim:
		return w.anyOf(patterns(c.Terms), col)
	case c.Op == reading.Is && len(c.Values) == 0:
		return w.list(col, c.Terms)
	case c.Op == reading.Is || len(c.Terms) == 0:
		return w.list(col, c.Values)
	case !col.Complete:
		return w.unlisted(c)
	}
	return w.listed(c)
}

// listed seeks the terms in a column whose values are all known, and names outright any value that
// the patterns would wrongly take or leave.
func (w *writer) listed(c *reading.Condition) string {
	const fewValues, fewBytes, manyValues = 8, 400, 100
	col := c.Column
	left := make(map[string]bool, len(c.Values))
	for _, v := range c.Values {
		left[v] = true
	}
	var wanted, others []string
	cells := map[string]string{} // those that hold a term, in lower case
	sought := patterns(c.Terms)
	for _, v := range col.Values {
		lower := lowerASCII(v.Text)
		if !slices.ContainsFunc(sought, func(p pattern) bool { return strings.Contains(lower, p.text) }) {
			continue
		}
		if cells[v.Text] = lower; left[v.Text] {
			wanted = append(wanted, lower)
		} else {
			others = append(others, v.Text)
		}
	}
	plain := true
	for i := range sought {
		sought[i].word = len(sought[i].text) <= 3 && len(col.Values) > manyValues // safe also when the data grows
		sought[i].tighten(others)
	}
	sought = cover(sought, wanted)
	for _, p := range sought {
		plain = plain && !p.word && p.denials == nil
	}
	finds := func(v string) bool {
		return slices.ContainsFunc(sought, func(p pattern) bool { return p.finds(cells[v]) })
	}
	extra := slices.DeleteFunc(others, func(v string) bool { return !finds(v) })
	missed := slices.DeleteFunc(slices.Clone(c.Values), finds)
	few := len(c.Values) <= fewValues && len(strings.Join(c.Values, "")) < fewBytes
	switch {
	case len(c.Values) == 0 && len(cells) == 0:
		return w.anyOf(patterns(c.Terms[:1]), col)
	case len(c.Values) == 0:
		return w.list(col, c.Terms[:1])
	case len(sought) == 0, few && (!plain || len(extra)+len(missed) > 0 || len(sought) >= len(c.Values) && (len(sought) > 1 || len(col.Separators) == 0)):
		return w.list(col, c.Values)
	}
	test := w.anyOf(sought, col)
	if len(missed) > 0 {
		test = "(" + test + " OR " + w.list(col, missed) + ")"
	}
	if len(extra) > 0 {
		test = "(" + test + " AND " + negate(w.list(col, extra)) + ")"
	}
	return test
}

// unlisted tests a column with too many values to check a pattern against, so it takes no chances.
func (w *writer) unlisted(c *reading.Condition) string {
	const longEnough = 6 // not to turn up inside other words
	sought := patterns(c.Terms)
	for i := range sought {
		sought[i].word = len(sought[i].text) < longEnough
		for _, v := range c.Column.Values {
			if strings.Contains(v.Text, "on") || strings.Contains(v.Text, "ON") {
				sought[i].noteDenials(lowerASCII(v.Text))
			}
		}
	}
	var own []string
	for _, p := range sought {
		own = append(own, p.text)
	}
	return w.anyOf(cover(sought, own), c.Column)
}

// pattern is a lower-case spelling to seek within cells.
type pattern struct {
	text    string
	word    bool     // only as whole words
	denials []string // spellings such as "non-" + text, which do not count
}

func patterns(terms []string) []pattern {
	var out []pattern
	for _, term := range terms {
		if text := lowerASCII(term); !slices.ContainsFunc(out, func(p pattern) bool { return p.text == text }) {
			out = append(out, pattern{text: text})
		}
	}
	return out
}

// cover returns few of the patterns that between them find all the cells that any finds.
func cover(sought []pattern, cells []string) []pattern {
	reach := map[string]int{}
	for _, p := range sought {
		for _, cell := range cells {
			if p.finds(cell) {
				reach[p.text]++
			}
		}
	}
	slices.SortStableFunc(sought, func(a, b pattern) int { return reach[b.text] - reach[a.text] })
	var kept []pattern
	for _, p := range sought {
		before := len(cells)
		if cells = slices.DeleteFunc(cells, p.finds); len(cells) < before {
			kept = append(kept, p)
		}
	}
	return kept
}

// tighten makes the pattern as strict as it must be to leave the other cells alone.
func (p *pattern) tighten(others []string) {
	for _, cell := range others {
		lower := lowerASCII(cell)
		p.noteDenials(lower)
		p.word = p.word || p.finds(lower)
	}
}

var denial = regexp.MustCompile(`non[^a-z0-9|;,]{0,3}`)

func (p *pattern) noteDenials(cell string) {
	if !strings.Contains(cell, p.text) {
		return
	}
	for _, at := range denial.FindAllStringIndex(cell, -1) {
		if spelling := cell[at[0]:at[1]] + p.text; strings.HasPrefix(cell[at[0]:], spelling) && !slices.Contains(p.denials, spelling) {
			p.denials = append(p.denials, spelling)
		}
	}
}

// finds reports whether the pattern's SQL would select a lower-case cell.
func (p pattern) finds(cell string) bool {
	for _, spelling := range p.denials {
		cell = strings.ReplaceAll(cell, spelling, "")
	}
	isLetter := func(at int) bool { return at >= 0 && at < len(cell) && cell[at] >= 'a' && cell[at] <= 'z' }
	for from := 0; from < len(cell); {
		at := strings.Index(cell[from:], p.text)
		if at < 0 {
			break
		}
		if at += from; !p.word || !isLetter(at-1) && !isLetter(at+len(p.text)) {
			return true
		}
		from = at + 1
	}
	return false
}

var (
	likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
	globEscapes = strings.NewReplacer(`[`, `[[]`, `*`, `[*]`, `?`, `[?]`)
)

func (w *writer) anyOf(sought []pattern, c *profile.Column) string {
	var tests []string
	for _, p := range sought {
		cell, like := w.expr(c), " LIKE "+sqltext.String("%"+p.text+"%")
		if strings.ContainsAny(p.text, `%_`) {
			like = " LIKE " + sqltext.String("%"+likeEscapes.Replace(p.text)+"%") + ` ESCAPE '\'`
		}
		if !p.word && p.denials == nil {
			tests = append(tests, cell+like)
			continue
		}
		exact := "LOWER(" + cell + ")"
		for _, spelling := range p.denials {
			exact = "REPLACE(" + exact + ", " + sqltext.String(spelling) + ", '')"
		}
		if p.word {
			exact = "' ' || " + exact + " || ' ' GLOB " + sqltext.String("*[^a-z]"+globEscapes.Replace(p.text)+"[^a-z]*")
		} else {
			exact += like
		}
		if !c.Complete {
			exact = "(" + cell + like + " AND " + exact + ")" // the plain test is much the faster
		}
		tests = append(tests, exact)
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return "(" + strings.Join(tests, " OR ") + ")"
}

// list writes that a cell is one of values, padded or not.
func (w *writer) list(c *profile.Column, values []string) string {
	cell := w.expr(c)
	trim := c.Padding != "" && (!c.Complete || slices.ContainsFunc(values, func(v string) bool { return v != profile.Trim(v) }))
	if trim {
		cell = c.Trimmed(w.alias(c))
	}
	var literals []string
	seen := map[string]bool{}
	for _, v := range values {
		if trim {
			v = profile.Trim(v)
		}
		if !seen[v] {
			literals, seen[v] = append(literals, c.Literal(v)), true
		}
	}
	if len(literals) == 1 {
		return cell + " = " + literals[0]
	}
	return cell + " IN (" + strings.Join(literals, ", ") + ")"
}

// lowerASCII folds case as SQLite's LIKE and LOWER do.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
}
