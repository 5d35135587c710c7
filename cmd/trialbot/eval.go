package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"trialbot/pipeline"
	"trialbot/pipeline/eval"
)

type evalCmd struct {
	Cases    string              `arg:"" optional:"" help:"JSON Lines with question and sql, or - for standard input (default: the approved examples)."`
	Strategy []pipeline.Strategy `help:"Strategies to score: auto, builtin, model, zero-shot, few-shot (default: all that apply)." enum:"auto,builtin,model,zero-shot,few-shot" placeholder:"S"`
	Misses   bool                `help:"List each answer that was not right, on standard error."`
	JSON     bool                `help:"Write a JSON object for each strategy."`
}

func (c *evalCmd) Run(ctx context.Context, common *Common, con console) (err error) {
	app, err := common.open(ctx, con)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, app.Close()) }()
	strategies, err := c.strategies(app.HasModel())
	if err != nil {
		return err
	}
	cases, err := c.read(ctx, app, con)
	if err != nil {
		return err
	}
	suite, err := eval.New(ctx, app.Pipeline, cases)
	if err != nil {
		return err
	}
	if !slices.Equal(strategies, []pipeline.Strategy{pipeline.BuiltinOnly}) {
		// So that every question retrieves the same way. A missing encoder has already been reported.
		_ = app.Embed(ctx, nil)
	}
	var scores []eval.Score
	for _, strategy := range strategies {
		done := 0
		score, err := suite.Run(ctx, strategy, func(asked eval.Case, a *pipeline.Answer, verdict eval.Verdict) {
			if c.Misses && verdict != eval.Right {
				fmt.Fprintf(con.err, "%s, %s, %s: %q\n  %q\n  %q\n", strategy, asked.Name, verdict, asked.Question, a.SQL, a.Message)
			}
			if done++; a.ModelCalls > 0 && done%25 == 0 {
				fmt.Fprintf(con.err, "%s: %d of %d\n", strategy, done, len(cases))
			}
		})
		if err != nil {
			return errors.Join(err, c.print(con.out, scores))
		}
		scores = append(scores, score)
	}
	return c.print(con.out, scores)
}

func (c *evalCmd) strategies(hasModel bool) ([]pipeline.Strategy, error) {
	withModel := []pipeline.Strategy{pipeline.ModelOnly, eval.ZeroShot, eval.FewShot}
	for _, s := range c.Strategy {
		if !hasModel && slices.Contains(withModel, s) {
			return nil, fmt.Errorf("the strategy %s needs a model; set GEMINI_API_KEY, or --model-url and --model", s)
		}
	}
	if len(c.Strategy) > 0 {
		return c.Strategy, nil
	}
	all := []pipeline.Strategy{pipeline.BuiltinOnly}
	if c.Cases != "" { // on the bank itself, auto would only look each answer up
		all = append(all, pipeline.Auto)
	}
	if hasModel {
		all = append(all, withModel...)
	}
	return all, nil
}

func (c *evalCmd) read(ctx context.Context, app *app, con console) ([]eval.Case, error) {
	if c.Cases == "" {
		cases, err := eval.Approved(ctx, app.Bank())
		if err == nil && len(cases) == 0 {
			err = errors.New("the bank has no approved examples to score; name a file of cases")
		}
		return cases, err
	}
	file, err := con.input(c.Cases)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cases: %w; check the file's name", err)
	}
	defer file.Close()
	cases, err := eval.Read(decodedText(file))
	if err == nil && len(cases) == 0 {
		err = errors.New("the file has no cases; write one JSON object with question and sql on each line")
	}
	return cases, err
}

func (c *evalCmd) print(out io.Writer, scores []eval.Score) error {
	if c.JSON {
		for _, s := range scores {
			if err := printJSON(out, s); err != nil {
				return err
			}
		}
		return nil
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(w, "strategy\tcases\tright\tpassed\twrong\t(failed)\tmatch\tF1\tcalls\ttokens in\ttokens out\tmedian ms\t")
	for _, s := range scores {
		fmt.Fprintf(w, "%s\t%d\t%.1f%%\t%.1f%%\t%.1f%%\t%.1f%%\t%.1f%%\t%.1f%%\t%.1f\t%.0f\t%.0f\t%.1f\t\n", s.Strategy, s.Cases,
			s.Right, s.Passed, s.Wrong, s.Failed, s.ExecutionMatch, s.F1, s.Calls, s.PromptTokens, s.ReplyTokens, s.MedianMS)
	}
	return w.Flush()
}
