// Package signal holds the rules that compare a query's structure with the schema and with the
// wording of its question. Each rule is one method of review, listed in Find.
package signal

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/dataset"
	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/check/finding"
	"trialbot/pipeline/skeleton/mention"
	"trialbot/pipeline/skeleton/outline"
)

// A suspicion is tried out on the data only where that is quick.
const (
	trialRows = 20_000
	trialTime = time.Second // for all the trials of one query
)

// mostTests is the most conditions that are compared with a question's words, which takes
// quadratic time. A longer query is judged by its structure alone.
const mostTests = 100

// Case is a query to be judged.
type Case struct {
	*outline.Outline
	DB   *dataset.DB
	Keys *Keys
	// Question is nil when its meaning is already known exactly, and only structure is judged.
	Question *mention.Question
	// Grounded lists the columns that the question is known to refer to, perhaps in other words.
	Grounded []*profile.Column
	// Curated marks a table of entities whose answers show more columns than were asked for, and
	// whose values people call by other names. Its columns and values are not matched by spelling.
	Curated bool
}

type review struct {
	Case
	ctx   context.Context
	q     *mention.Question
	found []finding.Finding
	tried map[string]*dataset.Result

	literalWords func() []mention.Word // of all the query's constants
	nameWords    func() map[int]bool   // the question's words that resemble a name in the query
}

// Find applies every rule to c.
func Find(ctx context.Context, c Case) []finding.Finding {
	ctx, cancel := context.WithTimeout(ctx, trialTime)
	defer cancel()
	r := &review{Case: c, ctx: ctx, q: c.Question, tried: map[string]*dataset.Result{}}
	r.literalWords, r.nameWords = sync.OnceValue(r.findLiteralWords), sync.OnceValue(r.findNameWords)
	if len(c.Tests) > mostTests {
		r.q = nil
	}
	rules := []func(){
		r.unrelatedColumns, r.missingJoin, r.outerColumn, r.fanOut, r.ungrouped, r.groupsOfOne, r.combinedCounts,
		r.contradiction, r.selfExclusion, r.foregone, r.severalForOne, r.dateModifiers, r.dateArithmetic,
	}
	if r.q != nil {
		rules = append(rules, r.direction, r.missingExtreme, r.sortOrder, r.comparisons, r.missingAggregate, r.rowsForGroups, r.bothOrEither)
	}
	if r.q != nil && !c.Curated {
		rules = append(rules,
			r.unaskedExtreme, r.unaskedAggregate, r.missingNegation, r.rowNegation, r.narrowExclusion, r.countedThing,
			r.missingNumber, r.unaskedNumber, r.missingValue, r.unaskedValue, r.sameTime,
			r.missingFlag, r.unaskedFlag, r.otherValue, r.patternEnds, r.keyAsQuantity,
			r.missingGroup, r.unaskedGroup, r.missingDistinct, r.rankedBy, r.unshownColumn, r.keyForName, r.wrongRole,
			r.unusedColumn, r.extraColumn, r.missingTable, r.unneededTable)
	}
	for _, rule := range rules {
		rule()
	}
	return r.found
}

// flaw returns an error in the query's structure.
func flaw(rule string, at ast.Node, format string, args ...any) finding.Finding {
	return finding.New(finding.Skeleton, finding.Error, rule, at, format, args...)
}

// gap returns an error in what the query covers of the question.
func gap(rule string, at ast.Node, format string, args ...any) finding.Finding {
	return finding.New(finding.Coverage, finding.Error, rule, at, format, args...)
}

// report records f, unless it has been said or its repair is seen to leave the answer as it is.
func (r *review) report(f finding.Finding) {
	if slices.ContainsFunc(r.found, func(o finding.Finding) bool { return o.Message == f.Message }) {
		return
	}
	if len(f.Fix) == 0 || r.changes(f.Fix) {
		r.found = append(r.found, f)
	}
}

// changes reports whether edits may change the result. Repeats and the order of rows count only
// for a sorted result.
func (r *review) changes(edits []sqltree.Edit) bool {
	before, after := r.try(r.SQL), r.try(sqltree.Apply(r.SQL, edits...))
	if before == nil || after == nil {
		return true
	}
	if len(r.Top.Select.OrderBy) > 0 {
		return fmt.Sprint(before.Rows) != fmt.Sprint(after.Rows)
	}
	return !maps.Equal(rowSet(before), rowSet(after))
}

func rowSet(result *dataset.Result) map[string]bool {
	set := map[string]bool{}
	for _, row := range result.Rows {
		set[fmt.Sprintf("%#v", row)] = true
	}
	return set
}

// try runs sql, which reads no more than the query does. It returns nil if the tables are large
// or it fails: the rule then goes by the structure alone.
func (r *review) try(sql string) *dataset.Result {
	if slices.ContainsFunc(r.tables(), func(t *profile.Table) bool { return t.Rows > trialRows }) {
		return nil
	}
	if _, done := r.tried[sql]; !done && r.ctx.Err() == nil {
		r.tried[sql] = nil
		if result, err := r.DB.Query(r.ctx, sql); err == nil && !result.Cut() {
			r.tried[sql] = result
		}
	}
	return r.tried[sql]
}

// tables returns every table that the query reads.
func (r *review) tables() (tables []*profile.Table) {
	for _, s := range r.Scopes {
		for _, source := range s.Sources {
			if source.Table != nil {
				tables = append(tables, source.Table)
			}
		}
	}
	return tables
}

// columns returns every column that the query names.
func (r *review) columns() (columns []*profile.Column) {
	for _, ref := range r.Refs {
		if ref.Column != nil && !slices.Contains(columns, ref.Column) {
			columns = append(columns, ref.Column)
		}
	}
	return columns
}
