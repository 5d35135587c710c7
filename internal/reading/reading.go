// Package reading holds what a question or a query asks for, in terms of the data set's own
// columns and values. Package ground makes a Reading from words, and this package from SQL, so
// that the two can be compared, explained and compiled.
package reading

import "trialbot/internal/profile"

// Reading is one request for data.
type Reading struct {
	Table *profile.Table // the table whose entities are listed or counted
	Where *Condition     // nil selects everything

	Show []*profile.Column // columns asked for
	// Values asks for the distinct values of Show, not for the entities that have them.
	Values   bool
	Measures []Measure
	Groups   []Group
	Having   *Threshold
	// CountGroups asks only how many groups there are.
	CountGroups bool
	Order       *Order
	Limit       int // 0 for all
}

// Func is a way to sum up many entities in one number.
type Func string

// The functions of a Measure.
const (
	Count   Func = "count"
	Sum     Func = "sum"
	Average Func = "average"
	Median  Func = "median"
	Min     Func = "min"
	Max     Func = "max"
	Share   Func = "share" // the percentage of the selected entities that meet Part
)

// Measure is a number asked for. A Count counts the distinct values of Column, or rows if it is nil.
type Measure struct {
	Func   Func
	Column *profile.Column
	Part   *Condition
	Same   [][]string // for a Count: values that count as one, as in Group
}

// Group breaks the measures down by a column's values, or by the year of a date.
type Group struct {
	Column *profile.Column
	ByYear bool
	// Same lists stored values that are one group, each list led by the value that names it.
	Same [][]string
}

// Threshold keeps the groups whose first measure compares so with Number.
type Threshold struct {
	Op     Op
	Number float64
}

// Order sorts by Column, or by the first measure if Column is nil.
type Order struct {
	Column     *profile.Column
	Descending bool
	// Rows ranks rows, such as publications, even where an entity spans several.
	Rows bool
}
