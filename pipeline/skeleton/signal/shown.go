package signal

import (
	"slices"

	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/skeleton/mention"
)

// shownColumns returns the stored columns that the result is computed from.
func (r *review) shownColumns() (columns []*profile.Column) {
	for _, c := range r.Top.Select.Columns {
		for _, ref := range r.RefsIn(c.Expr) {
			columns = append(columns, ref.Column)
		}
	}
	return columns
}

// listed reports whether n is an item of the list that opens a sentence, as both names are in
// "Show the title and price of …".
func (r *review) listed(n mention.Name) bool {
	words := r.q.Words
	if n.To < len(words) && !words[n.To].Opens && !r.afterComma(n.To) && !mention.Is(words[n.To].Text, mention.And, mention.Of) {
		return false
	}
	for i := n.From; !r.opens(i); i-- {
		if !mention.Is(words[i-1].Text, mention.Filler, mention.And, mention.Distinct) && !r.inColumnName(i-1) ||
			mention.Is(words[i-1].Text, mention.Of) {
			return false
		}
	}
	return !r.q.Has(mention.Place)
}

func (r *review) inColumnName(i int) bool {
	return slices.ContainsFunc(r.q.Names, func(n mention.Name) bool { return n.Holds(i) && n.Column != nil })
}

// unshownColumn finds a column that was asked for, but is only sorted or filtered by.
func (r *review) unshownColumn() {
	shown := r.shownColumns()
	if r.ShowsAll() || len(shown) == 0 {
		return
	}
	for _, n := range r.q.Names {
		if n.Column == nil || !slices.Contains(r.columns(), n.Column) || !r.listed(n) || r.generic(n) || r.namesTable(n.Span) ||
			slices.ContainsFunc(shown, func(c *profile.Column) bool { return r.Keys.related(c, n.Column) || r.spells(c, n.Span) }) ||
			r.Keys.joined(n.Column) && !r.q.Called(n.Column, mention.KeyName) {
			continue
		}
		f := flaw("unshown-column", r.Top.Select.Columns[0], "The question asks for “%s”, but the query does not show it.",
			r.q.Quote(n.Span))
		if r.sourceOf(n.Table) != nil && len(r.Root.Ops) == 0 {
			f = f.With(r.show(n)...)
		}
		r.report(f)
		return
	}
}

// spells reports whether c's name has the last word of s.
func (r *review) spells(c *profile.Column, s mention.Span) bool {
	return slices.ContainsFunc(r.q.ColumnWords(c), func(w mention.Word) bool { return slices.Contains(r.q.Where(w), s.To-1) })
}

func (r *review) namesTable(s mention.Span) bool {
	return slices.ContainsFunc(r.q.Names, func(n mention.Name) bool { return n.Span == s && n.Column == nil })
}

// keyForName finds a request for names answered with the key that refers to them.
func (r *review) keyForName() {
	at := slices.IndexFunc(r.q.Words, func(w mention.Word) bool { return mention.Is(w.Singular(), mention.PlainName) })
	shown := r.shownColumns()
	if at < 0 || r.ShowsAll() || !r.requestedAt(at) || r.inUsedName(at) ||
		slices.ContainsFunc(shown, func(c *profile.Column) bool {
			return r.spells(c, mention.Span{From: at, To: at + 1}) ||
				!numeric(c) && !r.q.Called(c, mention.KeyName) && !r.q.Called(c, mention.TimeName)
		}) {
		return
	}
	if key := slices.IndexFunc(shown, r.Keys.identifies); key >= 0 {
		r.report(flaw("key-for-name", r.Top.Select.Columns[0], "The question asks for “%s”, but the query shows only %s.",
			r.q.Words[at].Text, shown[key].Label()))
	}
}

// wrongRole finds a join through one of a table's two references to another, where the question names the other one.
func (r *review) wrongRole() {
	for _, ref := range r.Refs {
		c := ref.Column
		if c == nil || ref.Source == nil || ref.Source.Table == nil || !r.Keys.joined(c) || c.Unique {
			continue
		}
		other := only(filter(c.Table.Columns, func(o *profile.Column) bool { return o != c && !o.Unique && r.Keys.related(o, c) }))
		if other == nil || slices.Contains(r.columns(), other) || r.q.Echoes(r.distinguishing(c, other)) > 0 {
			continue
		}
		if words := r.distinguishing(other, c); len(words) > 0 && r.q.Echoes(words) == 1 && all(r.q.Where(words[0]), r.spare) {
			r.report(flaw("wrong-role", ref.Node, "The question speaks of %s, but the query uses %s.", other.Label(), c.Label()).
				With(sqltree.Replace(ref.Node, qualified(ref.Source, other))))
		}
	}
}

// distinguishing returns the words of c's name that other's lacks.
func (r *review) distinguishing(c, other *profile.Column) []mention.Word {
	return filter(r.q.ColumnWords(c), func(w mention.Word) bool {
		return !slices.ContainsFunc(r.q.ColumnWords(other), func(o mention.Word) bool { return o.Stem == w.Stem })
	})
}
