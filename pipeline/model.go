package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"trialbot/bank"
	"trialbot/bank/retrieval"
	"trialbot/internal/encoder"
	"trialbot/internal/ground"
	"trialbot/internal/model"
	"trialbot/pipeline/check/finding"
	"trialbot/pipeline/explain"
	"trialbot/pipeline/synth"
)

// ModelConfig names the models. Its zero value means none.
type ModelConfig struct {
	Client     model.Client    // writes SQL
	Translator model.Client    // turns SQL back into questions; nil means Client
	Encoder    *encoder.Source // nil retrieves examples by their words
	Timeout    time.Duration   // for a whole answer, where a slow model needs more than the usual
}

type modelPath struct {
	filter *model.Filter
	writer *synth.Writer // nil with no model
	cache  synth.Cache
}

const noModel = "No model is set up. An admin can set GEMINI_API_KEY, or --model-url and --model."

func (p *Pipeline) openModel(context.Context) error {
	c := p.config.Model
	p.model.filter = model.NewFilter(p.Profile)
	if c.Client == nil {
		return nil
	}
	index := retrieval.New(p.config.State, func() retrieval.Encoder {
		if e := c.Encoder.Ready(); e != nil {
			return e
		}
		return nil
	})
	p.model.writer = &synth.Writer{Client: c.Client, Filter: p.model.filter, Profile: p.Profile, Index: index, Checker: p.checker}
	p.model.cache = synth.Cache{DB: p.config.State, Data: p.Profile.Fingerprint, Notes: *p.config.Notes, Model: c.Client.Name()}
	return nil
}

func (p *Pipeline) closeModel() {
	if p.HasModel() {
		p.model.writer.Index.Close()
		p.config.Model.Encoder.Settle(context.Background())
	}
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

// Embed fetches the encoder if need be, and encodes what the bank lacks. Without it that happens in
// the background after a question. It does nothing with no model or no encoder. progress may be nil.
func (p *Pipeline) Embed(ctx context.Context, progress func(done, total int)) error {
	if !p.HasModel() {
		return nil
	}
	if _, err := p.config.Model.Encoder.Wait(ctx); err != nil {
		return err
	}
	return p.model.writer.Index.Embed(ctx, progress)
}

type unseenKey struct{}

// Unseen marks ctx so that the model meets its questions as new: no answer is remembered, and an
// example with the same question is not retrieved, nor are its variants. It is for evaluation.
func Unseen(ctx context.Context) context.Context { return context.WithValue(ctx, unseenKey{}, true) }

func (p *Pipeline) modelJob(ctx context.Context, q Question, asked *ground.Result) (synth.Job, error) {
	job := synth.Job{Thread: append(slices.Clip(q.Context), q.Text), Asked: asked}
	if ctx.Value(unseenKey{}) == nil {
		return job, nil
	}
	same, err := p.Bank().List(ctx, bank.Filter{Question: q.Text})
	job.Skip = func(e *bank.Example) bool {
		return slices.ContainsFunc(same, func(held *bank.Example) bool { return e.ID == held.ID || e.Parent == held.ID })
	}
	return job, err
}

// withModel has write do the model's part in answering q, and present make an answer of its query.
func (p *Pipeline) withModel(ctx context.Context, q Question, asked *ground.Result,
	write func(synth.Job) (*synth.Outcome, error), present func(*synth.Outcome) *Answer,
) *Answer {
	if !p.HasModel() {
		return &Answer{Status: Failed, Question: q.Text, Message: noModel}
	}
	start, o := time.Now(), &synth.Outcome{}
	job, err := p.modelJob(ctx, q, asked)
	if err == nil {
		o, err = write(job)
	}
	var a *Answer
	switch {
	case o.Unanswerable:
		a = &Answer{Status: Declined, Message: unanswerable(asked)}
	case err != nil:
		a = &Answer{Status: Failed, Message: modelFailure(err), SQL: o.SQL, Findings: o.Findings}
	default:
		a = present(o)
	}
	a.Source, a.Question, a.Corrections, a.Trace, a.Elapsed = Model, o.Trace.Standalone, o.Corrections, &o.Trace, time.Since(start)
	if !o.Trace.Cached {
		a.ModelCalls = o.Trace.Usage.Calls
	}
	return a
}

// synthesize has the model answer q, and checks, corrects and runs its SQL.
func (p *Pipeline) synthesize(ctx context.Context, q Question, asked *ground.Result) *Answer {
	write := func(job synth.Job) (*synth.Outcome, error) {
		if job.Skip != nil {
			return p.model.writer.Write(ctx, job)
		}
		return p.model.cache.Do(ctx, job.Thread, func() (*synth.Outcome, error) { return p.model.writer.Write(ctx, job) })
	}
	a := p.withModel(ctx, q, asked, write, func(o *synth.Outcome) *Answer {
		if o.Doubtful() {
			return &Answer{Status: Clarify, Message: doubts(o), SQL: o.SQL, Findings: o.Findings}
		}
		a := p.Run(ctx, asked, o.SQL)
		a.Findings = o.Findings
		if a.Status == Answered {
			a.View.Reading = append(a.View.Reading, o.Guesses...)
			a.Message = a.View.Summary()
		}
		return a
	})
	switch { // the model's restatement is not checked, so it is used only where nothing else will do
	case asked.Complete() && asked.FollowUp:
		a.Question = explain.Reading(&asked.Reading)
	case asked.Complete(), a.Status != Answered:
		a.Question = q.Text
	}
	return a
}

// Revise has the model change sql, an answer to q, as an expert's instruction in words says. The
// Answer is checked and run, but not stored; its Findings may hold errors, for the expert to judge.
func (p *Pipeline) Revise(ctx context.Context, q Question, sql, instruction string) *Answer {
	asked := p.Ground(ctx, q)
	write := func(job synth.Job) (*synth.Outcome, error) { return p.model.writer.Revise(ctx, job, sql, instruction) }
	return p.withModel(ctx, q, asked, write, func(o *synth.Outcome) *Answer {
		a := p.Run(ctx, nil, o.SQL)
		a.Findings = p.checker.Check(ctx, q.Text, asked, o.SQL).Findings
		return a
	})
}

// Baseline answers q as the paper's baselines do: one call with that many examples, and no checks.
// It is for comparison, and its answers are not for people.
func (p *Pipeline) Baseline(ctx context.Context, q Question, shots int) *Answer {
	write := func(job synth.Job) (*synth.Outcome, error) { return p.model.writer.Baseline(ctx, job, shots) }
	return p.withModel(ctx, q, &ground.Result{}, write, func(o *synth.Outcome) *Answer {
		result, err := p.Data.Query(ctx, o.SQL)
		if err != nil {
			return &Answer{Status: Failed, SQL: o.SQL, Message: err.Error()}
		}
		return &Answer{Status: Answered, SQL: o.SQL, Result: result}
	})
}

// unanswerable gives our own reason. The model's could be advice, or an outcome from its memory.
func unanswerable(asked *ground.Result) string {
	if len(asked.Unplaced) == 0 {
		return "The model found nothing in this data set that answers that. Ask for help to see what it holds."
	}
	return fmt.Sprintf("Neither I nor the model found anything in this data set for %s. Ask for help to see what it holds.", synth.Quoted(asked.Unplaced))
}

func doubts(o *synth.Outcome) string {
	var reasons []string
	for _, f := range o.Findings {
		if f.Severity == finding.Error && len(reasons) < 2 {
			reasons = append(reasons, strings.TrimSuffix(f.Message, ".")+".")
		}
	}
	return "I am not giving a result, as the model's query still has an error. " + strings.Join(reasons, " ") + " Could you put the question another way?"
}

func modelFailure(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		err = &model.Error{Kind: model.TimedOut}
	}
	if model.KindOf(err) == 0 {
		return explain.Capital(strings.TrimSuffix(err.Error(), ".")) + "."
	}
	return "I needed the model for this, but " + err.Error() + ". Questions in the data's own words need no model."
}
