package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"trialbot/internal/ground"
	"trialbot/pipeline/check"
	"trialbot/pipeline/explain"
	"trialbot/pipeline/plan"
)

// The limits on one question.
const (
	MaxQuestion = 2000 // characters
	answerTime  = 60 * time.Second
)

// Ask answers q. Every outcome, a failure too, is an Answer.
func (p *Pipeline) Ask(ctx context.Context, q Question) *Answer {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(p.config.Model.Timeout, answerTime))
	defer cancel()
	a := p.answer(ctx, q)
	a.Question = cmp.Or(a.Question, q.Text)
	a.DataVersion, a.Elapsed = p.Profile.Fingerprint, time.Since(start)
	return a
}

func (p *Pipeline) answer(ctx context.Context, q Question) *Answer {
	if refusal := tooLong(q); refusal != nil {
		return refusal
	}
	asked := p.Ground(ctx, q)
	if a := p.converse(asked); a != nil {
		return a
	}
	strategy := cmp.Or(q.Strategy, Auto)
	if strategy == Auto {
		if a := p.approved(ctx, q, asked); a != nil {
			return a
		}
	}
	original, meant := q, asked
	if asked.FollowUp && strategy == Auto {
		if q = p.asAnswered(ctx, q); !slices.Equal(q.Context, original.Context) {
			asked = p.Ground(ctx, q)
		}
	}
	var a *Answer
	switch {
	case asked.Intent == ground.Lacks:
		return p.lacking(asked)
	// Among many tables, a tie in a question that was otherwise not understood is mostly chance.
	case asked.Tie != nil && (len(asked.Unplaced) == 0 || p.HasModel() && len(p.Profile.Tables) == 1):
		return askWhich(asked.Tie)
	case strategy != ModelOnly && asked.Complete():
		a = p.builtin(ctx, q, asked)
	case strategy != ModelOnly:
		a = p.askAbout(ctx, q, asked.Unplaced)
	}
	if a == nil || a.Status == Clarify && strategy == Auto && p.HasModel() {
		a = p.synthesize(ctx, q, asked)
	}
	if a.Status != Answered {
		return a
	}
	return cmp.Or(p.rejected(ctx, original, meant, a), a)
}

func tooLong(q Question) *Answer {
	for _, text := range append([]string{q.Text}, q.Context...) {
		if n := utf8.RuneCountInString(text); n > MaxQuestion {
			return &Answer{Status: Declined, Message: fmt.Sprintf("That question has %d characters, and I read at most %d. Please shorten it.", n, MaxQuestion)}
		}
	}
	return nil
}

// builtin compiles a complete reading, and holds the result to the same checks as anyone's SQL.
func (p *Pipeline) builtin(ctx context.Context, q Question, asked *ground.Result) *Answer {
	sql, err := plan.SQL(p.Profile, &asked.Reading)
	if err != nil {
		return &Answer{Status: Clarify, Message: explain.Capital(err.Error()) + "."}
	}
	checked := make(chan check.Report, 1)
	go func() { checked <- p.checker.Check(ctx, q.Text, asked, sql) }()
	a := p.Run(ctx, asked, sql)
	report := <-checked
	if a.Status == Answered && report.Wrong() {
		return doubt(asked, sql, report.Findings)
	}
	a.Source, a.Findings = Builtin, report.Findings
	if asked.FollowUp {
		a.Question = explain.Reading(&asked.Reading)
	}
	return a
}
