package bank

import (
	"context"
	"database/sql"
	"time"
)

// Tx is a write to the bank in progress. Its reads see what it has written.
type Tx struct {
	view
	SQL *sql.Tx // for whatever else must be stored with it, or not at all

	version int64
}

// Write runs do in one transaction, which is committed if do returns nil.
func (s *Store) Write(ctx context.Context, do func(*Tx) error) error {
	return s.db.InTx(ctx, func(tx *sql.Tx) error { return do(&Tx{view: view{tx}, SQL: tx}) })
}

// Add stores the examples as they are, and sets their ids.
func (s *Store) Add(ctx context.Context, examples ...*Example) error {
	return s.Write(ctx, func(tx *Tx) error {
		for _, e := range examples {
			if err := tx.Add(ctx, e); err != nil {
				return err
			}
		}
		return nil
	})
}

// bump raises the bank's version, once a transaction.
func (tx *Tx) bump(ctx context.Context) error {
	if tx.version != 0 {
		return nil
	}
	return tx.SQL.QueryRowContext(ctx, `UPDATE bank_version SET version = version + 1 RETURNING version`).Scan(&tx.version)
}

// Add stores e with its terms, and sets its id, and its time if it has none.
func (tx *Tx) Add(ctx context.Context, e *Example) error {
	if err := tx.bump(ctx); err != nil {
		return err
	}
	if e.At.IsZero() {
		e.At = time.Now().UTC().Truncate(time.Second)
	}
	result, err := tx.SQL.ExecContext(ctx, `
		INSERT INTO examples (question, folded, thread, query, decomposition, origin, state, findings, unplaced, note,
			parent, mutation, data_version, digest, decided_by, decided_at, version)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?)`,
		e.Question, fold(e.Question), asJSON(e.Thread), e.SQL, asJSON(e.Decomposition), e.Origin, e.State, asJSON(e.Findings),
		asJSON(e.Unplaced), e.Note, e.Parent, e.Mutation, e.DataVersion, e.Digest, e.By, e.At.Unix(), tx.version)
	if err != nil {
		return err
	}
	if e.ID, err = result.LastInsertId(); err != nil {
		return err
	}
	return tx.addTerms(ctx, e)
}

// Update stores what can change in e: all but its question, SQL, decomposition, origin and lineage.
func (tx *Tx) Update(ctx context.Context, e *Example) error {
	if err := tx.bump(ctx); err != nil {
		return err
	}
	_, err := tx.SQL.ExecContext(ctx, `
		UPDATE examples SET state = ?, findings = ?, unplaced = ?, note = ?, data_version = ?, digest = ?, decided_by = ?,
			decided_at = ?, version = ? WHERE id = ?`,
		e.State, asJSON(e.Findings), asJSON(e.Unplaced), e.Note, e.DataVersion, e.Digest, e.By, e.At.Unix(), tx.version, e.ID)
	if err != nil {
		return err
	}
	if _, err := tx.SQL.ExecContext(ctx, `DELETE FROM terms WHERE example = ?`, e.ID); err != nil {
		return err
	}
	return tx.addTerms(ctx, e)
}

func (tx *Tx) addTerms(ctx context.Context, e *Example) error {
	for _, t := range e.Terms {
		_, err := tx.SQL.ExecContext(ctx, `INSERT OR REPLACE INTO terms VALUES (?, ?, ?, ?, ?)`,
			e.ID, t.Phrase, t.Table, t.Condition, t.Meaning)
		if err != nil {
			return err
		}
	}
	return nil
}
