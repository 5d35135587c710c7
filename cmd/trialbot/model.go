package main

import (
	"context"

	"trialbot/pipeline"
)

// ModelFlags name the models and the encoder.
type ModelFlags struct{}

func (f *ModelFlags) config(ctx context.Context, con console) (pipeline.ModelConfig, error) {
	return pipeline.ModelConfig{}, nil
}
