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
