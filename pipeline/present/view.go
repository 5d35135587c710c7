// Package present turns a query's result into what a clinician reads, the same on every surface.
package present

import (
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"trialbot/internal/dataset"
	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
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
	// For a chart of the result: its columns as people should read them, and whether each row is a group.
	Labels  []string
	Grouped bool
	Overlap bool // the groups add up to more than the entities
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

// Run executes sql and presents its result. asked, which may be nil, supplies the substitutions.
// What the view needs besides the result is gathered meanwhile, in at most one more pass over the rows.
func Run(ctx context.Context, db *dataset.DB, p *profile.Profile, sql string, asked *ground.Result) (*dataset.Result, View, error) {
	q, _ := sqltree.Parse(sql, p) // if this fails, so does the query, with a better message
	b := &background{db: db}
	var result *dataset.Result
	group, running := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		result, b.tie, err = execute(running, db, q, sql)
		return err
	})
	if q != nil {
		b.gather(running, reading.FromQuery(q), asked)
	}
	if err := group.Wait(); err != nil {
		return nil, View{}, err
	}
	view := b.view(ctx, result)
	if db.Changed() {
		return nil, View{}, dataset.ErrChanged
	}
	return result, view, nil
}

// background is what a view needs besides the result.
type background struct {
	db      *dataset.DB
	parsed  *reading.Parsed // nil for SQL that could not be read
	reading []string
	source  *source // nil where the query's rows cannot be traced to a table
	survey  *survey // nil if there is none
	tie     string
}

func (b *background) gather(ctx context.Context, parsed *reading.Parsed, asked *ground.Result) {
	ctx, cancel := context.WithTimeout(ctx, b.db.Timeout())
	defer cancel()
	var beside sync.WaitGroup
	if b.parsed, b.source = parsed, sourceOf(parsed); b.source != nil {
		beside.Go(func() { b.survey, _ = b.source.survey(ctx, b.db) }) // the view says so if it fails
	}
	b.reading = explain.Lines(parsed, asked)
	beside.Wait()
}

// view presents the result of the query. Only for an empty result does it run any more queries.
func (b *background) view(ctx context.Context, result *dataset.Result) View {
	f := b.frame(result)
	v := View{Reading: b.reading, Labels: f.labels(), Grouped: f.grouped}
	switch {
	case result.Total == 0:
		v.Headline = "None in this table"
		v.Table = Table{Columns: f.labels(), Unit: "rows"}
	case f.figures():
		b.figures(&v, f)
	case f.grouped:
		b.breakdown(&v, f)
	default:
		b.list(&v, f)
	}
	if lone := f.lone(); lone != "" && !f.figures() && (v.Table.Unit == "rows" || v.Table.Unit == "values" || f.grouped && b.parsed.Limit == 1) {
		v.Headline = lone
	}
	if b.empty(f) {
		v.LeftOut = append(v.LeftOut, b.whyEmpty(ctx)...)
	}
	if b.survey != nil {
		v.LeftOut = append(v.LeftOut, b.survey.notes(b.source, !b.empty(f))...)
	}
	if b.tie != "" {
		v.LeftOut = append(v.LeftOut, b.tie)
	}
	if result.Cut() {
		v.LeftOut = append(v.LeftOut, "The result is cut to its first "+count(len(result.Rows), "row")+" of "+whole(result.Total)+"; an export holds more")
	}
	if b.source != nil && b.survey == nil {
		v.LeftOut = append(v.LeftOut, "I could not check what this answer leaves out")
	}
	return v
}
