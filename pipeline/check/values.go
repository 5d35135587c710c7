package check

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqleval"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/check/finding"
	"trialbot/pipeline/plan"
)

// test is one comparison of a stored column with literals, anywhere in the query.
type test struct {
	node     ast.Expr
	subject  ast.Expr
	ref      *sqltree.Ref // the column, as the subject names it
	column   *profile.Column
	literals []sqltree.Literal

	leaves  []*reading.Condition // its reading, without the negation
	negated bool
}

// maxTests bounds the work on one query, since a test is compared with those beside it.
const maxTests = 100

// values checks every test against what its column holds.
func (in *inspection) values() []suspicion {
	var found []suspicion
	tests := in.tests()
	if len(tests) > maxTests {
		f := finding.New(finding.Value, finding.Caution, "unchecked", tests[maxTests].node, "Only the first %d of the query's tests were checked against the data.", maxTests)
		found, tests = append(found, certain(f)), tests[:maxTests]
	}
	for _, t := range tests {
		if len(found) >= maxFindings {
			break
		}
		if s := in.mistyped(t); s != nil {
			found = append(found, s...)
			continue
		}
		found = append(found, in.absent(t)...)
		found = append(found, in.missed(t, tests)...)
		found = append(found, in.overmatched(t)...)
	}
	return slices.Concat(found, in.blanks(), in.sortedAsText())
}

func (in *inspection) tests() []*test {
	var tests []*test
	for _, literal := range in.query.Literals() {
		if literal.Column == nil || len(sqltree.Aggregates(in.query.Expand(literal.Subject))) > 0 && sqltree.Call(in.query.Expand(literal.Subject), "min", "max") == nil {
			continue
		}
		node := literal.Test
		if _, isCall := node.(*ast.FuncCall); isCall { // instr(…) > 0
			if outer, ok := in.query.Parent(node).(*ast.BinaryExpr); ok && outer.Op >= ast.OpEq && outer.Op <= ast.OpGe {
				node = outer
			}
		}
		if at := slices.IndexFunc(tests, func(t *test) bool { return t.node == node }); at >= 0 {
			tests[at].literals = append(tests[at].literals, literal)
			continue
		}
		t := &test{
			node: node, subject: literal.Subject, ref: in.query.RefsIn(literal.Subject)[0],
			column: literal.Column, literals: []sqltree.Literal{literal},
		}
		c := in.condition(node)
		t.negated = slices.ContainsFunc(c.Conjuncts(), func(c *reading.Condition) bool { return c.Op == reading.Not })
		t.leaves = slices.DeleteFunc(c.Leaves(), func(c *reading.Condition) bool { return c.Op == reading.Blank || c.Op == reading.Opaque })
		tests = append(tests, t)
	}
	return tests
}

// condition reads one test, once: a long OR asks about each of its tests again and again.
func (in *inspection) condition(e ast.Expr) *reading.Condition {
	if in.conditions[e] == nil {
		in.conditions[e] = reading.ConditionOf(in.query, e)
	}
	return in.conditions[e]
}

// alias is the qualifier for columns written into the place of t.
func (t *test) alias() string { return aliasOf(t.ref) }

func aliasOf(ref *sqltree.Ref) string {
	if ref.Qualifier == nil {
		return ""
	}
	return ref.Qualifier.Name
}

// rewrite returns the edit that makes t a test for c, or nil if its column is known by another name there.
func (in *inspection) rewrite(t *test, c *reading.Condition) []sqltree.Edit {
	if t.ref.Source == nil || t.ref.Source.Table == nil || t.ref.Scope != in.query.ScopeOf(t.node) {
		return nil
	}
	if t.negated {
		c = &reading.Condition{Op: reading.Not, Parts: []*reading.Condition{c}}
	}
	return []sqltree.Edit{sqltree.Replace(t.node, plan.Predicate(c, t.alias()))}
}

// alternatives returns the values that pass t or a test on the same column that is joined to it by OR.
func (in *inspection) alternatives(t *test) []string {
	joiner := ast.OpOr
	if t.negated {
		joiner = ast.OpAnd
	}
	var values []string
	for _, e := range in.chain(t.node, joiner) {
		for _, leaf := range in.condition(e).Leaves() {
			if leaf.Column != nil && leaf.Column.Original() == t.column.Original() {
				values = append(values, leaf.Values...)
			}
		}
	}
	return values
}

// chain returns e and all that is joined to it by op.
func (in *inspection) chain(e ast.Expr, op ast.Operator) []ast.Expr {
	for {
		switch parent := in.query.Parent(e).(type) {
		case *ast.ParenExpr:
			e = parent
			continue
		case *ast.BinaryExpr:
			if parent.Op == op {
				e = parent
				continue
			}
		}
		return sqltree.Split(e, op)
	}
}

// missed finds the cells that an equality misses although they say the same, or hold it among other items.
func (in *inspection) missed(t *test, all []*test) []suspicion {
	if len(t.leaves) == 0 || t.leaves[0].Op != reading.Is || t.column.Kind == profile.Number {
		return nil
	}
	leaf := *t.leaves[0]
	if !t.column.Complete { // a term may be stored although it is not in the sample
		leaf.Values = except(slices.Concat(leaf.Values, leaf.Terms), nil)
	}
	// Ids are many, so they are indexed only if some are untidy.
	if len(leaf.Values) == 0 || t.column.Kind == profile.Identifier && t.column.Padding == "" && len(t.column.Separators) == 0 {
		return nil
	}
	x := in.index(t.column)
	var variants, same, lists []string
	for _, v := range leaf.Values {
		for _, other := range x.spelt(v) {
			if strings.ContainsAny(other, "([") == strings.ContainsAny(v, "([") { // brackets often mark another entry
				variants = append(variants, other)
			}
		}
		lists = append(lists, x.among(v)...)
		for _, name := range synonyms(t.column, v) {
			same = append(same, x.spelt(name)...)
		}
	}
	if variants = except(variants, leaf.Values); len(variants)+len(same)+len(lists) == 0 {
		return nil
	}
	taken := in.alternatives(t)
	variants, lists = except(variants, taken), except(lists, taken)
	same = except(except(same, taken), variants)
	widened := in.rewrite(t, &reading.Condition{Op: reading.Is, Column: t.column, Values: slices.Concat(leaf.Values, variants, same), Terms: leaf.Terms})

	switch other := in.rival(t, all); {
	case other != nil && len(lists) > 0 && len(leaf.Terms) == 1:
		f := finding.New(finding.Value, finding.Error, "several-values", t.node,
			"%s cannot equal both %s and %s: it lists them together, as in %s.", label(t.column), quote(leaf.Values[0]), quote(other.Values[0]), quote(lists[0]))
		return []suspicion{certain(f.With(in.rewrite(t, has(t.column, leaf.Values[0], x))...))}
	case len(variants) > 0:
		f := finding.New(finding.Value, finding.Error, "missed-spelling", t.node,
			"%s also holds %s, which the query takes as something else.", label(t.column), spellings(variants))
		return []suspicion{doubtful(f.With(widened...))}
	case in.grounds(t.column): // the question says which values are meant
	case len(same) > 0:
		f := finding.New(finding.Value, finding.Caution, "missed-spelling", t.node,
			"%s also holds %s, which the notes say means the same.", label(t.column), list(same, "and"))
		return []suspicion{certain(f)}
	case len(lists) > 0:
		f := finding.New(finding.Value, finding.Caution, "several-values", t.node,
			"%s can list several values. The query matches %s only on its own, and not in %s.", label(t.column), quote(leaf.Values[0]), list(lists, "or"))
		return []suspicion{certain(f)}
	}
	return nil
}

func has(column *profile.Column, item string, x *index) *reading.Condition {
	return &reading.Condition{Op: reading.Has, Column: column, Terms: []string{profile.Trim(item)}, Values: x.holding(item)}
}

// spellings lists values, pointing out the stray spaces that a reader would not see.
func spellings(values []string) string {
	if !slices.ContainsFunc(values, func(v string) bool { return profile.Trim(v) == v }) {
		return list(values, "and") + " with stray spaces"
	}
	return list(values, "and")
}

// rival returns another equality on the same cell that must hold together with t.
func (in *inspection) rival(t *test, all []*test) *reading.Condition {
	joined := map[ast.Expr]bool{}
	for _, e := range in.chain(t.node, ast.OpAnd) {
		joined[sqltree.Unparen(e)] = true
	}
	for _, other := range all {
		if joined[other.node] && !t.negated && !other.negated && other.column == t.column && other.ref.Origin == t.ref.Origin && len(other.leaves) == 1 {
			if leaf := other.leaves[0]; len(leaf.Values) > 0 && !reading.Overlap(leaf, t.leaves[0]) {
				return leaf
			}
		}
	}
	return nil
}

// grounds reports whether the question was wholly read, and puts a condition on column.
func (in *inspection) grounds(column *profile.Column) bool {
	return in.asked.Complete() && slices.ContainsFunc(places(in.asked.Where), func(c *reading.Condition) bool { return sameColumn(c.Column, column) })
}

// except returns the distinct values that are not among others.
func except(values, others []string) []string {
	seen := make(map[string]bool, len(others))
	for _, v := range others {
		seen[v] = true
	}
	var rest []string
	for _, v := range values {
		if !seen[v] {
			rest, seen[v] = append(rest, v), true
		}
	}
	return rest
}

// overmatched finds a pattern that seeks one stored value and also catches another.
func (in *inspection) overmatched(t *test) []suspicion {
	if len(t.leaves) != 1 || t.leaves[0].Op != reading.Has || !t.column.Complete || t.column.Kind != profile.Category {
		return nil
	}
	leaf := t.leaves[0]
	term := strings.ToLower(leaf.Terms[0])
	meant := in.index(t.column).holding(term)
	for _, c := range places(in.asked.Where) {
		if sameColumn(c.Column, t.column) {
			meant = append(meant, c.Values...)
		}
	}
	caught := slices.DeleteFunc(except(leaf.Values, meant), func(v string) bool { return !misleads(strings.ToLower(v), term) })
	if len(caught) == 0 || len(except(leaf.Values, meant)) == len(leaf.Values) || in.excludedElsewhere(t, caught) {
		return nil
	}
	f := finding.New(finding.Value, finding.Error, "catches-other-value", t.node,
		"Looking for %s within %s also catches %s.", quote(leaf.Terms[0]), label(t.column), list(caught, "and"))
	rest := &reading.Condition{Op: reading.Is, Column: t.column, Values: except(leaf.Values, caught), Terms: leaf.Terms}
	return []suspicion{doubtful(f.With(in.rewrite(t, rest)...))}
}

// excludedElsewhere reports whether a test joined to t by AND keeps the values out.
func (in *inspection) excludedElsewhere(t *test, values []string) bool {
	caught := &reading.Condition{Op: reading.Is, Column: t.column, Values: values}
	return slices.ContainsFunc(in.chain(t.node, ast.OpAnd), func(e ast.Expr) bool {
		x := sqleval.Compile(in.query, e)
		return sqltree.Unparen(e) != t.node && x != nil && x.Column == t.column && !reading.Overlap(in.condition(e), caught)
	})
}
