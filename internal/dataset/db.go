package dataset

import (
	"context"
	"errors"
	"time"
)

// Options are the limits on a DB.
type Options struct {
	Timeout time.Duration       // for one query; 0 means 10 s
	Hidden  map[string][]string // table to the columns that no query may read
}

// DB is an open data set, safe for concurrent use.
type DB struct{}

// Open opens the SQLite file at path.
func Open(ctx context.Context, path string, o Options) (*DB, error) {
	return nil, errors.ErrUnsupported
}

// Query runs one SELECT.
func (db *DB) Query(ctx context.Context, sql string) (*Result, error) {
	return nil, errors.ErrUnsupported
}

// Close ends the query processes.
func (db *DB) Close() error { return nil }
