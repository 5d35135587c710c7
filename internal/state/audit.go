package state

import (
	"context"
	"database/sql"
	"time"
)

// Event is one decision or admin action in the audit trail.
type Event struct {
	At      time.Time
	Actor   string
	Action  string
	Subject string
	Detail  string
}

// Audit records e within the transaction that does what it describes.
func Audit(ctx context.Context, tx *sql.Tx, e Event) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO audit (at, actor, action, subject, detail) VALUES (?, ?, ?, ?, ?)`,
		e.At.UTC().Format(time.RFC3339), e.Actor, e.Action, e.Subject, e.Detail)
	return err
}

// Record writes e to the audit trail, for an action that changes nothing else in the state.
func (db *DB) Record(ctx context.Context, e Event) error {
	return db.InTx(ctx, func(tx *sql.Tx) error { return Audit(ctx, tx, e) })
}

// Events returns the audit trail, oldest first: its last entries, or all of it if last is negative.
func (db *DB) Events(ctx context.Context, last int) ([]Event, error) {
	return collect(ctx, db, func(rows *sql.Rows) (e Event, err error) {
		var at string
		if err := rows.Scan(&at, &e.Actor, &e.Action, &e.Subject, &e.Detail); err != nil {
			return e, err
		}
		e.At, err = time.Parse(time.RFC3339, at)
		return e, err
	}, `SELECT at, actor, action, subject, detail FROM (SELECT * FROM audit ORDER BY id DESC LIMIT ?) ORDER BY id`, last)
}
