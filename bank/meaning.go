package bank

import "context"

// judged are the states in which an expert's word on an example bears on later questions.
const judged = `('approved', 'stale', 'rejected', 'disputed')`

// Meanings are the keys under which an example is found by what its question means. They hold
// only for the reader that gave them, which changes with the data, the notes and the terms.
type Meanings struct {
	Example int64
	Reader  string
	Keys    []string
}

// Unread returns the examples that an expert has judged and that none of readers has given keys.
func (v view) Unread(ctx context.Context, readers ...string) ([]*Example, error) {
	return v.examples(ctx, `id IN (SELECT id FROM examples
		WHERE state IN `+judged+` AND read_with NOT IN (SELECT value FROM json_each(?)))`, asJSON(readers))
}

// AnyJudged reports whether an expert's word on any example stands.
func (v view) AnyJudged(ctx context.Context) (found bool, err error) {
	err = v.q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM examples WHERE state IN `+judged+`)`).Scan(&found)
	return found, err
}

// Judged returns the examples that an expert has judged and that have one of keys, latest decision first.
func (v view) Judged(ctx context.Context, keys ...string) ([]*Example, error) {
	return v.examples(ctx, `id IN (SELECT example FROM meanings WHERE meaning IN (SELECT value FROM json_each(?)))
		AND +state IN `+judged+` ORDER BY decided_at DESC, id DESC`, asJSON(keys))
}

// SetMeanings replaces an example's keys. They are an index, so the bank's version stays.
func (tx *Tx) SetMeanings(ctx context.Context, m Meanings) error {
	_, err := tx.SQL.ExecContext(ctx, `
		UPDATE examples SET read_with = ?2 WHERE id = ?1;
		DELETE FROM meanings WHERE example = ?1;
		INSERT OR IGNORE INTO meanings SELECT value, ?1 FROM json_each(?3)`, m.Example, m.Reader, asJSON(m.Keys))
	return err
}
