package pipeline

import (
	"context"

	"trialbot/internal/ground"
)

// ModelConfig names the models. Its zero value means none.
type ModelConfig struct{}

type modelPath struct{}

func (p *Pipeline) openModel(ctx context.Context) error { return nil }

// HasModel reports whether a model is configured.
func (p *Pipeline) HasModel() bool { return false }

// synthesize has the model answer q, and checks, corrects and runs its SQL.
func (p *Pipeline) synthesize(ctx context.Context, q Question, asked *ground.Result) *Answer {
	return &Answer{Status: Failed}
}
