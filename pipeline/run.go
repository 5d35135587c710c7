package pipeline

import (
	"context"

	"trialbot/internal/ground"
)

// Run executes sql as it is and presents its result. asked, which may be nil, supplies the
// substitutions. The caller sets Source, Question and Findings.
func (p *Pipeline) Run(ctx context.Context, asked *ground.Result, sql string) *Answer {
	return &Answer{Status: Failed, SQL: sql}
}
