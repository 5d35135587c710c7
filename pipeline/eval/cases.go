package eval

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"trialbot/bank"
	"trialbot/internal/dataset"
)

// Case is a question and the query that answers it.
type Case struct {
	Name     string // where it came from, for messages
	Question string
	Context  []string
	SQL      string   // "" if the data cannot answer it
	Widest   string   // the broadest defensible reading, if not SQL
	Key      []string // the columns that are compared; all, if empty
}

// Read reads cases from JSON Lines.
func Read(r io.Reader) ([]Case, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for i, line := range bytes.Split(text, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var c Case
		var given struct{ SQL json.RawMessage }
		if errors.Join(json.Unmarshal(line, &c), json.Unmarshal(line, &given)) != nil || strings.TrimSpace(c.Question) == "" || given.SQL == nil {
			return nil, fmt.Errorf(`line %d is not a case; write {"question": "…", "sql": "…"} on each line, with "sql": null for a question that has no answer`, i+1)
		}
		c.Name = fmt.Sprint("line ", i+1)
		cases = append(cases, c)
	}
	return cases, nil
}

// Approved returns the bank's approved examples as cases.
func Approved(ctx context.Context, store *bank.Store) (cases []Case, err error) {
	err = store.Each(ctx, bank.Filter{States: []bank.State{bank.Approved}}, func(e *bank.Example) error {
		cases = append(cases, Case{Name: fmt.Sprint("example ", e.ID), Question: e.Question, SQL: e.SQL})
		return nil
	})
	return cases, err
}

// expected is what a case's queries return.
type expected struct {
	Case
	whole     *dataset.Result
	must, may table // the key columns of SQL and of Widest
}

func expect(ctx context.Context, db *dataset.DB, c Case) (e expected, err error) {
	if e.Case = c; c.SQL == "" {
		return e, nil
	}
	if e.whole, e.must, err = keyed(ctx, db, c.SQL, c.Key); err != nil {
		return e, err
	}
	if e.may = e.must; c.Widest != "" {
		if _, e.may, err = keyed(ctx, db, c.Widest, c.Key); err == nil && len(e.may.names) != len(e.must.names) {
			err = errors.New(`"sql" and "widest" have different numbers of columns`)
		}
	}
	return e, err
}

func keyed(ctx context.Context, db *dataset.DB, sql string, key []string) (*dataset.Result, table, error) {
	result, err := db.Query(ctx, sql)
	if err != nil {
		return nil, table{}, err
	}
	if result.Cut() {
		return nil, table{}, fmt.Errorf("its %d rows are too many to compare", result.Total)
	}
	if len(key) == 0 {
		return result, tableOf(result), nil
	}
	columns := make([]int, len(key))
	for i, name := range key {
		if columns[i] = slices.Index(result.Columns, name); columns[i] < 0 {
			return nil, table{}, fmt.Errorf("its query has no column %q for the key", name)
		}
	}
	return result, tableOf(result).project(columns), nil
}
