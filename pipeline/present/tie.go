package present

import (
	"context"
	"fmt"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/dataset"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/explain"
)

const maxTied = 100

// findTie looks past the limit of a ranking, and says so if what comes next ranks just as high.
func findTie(ctx context.Context, db *dataset.DB, parsed *reading.Parsed) (string, error) {
	q := parsed.Query
	top := q.First(q.Root)
	if top == nil || len(q.Root.Cores) != 1 || parsed.Limit == 0 || top.Select.Limit == nil || len(top.Select.OrderBy) == 0 {
		return "", nil
	}
	sel := top.Select
	key := explain.Term(q, top, explain.SortTerms(top)[0].Expr)
	edits := []sqltree.Edit{{Start: sel.Limit.Count.Pos(), End: sel.Limit.End(), Text: fmt.Sprintf("%d OFFSET %d", maxTied+2, parsed.Limit-1)}}
	at := slices.IndexFunc(top.Outputs, func(o sqltree.Output) bool { return o.Expr != nil && ast.String(o.Expr) == ast.String(key) })
	if at < 0 {
		at = len(top.Outputs)
		edits = append(edits, sqltree.Insert(sel.Columns[len(sel.Columns)-1].End(), ", "+q.Text(key)))
	}
	next, err := db.Query(ctx, sqltree.Apply(q.SQL, edits...))
	if err != nil || len(next.Rows) < 2 || at >= len(next.Columns) {
		return "", err
	}
	last, tied := next.Rows[0][at], 0
	for _, row := range next.Rows[1:] {
		if last == nil || dataset.Text(row[at]) != dataset.Text(last) {
			break
		}
		tied++
	}
	amount := whole(tied) + " more"
	switch {
	case tied == 0:
		return "", nil
	case tied > maxTied:
		amount = "over " + whole(maxTied) + " more"
	}
	return fmt.Sprintf("The limit cuts through a tie: %s with %s left out", amount, Shorten(cellText(last, true), 60)), nil
}
