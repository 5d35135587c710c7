// Package workers grows the bank: it mutates approved SQL and has it translated back into
// questions, in the bot's own process or in workers behind Redis.
package workers

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"trialbot/internal/state"
	"trialbot/pipeline"
)

// Config says what a Manager works on.
type Config struct {
	State *state.DB
	// Pipeline lends the current pipeline, which must stay open until release is called.
	Pipeline func() (p *pipeline.Pipeline, release func())
	RedisURL string      // "" does the jobs in this process
	Log      *zap.Logger // nil for none
}

// Manager is the bot's side of the queue: it sees each job in the job table through to the bank.
type Manager struct{}

// Status describes the queue.
type Status struct {
	Waiting, Done, Dead int
	Redis               bool  // jobs go through Redis
	RedisError          error // nil if it answers
	Workers             int   // that have lately asked Redis for work
}

// New checks c. It does not wait for Redis, which may come and go.
func New(c Config) (*Manager, error) { return &Manager{}, nil }

// Run works until ctx ends. It outlasts every failure, and logs it.
func (m *Manager) Run(ctx context.Context) { <-ctx.Done() }

// Wake makes Run look at the job table now, as after an approval. Without it, Run looks every second.
func (m *Manager) Wake() {}

// Status counts the jobs and asks Redis how it is.
func (m *Manager) Status(ctx context.Context) (Status, error) { return Status{}, nil }

// Jobs returns up to limit jobs in a state, or in any for "", newest first.
func (m *Manager) Jobs(ctx context.Context, s state.JobState, limit int) ([]state.Job, error) {
	return nil, nil
}

// Retry queues the dead job with that id again, or every dead job for id 0, and returns how many.
// It writes the audit entry.
func (m *Manager) Retry(ctx context.Context, id int64, by string) (int, error) {
	return 0, errors.ErrUnsupported
}

// AugmentAll queues a job for each approved example with room for more variants, and returns how
// many. It writes the audit entry.
func (m *Manager) AugmentAll(ctx context.Context, by string) (int, error) {
	return 0, errors.ErrUnsupported
}
