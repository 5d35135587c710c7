// Package eval scores a pipeline on questions with known answers, strategy by strategy.
package eval

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"trialbot/internal/model"
	"trialbot/pipeline"
)

// The baselines, which are scored beside the pipeline's own strategies.
const (
	ZeroShot pipeline.Strategy = "zero-shot"
	FewShot  pipeline.Strategy = "few-shot"
)

const shots = 3

// Verdict is how an answer compares with its case.
type Verdict string

// The verdicts. Declining a question that has no answer is Right; a failure is Wrong.
const (
	Right  Verdict = "right"
	Passed Verdict = "passed" // asked back or declined, though there was an answer
	Wrong  Verdict = "wrong"
)

// Score sums up one strategy. Shares are in percent, and costs are means for a question.
type Score struct {
	Strategy pipeline.Strategy `json:"strategy"`
	Cases    int               `json:"cases"`
	Right    float64           `json:"right"`
	Passed   float64           `json:"passed"`
	Wrong    float64           `json:"wrong"`
	Failed   float64           `json:"failed"` // the part of Wrong that ended in an error
	// The paper's measures, over the cases that have an answer.
	ExecutionMatch float64 `json:"execution_match"`
	F1             float64 `json:"f1"`

	Calls        float64 `json:"calls"`
	PromptChars  float64 `json:"prompt_chars"`
	PromptTokens float64 `json:"prompt_tokens"`
	ReplyTokens  float64 `json:"reply_tokens"`
	MedianMS     float64 `json:"median_ms"`
}

// Suite is cases whose own queries have run.
type Suite struct {
	pipeline *pipeline.Pipeline
	cases    []expected
}

// New runs the cases' queries, so that a broken case is found before any call is paid for.
func New(ctx context.Context, p *pipeline.Pipeline, cases []Case) (*Suite, error) {
	s := &Suite{pipeline: p}
	for _, c := range cases {
		e, err := expect(ctx, p.Data, c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; correct the case, or check --db", c.Name, err)
		}
		s.cases = append(s.cases, e)
	}
	return s, nil
}

// Run asks every question by one strategy, and tells each of its outcome.
func (s *Suite) Run(ctx context.Context, strategy pipeline.Strategy, each func(Case, *pipeline.Answer, Verdict)) (Score, error) {
	var usage model.Usage
	var times []time.Duration
	var failed, answerable, matches, f1 float64
	verdicts := map[Verdict]float64{}
	for _, c := range s.cases {
		start := time.Now()
		a := s.ask(pipeline.Unseen(ctx), strategy, c.Case)
		if err := ctx.Err(); err != nil {
			return Score{}, err
		}
		times = append(times, time.Since(start))
		verdict := c.judge(a)
		verdicts[verdict]++
		each(c.Case, a, verdict)
		if a.Trace != nil {
			usage.Add(a.Trace.Usage)
		}
		if a.Status == pipeline.Failed {
			failed++
		}
		if c.SQL == "" {
			continue
		}
		if answerable++; a.Status == pipeline.Answered && a.Result != nil {
			match, score := measures(tableOf(a.Result), tableOf(c.whole))
			if f1 += score; match {
				matches++
			}
		}
	}
	if len(times) == 0 {
		return Score{Strategy: strategy}, nil
	}
	slices.Sort(times)
	n := float64(len(times))
	return Score{
		Strategy: strategy, Cases: len(times),
		Right: 100 * verdicts[Right] / n, Passed: 100 * verdicts[Passed] / n, Wrong: 100 * verdicts[Wrong] / n, Failed: 100 * failed / n,
		ExecutionMatch: 100 * matches / max(1, answerable), F1: 100 * f1 / max(1, answerable),
		Calls: float64(usage.Calls) / n, PromptChars: float64(usage.PromptChars) / n,
		PromptTokens: float64(usage.PromptTokens) / n, ReplyTokens: float64(usage.ReplyTokens) / n,
		MedianMS: times[len(times)/2].Seconds() * 1000,
	}, nil
}

func (s *Suite) ask(ctx context.Context, strategy pipeline.Strategy, c Case) *pipeline.Answer {
	q := pipeline.Question{Text: c.Question, Context: c.Context, Strategy: strategy}
	switch strategy {
	case ZeroShot:
		return s.pipeline.Baseline(ctx, q, 0)
	case FewShot:
		return s.pipeline.Baseline(ctx, q, shots)
	}
	return s.pipeline.Ask(ctx, q)
}

var counting = regexp.MustCompile(`(?i)^\s*SELECT\s+COUNT\(`)

func (e expected) judge(a *pipeline.Answer) Verdict {
	switch {
	case a.Status == pipeline.Failed:
		return Wrong
	case a.Status != pipeline.Answered && e.SQL == "":
		return Right
	case a.Status != pipeline.Answered:
		return Passed
	case e.SQL == "" || a.Result == nil:
		return Wrong
	}
	got := tableOf(a.Result)
	if counting.MatchString(e.SQL) && len(e.may.rows) == 1 && len(e.may.names) == 1 {
		got = got.project([]int{0}) // the count that was asked for comes first
	}
	if between(got, e.must, e.may) {
		return Right
	}
	return Wrong
}
