// Package present turns a query's result into what a clinician reads, the same on every surface.
package present

// View is an answer's content, ready for any platform to render.
type View struct {
	Headline string   // "29 trials, 45 rows"
	Reading  []string // how the question was read, a line a condition, derived from the SQL that ran
	Table    Table
	LeftOut  []string // blank or unreadable cells; for no rows, the condition that emptied the result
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
