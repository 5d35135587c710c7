package pipeline

import (
	"context"
	"slices"

	"trialbot/bank"
	"trialbot/internal/reading"
	"trialbot/pipeline/explain"
)

// asAnswered returns q with its thread as it was answered. Where an expert's SQL for an earlier
// question selects other rows than its words do, that SQL, put in words, takes its place: "how many
// is that?" must count the list that was shown.
func (p *Pipeline) asAnswered(ctx context.Context, q Question) Question {
	for i, text := range slices.Backward(q.Context) {
		earlier := Question{Text: text, Context: q.Context[:i]}
		verdicts, err := p.judgedLike(ctx, earlier)
		if err != nil {
			break
		}
		read := p.Ground(ctx, earlier)
		for _, e := range verdicts {
			parsed, err := reading.FromSQL(p.Profile, e.SQL)
			if e.State != bank.Approved || err != nil || read.Complete() && parsed.Whole && reading.Same(parsed.Where, read.Where) {
				continue
			}
			q.Context = append([]string{explain.Question(parsed).Question}, q.Context[i+1:]...)
			return q
		}
		if !read.FollowUp {
			break
		}
	}
	return q
}
