package pipeline

import (
	"context"
	"errors"

	"trialbot/internal/dataset"
	"trialbot/internal/ground"
	"trialbot/internal/reading"
	"trialbot/pipeline/explain"
	"trialbot/pipeline/present"
)

// Run executes sql as it is and presents its result. asked, which may be nil, supplies the
// substitutions. The caller sets Source, Question and Findings.
func (p *Pipeline) Run(ctx context.Context, asked *ground.Result, sql string) *Answer {
	a := &Answer{Status: Failed, SQL: sql, DataVersion: p.Profile.Fingerprint, Chart: asked != nil && asked.Chart}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var err error
	ran := make(chan struct{})
	go func() {
		defer close(ran)
		if a.Result, err = p.Data.Query(ctx, sql); err != nil {
			cancel()
		}
	}()
	parsed, _ := reading.FromSQL(p.Profile, sql) // if this fails, so does the query, with a better message
	background := present.Gather(ctx, p.Data, parsed, asked)
	if <-ran; err == nil {
		a.View = background.View(ctx, a.Result)
		if p.Data.Changed() {
			err = dataset.ErrChanged
		}
	}
	if err != nil {
		a.Result, a.View, a.Message = nil, present.View{}, whyNotRun(err)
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
