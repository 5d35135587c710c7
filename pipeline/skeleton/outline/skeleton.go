package outline

import (
	"maps"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/sqltree"
)

// meanings says, for each keyword of a skeleton, what a query with it does.
var meanings = map[string]string{
	"count": "a count", "sum": "a total", "avg": "an average", "max": "a maximum", "min": "a minimum",
	"highest": "only the highest", "lowest": "only the lowest",
	"descending": "a descending order", "ascending": "an ascending order", "by count": "a ranking by count",
	"group": "a figure for each group", "having": "a condition on each group",
	"equal": "a condition on a value", "more": "a lower limit", "less": "an upper limit", "than avg": "a comparison with the average",
	"not": "an exclusion", "or": "either of two conditions", "both": "both of two conditions",
	"1 column": "one column", "2 columns": "two columns", "3 columns": "three columns", "4 columns": "four or more columns",
	"*": "every column",
}

var widths = []string{"1 column", "2 columns", "3 columns", "4 columns", "*"}

// rivals are the sets of keywords that get taken for each other.
var rivals = [][]string{
	widths, {"count", "sum", "avg", "max", "min"}, {"highest", "lowest", "descending", "ascending"},
	{"equal", "more", "less", "not"}, {"or", "both"}, {"count", "1 column"}, {"sum", "1 column"},
}

// Skeleton returns the query with its tables, columns and values masked, as sorted keywords.
// Spellings of one meaning, such as NOT IN and EXCEPT, give the same keyword.
func (o *Outline) Skeleton() []string {
	has := map[string]bool{"not": o.Combines("EXCEPT"), "or": o.Combines("UNION"), "both": o.Combines("INTERSECT")}
	columns := 0
	for _, c := range o.Top.Select.Columns {
		calls := sqltree.Aggregates(o.Expand(c.Expr))
		for _, call := range calls {
			has[strings.ToLower(call.Name.Name)] = true
			has["group"] = len(o.Top.Select.GroupBy) > 0 && o.Top.Select.Limit == nil
		}
		if len(calls) == 0 {
			columns++
		}
	}
	o.markTests(has)
	for _, e := range o.Extremes {
		_, call := e.Node.(*ast.FuncCall)
		switch {
		case call && e.Scope == o.Top:
			continue
		case e.Scope == o.Top && e.Keeps && len(o.Top.Outputs) == 1 && o.Column(e.Of) != nil && o.Column(e.Of) == o.Top.Outputs[0].Column &&
			o.Top.Select.Limit != nil &&
			o.Text(o.Top.Select.Limit.Count) == "1":
			has[either(e.High, "max", "min")], columns = true, 0
		case e.Keeps:
			has[either(e.High, "highest", "lowest")] = true
		default:
			has[either(e.High, "descending", "ascending")] = true
		}
		has["by count"] = has["by count"] || sqltree.Call(e.Of, "count") != nil
	}
	if o.ShowsAll() {
		has["*"] = true
	} else if columns > 0 {
		has[widths[min(columns, 4)-1]] = true
	}
	maps.DeleteFunc(has, func(keyword string, present bool) bool { return !present || meanings[keyword] == "" })
	return slices.Sorted(maps.Keys(has))
}

func (o *Outline) markTests(has map[string]bool) {
	for _, t := range o.Tests {
		// After a join, IS NULL asks for the rows that found no match.
		has["not"] = has["not"] || t.Op == ast.OpNe && !t.Null || t.Op == ast.OpEq && t.Null && len(t.Scope.Sources) > 1
		has["or"] = has["or"] || t.Optional || t.Op == ast.OpEq && len(t.Values) > 1
		if t.Sub != nil && slices.ContainsFunc(sqltree.Aggregates(t.Sub), func(c *ast.FuncCall) bool {
			return sqltree.Call(c,
				"avg") != nil
		}) {
			has["than avg"] = true
		}
		switch {
		case t.Null || len(t.Values) == 0 && (t.Sub == nil || t.Op == ast.OpEq || t.Op == ast.OpNe):
		case len(sqltree.Aggregates(o.Expand(t.Subject))) > 0:
			has["having"] = true
		case t.Op == ast.OpGt || t.Op == ast.OpGe:
			has["more"] = true
		case t.Op == ast.OpLt || t.Op == ast.OpLe:
			has["less"] = true
		case t.Op == ast.OpNone:
			has["more"], has["less"] = true, true
		default:
			has["equal"] = true
		}
	}
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// Variant is a skeleton with one keyword added, removed or exchanged for a rival.
type Variant struct {
	Skeleton       []string
	Added, Removed string // one of them may be empty
}

// Computes reports whether v adds an aggregate or an extreme.
func (v Variant) Computes() bool {
	return slices.Contains([]string{"count", "sum", "avg", "max", "min", "highest", "lowest"}, v.Added)
}

// Cosmetic reports whether v only shows every column, or leaves the rows unsorted.
func (v Variant) Cosmetic() bool {
	return v.Added == "*" || v.Added == "" && (v.Removed == "ascending" || v.Removed == "descending")
}

// Meaning says in plain words what a query with that keyword has, such as "an average".
func Meaning(keyword string) string { return meanings[keyword] }

// Variants returns all the variants of a skeleton.
func Variants(skeleton []string) (variants []Variant) {
	vary := func(add, remove string) {
		s := slices.DeleteFunc(append(slices.Clone(skeleton), add), func(k string) bool { return k == remove || k == "" })
		slices.Sort(s)
		variants = append(variants, Variant{s, add, remove})
	}
	sized := slices.ContainsFunc(skeleton, func(k string) bool { return slices.Contains(widths, k) })
	for _, keyword := range slices.Sorted(maps.Keys(meanings)) {
		if slices.Contains(skeleton, keyword) {
			vary("", keyword)
			continue
		}
		if !sized || !slices.Contains(widths, keyword) {
			vary(keyword, "")
		}
		for _, present := range skeleton {
			if slices.ContainsFunc(rivals, func(r []string) bool { return slices.Contains(r, keyword) && slices.Contains(r, present) }) {
				vary(keyword, present)
			}
		}
	}
	return variants
}

// Widths returns the skeleton with each number of shown columns, its own included.
func Widths(skeleton []string) [][]string {
	all := [][]string{skeleton}
	for _, v := range Variants(skeleton) {
		if slices.Contains(widths, v.Added) && slices.Contains(widths, v.Removed) {
			all = append(all, v.Skeleton)
		}
	}
	return all
}
