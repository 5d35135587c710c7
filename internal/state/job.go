package state

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// JobState says how far a job is.
type JobState string

// The states of a job. It stays waiting while a worker has it, so a crash anywhere loses nothing.
const (
	JobWaiting JobState = "waiting"
	JobDone    JobState = "done"
	JobDead    JobState = "dead" // given up on, until an admin retries it
)

// Job is the work of making the variants of one example.
type Job struct {
	ID       int64
	Example  int64
	State    JobState
	Round    int    // 1, and one more for each retry by an admin
	Attempts int    // that failed, in this round
	Error    string // of the last failed attempt
	Variants int    // that it added to the bank
	Created  time.Time
	Due      time.Time // of the next attempt
}

// AddJob queues a job for example, unless one is waiting already, and reports whether it did.
func AddJob(ctx context.Context, tx *sql.Tx, example int64, now time.Time) (bool, error) {
	return jobChanged(tx.ExecContext(ctx, `
		INSERT INTO jobs (example, state, created, due) VALUES (?1, 'waiting', ?2, ?2) ON CONFLICT DO NOTHING`,
		example, now.UnixMilli()))
}

// FinishJob marks a job done, in the transaction that stores its variants.
func FinishJob(ctx context.Context, tx *sql.Tx, id int64, variants int) error {
	_, err := tx.ExecContext(ctx, `UPDATE jobs SET state = 'done', variants = variants + ?, error = '' WHERE id = ?`, variants, id)
	return err
}

// FailJob stores j's State, Attempts, Error and Due, unless the job has ended or been retried since.
func (db *DB) FailJob(ctx context.Context, j Job) error {
	_, err := db.ExecContext(ctx, `
		UPDATE jobs SET state = ?, attempts = ?, error = ?, due = ? WHERE id = ? AND round = ? AND state = 'waiting'`,
		j.State, j.Attempts, j.Error, j.Due.UnixMilli(), j.ID, j.Round)
	return err
}

// RetryJobs queues the dead job with that id again, or every dead job for id 0, and returns how many.
func RetryJobs(ctx context.Context, tx *sql.Tx, id int64, now time.Time) (int, error) {
	return rowsChanged(tx.ExecContext(ctx, `
		UPDATE OR IGNORE jobs SET state = 'waiting', round = round + 1, attempts = 0, due = ?2
		WHERE state = 'dead' AND ?1 IN (0, id)`, id, now.UnixMilli()))
}

func jobChanged(result sql.Result, err error) (bool, error) {
	n, err := rowsChanged(result, err)
	return n > 0, err
}

func rowsChanged(result sql.Result, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}

// Job returns the job with that id, if there is one.
func (db *DB) Job(ctx context.Context, id int64) (j Job, found bool, err error) {
	jobs, err := db.jobs(ctx, `id = ?`, id)
	if len(jobs) == 0 {
		return Job{}, false, err
	}
	return jobs[0], true, err
}

// Jobs returns up to limit jobs in a state, or in any for "", newest first.
func (db *DB) Jobs(ctx context.Context, s JobState, limit int) ([]Job, error) {
	return db.jobs(ctx, `?1 IN ('', state) ORDER BY id DESC LIMIT ?2`, s, limit)
}

// DueJobs returns up to limit waiting jobs whose time has come, longest waiting first.
func (db *DB) DueJobs(ctx context.Context, now time.Time, limit int) ([]Job, error) {
	return db.jobs(ctx, `state = 'waiting' AND due <= ? ORDER BY due, id LIMIT ?`, now.UnixMilli(), limit)
}

func (db *DB) jobs(ctx context.Context, clause string, args ...any) ([]Job, error) {
	return collect(ctx, db, func(rows *sql.Rows) (j Job, err error) {
		var created, due int64
		err = rows.Scan(&j.ID, &j.Example, &j.State, &j.Round, &j.Attempts, &j.Error, &j.Variants, &created, &due)
		j.Created, j.Due = time.UnixMilli(created).UTC(), time.UnixMilli(due).UTC()
		return j, err
	}, `SELECT id, example, state, round, attempts, error, variants, created, due FROM jobs WHERE `+clause, args...)
}

// JobCounts returns how many jobs are in each state.
func (db *DB) JobCounts(ctx context.Context) (map[JobState]int, error) {
	var text []byte
	err := db.QueryRowContext(ctx, `
		SELECT json_group_object(state, n) FROM (SELECT state, count(*) AS n FROM jobs GROUP BY state)`).Scan(&text)
	if err != nil {
		return nil, err
	}
	counts := map[JobState]int{}
	return counts, json.Unmarshal(text, &counts)
}
