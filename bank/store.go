package bank

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"trialbot/internal/state"
)

// ErrNotFound is returned for an id that no example has.
var ErrNotFound = errors.New("the bank has no such example")

// Store is the bank in a state file. It is safe for concurrent use, also by several processes.
type Store struct {
	view
	db *state.DB
}

// New returns the bank in db.
func New(db *state.DB) *Store { return &Store{view: view{db}, db: db} }

// view holds the reads, which are the same inside and outside a transaction.
type view struct {
	q interface {
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
}

// Version returns a number that grows with every write to the bank, by any process. It is cheap.
func (v view) Version(ctx context.Context) (version int64, err error) {
	err = v.q.QueryRowContext(ctx, `SELECT version FROM bank_version`).Scan(&version)
	return version, err
}

// Filter selects examples. Its zero value selects all, oldest first.
type Filter struct {
	States   []State
	Question string // this question, whatever its case and spacing
	Contains string // a part of the question
	SQL      string // exactly this query
	Parent   int64  // the variants of this example
	// Since selects the examples added or changed after the bank had this Version, so that an index
	// can follow the bank without reading it all again.
	Since         int64
	After         int64 // ids above this, for reading a large bank page by page
	NewestFirst   bool
	Limit, Offset int
}

func (f Filter) where() (string, []any) {
	tests, args := []string{"TRUE"}, []any{}
	add := func(wanted bool, test string, arg any) {
		if wanted {
			tests, args = append(tests, test), append(args, arg)
		}
	}
	// The unary plus keeps SQLite off the index of states where a narrower one serves.
	stateColumn := "state"
	if f.Question != "" || f.SQL != "" || f.Parent != 0 || f.Since != 0 || f.After != 0 {
		stateColumn = "+state"
	}
	add(len(f.States) > 0, stateColumn+" IN (SELECT value FROM json_each(?))", asJSON(f.States))
	add(f.Question != "", "folded = ?", fold(f.Question))
	add(f.Contains != "", "instr(folded, ?)", fold(f.Contains))
	add(f.SQL != "", "query = ?", f.SQL)
	add(f.Parent != 0, "parent = ?", f.Parent)
	add(f.Since != 0, "id IN (SELECT id FROM examples WHERE version > ?)", f.Since)
	add(f.After != 0, "id > ?", f.After)
	return strings.Join(tests, " AND "), args
}

// List returns the examples that f selects.
func (v view) List(ctx context.Context, f Filter) ([]*Example, error) {
	clause, args := f.where()
	clause += " ORDER BY id"
	if f.NewestFirst {
		clause += " DESC"
	}
	if f.Limit > 0 {
		clause += fmt.Sprintf(" LIMIT %d OFFSET %d", f.Limit, f.Offset)
	}
	return v.examples(ctx, clause, args...)
}

// Each calls do for every example that f selects, oldest first, holding few in memory and no lock.
func (v view) Each(ctx context.Context, f Filter, do func(*Example) error) error {
	f.Limit, f.Offset, f.NewestFirst = 500, 0, false
	for {
		page, err := v.List(ctx, f)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, e := range page {
			if err := do(e); err != nil {
				return err
			}
			f.After = e.ID
		}
	}
}

// Get returns the example with that id, or ErrNotFound.
func (v view) Get(ctx context.Context, id int64) (*Example, error) {
	found, err := v.examples(ctx, "id = ?", id)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return found[0], nil
}

// Counts returns how many examples are in each state.
func (v view) Counts(ctx context.Context) (map[State]int, error) {
	var text []byte
	err := v.q.QueryRowContext(ctx, `
		SELECT json_group_object(state, n) FROM (SELECT state, count(*) AS n FROM examples GROUP BY state)`).Scan(&text)
	if err != nil {
		return nil, err
	}
	counts := map[State]int{}
	return counts, json.Unmarshal(text, &counts)
}

// Complete returns up to limit usable examples whose question starts with prefix, no question twice,
// the most trusted and then the shortest first.
func (v view) Complete(ctx context.Context, prefix string, limit int) ([]*Example, error) {
	const rank = `CASE state WHEN 'approved' THEN 0 WHEN 'checked' THEN 1 WHEN 'variant' THEN 2 END`
	return v.examples(ctx, `id IN (
			SELECT id FROM (
				SELECT id, min(`+rank+`) AS rank, folded FROM examples
				WHERE folded >= ?1 AND folded < ?1 || char(0x10FFFF) GROUP BY folded)
			WHERE rank IS NOT NULL ORDER BY rank, length(folded), folded LIMIT ?2)
		ORDER BY `+rank+`, length(folded), folded`, fold(prefix), limit)
}

// Knows reports whether the bank has e's question or SQL already. What was withdrawn with another
// parent does not count.
func (v view) Knows(ctx context.Context, e *Example) (known bool, err error) {
	err = v.q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM examples WHERE (query = ? OR folded = ?)
		AND (state NOT IN ('revoked', 'set-aside') OR +parent = ?))`, e.SQL, fold(e.Question), e.Parent).Scan(&known)
	return known, err
}

// WithFewerVariants returns the ids of the approved examples that have fewer than n variants in use.
func (v view) WithFewerVariants(ctx context.Context, n int) ([]int64, error) {
	return collect(ctx, v, func(rows *sql.Rows) (id int64, err error) {
		err = rows.Scan(&id)
		return id, err
	}, `SELECT id FROM examples AS e WHERE state = 'approved'
		AND (SELECT count(*) FROM examples WHERE parent = e.id AND +state = 'variant') < ? ORDER BY id`, n)
}

// Terms returns the terms that approved and stale examples teach, each once, oldest first. It leaves
// out the examples with the ids in except.
func (v view) Terms(ctx context.Context, except ...int64) ([]Term, error) {
	return collect(ctx, v, func(rows *sql.Rows) (t Term, err error) {
		err = rows.Scan(&t.Phrase, &t.Table, &t.Condition, &t.Meaning, &t.Stale)
		return t, err
	}, `SELECT phrase, table_name, condition, meaning, min(state = 'stale') FROM terms CROSS JOIN examples ON id = example
		WHERE state IN ('approved', 'stale') AND NOT EXISTS (SELECT 1 FROM json_each(?) WHERE value = example)
		GROUP BY phrase, table_name, condition ORDER BY min(id), phrase`, asJSON(except))
}

func (v view) examples(ctx context.Context, clause string, args ...any) ([]*Example, error) {
	return collect(ctx, v, scanExample, `
		SELECT id, question, thread, query, decomposition, origin, state, findings, unplaced, note,
			coalesce(parent, 0), mutation, data_version, digest, decided_by, decided_at, read_with,
			(SELECT json_group_array(json_object('phrase', phrase, 'table', table_name, 'condition', condition, 'meaning', meaning))
				FROM terms WHERE example = id)
		FROM examples WHERE `+clause, args...)
}

func scanExample(rows *sql.Rows) (*Example, error) {
	var e Example
	var at int64
	err := rows.Scan(&e.ID, &e.Question, listOf(&e.Thread), &e.SQL, listOf(&e.Decomposition), &e.Origin, &e.State,
		listOf(&e.Findings), listOf(&e.Unplaced), &e.Note, &e.Parent, &e.Mutation, &e.DataVersion, &e.Digest,
		&e.By, &at, &e.Reader, listOf(&e.Terms))
	e.At = time.Unix(at, 0).UTC()
	return &e, err
}

func collect[T any](ctx context.Context, v view, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := v.q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	return state.ScanAll(rows, scan)
}

// jsonList scans a JSON array, leaving the slice nil when it is empty.
type jsonList[T any] struct{ into *[]T }

func listOf[T any](into *[]T) sql.Scanner { return jsonList[T]{into} }

func (l jsonList[T]) Scan(src any) error {
	text, _ := src.(string)
	if text == "[]" || text == "null" {
		return nil
	}
	return json.Unmarshal([]byte(text), l.into)
}

func asJSON[T any](list []T) string {
	text, _ := json.Marshal(list) // lists of strings and of plain structs always marshal
	return string(text)
}
