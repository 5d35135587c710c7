package plan

import (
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
		return w.anyOf(patterns(c.Terms, false), col)
	case c.Op == reading.Is && len(c.Values) == 0:
		return w.list(col, c.Terms)
	case c.Op == reading.Is || len(c.Terms) == 0:
		return w.list(col, c.Values)
	case !col.Complete:
		return w.unlisted(c)
	}
	sought := patterns(c.Terms, false)
	wanted := make(map[string]bool, len(c.Values))
	for _, v := range c.Values {
		wanted[v] = true
	}
	var extra []string
	found := 0
	for _, v := range col.Values {
		lower := lowerASCII(v.Text)
		caught := false
		for i := range sought {
			p := &sought[i]
			if !strings.Contains(lower, p.text) {
				continue
			}
			// A term that also stands within other words is sought as a word.
			p.word = p.word || !wanted[v.Text]
			caught = caught || wanted[v.Text]
		}
		if caught {
			found++
		}
	}
	if len(sought) > 1 && len(sought) >= len(c.Values) && col.Kind == profile.Category && len(c.Values) > 0 {
		return w.list(col, c.Values)
	}
	if !slices.ContainsFunc(sought, func(p pattern) bool { return p.word }) && found == len(wanted) {
		return w.anyOf(sought, col)
	}
	if len(c.Values) == 0 {
		return w.list(col, c.Terms[:1])
	}
	const fewValues, fewBytes = 8, 400
	if len(c.Values) <= fewValues && len(strings.Join(c.Values, "")) < fewBytes {
		return w.list(col, c.Values)
	}
	sought = widen(sought, c.Terms)
	var missed []string
	for _, v := range col.Values {
		lower := lowerASCII(v.Text)
		switch caught := slices.ContainsFunc(sought, func(p pattern) bool { return p.finds(lower) }); {
		case caught && !wanted[v.Text]:
			extra = append(extra, v.Text)
		case !caught && wanted[v.Text]:
			missed = append(missed, v.Text)
		}
	}
	if len(extra) >= len(c.Values) || len(missed) == len(c.Values) {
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
	sought := patterns(c.Terms, true)
	for i := range sought {
		p := &sought[i]
		p.word = len(p.text) < longEnough
		p.denied = slices.ContainsFunc(c.Column.Values, func(v profile.Value) bool { return isDenied(lowerASCII(v.Text), p.text) })
	}
	return w.anyOf(sought, c.Column)
}

// pattern is a lower-case spelling to seek within cells.
type pattern struct {
	text   string
	word   bool // only as whole words
	denied bool // not where it follows "non"
}

// patterns returns the terms to seek, without those that hold another, unless keepAll.
func patterns(terms []string, keepAll bool) []pattern {
	var out []pattern
	for _, term := range terms {
		text := lowerASCII(term)
		covered := !keepAll && slices.ContainsFunc(terms, func(o string) bool { return len(o) < len(term) && strings.Contains(text, lowerASCII(o)) })
		if !covered && !slices.ContainsFunc(out, func(p pattern) bool { return p.text == text }) {
			out = append(out, pattern{text: text})
		}
	}
	return out
}

// widen adds back the terms that were covered only by a pattern that is now sought as a word.
func widen(sought []pattern, terms []string) []pattern {
	for _, term := range terms {
		if text := lowerASCII(term); !slices.ContainsFunc(sought, func(p pattern) bool { return p.finds(text) }) {
			sought = append(sought, pattern{text: text, word: true})
		}
	}
	return sought
}

var denials = []string{"non-", "non ", "non_"}

func isDenied(cell, text string) bool {
	return strings.Contains(cell, "non") && slices.ContainsFunc(denials, func(d string) bool { return strings.Contains(cell, d+text) })
}

// finds reports whether the pattern's SQL would select a lower-case cell.
func (p pattern) finds(cell string) bool {
	isLetter := func(at int) bool { return at >= 0 && at < len(cell) && cell[at] >= 'a' && cell[at] <= 'z' }
	for from := 0; ; {
		at := strings.Index(cell[from:], p.text)
		if at < 0 {
			return false
		}
		if at += from; !p.word || !isLetter(at-1) && !isLetter(at+len(p.text)) {
			return true
		}
		from = at + 1
	}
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
		if !p.word && !p.denied {
			tests = append(tests, cell+like)
			continue
		}
		exact := "LOWER(" + cell + ")"
		for _, d := range denials {
			if p.denied {
				exact = "REPLACE(" + exact + ", " + sqltext.String(d+p.text) + ", '')"
			}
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
