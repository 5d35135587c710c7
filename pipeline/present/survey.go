package present

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"trialbot/internal/dataset"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// maxListed bounds the rows fetched to list the entities behind a figure.
const maxListed = 10 * maxLines

// survey is what one pass over a query's rows finds.
type survey struct {
	counted bool  // matched is known
	matched tally // the entities and rows that meet the conditions
	keyless int   // the matched rows that have no key
	watches []*watch
	listed  [][]any // the first entities behind a figure, in the columns of source.listed

	seed   maphash.Seed
	seen   map[uint64]entity // by a hash of the key; nil if each row is an entity
	shown  int
	rowIDs []string
}

// entity is what its rows have shown so far. The bit sets have a bit for each watch.
type entity struct {
	matched, shown bool
	known, left    uint32
}

// survey finds out as much as the view needs, from the profile where that can tell.
func (s *source) survey(ctx context.Context, db *dataset.DB) (*survey, error) {
	watches, others := s.watches()
	v, t := &survey{watches: watches}, s.Table
	// The result itself tells how many rows are listed or counted, but not how many are averaged.
	told := len(s.Measures) == 0 || s.Measures[0].Func == reading.Count || !s.figures()
	switch {
	case len(watches) == 0 && len(s.conjuncts) == 0 && !s.joined():
		v.counted, v.matched = true, tally{t.Entities, t.Rows}
		if t.Key != nil {
			v.keyless = t.Key.Blank
		}
	case told && len(watches) == 1 && len(others) == 0 && !s.repeats() && watches[0].dropsAllGaps(s):
		watches[0].left = tally{watches[0].column.Blank, watches[0].column.Blank}
	case len(watches) > 0 || s.repeats() || !told:
		if err := v.scan(ctx, db, s); err != nil {
			return nil, err
		}
	}
	if !s.figures() || v.counted && v.matched.rows == 0 {
		return v, nil
	}
	tests, limit := s.texts(s.conjuncts), maxLines
	if s.repeats() {
		limit = maxListed
	}
	if len(v.rowIDs) > 0 {
		tests = []string{s.rowID() + " IN (" + strings.Join(v.rowIDs, ", ") + ")"}
	}
	listed, err := db.Query(ctx, fmt.Sprintf("%s LIMIT %d", s.sql(s.listing(), tests), limit))
	if err != nil {
		return nil, err
	}
	v.listed = listed.Rows
	return v, nil
}

// scan reads the rows that meet the conditions, and those that might but for a watched cell.
func (v *survey) scan(ctx context.Context, db *dataset.DB, s *source) error {
	columns, tests := []string{"NULL", "NULL"}, s.texts(s.conjuncts) // in the query's order, so no slower than it
	if s.repeats() {
		columns[0], v.seed, v.seen = s.identity(), maphash.MakeSeed(), map[uint64]entity{}
	}
	if s.figures() && s.Table.RowID && !s.joined() {
		columns[1] = s.rowID()
	}
	for _, w := range v.watches {
		state, widened := w.sql(s)
		columns = append(columns, state)
		for _, e := range w.tests {
			tests[slices.Index(s.conjuncts, e)] = "1"
		}
		if len(w.tests) > 0 {
			tests[slices.Index(s.conjuncts, w.tests[0])] = widened
		}
	}
	err := db.Scan(ctx, s.sql(strings.Join(columns, ", "), tests), func(row []any) error {
		v.add(row[0], row[1], row[2:])
		return nil
	})
	for _, e := range v.seen {
		v.finish(e)
	}
	v.counted = true
	return err
}

func (v *survey) add(key, rowID any, states []any) {
	var failed, gaps uint32
	for i, cell := range states {
		state, _ := cell.(int64)
		if state != 0 && state&passes == 0 {
			failed |= 1 << i
		}
		if state&gap != 0 {
			gaps |= 1 << i
		}
	}
	for i, w := range v.watches {
		switch state, _ := states[i].(int64); {
		case failed&^gaps&^(1<<i) != 0: // it truly fails another condition
		case state == gap:
			w.left.rows++
		case state == gap+passes && failed == 0:
			w.unknown.rows++
		case state&odd != 0:
			w.oddRows++
		}
	}
	var e entity
	var id uint64
	if v.seen != nil {
		id = maphash.String(v.seed, dataset.Text(key))
		e = v.seen[id]
	}
	if failed == 0 {
		v.matched.rows++
		if !e.matched && v.shown < maxLines {
			e.shown, v.shown = true, v.shown+1
		}
		if e.shown && rowID != nil && len(v.rowIDs) < maxListed {
			v.rowIDs = append(v.rowIDs, dataset.Text(rowID))
		}
		e.matched, e.known = true, e.known|^gaps
	} else if failed&^gaps == 0 {
		e.left |= failed
	}
	switch {
	case v.seen == nil:
		v.finish(e)
	case key != nil:
		v.seen[id] = e
	case failed == 0:
		v.keyless++
	}
}

func (v *survey) finish(e entity) {
	if e.matched {
		v.matched.entities++
	}
	for i, w := range v.watches {
		if e.matched && e.known&(1<<i) == 0 {
			w.unknown.entities++
		}
		if !e.matched && e.left&(1<<i) != 0 {
			w.left.entities++
		}
	}
}

// valued returns how many of the matched entities and rows have a value in the measure's column.
func (v *survey) valued(m reading.Measure) tally {
	i := slices.IndexFunc(v.watches, func(w *watch) bool { return w.column == m.Column })
	if i < 0 {
		return v.matched
	}
	return tally{v.matched.entities - v.watches[i].unknown.entities, v.matched.rows - v.watches[i].unknown.rows}
}

func (v *survey) notes(s *source, found bool) []string {
	var notes []string
	for _, w := range v.watches {
		notes = append(notes, w.notes(s, found)...)
	}
	if v.keyless > 0 {
		notes = append(notes, fmt.Sprintf("%s with no %s cannot be counted as %s", count(v.keyless, "row"), s.Table.Key.Label(), profile.Plural(s.Table.Noun)))
	}
	return notes
}
