package reading

import (
	"slices"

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
	if grouped := r.countedGroups(top); grouped != nil {
		top, r.CountGroups = grouped, true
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
