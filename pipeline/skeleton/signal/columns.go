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

// named reports whether the question has any word of c's name.
func (r *review) named(c *profile.Column) bool { return r.q.Echoes(r.q.Own(c)) > 0 }

// unusedColumn finds a column that the question names and the query never uses.
func (r *review) unusedColumn() {
	if r.ShowsAll() {
		return
	}
	for _, n := range r.q.Names {
		rivals := filter(r.q.Names, func(o mention.Name) bool { return o.Span == n.Span })
		if slices.ContainsFunc(rivals, func(o mention.Name) bool { return o.Column == nil || r.usesKin(o.Column) }) ||
			r.accounted(n.Span) || !r.requested(n) {
			continue
		}
		near := only(filter(rivals, func(o mention.Name) bool { return r.sourceOf(o.Table) != nil }))
		f := flaw("unused-column", r.Top.Select.Columns[0], "The question asks about “%s”, but the query does not use %s.",
			r.q.Quote(n.Span), fullLabel(n.Column))
		if near.Column != nil && len(r.Root.Ops) == 0 {
			f = f.With(r.show(near)...)
		}
		r.report(f)
		return
	}
}

func (r *review) usesKin(c *profile.Column) bool {
	return slices.ContainsFunc(r.columns(), func(o *profile.Column) bool { return r.Keys.related(o, c) || o.Original() == c.Original() })
}

// accounted reports whether the query has another use for the words of s.
func (r *review) accounted(s mention.Span) bool {
	for i := s.From; i < s.To; i++ {
		if !r.q.Words[i].Common() && !r.inUsedName(i) && !r.inLiteral(i) {
			return false
		}
	}
	return true
}

// requested reports whether n stands in a list of things to show, and surely means its column.
func (r *review) requested(n mention.Name) bool {
	words := r.q.Words
	if n.To < len(words) && !words[n.To].Common() && !words[n.To].Opens && !r.afterComma(n.To) && r.inUsedName(n.To) {
		return false // it only describes the next word
	}
	unasked := slices.ContainsFunc(r.Top.Outputs, func(o sqltree.Output) bool { return o.Column != nil && !r.named(o.Column) })
	if !slices.Contains(r.tables(), n.Table) && (!unasked || n.Len() < len(r.q.ColumnWords(n.Column))) {
		return false
	}
	if r.generic(n) && (len(r.Top.Outputs) >= r.mostItems() || unasked) {
		return false
	}
	if !words[n.From].Opens && !r.afterComma(n.From) && !words[n.From-1].Common() &&
		slices.ContainsFunc(r.Top.Outputs, func(o sqltree.Output) bool {
			return o.Column != nil && slices.ContainsFunc(r.q.Own(o.Column), func(w mention.Word) bool { return slices.Contains(r.q.Where(w), n.From-1) })
		}) {
		return false // it only completes the word before, as in "email address"
	}
	return r.requestedAt(n.From)
}

// generic reports whether n is a word such as "name" or "id", which fits many a column called otherwise.
func (r *review) generic(n mention.Name) bool {
	return n.Len() == 1 && mention.Is(r.q.Words[n.From].Singular(), mention.LabelName, mention.KeyName)
}

// requestedAt reports whether word i comes after a word of asking, and before what it is asked of.
func (r *review) requestedAt(i int) bool {
	for ; !r.q.Words[i].Opens; i-- {
		before := r.q.Words[i-1].Text
		if mention.Is(before, mention.Ask) && (r.opens(i-1) || !mention.Is(before, mention.Clause)) {
			return !mention.Is(before, mention.Place)
		}
		if mention.Is(before, mention.Clause, mention.Each, mention.Partitive) {
			return false
		}
	}
	return false
}

func (r *review) afterComma(i int) bool {
	return i > 0 && strings.Contains(r.q.Text[r.q.Words[i-1].End:r.q.Words[i].Start], ",")
}

func (r *review) sourceOf(t *profile.Table) *sqltree.Source {
	return only(filter(r.Top.Sources, func(s *sqltree.Source) bool { return s.Table == t }))
}

// show returns the edit that shows n's column: in the place of the one shown column that was not
// asked for, or after the others if they all were.
func (r *review) show(n mention.Name) []sqltree.Edit {
	columns := r.Top.Select.Columns
	if !all(columns, func(c *ast.ResultColumn) bool { return r.Column(c.Expr) != nil }) {
		return nil
	}
	text := qualified(r.sourceOf(n.Table), n.Column)
	unasked := filter(columns, func(c *ast.ResultColumn) bool { return !r.named(r.Column(c.Expr)) })
	switch {
	case len(unasked) == 0 && len(columns) < r.mostItems():
		return []sqltree.Edit{sqltree.Insert(columns[len(columns)-1].End(), ", "+text)}
	case len(unasked) == 1 && unasked[0].Alias == nil && len(columns) == r.mostItems():
		return []sqltree.Edit{sqltree.Replace(unasked[0], text)}
	}
	return nil
}

// mostItems is the most things that the question can be asking to see.
func (r *review) mostItems() int {
	items := 1 + len(filter(r.q.Find(mention.Each, mention.Along), func(p mention.Phrase) bool {
		return p.From == 0 || !mention.Is(r.q.Words[p.From-1].Text, mention.Sort, mention.Descending, mention.Ascending) // not "sorted by"
	}))
	for i, w := range r.q.Words {
		if mention.Is(w.Text, mention.And) || r.afterComma(i) && !r.startsClause(i) {
			items++
		}
	}
	return items
}

// startsClause reports whether word i begins something other than an item of a list.
func (r *review) startsClause(i int) bool {
	return slices.ContainsFunc(r.q.Find(mention.Sort, mention.Along), func(p mention.Phrase) bool {
		return p.From == i &&
			!r.inColumnName(i)
	})
}

// extraColumn finds an item shown beyond those asked for.
func (r *review) extraColumn() {
	columns := r.Top.Select.Columns
	if r.ShowsAll() {
		r.everything()
		return
	}
	if len(columns) < 2 || len(r.Root.Ops) > 0 || r.q.Has(mention.Everything) {
		return
	}
	for i, shown := range columns {
		if !r.surplus(shown) {
			continue
		}
		f := flaw("extra-column", shown, "The query also shows %s, which the question does not ask for.", r.Text(shown.Expr))
		r.report(f.With(r.hide(i)...))
		return
	}
}

func (r *review) surplus(shown *ast.ResultColumn) bool {
	if sqltree.Call(shown.Expr, "count") != nil {
		return len(r.Top.Select.GroupBy) > 0 && !r.asksForCount() && (len(r.Extremes) > 0 || r.Top.Select.Having != nil)
	}
	ref := only(r.RefsIn(shown.Expr))
	// What a row stands for belongs in the answer.
	if ref == nil || len(r.Top.Select.Columns) <= r.mostItems() || len(r.Top.Select.GroupBy) > 0 && r.Top.Select.Limit == nil ||
		r.q.Called(ref.Column, mention.LabelName) && !r.named(ref.Column) && r.asksWhich() {
		return false
	}
	ranked := slices.ContainsFunc(r.Extremes, func(e outline.Extreme) bool {
		_, term := e.Node.(*ast.OrderingTerm)
		return term && e.Scope == r.Top && only(r.RefsIn(e.Of)) != nil && r.RefsIn(e.Of)[0].Column == ref.Column
	})
	others := filter(r.Top.Select.Columns, func(c *ast.ResultColumn) bool {
		o := only(r.RefsIn(c.Expr))
		return c != shown && (o == nil || r.named(o.Column))
	})
	return (ranked || !r.named(ref.Column)) && len(others) >= r.mostItems()
}

// asksWhich reports whether the question asks for things themselves, which their names stand for.
func (r *review) asksWhich() bool {
	return r.q.Has(mention.Place) || slices.ContainsFunc(r.q.Names, func(n mention.Name) bool {
		return n.Column == nil &&
			r.requestedAt(n.From)
	})
}

// asksForCount reports whether a count is wanted for itself, and not only to rank or filter by.
func (r *review) asksForCount() bool {
	ranking := r.q.Find(mention.High, mention.Low, mention.Sort, mention.Descending, mention.Ascending, mention.More, mention.Less)
	return r.q.Has(mention.Share) || slices.ContainsFunc(r.q.Find(mention.Count, mention.Amount, mention.Sum), func(p mention.Phrase) bool {
		return !slices.ContainsFunc(ranking, func(o mention.Phrase) bool {
			return o.To <= p.From && p.From <= o.To+2 && !mention.Is(r.q.Words[p.From-1].Text, mention.And) && !r.opens(o.From)
		})
	}) || slices.ContainsFunc(r.q.Names, func(n mention.Name) bool { return mention.Is(r.q.Words[n.From].Stem, mention.QuantityName) })
}

// hide returns the edits that remove the result's column i, and spell it out where its alias is used.
func (r *review) hide(i int) []sqltree.Edit {
	columns := r.Top.Select.Columns
	if slices.ContainsFunc(r.Literals(), func(l sqltree.Literal) bool {
		clause := r.Clause(l.Node, r.Top)
		return clause == sqltree.InOrderBy || clause == sqltree.InGroupBy // by position
	}) {
		return nil
	}
	edits := []sqltree.Edit{{Start: columns[0].Pos(), End: columns[1].Pos()}}
	if i > 0 {
		edits[0] = sqltree.Edit{Start: columns[i-1].End(), End: columns[i].End()}
	}
	for _, ref := range r.Refs {
		if ref.Source == nil && ref.Expr == columns[i].Expr {
			edits = append(edits, sqltree.Replace(ref.Node, r.Text(ref.Expr)))
		}
	}
	return edits
}

// everything finds SELECT * where the question names the columns that it wants.
func (r *review) everything() {
	if r.q.MayHave(mention.Everything) {
		return
	}
	for _, n := range r.q.Names {
		if n.Column != nil && r.sourceOf(n.Table) != nil && r.opens(n.From) &&
			!slices.ContainsFunc(r.q.Names, func(o mention.Name) bool { return o.Span == n.Span && o.Column == nil }) {
			r.report(flaw("extra-column", r.Top.Select.Columns[0], "The question asks for “%s”, but the query shows every column.",
				r.q.Quote(n.Span)))
			return
		}
	}
}

// absentTable returns a table that the question names and of which the query has no trace, or nil.
func (r *review) absentTable() *mention.Name {
	for _, n := range r.q.Names {
		if n.Column == nil && !r.accounted(n.Span) && !slices.Contains(r.tables(), n.Table) &&
			!slices.ContainsFunc(r.q.Names, func(o mention.Name) bool {
				return o.Span == n.Span && o.Column != nil && slices.Contains(r.tables(), o.Table)
			}) &&
			!slices.ContainsFunc(r.Keys.joins, func(j profile.Join) bool {
				return j.To.Table == n.Table &&
					slices.Contains(r.tables(), j.From.Table)
			}) {
			return &n
		}
	}
	return nil
}

// missingTable finds things that the question is about and the query never reads.
func (r *review) missingTable() {
	// The table must be what is counted or denied: elsewhere its name may only describe another thing.
	n := r.absentTable()
	if n == nil || r.inUsedName(n.To-1) {
		return
	}
	denied := slices.ContainsFunc(r.q.Find(mention.Not), func(p mention.Phrase) bool { return p.To <= n.From }) && !r.Negates()
	if counted := r.countedName(mention.Count, mention.High, mention.Low); denied || r.opens(n.From) ||
		counted != nil && counted.Span == n.Span {
		r.report(flaw("missing-table", r.Top.Select, "The question is about “%s”, but the query never reads %s.",
			r.q.Quote(n.Span), n.Table.Name))
	}
}
