package pipeline

import (
	"context"

	"trialbot/internal/ground"
	"trialbot/internal/model"
)

// ModelConfig names the models. Its zero value means none.
type ModelConfig struct {
	Client     model.Client // writes SQL
	Translator model.Client // turns SQL back into questions; nil means Client
}

type modelPath struct {
	filter *model.Filter
}

func (p *Pipeline) openModel(context.Context) error {
	p.model.filter = model.NewFilter(p.Profile)
	return nil
}

// HasModel reports whether a model is configured.
func (p *Pipeline) HasModel() bool { return p.config.Model.Client != nil }

// translator returns the model for back-translation, or nil. Its prompts come from p.model.filter.
func (p *Pipeline) translator() model.Client {
	if t := p.config.Model.Translator; t != nil {
		return t
	}
	return p.config.Model.Client
}

// synthesize has the model answer q, and checks, corrects and runs its SQL.
func (p *Pipeline) synthesize(ctx context.Context, q Question, asked *ground.Result) *Answer {
	return &Answer{Status: Failed}
}

// Revise has the model change sql, an answer to q, as an expert's instruction in words says. The
// Answer is checked and run, but not stored; its Findings may hold errors, for the expert to judge.
func (p *Pipeline) Revise(ctx context.Context, q Question, sql, instruction string) *Answer {
	return &Answer{Status: Failed}
}
