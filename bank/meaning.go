package bank

import "context"

// judged are the states in which an expert's word on an example bears on later questions.
const judged = `('approved', 'stale', 'rejected', 'disputed')`

// Judged reports whether s is one of those states.
func (s State) Judged() bool { return s == Approved || s == Stale || s == Rejected || s == Disputed }

// AnyJudged reports whether an expert's word on any example stands.
func (v view) AnyJudged(ctx context.Context) (found bool, err error) {
	err = v.q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM examples WHERE state IN `+judged+`)`).Scan(&found)
	return found, err
}

// Judged returns the examples that an expert has judged and that may mean one of keys, latest
// decision first. Keys hold only for the reader that gave them, so it also returns every judged
// example whose Reader is another.
func (v view) Judged(ctx context.Context, reader string, keys ...string) ([]*Example, error) {
	return v.examples(ctx, `id IN (
			SELECT example FROM meanings WHERE meaning IN (SELECT value FROM json_each(?2))
			UNION SELECT id FROM examples WHERE state IN `+judged+` AND read_with < ?1
			UNION SELECT id FROM examples WHERE state IN `+judged+` AND read_with > ?1)
		AND +state IN `+judged+` ORDER BY decided_at DESC, id DESC`, reader, asJSON(keys))
}

// SetMeanings replaces the keys under which Judged finds an example. They are only an index, so the
// bank's version stays.
func (tx *Tx) SetMeanings(ctx context.Context, example int64, reader string, keys []string) error {
	_, err := tx.SQL.ExecContext(ctx, `
		UPDATE examples SET read_with = ?2 WHERE id = ?1;
		DELETE FROM meanings WHERE example = ?1;
		INSERT OR IGNORE INTO meanings SELECT value, ?1 FROM json_each(?3)`, example, reader, asJSON(keys))
	return err
}
