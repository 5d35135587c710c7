// Package dataset runs SQL on a SQLite file that it can only read, within hard limits.
package dataset

// Result holds a query's rows as stored: each cell is nil, int64, float64, string or []byte.
type Result struct {
	Columns []string
	Rows    [][]any
	Total   int // the true number of rows, more than len(Rows) when the result was cut
}
