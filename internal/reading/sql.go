package reading

import (
	"slices"
	"strconv"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
)

// Parsed is a query read back as a Reading.
type Parsed struct {
	Reading // its Table is nil if the query reads no table of the data set
	Query   *sqltree.Query
	// Whole reports that the Reading says everything that the query does. Otherwise the conditions
	// in Where still hold, some perhaps Opaque, but the query does more, or shows something else.
	Whole bool
	// PerRow marks a sum, average or share that counts an entity once for each of its rows.
	PerRow bool
	// Filters are the conjuncts of the query's WHERE and ON clauses that Where is made of.
	Filters []Filter
}

// Filter is one conjunct of a query and what it means.
type Filter struct {
	Expr      ast.Expr
	Condition *Condition
}

// FromSQL reads any query back into what it asks for. It fails only if sql is not one SELECT.
func FromSQL(p *profile.Profile, sql string) (*Parsed, error) {
	q, err := sqltree.Parse(sql, p)
	if err != nil {
		return nil, err
	}
	return FromQuery(q), nil
}

// FromQuery is FromSQL for a query that is already parsed.
func FromQuery(q *sqltree.Query) *Parsed { return newSQLReader(q).read() }

// Intended is FromQuery, but takes a number that SQLite would compare as text for the number that
// its author meant. FromQuery leaves such a test Opaque, since that is not what it does.
func Intended(q *sqltree.Query) *Parsed {
	r := newSQLReader(q)
	r.charitable = true
	return r.read()
}

func (r *sqlReader) read() *Parsed {
	q := r.q
	top := r.simple(q.Root)
	if top == nil {
		r.Whole, r.Where = false, r.opaque(q.Root)
		if first := q.First(q.Root); first != nil && len(first.Sources) > 0 {
			r.Table = first.Sources[0].Table
		}
		return r.Parsed
	}
	rows := r.rows(top)
	if len(rows.tables) > 0 {
		r.Table = rows.tables[0].Table
	}
	r.Filters = r.filters(rows)
	r.result(top, rows)
	r.extreme(rows)
	r.Where = conjoin(conditionsOf(r.Filters)...)
	opaque := slices.ContainsFunc(r.Where.Leaves(), func(c *Condition) bool { return c.Op == Opaque })
	r.Whole = r.Whole && !opaque && r.Table != nil
	return r.Parsed
}

// ConditionOf reads one test of a query.
func ConditionOf(q *sqltree.Query, e ast.Expr) *Condition { return newSQLReader(q).condition(e, true) }

// maxSteps bounds the work on a query whose CTEs and aliases multiply when they are spelt out.
const maxSteps = 5000

type sqlReader struct {
	*Parsed
	q     *sqltree.Query
	steps int

	charitable bool
}

func newSQLReader(q *sqltree.Query) *sqlReader {
	return &sqlReader{Parsed: &Parsed{Query: q, Whole: q.Resolved()}, q: q}
}

func (r *sqlReader) exhausted() bool {
	r.steps++
	return r.steps > maxSteps
}

// need marks the reading as partial unless ok.
func (r *sqlReader) need(ok bool) bool {
	r.Whole = r.Whole && ok
	return ok
}

// simple returns the scope of a statement that is not compound, or nil.
func (r *sqlReader) simple(stmt *ast.SelectStmt) *sqltree.Scope {
	if stmt == nil || len(stmt.Cores) != 1 || r.exhausted() {
		return nil
	}
	return r.q.First(stmt)
}

func conditionsOf(filters []Filter) []*Condition {
	conditions := make([]*Condition, len(filters))
	for i, f := range filters {
		conditions[i] = f.Condition
	}
	return conditions
}

// result reads what the outermost SELECT makes of its rows.
func (r *sqlReader) result(s *sqltree.Scope, rows *rowSource) {
	sel := s.Select
	var measured []ast.Expr
	for _, out := range s.Outputs {
		switch e := out.Expr; {
		case out.Column != nil:
			r.show(out.Column)
		case e != nil && len(sqltree.Aggregates(e)) > 0:
			measured = append(measured, e)
		default:
			if g, ok := r.group(e); r.need(ok && (!g.ByYear || len(sel.GroupBy) > 0)) {
				r.show(g.Column)
			}
		}
	}
	for _, e := range sel.GroupBy {
		if g, ok := r.group(r.term(s, e)); r.need(ok) && !slices.ContainsFunc(r.Groups, func(o Group) bool { return o.Column == g.Column && o.ByYear == g.ByYear }) {
			r.Groups = append(r.Groups, g)
		}
	}
	for _, e := range measured {
		r.addMeasure(e, rows)
	}
	r.having(sel.Having, rows)
	r.order(s, rows)
	r.limit(sel.Limit)
	r.subject()

	if len(r.Measures) > 0 {
		r.Show = slices.DeleteFunc(r.Show, func(c *profile.Column) bool {
			return slices.ContainsFunc(r.Groups, func(g Group) bool { return g.Column == c })
		})
		return
	}
	// With nothing measured, DISTINCT and GROUP BY only drop repeats.
	distinct := sel.Distinct == ast.DistinctDistinct || len(r.Groups) > 0 || len(rows.distinct) > 0
	r.Values = distinct && len(r.Show) > 0 && r.Table != nil && !slices.Contains(r.Show, r.Table.Key)
	for _, g := range r.Groups {
		r.need(!g.ByYear && slices.Contains(r.Show, g.Column))
	}
	r.Groups = nil
}

func (r *sqlReader) show(c *profile.Column) {
	if !slices.Contains(r.Show, c) {
		r.Show = append(r.Show, c)
	}
}

// subject takes, of several joined tables, the one that is measured or shown first.
func (r *sqlReader) subject() {
	switch {
	case len(r.Measures) > 0 && r.Measures[0].Column != nil:
		r.Table = r.Measures[0].Column.Table
	case len(r.Measures) == 0 && len(r.Show) > 0:
		r.Table = r.Show[0].Table
	}
}

// term resolves a GROUP BY or ORDER BY term, which may be the number of a result column.
func (r *sqlReader) term(s *sqltree.Scope, e ast.Expr) ast.Expr {
	if n, ok := r.integer(e); ok && n >= 1 && n <= len(s.Outputs) && s.Outputs[n-1].Expr != nil {
		return s.Outputs[n-1].Expr
	}
	return e
}

func (r *sqlReader) integer(e ast.Expr) (int, bool) {
	literal, _ := r.q.Constant(e)
	n, err := strconv.Atoi(literal.Value)
	return n, literal.Number && err == nil
}

func (r *sqlReader) having(e ast.Expr, rows *rowSource) {
	if e == nil {
		return
	}
	b, ok := sqltree.Unparen(e).(*ast.BinaryExpr)
	if !r.need(ok && comparisons[b.Op] != "") {
		return
	}
	literal, _ := r.q.Constant(b.Y)
	if n, err := strconv.ParseFloat(literal.Value, 64); r.need(err == nil && literal.Number && r.firstMeasure(b.X, rows)) {
		r.Having = &Threshold{Op: comparisons[b.Op], Number: n}
	}
}

// firstMeasure reports whether e is the first measure, and makes it so if none is shown.
func (r *sqlReader) firstMeasure(e ast.Expr, rows *rowSource) bool {
	m, ok := r.measure(e, rows)
	if ok && len(r.Measures) == 0 {
		r.Measures = []Measure{m}
	}
	return ok && r.measureKey(m) == r.measureKey(r.Measures[0])
}

// order reads the first sort term; later ones only break ties.
func (r *sqlReader) order(s *sqltree.Scope, rows *rowSource) {
	for _, term := range s.Select.OrderBy {
		e, descending := r.q.Expand(r.term(s, term.Expr)), term.Order == ast.SortDesc
		if _, _, blanksLast := r.nullTest(e); blanksLast {
			continue
		}
		if len(sqltree.Aggregates(e)) > 0 {
			if r.need(r.firstMeasure(e, rows)) {
				r.Order = &Order{Descending: descending}
			}
		} else if g, ok := r.group(e); r.need(ok) {
			r.Order = &Order{Column: g.Column, Descending: descending}
		}
		return
	}
}

func (r *sqlReader) limit(l *ast.Limit) {
	if l == nil {
		return
	}
	if n, ok := r.integer(l.Count); r.need(ok && n != 0 && l.Offset == nil) {
		r.Limit = max(n, 0)
	}
}

// extreme reads "x = (SELECT MAX(x) … the same rows)" as the first in order of x, with its ties.
func (r *sqlReader) extreme(rows *rowSource) {
	for i, f := range r.Filters {
		b, ok := sqltree.Unparen(f.Expr).(*ast.BinaryExpr)
		if !ok || b.Op != ast.OpEq || len(r.Measures) > 0 || r.Limit > 0 {
			continue
		}
		subquery, ok := sqltree.Unparen(b.Y).(*ast.SubqueryExpr)
		if !ok {
			continue
		}
		s := r.simple(subquery.Select)
		if s == nil || len(s.Outputs) != 1 || s.Select.GroupBy != nil {
			continue
		}
		call, column := sqltree.Call(s.Outputs[0].Expr, "min", "max"), r.plain(b.X)
		if call == nil || len(call.Args) != 1 || column == nil || r.plain(call.Args[0]) != column {
			continue
		}
		others, inner := slices.Delete(slices.Clone(r.Filters), i, i+1), r.rows(s)
		own := func(filters []Filter) *Condition { return withoutGuards(All(conditionsOf(filters)...), column) }
		if len(inner.tables) == len(rows.tables) && Same(own(others), own(r.filters(inner))) {
			r.Filters, r.Limit = others, 1
			r.Order = &Order{Column: column, Descending: sqltree.Call(call, "max") != nil}
			return
		}
	}
}
