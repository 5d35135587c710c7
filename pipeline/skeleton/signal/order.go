package signal

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/skeleton/mention"
	"trialbot/pipeline/skeleton/outline"
)

var superlatives = []mention.Cue{mention.High, mention.Low, mention.Late, mention.Early, mention.Old, mention.Young}

func (r *review) superlatives() []mention.Phrase {
	return filter(r.q.Find(superlatives...), func(p mention.Phrase) bool { return !r.inLiteral(p.From) })
}

// direction finds the lowest kept where every superlative of the question asks for the highest, or the reverse.
func (r *review) direction() {
	phrases := r.superlatives()
	if len(phrases) == 0 || r.q.Has(mention.Best, mention.Descending, mention.Ascending, mention.Not) {
		return
	}
	for _, e := range r.Extremes {
		both := slices.ContainsFunc(r.Extremes, func(o outline.Extreme) bool { return o.High != e.High && r.Text(o.Of) == r.Text(e.Of) })
		if e.Keeps && !both && !r.bounds(e) &&
			all(phrases, func(p mention.Phrase) bool { high, known := r.wantsHigh(p, e); return known && high != e.High }) {
			r.report(flaw("direction", e.Node, "The question asks for the “%s”, but the query takes the opposite end.",
				r.q.Quote(phrases[0].Span)).With(reverse(e)))
		}
	}
}

// bounds reports whether e is only a limit for other rows to pass, as in "> (SELECT MIN(…))".
func (r *review) bounds(e outline.Extreme) bool {
	return r.Clause(e.Node, e.Scope) == sqltree.InHaving ||
		slices.ContainsFunc(r.Tests, func(t outline.Test) bool { return t.Sub == e.Scope.Stmt && t.Op != ast.OpEq })
}

// wantsHigh says which end of e a superlative means, if it can apply to e at all.
func (r *review) wantsHigh(p mention.Phrase, e outline.Extreme) (high, known bool) {
	if sqltree.Call(e.Of, "count") != nil {
		return mention.Is(p.Text, mention.High), mention.Is(p.Text, mention.High, mention.Low)
	}
	ref := only(r.RefsIn(e.Of))
	if _, computed := e.Of.(*ast.BinaryExpr); ref == nil || computed {
		return false, false
	}
	switch c := ref.Column; {
	case c.Kind == profile.Date || r.q.Called(c, mention.TimeName) && c.Min >= 1000:
		return mention.Is(p.Text, mention.Late, mention.Young), !mention.Is(p.Text, mention.High, mention.Low)
	case r.q.Called(c, mention.AgeName):
		return mention.Is(p.Text, mention.High, mention.Old), !mention.Is(p.Text, mention.Late, mention.Early)
	case yearly(c): // the lowest year is the longest ago
		return mention.Is(p.Text, mention.Late, mention.Young), mention.Is(p.Text, mention.Late, mention.Early, mention.Old, mention.Young)
	default: // the highest rank has the lowest number
		return mention.Is(p.Text, mention.High), mention.Is(p.Text, mention.High, mention.Low) && !r.q.Called(c, mention.RankName)
	}
}

func reverse(e outline.Extreme) sqltree.Edit {
	if call, ok := e.Node.(*ast.FuncCall); ok {
		return sqltree.Replace(call.Name, map[bool]string{true: "MIN", false: "MAX"}[e.High])
	}
	term := e.Node.(*ast.OrderingTerm)
	return sqltree.Edit{Start: term.Expr.End(), End: term.End(), Text: map[bool]string{true: " ASC", false: " DESC"}[e.High]}
}

// sortOrder finds an order that was asked for but is missing or reversed.
func (r *review) sortOrder() {
	down, up := r.q.Find(mention.Descending), r.q.Find(mention.Ascending)
	if len(down) == 0 && len(up) == 0 {
		up = r.q.Find(mention.Alphabetical)
	}
	asked := only(slices.Concat(down, up))
	if asked.Len() == 0 {
		return
	}
	sorts := filter(r.Extremes, func(e outline.Extreme) bool { _, term := e.Node.(*ast.OrderingTerm); return term })
	if len(sorts) == 0 {
		r.report(flaw("sort-order", r.Top.Select, "The question asks for an order (“%s”), but nothing is sorted.", r.q.Quote(asked.Span)))
		return
	}
	// Ascending age is descending date of birth.
	if e := only(sorts); e.Node != nil && !e.Keeps && e.High != (len(down) > 0) && len(e.Scope.Select.OrderBy) == 1 &&
		all(r.RefsIn(e.Of), func(ref *sqltree.Ref) bool { return ref.Column.Kind != profile.Date || r.named(ref.Column) }) {
		r.report(flaw("sort-order", e.Node, "The question asks for “%s”, but the query sorts the other way.",
			r.q.Quote(asked.Span)).With(reverse(e)))
	}
}

// rankedBy finds the extreme of one column taken where the question asks for that of another.
func (r *review) rankedBy() {
	p, e := only(r.superlatives()), only(r.Extremes)
	if p.Len() == 0 || e.Node == nil || r.Column(e.Of) == nil {
		return
	}
	c := r.Column(e.Of)
	f := flaw("ranked-by", e.Node, "The question asks for the “%s”, but the query goes by %s.", r.q.Quote(p.Span), c.Label())
	if mention.Is(p.Text, mention.Old, mention.Young, mention.Recent) {
		if !r.timed(c) && c.Kind == profile.Number && !r.Keys.identifies(c) && slices.ContainsFunc(c.Table.Columns, r.timed) {
			r.report(f)
		}
		return
	}
	if r.spells(c, mention.Span{To: p.To + 1}) || r.spells(c, mention.Span{To: p.To + 2}) {
		return
	}
	for _, n := range r.q.Names {
		if n.From == p.To && n.Table == c.Table && n.Column != nil && n.Column.Kind == profile.Number && n.Column != c &&
			!r.spells(c, n.Span) && !r.namesTable(n.Span) {
			if source := r.Ref(e.Of).Source; source != nil && source.Table != nil &&
				e.Scope == r.Top { // what a subquery is compared with would be wrong too
				f = f.With(sqltree.Replace(e.Of, qualified(source, n.Column)))
			}
			r.report(f)
			return
		}
	}
	// A name or an id has no size.
	words := c.Kind != profile.Number && len(c.Values) > 0 && !strings.ContainsAny(c.Values[0].Text, "0123456789")
	if (words || r.Keys.identifies(c) && !r.timed(c)) && e.Keeps && mention.Is(p.Text, mention.High, mention.Low) &&
		!r.q.Has(mention.Alphabetical) {
		r.report(f)
	}
}

// timed reports whether c may say when something happened or how old it is.
func (r *review) timed(c *profile.Column) bool {
	return c.Kind == profile.Date || yearly(c) || r.q.Called(c, mention.TimeName) || r.q.Marked(c, mention.TimeName) ||
		r.q.Marked(c, mention.AgeName)
}

func yearly(c *profile.Column) bool { return c.Min >= 1000 && c.Max <= 2100 }

// missingExtreme finds a superlative in the question that the query has nothing for.
func (r *review) missingExtreme() {
	phrases := filter(r.superlatives(), func(p mention.Phrase) bool {
		return !mention.Is(p.Text, mention.Late, mention.Early) && !r.inUsedName(p.From)
	})
	if len(phrases) > 0 && len(r.Extremes) == 0 {
		r.report(flaw("missing-extreme", r.Top.Select, "The question asks for the “%s”, but nothing is sorted or compared.",
			r.q.Quote(phrases[0].Span)))
	}
}

// unaskedExtreme finds a result cut to its first row although the question singles out none.
func (r *review) unaskedExtreme() {
	limit := r.Top.Select.Limit
	if limit == nil {
		return
	}
	count, _ := r.Constant(limit.Count)
	ranks := r.q.MayHave(superlatives...) || r.q.MayHave(mention.Best, mention.Common, mention.More, mention.Less, mention.AtMost) ||
		slices.ContainsFunc(r.q.Words, func(w mention.Word) bool { return w.EndsIn(mention.SuperlativeEnding) })
	if ranks && len(r.Extremes) > 0 || len(r.placesOf(count)) > 0 {
		return
	}
	if drop := (sqltree.Edit{Start: limit.Pos(), End: limit.End()}); r.changes([]sqltree.Edit{drop}) {
		r.report(flaw("unasked-limit", limit, "The query cuts the answer short with %s, which the question does not ask for.",
			r.Text(limit)))
	}
}

// comparisons finds a number that the question and the query compare in different ways.
func (r *review) comparisons() {
	signs := map[ast.Operator]string{ast.OpGt: ">", ast.OpGe: ">=", ast.OpLt: "<", ast.OpLe: "<="}
	for _, t := range r.Tests {
		test, ok := t.Node.(*ast.BinaryExpr)
		if !ok || len(t.Values) != 1 || test.Op != t.Op || t.Subject != test.X || t.Op == ast.OpNe ||
			r.q.Has(mention.Not, mention.OtherThan) || r.Negates() {
			continue
		}
		places := r.placesOf(t.Values[0])
		if len(places) != 1 || len(filter(r.Tests, func(o outline.Test) bool {
			return len(o.Values) > 0 &&
				o.Values[0].Value == t.Values[0].Value
		})) > 1 {
			continue
		}
		if phrase, want := r.comparisonAt(places[0]); want != ast.OpNone && want != t.Op {
			r.report(gap("comparison", t.Node, "The question says “%s”, but the query tests %s.", r.q.Quote(phrase), r.Text(t.Node)).
				With(sqltree.Edit{Start: test.X.End(), End: test.Y.Pos(), Text: " " + signs[want] + " "}))
		}
	}
}

// comparisonAt returns the comparison that the question puts directly around word i.
func (r *review) comparisonAt(i int) (mention.Span, ast.Operator) {
	for _, c := range []struct {
		cue   mention.Cue
		op    ast.Operator
		after bool
	}{
		{mention.OrMore, ast.OpGe, true}, {mention.OrLess, ast.OpLe, true},
		{mention.AtLeast, ast.OpGe, false}, {mention.AtMost, ast.OpLe, false}, {mention.More, ast.OpGt, false}, {mention.Less, ast.OpLt, false},
	} {
		for _, p := range r.q.Find(c.cue) {
			if c.after && p.From > i && (p.From == i+1 || p.From == i+2 && r.q.Words[i+1].Number == 0) || !c.after && p.To == i {
				return mention.Span{From: min(i, p.From), To: max(i+1, p.To)}, c.op
			}
		}
	}
	return mention.Span{}, ast.OpNone
}
