package synth

import (
	"context"
	"slices"
	"strings"

	"trialbot/internal/ground"
	"trialbot/internal/model"
	"trialbot/internal/sqltree"
)

// Revise changes sql, an answer to job, as a reviewer's instruction says. The instruction overrules
// the question, so the result is checked and repaired only against the data.
func (w *Writer) Revise(ctx context.Context, job Job, sql, instruction string) (*Outcome, error) {
	job.Thread = append(slices.Clip(job.Thread), instruction)
	s := w.begin(job)
	s.trace.Standalone = job.Thread[len(job.Thread)-2]
	if q, err := sqltree.Parse(sql, s.Profile); err == nil {
		s.tables = tablesOf(q)
	}
	d, err := s.draft(ctx, reviseTask, s.dictionary(2*detailBudget), s.spellings(),
		s.gate.Earlier("Questions"), s.gate.Query("Query", sql), s.gate.Question("Reviewer"))
	if err != nil {
		return s.end(&Outcome{}, err)
	}
	s.Thread, s.Asked, s.open = []string{""}, &ground.Result{}, nil
	return s.end(s.examine(ctx, d), nil)
}

// Baseline writes a query in one call with no grounding and no checks, as the paper's baselines
// do: from the schema alone, or with that many of the nearest whole examples.
func (w *Writer) Baseline(ctx context.Context, job Job, shots int) (*Outcome, error) {
	job.Asked = &ground.Result{}
	s := w.begin(job)
	var examples []model.Example
	if shots > 0 {
		found, err := s.Index.Search(ctx, shots, s.Skip, s.question())
		if err != nil {
			return s.end(&Outcome{}, err)
		}
		for _, h := range found.Hits[0] {
			examples = append(examples, model.Example{Question: h.Example.Question, SQL: h.Example.SQL, Score: h.Score})
		}
	}
	var d draft
	err := s.ask(ctx, baselineTask, &d, s.gate.Dictionary("Schema", s.Profile.Tables, nil, detailBudget),
		s.gate.Examples("Examples", shots*exampleBudget, examples...), s.gate.Earlier("Earlier questions"), s.gate.Question("Question"))
	return s.end(&Outcome{SQL: d.SQL, Unanswerable: err == nil && strings.TrimSpace(d.SQL) == ""}, err)
}
