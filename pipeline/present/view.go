// Package present turns a query's result into what a clinician reads, the same on every surface.
package present

import (
	"context"
	"slices"
	"strings"
	"sync"

	"trialbot/internal/dataset"
	"trialbot/internal/ground"
	"trialbot/internal/reading"
	"trialbot/pipeline/explain"
)

// View is an answer's content, ready for any platform to render.
type View struct {
	Headline string   // "29 trials, 45 rows"
	Reading  []string // how the question was read, a line a condition, derived from the SQL that ran
	Table    Table
	LeftOut  []string // blank or unreadable cells; for no rows, the condition that emptied the result
	// ListSQL, if set, lists the entities behind a figure in full. Table is then its first part.
	ListSQL string
}

// Summary is the view as one paragraph, without its table.
func (v View) Summary() string {
	sentences := slices.Concat([]string{v.Headline, strings.Join(v.Reading, "; ")}, v.LeftOut)
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), ". ") + "."
}

// Table is the part of a result that is shown.
type Table struct {
	Columns []string
	Rows    [][]Cell
	Total   int    // how many there are in all, for "10 of 29"
	Unit    string // what Total counts, in the plural
}

// Cell is plain text, never markup, with an optional https link.
type Cell struct{ Text, Link string }

// Background is what a view needs besides the result. It does not depend on the result, so that it
// can be gathered while the query runs.
type Background struct {
	db      *dataset.DB
	parsed  *reading.Parsed // nil for SQL that could not be read
	reading []string
	source  *source // nil where the query's rows cannot be traced to a table
	survey  *survey // nil if there is none
	tie     string
	failed  bool // a query for the background was stopped
}

// Gather collects the background of a query. It reads the query's rows at most once, and once more
// to find a tie at the end of a ranking. parsed and asked may be nil.
func Gather(ctx context.Context, db *dataset.DB, parsed *reading.Parsed, asked *ground.Result) *Background {
	b := &Background{db: db, parsed: parsed}
	if parsed == nil {
		return b
	}
	ctx, cancel := context.WithTimeout(ctx, db.Timeout())
	defer cancel()
	var beside sync.WaitGroup
	var surveyErr, tieErr error
	if b.source = sourceOf(parsed); b.source != nil {
		beside.Go(func() { b.survey, surveyErr = b.source.survey(ctx, db) })
	}
	b.reading = explain.Lines(parsed, asked)
	b.tie, tieErr = findTie(ctx, db, parsed)
	beside.Wait()
	b.failed = surveyErr != nil || tieErr != nil && dataset.KindOf(tieErr) != dataset.Invalid
	return b
}

// View presents the result of the query. Only for an empty result does it run any more queries.
func (b *Background) View(ctx context.Context, result *dataset.Result) View {
	v := View{Reading: b.reading}
	f := b.frame(result)
	switch {
	case len(result.Rows) == 0:
		v.Headline = "None in this table"
		v.Table = Table{Columns: f.labels(), Unit: "rows"}
	case f.figures():
		b.figures(&v, f)
	case f.grouped:
		b.breakdown(&v, f)
	default:
		b.list(&v, f)
	}
	if b.empty(f) {
		v.LeftOut = append(v.LeftOut, b.whyEmpty(ctx)...)
	}
	if b.survey != nil {
		v.LeftOut = append(v.LeftOut, b.survey.notes(b.source)...)
	}
	if b.tie != "" {
		v.LeftOut = append(v.LeftOut, b.tie)
	}
	if result.Cut() {
		v.LeftOut = append(v.LeftOut, "The result is cut to its first "+count(len(result.Rows), "row")+" of "+whole(result.Total)+"; an export holds more")
	}
	if b.failed {
		v.LeftOut = append(v.LeftOut, "I could not check what this answer leaves out")
	}
	return v
}
