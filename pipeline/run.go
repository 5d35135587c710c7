package pipeline

import (
	"context"
	"errors"

	"trialbot/internal/dataset"
	"trialbot/internal/ground"
	"trialbot/pipeline/explain"
	"trialbot/pipeline/present"
)

// Run executes sql as it is and presents its result. asked, which may be nil, supplies the
// substitutions. The caller sets Source, Question and Findings.
func (p *Pipeline) Run(ctx context.Context, asked *ground.Result, sql string) *Answer {
	a := &Answer{Status: Failed, SQL: sql, DataVersion: p.Profile.Fingerprint, Chart: asked != nil && asked.Chart}
	var err error
	if a.Result, a.View, err = present.Run(ctx, p.Data, p.Profile, sql, asked); err != nil {
		a.Message = whyNotRun(err)
		return a
	}
	a.Status, a.Message = Answered, a.View.Summary()
	return a
}

func whyNotRun(err error) string {
	switch dataset.KindOf(err) {
	case dataset.Refused:
		return "I did not run the query: " + err.Error() + "."
	case dataset.Invalid:
		return "The query cannot run: " + err.Error() + "."
	case dataset.Stopped:
		if !errors.Is(err, context.Canceled) {
			return explain.Capital(err.Error()) + ". Try a narrower question."
		}
	}
	return explain.Capital(err.Error()) + "."
}
