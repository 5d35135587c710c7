package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
)

var compounds = map[string]string{
	"UNION":     "together with the result of the following",
	"EXCEPT":    "less the result of the following",
	"INTERSECT": "keeping only what is also in the result of the following",
}

// statement words a query clause by clause. It is for those that a reading cannot hold.
func (w wording) statement(q *sqltree.Query, stmt *ast.SelectStmt) []string {
	var clauses []string
	if stmt.With != nil {
		for _, cte := range stmt.With.CTEs {
			meaning := code(q.Text(cte))
			if len(cte.Columns) == 0 {
				meaning = cte.Name.Name + " standing for " + w.nested(q, cte.Select)
			}
			clauses = append(clauses, "with "+meaning)
		}
	}
	for i, core := range stmt.Cores {
		if i > 0 {
			words := compounds[strings.ToUpper(stmt.Ops[i-1].Op)]
			if stmt.Ops[i-1].All {
				words += ", repeats included"
			}
			clauses = append(clauses, words)
		}
		if s := q.ScopeOf(core); s != nil && s.Select == core && len(s.Select.Windows) == 0 {
			clauses = append(clauses, w.selection(q, s)...)
		} else {
			clauses = append(clauses, "show "+code(q.Text(core)))
		}
	}
	return clauses
}

func (w wording) nested(q *sqltree.Query, stmt *ast.SelectStmt) string {
	return "(" + strings.Join(w.statement(q, stmt), ", ") + ")"
}

func (w wording) selection(q *sqltree.Query, s *sqltree.Scope) []string {
	sel := s.Select
	if len(s.Sources) > 0 {
		w.subject = s.Sources[0].Table
	}
	var shown []string
	for _, c := range sel.Columns {
		words := w.expression(q, c.Expr)
		// The name matters where a query around this one uses it.
		if ref := q.Ref(c.Expr); c.Alias != nil && s.Stmt != q.Root && (ref == nil || ref.Ident.Name != c.Alias.Name) {
			words += " as " + c.Alias.Name
		}
		shown = append(shown, words)
	}
	first := "show " + Join(shown, "and")
	if sel.Distinct == ast.DistinctDistinct {
		first += " without repeats"
	}
	if len(sel.From) > 0 {
		first += " from " + w.from(q, sel.From)
	}
	clauses := []string{first}
	for i, e := range sqltree.Split(sel.Where, ast.OpAnd) {
		words := w.test(q, e)
		if len(sqltree.Split(e, ast.OpOr)) > 1 {
			words = "(" + words + ")"
		}
		clauses = append(clauses, [2]string{"where ", "and "}[min(i, 1)]+words)
	}
	if len(sel.GroupBy) > 0 {
		var terms []string
		for _, e := range sel.GroupBy {
			terms = append(terms, w.expression(q, Term(q, s, e)))
		}
		clauses = append(clauses, "for each "+Join(terms, "and"))
	}
	if sel.Having != nil {
		clauses = append(clauses, "keeping the groups where "+code(q.Text(sel.Having)))
	}
	if len(sel.OrderBy) > 0 {
		clauses = append(clauses, "sorted by "+w.order(q, s, sel.OrderBy))
	}
	if l := sel.Limit; l != nil {
		if n, _ := q.Constant(l.Count); n.Number && l.Offset == nil && !strings.HasPrefix(n.Value, "-") {
			clauses = append(clauses, "only the first "+n.Value)
		} else {
			clauses = append(clauses, "limited by "+code(q.Text(l)))
		}
	}
	return clauses
}

func (w wording) from(q *sqltree.Query, items []*ast.TableRef) string {
	t := items[0]
	switch {
	case len(items) > 1:
		return code(q.SQL[t.Pos():items[len(items)-1].End()])
	case t.Select != nil:
		return w.nested(q, t.Select)
	case t.Name != nil && !t.HasArgs && t.Alias == nil:
		return t.Name.Name.Name
	}
	return code(q.Text(t))
}

func (w wording) order(q *sqltree.Query, s *sqltree.Scope, terms []*ast.OrderingTerm) string {
	words := make([]string, len(terms))
	for i, term := range terms {
		words[i] = w.expression(q, Term(q, s, term.Expr))
		if term.Order == ast.SortDesc {
			words[i] += " (descending)"
		}
		words[i] += map[ast.NullsOrder]string{ast.NullsFirst: " (blanks first)", ast.NullsLast: " (blanks last)"}[term.Nulls]
	}
	return strings.Join(words, ", then by ")
}

// Term returns what a GROUP BY or ORDER BY term of s stands for, if it is a result's number or alias.
func Term(q *sqltree.Query, s *sqltree.Scope, e ast.Expr) ast.Expr {
	literal, _ := q.Constant(e)
	if n, err := strconv.Atoi(literal.Value); literal.Number && err == nil && n >= 1 && n <= len(s.Outputs) && s.Outputs[n-1].Expr != nil {
		return s.Outputs[n-1].Expr
	}
	if ref := q.Ref(e); ref != nil && ref.Source == nil && ref.Expr != nil {
		return ref.Expr
	}
	return e
}

// Tidied returns the stored column that e gives, as it is or only trimmed, with blanks as NULL; or nil.
func Tidied(q *sqltree.Query, e ast.Expr) *profile.Column {
	for range 10 {
		if c := q.Column(e); c != nil || e == nil {
			return c
		}
		call := sqltree.Call(q.Expand(e), "trim", "nullif")
		if call == nil || len(call.Args) == 0 || len(call.Args) > 1 && !blankText(q, call.Args[1]) {
			return nil
		}
		e = call.Args[0]
	}
	return nil
}

// blankText reports whether e is text of white space alone, as a literal or a call of char().
func blankText(q *sqltree.Query, e ast.Expr) bool {
	literal, ok := q.Constant(e)
	if call := sqltree.Call(e, "char"); call != nil {
		return !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
			number, _ := q.Constant(arg)
			code, err := strconv.ParseInt(number.Value, 10, 32)
			return err != nil || profile.Trim(string(rune(code))) != ""
		})
	}
	return ok && profile.Trim(literal.Value) == ""
}

func (w wording) expression(q *sqltree.Query, e ast.Expr) string {
	if star, ok := e.(*ast.Star); ok && star.Table == nil {
		return "all columns"
	}
	if c := Tidied(q, e); c != nil && !selfJoined(q, e) {
		return w.column(c)
	}
	if refs := q.RefsIn(e); len(refs) == 1 && !selfJoined(q, e) && q.Text(e) == refs[0].Column.Numeric("") {
		return w.column(refs[0].Column) + " as a number"
	}
	if ref := q.Ref(e); ref != nil && ref.Qualifier == nil && ref.Problem == sqltree.Resolved {
		return ref.Ident.Name
	}
	call := sqltree.Aggregate(e)
	if call == nil || call.Filter != nil || len(call.Args) > 1 {
		return code(q.Text(e))
	}
	name := strings.ToLower(call.Name.Name)
	f := reading.Func(strings.Replace(name, "avg", string(reading.Average), 1))
	switch {
	case name == "count" && len(call.Args) == 0:
		return "the number of rows"
	case name == "count" && call.Distinct:
		return "the number of different values of " + w.expression(q, call.Args[0])
	case name == "count":
		return "the number of rows with a value for " + w.expression(q, call.Args[0])
	case functions[f] != "" && !call.Distinct && len(call.Args) == 1:
		return "the " + applied(f, w.expression(q, call.Args[0]))
	}
	return code(q.Text(e))
}

// selfJoined reports whether a column's name alone would not say which row e means.
func selfJoined(q *sqltree.Query, e ast.Expr) bool {
	s := q.ScopeOf(e)
	if s == nil || len(s.Sources) < 2 {
		return false
	}
	for i, source := range s.Sources {
		if source.Table == nil || slices.ContainsFunc(s.Sources[:i], func(o *sqltree.Source) bool { return o.Table == source.Table }) {
			return true
		}
	}
	return false
}

func (w wording) test(q *sqltree.Query, e ast.Expr) string {
	c := reading.ConditionOf(q, e)
	unsure := selfJoined(q, e)
	ast.Walk(e, func(n ast.Node) bool {
		if sel, ok := n.(*ast.SelectQuery); ok && (len(sel.From) != 1 || sel.From[0].Name == nil || q.ScopeOf(sel).Sources[0].Table == nil) {
			unsure = true
		}
		return !unsure
	})
	for _, ref := range q.Refs {
		if within(ref.Node, e) && len(sqltree.Aggregates(ref.Expr)) > 0 {
			unsure = true // it tests what a subquery made of a column, such as its highest value
		}
	}
	for _, leaf := range c.Leaves() {
		// IS NULL alone misses the cells that are empty text.
		unsure = unsure || leaf.Op == reading.Blank && leaf.Column.BlankText && !strings.Contains(q.Text(e), "''")
	}
	if unsure {
		return code(q.Text(e))
	}
	return w.condition(c) + w.remark(c, c)
}
