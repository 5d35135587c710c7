package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
)

const (
	maxWatches = 32 // the bits of an entity's state
	maxOdd     = 200
)

// The state of a watched cell is 0, or one of these plus passes if its row met the column's tests.
const (
	passes = 1
	gap    = 2 // blank, or without any number
	odd    = 4 // more than one plain number or date
)

// watch follows a column with gaps or odd cells that bears on the result.
type watch struct {
	column   *profile.Column
	alias    string
	tests    []ast.Expr // the conjuncts on this column alone
	measured bool       // a figure or a ranking rests on it
	sized    bool       // it is read as a number or a date

	// left had a gap here and met every other condition; unknown are in the result with no value here.
	left, unknown tally
	oddRows       int
}

type tally struct{ entities, rows int }

// watches returns the columns to follow, and the conjuncts that test none of them.
func (s *source) watches() (watches []*watch, others []ast.Expr) {
	follow := func(c *profile.Column) *watch {
		if i := slices.IndexFunc(watches, func(w *watch) bool { return w.column == c }); i >= 0 {
			return watches[i]
		}
		if c == nil || c == s.Table.Key || c.Blank == 0 && len(c.Unreadable) == 0 || len(watches) == maxWatches {
			return nil
		}
		alias, ok := s.aliasOf(c)
		if !ok {
			return nil
		}
		watches = append(watches, &watch{column: c, alias: alias})
		return watches[len(watches)-1]
	}
	followAll := func(c *reading.Condition) {
		for _, leaf := range c.Leaves() {
			if leaf.Op != reading.Blank {
				if w := follow(leaf.Column); w != nil {
					w.sized = w.sized || leaf.Bound != ""
				}
			}
		}
	}
	for _, e := range s.conjuncts {
		c := s.condition(e)
		var w *watch
		if refs := s.Query.RefsIn(e); len(refs) == 1 && c.Op != reading.Blank && c.Op != reading.Never && c.Op != reading.Ever {
			w = follow(refs[0].Column)
		}
		if w != nil {
			w.tests = append(w.tests, e)
			w.sized = w.sized || len(sqltree.Find[*ast.CastExpr](e)) > 0
		} else {
			others = append(others, e)
		}
		if w != nil || c.Op == reading.Never {
			followAll(c)
		}
	}
	measure := func(c *profile.Column) {
		if w := follow(c); w != nil {
			w.measured, w.sized = true, true
		}
	}
	for _, m := range s.Measures {
		followAll(m.Part)
		if m.Func != reading.Share {
			measure(m.Column)
		}
	}
	if s.Order != nil && s.Order.Descending && s.Limit > 0 { // blanks sort last, so the limit drops them
		measure(s.Order.Column)
	}
	return watches, others
}

func (w *watch) gapSQL() string {
	if w.sized && w.column.NoNumber > 0 {
		return w.column.Numeric(w.alias) + " IS NULL"
	}
	return w.column.BlankTest(w.alias)
}

// dropsAllGaps reports whether the column's tests fail on each of its blanks and nothing else is
// amiss in it, so that the profile can tell what they leave out.
func (w *watch) dropsAllGaps(s *source) bool {
	return len(w.column.Unreadable) == 0 && slices.ContainsFunc(w.tests, func(e ast.Expr) bool {
		tests := s.condition(e)
		if tests.Op != reading.Or {
			return tests.Column != nil && tests.Op != reading.Blank
		}
		return !slices.ContainsFunc(tests.Parts, func(c *reading.Condition) bool { return c.Column == nil || c.Op == reading.Blank })
	})
}

// oddValues are the cells that are read as something, but say more than that.
func (w *watch) oddValues() []string {
	var values []string
	for _, v := range w.column.Unreadable {
		if _, number := w.column.NumberIn(v.Text); w.sized && len(values) < maxOdd && (number || w.column.Kind == profile.Date) {
			values = append(values, w.column.Literal(v.Text))
		}
	}
	return values
}

// sql returns the cell's state, and the column's tests widened to the rows whose state is not 0.
func (w *watch) sql(s *source) (state, widened string) {
	test := "1"
	if len(w.tests) > 0 {
		test = strings.Join(s.texts(w.tests), " AND ")
	}
	when := func(suspect string, base int) {
		state += fmt.Sprintf(" WHEN %s THEN %d + ((%s) IS TRUE)", suspect, base, test)
		widened += " OR " + suspect
	}
	when(w.gapSQL(), gap)
	if values := w.oddValues(); len(values) > 0 {
		when(w.column.Expr(w.alias)+" IN ("+strings.Join(values, ", ")+")", odd)
	}
	return "CASE" + state + " ELSE 0 END", "(" + test + widened + ")"
}

// notes says what the gaps and odd cells did to the result.
func (w *watch) notes(s *source, found bool) []string {
	label, lack := w.column.Label(), "blank"
	if w.sized && w.column.NoNumber > 0 {
		lack = "blank or not a number"
	}
	// Where rows or other units are counted, a row matters even if its entity is there anyway.
	byRow := s.PerRow || slices.ContainsFunc(s.Measures, func(m reading.Measure) bool { return m.Func == reading.Count && m.Column != s.Table.Key })
	amount := func(t tally) string {
		switch {
		case byRow && s.repeats() && t.rows > 0:
			return count(t.rows, "row")
		case t.entities > 0:
			return count(t.entities, s.Table.Noun)
		}
		return ""
	}
	var notes []string
	// Somebody who looked a name or an id up, and found it, need not hear of the rows without one.
	lookup := found && len(w.tests) == 1 && s.condition(w.tests[0]).Op == reading.Is && (w.column.Kind == profile.Name || w.column.Kind == profile.Identifier)
	if n := amount(w.left); n != "" && !lookup {
		if len(s.conjuncts) > len(w.tests) {
			n += " that might match" // its other tested cells pass, or are blank too
		}
		notes = append(notes, fmt.Sprintf("%s left out, as %s is %s", n, label, lack))
	}
	if n := amount(w.unknown); n != "" && w.measured {
		notes = append(notes, fmt.Sprintf("%s left out, as %s is %s", n, label, lack))
	} else if n != "" {
		notes = append(notes, fmt.Sprintf("%s included although %s is %s", n, label, lack))
	}
	if values := w.oddValues(); w.oddRows > 0 && w.column.Kind == profile.Date {
		notes = append(notes, fmt.Sprintf("In %s, %s is not a plain date (the column has cells such as %s) and may be misplaced", count(w.oddRows, "row"), label, Shorten(values[0], 60)))
	} else if w.oddRows > 0 {
		notes = append(notes, fmt.Sprintf("In %s, %s is more than one plain number (the column has cells such as %s); only the first number is read", count(w.oddRows, "row"), label, Shorten(values[0], 60)))
	}
	return notes
}
