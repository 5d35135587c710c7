package state

import (
	"context"
	"database/sql"
	"sync"
)

// batcher lets writes that arrive together share one transaction. Each commit waits for the disk,
// and writers that compete for SQLite's lock sleep between tries, so under load this is what keeps
// an acknowledgement quick.
type batcher struct {
	turn    sync.Mutex // held by whoever is committing
	mu      sync.Mutex
	waiting []*statement
}

type statement struct {
	query *sql.Stmt
	args  []any
	done  chan error
}

// write runs one statement, and returns once it is on disk. If ctx ends first, it may still run.
func (db *DB) write(ctx context.Context, query string, args ...any) error {
	stmt, err := db.prepared(ctx, query)
	if err != nil {
		return err
	}
	s := &statement{query: stmt, args: args, done: make(chan error, 1)}
	db.writes.mu.Lock()
	db.writes.waiting = append(db.writes.waiting, s)
	leads := len(db.writes.waiting) == 1
	db.writes.mu.Unlock()
	if leads {
		go db.commitWaiting(context.WithoutCancel(ctx))
	}
	select {
	case err := <-s.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (db *DB) commitWaiting(ctx context.Context) {
	db.writes.turn.Lock()
	defer db.writes.turn.Unlock()
	db.writes.mu.Lock()
	batch := db.writes.waiting
	db.writes.waiting = nil
	db.writes.mu.Unlock()

	err := db.InTx(ctx, func(tx *sql.Tx) error {
		for _, s := range batch {
			if _, err := tx.StmtContext(ctx, s.query).ExecContext(ctx, s.args...); err != nil {
				return err
			}
		}
		return nil
	})
	for _, s := range batch {
		s.done <- err
	}
}
