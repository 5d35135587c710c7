package signal

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltext"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/skeleton/mention"
	"trialbot/pipeline/skeleton/outline"
)

// yesOf returns the value that means yes, if c holds just a yes and a no.
func yesOf(c *profile.Column) string {
	if len(c.Values) != 2 || c.Distinct != 2 {
		return ""
	}
	for i, v := range c.Values {
		yes, no := mention.Fold(v.Text), mention.Fold(c.Values[1-i].Text)
		if mention.Is(yes, mention.Yes) && mention.Is(no, mention.Nothing) {
			return v.Text
		}
	}
	return ""
}

// missingFlag finds a yes-or-no column that the question names and the query ignores.
func (r *review) missingFlag() {
	for _, t := range r.tables() {
		for _, c := range t.Columns {
			words := filter(r.q.Own(c), func(w mention.Word) bool { return !mention.Is(w.Text, mention.FlagName) })
			if yesOf(c) == "" || len(words) == 0 || r.ShowsAll() || slices.Contains(r.columns(), c) || r.q.Echoes(words) < 1 ||
				!slices.ContainsFunc(r.q.Where(words[0]), r.spare) {
				continue
			}
			f := gap("missing-flag", r.Top.Select, "The question says “%s”, but the query does not test %s.",
				r.q.Words[r.q.Where(words[0])[0]].Text, c.Label())
			if !r.q.Has(mention.Not, mention.OtherThan) {
				f = f.With(r.requireEverywhere(c, c.Literal(yesOf(c)))...)
			}
			r.report(f)
			return
		}
	}
}

// requireEverywhere returns the edits that make each SELECT which reads c's table require a value of c.
func (r *review) requireEverywhere(c *profile.Column, literal string) (edits []sqltree.Edit) {
	for _, s := range r.Scopes {
		for _, source := range s.Sources {
			if source.Table == c.Table {
				edits = append(edits, s.AddCondition(qualified(source, c)+" = "+literal)...)
			}
		}
	}
	return edits
}

// unaskedFlag finds a test of a column whose name says what its yes means, when the question does not say that.
func (r *review) unaskedFlag() {
	for _, t := range r.Tests {
		c := r.Column(t.Subject)
		if c == nil || len(t.Values) != 1 || yesOf(c) == "" || r.named(c) || slices.Contains(r.Grounded, c) ||
			!r.q.Marked(c, mention.FlagName) {
			continue
		}
		if drop, ok := r.DropCondition(t.Node); ok && r.changes([]sqltree.Edit{drop}) {
			r.report(gap("unasked-flag", t.Node, "The query requires %s, which the question does not mention.", r.Text(t.Node)))
			return
		}
	}
}

// otherValue finds a stored value tested in the place of the one that the question spells out.
func (r *review) otherValue() {
	for _, t := range r.Tests {
		c := r.Column(t.Subject)
		if _, plain := t.Node.(*ast.BinaryExpr); !plain || c == nil || len(t.Values) != 1 || t.Values[0].Number {
			continue
		}
		given := t.Values[0]
		names := func(v mention.Value, text string) bool {
			return slices.ContainsFunc(v.In, func(s mention.Stored) bool { return mention.Fold(s.Text) == mention.Fold(text) })
		}
		if slices.ContainsFunc(r.q.Values, func(v mention.Value) bool { return names(v, given.Value) }) ||
			!slices.ContainsFunc(c.Values, func(v profile.Value) bool { return v.Text == given.Value }) {
			continue
		}
		for _, v := range r.q.Values {
			meant := only(filter(v.In, func(s mention.Stored) bool { return s.Column == c }))
			if meant.Column == nil || !r.plainly(v) && v.Len() < 2 ||
				slices.ContainsFunc(r.Literals(), func(l sqltree.Literal) bool { return names(v, l.Value) }) ||
				r.q.Echoes(mention.Split(given.Value)) == 1 && len(given.Value) > len(meant.Text) ||
				len(given.Value) > 3 && r.q.Echoes(mention.Split(given.Value)) == 0 && r.abbreviates(given.Value) {
				continue
			}
			r.report(gap("other-value", given.Node, "The question says “%s”, but the query looks for “%s”.",
				r.q.Quote(v.Span), given.Value).
				With(sqltree.Replace(given.Node, sqltext.String(meant.Text))))
			return
		}
	}
}

// abbreviates reports whether value begins like a word that the query has no other use for.
func (r *review) abbreviates(value string) bool {
	for i, w := range r.q.Words {
		if r.spare(i) && len(w.Text) > 2 && strings.HasPrefix(mention.Fold(value), w.Text[:3]) &&
			!slices.ContainsFunc(r.q.Values, func(v mention.Value) bool { return v.Holds(i) }) {
			return true
		}
	}
	return false
}

// patternEnds finds a LIKE pattern that is tied to the wrong end of the text.
func (r *review) patternEnds() {
	likes := filter(r.Tests, func(t outline.Test) bool { _, like := t.Node.(*ast.LikeExpr); return like && len(t.Values) == 1 })
	phrase := only(r.q.Find(mention.Contains, mention.Starts, mention.Ends))
	if len(likes) != 1 || phrase.Len() == 0 {
		return
	}
	given := likes[0].Values[0]
	want := strings.Trim(given.Value, "%")
	if !mention.Is(phrase.Text, mention.Starts) {
		want = "%" + want
	}
	if !mention.Is(phrase.Text, mention.Ends) {
		want += "%"
	}
	if want != given.Value && strings.Contains(given.Value, "%") {
		r.report(gap("pattern-ends", given.Node, "The question says “%s”, which the pattern %s does not.",
			r.q.Quote(phrase.Span), r.Text(given.Node)).
			With(sqltree.Replace(given.Node, sqltext.String(want))))
	}
}

// keyAsQuantity finds "more than two X" answered by comparing X's id with two.
func (r *review) keyAsQuantity() {
	for _, t := range r.Tests {
		c := r.Column(t.Subject)
		if c == nil || len(t.Values) != 1 || !r.Keys.identifies(c) || !r.q.Called(c, mention.KeyName) || t.Op == ast.OpNe {
			continue
		}
		places := r.placesOf(t.Values[0])
		if len(places) > 0 && all(places, func(i int) bool {
			_, op := r.comparisonAt(i)
			return i+1 < len(r.q.Words) && !r.afterComma(i+1) && !r.q.Words[i+1].Opens &&
				slices.ContainsFunc(r.q.Names, func(n mention.Name) bool {
					return n.From == i+1 && n.Column == nil && (op != ast.OpNone || r.q.Words[n.To-1].Plural())
				})
		}) {
			r.report(flaw("key-as-quantity", t.Node, "The question gives a number of things, but %s compares their id with it.",
				r.Text(t.Node)))
			return
		}
	}
}
