package reading

import (
	"slices"

	"trialbot/internal/profile"
)

// Op is the test that a Condition makes.
type Op string

// The tests. And, Or, Not and Never combine Parts; the others test Column.
const (
	And Op = "and"
	Or  Op = "or"
	Not Op = "not" // this row does not meet Parts[0]
	// Never and Ever look at all rows of the entity: none, or at least one, meets Parts[0].
	Never Op = "never"
	Ever  Op = "ever"

	Is      Op = "is"  // the cell is one of Values
	Has     Op = "has" // the cell holds one of Terms; Values lists the cells that do
	Blank   Op = "blank"
	Equal   Op = "="
	Less    Op = "<"
	AtMost  Op = "<="
	Greater Op = ">"
	AtLeast Op = ">="
	// Opaque is SQL that fits none of the above; Phrase holds its text.
	Opaque Op = "opaque"
)

// Condition is a test on one column, or a combination of such tests. A test on text comes down to
// the set of stored values that pass it, so two conditions can be compared however they were put.
type Condition struct {
	Op    Op
	Parts []*Condition

	Column *profile.Column
	// Values are the stored values that pass an Is or Has test, exactly as stored. None means that
	// the table lacks the term. Where the column's index is not Complete, only Terms can be trusted.
	Values []string
	// Terms are the spellings sought: the first is the usual name, and the rest its variants.
	Terms []string
	// Verbatim says that Terms are sought as they are, also within a longer word.
	Verbatim bool
	// Bound is what a number or date is compared with: "24", "2020-05". A date's bound may be a
	// year or a month, and then stands for that whole period.
	Bound string

	// Phrase is the text that stated the condition, in the question or the SQL; Start and End are
	// its byte offsets there.
	Phrase     string
	Start, End int

	// The rest is set only by grounding.

	// Core are those of Values that the phrase names outright. Leaving out any other value is a
	// narrower but defensible reading; leaving out one of these is a mistake.
	Core []string
	// Also are other defensible places for the same phrase, such as a second column that holds drugs.
	Also []*Condition
	// Implied says that the question's other conditions all but state this one, so a query may omit it.
	Implied bool
}

// All joins conditions with And, flattening them and skipping nil. It returns nil for none.
func All(parts ...*Condition) *Condition { return combine(And, parts) }

// Any joins conditions with Or, as All does.
func Any(parts ...*Condition) *Condition { return combine(Or, parts) }

func combine(op Op, parts []*Condition) *Condition {
	var flat []*Condition
	for _, p := range parts {
		switch {
		case p == nil:
		case p.Op == op:
			flat = append(flat, p.Parts...)
		default:
			flat = append(flat, p)
		}
	}
	switch len(flat) {
	case 0:
		return nil
	case 1:
		return flat[0]
	}
	return &Condition{Op: op, Parts: flat}
}

// Conjuncts returns the conditions that must all hold for c to hold. c may be nil.
func (c *Condition) Conjuncts() []*Condition {
	switch {
	case c == nil:
		return nil
	case c.Op == And:
		return c.Parts
	}
	return []*Condition{c}
}

// Leaves returns the tests on single columns within c, in order. c may be nil.
func (c *Condition) Leaves() []*Condition {
	if c == nil {
		return nil
	}
	if len(c.Parts) == 0 {
		return []*Condition{c}
	}
	var leaves []*Condition
	for _, p := range c.Parts {
		leaves = append(leaves, p.Leaves()...)
	}
	return leaves
}

// WithoutBlank splits "X, or the cell is blank" into X and the column. For any other condition it
// returns c and nil.
func WithoutBlank(c *Condition) (*Condition, *profile.Column) {
	if n := len(c.Parts) - 1; c.Op == Or && c.Parts[n].Op == Blank {
		known, column := Any(c.Parts[:n]...), c.Parts[n].Column
		if !slices.ContainsFunc(known.Leaves(), func(leaf *Condition) bool { return leaf.Column != column }) {
			return known, column
		}
	}
	return c, nil
}
