package pipeline

import "context"

// Ask answers q. Every outcome, a failure too, is an Answer.
func (p *Pipeline) Ask(ctx context.Context, q Question) *Answer {
	return &Answer{Status: Failed, Question: q.Text}
}
