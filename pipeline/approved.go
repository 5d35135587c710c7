package pipeline

import (
	"context"
	"time"

	"trialbot/internal/ground"
)

// Approval says who approved an answer's SQL.
type Approval struct {
	Example int64
	By      string
	At      time.Time
}

type learning struct{}

func (p *Pipeline) openLearning(ctx context.Context) error { return nil }

// reader returns a reader that knows the learned terms.
func (p *Pipeline) reader(ctx context.Context) *ground.Reader { return p.base }

// approved returns the approved answer with the same meaning as q, or nil.
func (p *Pipeline) approved(ctx context.Context, q Question, asked *ground.Result) *Answer {
	return nil
}

// rejected returns what to say in place of a, if an expert has rejected that answer; otherwise nil.
func (p *Pipeline) rejected(ctx context.Context, q Question, asked *ground.Result, a *Answer) *Answer {
	return nil
}
