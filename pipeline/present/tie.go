package present

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/dataset"
	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/explain"
)

const maxTied = 100

// ranking is a sorted query with a limit, rewritten to look a little past that limit.
type ranking struct {
	sql          string
	limit, width int // of the query as it was written
	key          int // the column that it is sorted by, which may have been added
}

// rankingOf returns nil for a query that is no ranking, or that the rewriting would change.
func rankingOf(q *sqltree.Query) *ranking {
	if q == nil || len(q.Root.Cores) != 1 || !q.Resolved() {
		return nil
	}
	top := q.First(q.Root)
	if top == nil || top.Select.Limit == nil || top.Select.Limit.Offset != nil || len(top.Select.OrderBy) == 0 {
		return nil
	}
	sel, r := top.Select, &ranking{width: len(top.Outputs)}
	literal, _ := q.Constant(sel.Limit.Count)
	if r.limit, _ = strconv.Atoi(literal.Value); r.limit < 1 || r.limit >= dataset.MaxRows-maxTied {
		return nil
	}
	edits := []sqltree.Edit{sqltree.Replace(sel.Limit.Count, strconv.Itoa(r.limit+maxTied+1))}
	key := explain.Term(q, top, explain.SortTerms(top)[0].Expr)
	r.key = slices.IndexFunc(top.Outputs, func(o sqltree.Output) bool {
		if ref := q.Ref(key); ref != nil && ref.Column != nil {
			return storedIn(q, o) == ref.Column && (o.Origin == ref.Origin || o.Origin == nil)
		}
		return o.Expr != nil && ast.String(o.Expr) == ast.String(key)
	})
	if r.key < 0 {
		if sel.Distinct == ast.DistinctDistinct && !decidedBy(q, top, key) {
			return nil
		}
		r.key = r.width
		edits = append(edits, sqltree.Insert(sel.Columns[len(sel.Columns)-1].End(), ", "+q.Text(key)))
	}
	r.sql = sqltree.Apply(q.SQL, edits...)
	return r
}

// decidedBy reports whether e is computed from columns that s shows, so that adding it to a SELECT
// DISTINCT adds no rows.
func decidedBy(q *sqltree.Query, s *sqltree.Scope, e ast.Expr) bool {
	refs := q.RefsIn(e)
	return len(refs) == 1 && len(s.Sources) == 1 && len(sqltree.Aggregates(e)) == 0 && slices.ContainsFunc(s.Outputs, func(o sqltree.Output) bool {
		return o.Column == refs[0].Column || storedIn(q, o) == refs[0].Column && refs[0].Column.Kind == profile.Number
	})
}

// execute runs a query. For a ranking it also says, from the same scan, if the limit cuts through a tie.
func execute(ctx context.Context, db *dataset.DB, q *sqltree.Query, sql string) (result *dataset.Result, tie string, err error) {
	if r := rankingOf(q); r != nil {
		result, err = db.Query(ctx, r.sql)
		if err == nil && len(result.Columns) == max(r.width, r.key+1) {
			return result, r.cut(result), nil
		}
		if kind := dataset.KindOf(err); kind == dataset.Stopped || kind == dataset.Unavailable {
			return nil, "", err
		}
	}
	result, err = db.Query(ctx, sql)
	return result, "", err
}

// cut makes result what the query as written gives, and describes any tie with the rows dropped.
func (r *ranking) cut(result *dataset.Result) string {
	var last any
	tied := 0
	if len(result.Rows) > r.limit {
		last = result.Rows[r.limit-1][r.key]
		for _, row := range result.Rows[r.limit:] {
			if last == nil || profile.Trim(dataset.Text(row[r.key])) != profile.Trim(dataset.Text(last)) {
				break
			}
			tied++
		}
		result.Rows = result.Rows[:r.limit]
	}
	result.Columns, result.Total = result.Columns[:r.width], min(result.Total, r.limit)
	for i, row := range result.Rows {
		result.Rows[i] = row[:r.width]
	}
	amount := whole(tied)
	switch {
	case tied == 0:
		return ""
	case tied > maxTied:
		amount = "over " + whole(maxTied)
	}
	return fmt.Sprintf("The limit cuts through a tie at %s: %s more left out", Shorten(cellText(last, true), 60), amount)
}
