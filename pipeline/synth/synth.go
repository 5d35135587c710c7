// Package synth has a model write SQL: decompose, retrieve, synthesize, then check and correct.
// Whatever the model sends back is a proposal: only the checks decide whether it can be trusted.
package synth

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"trialbot/bank"
	"trialbot/bank/retrieval"
	"trialbot/internal/ground"
	"trialbot/internal/model"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/pipeline/check"
)

// The bytes that a prompt spends beyond the names of the columns, and the bounds on a decomposition.
const (
	detailBudget  = 1400 // on meanings and values; half as much once the question is decomposed
	exampleBudget = 900
	mostParts     = 12
	longestPart   = 300
)

// Writer writes queries on one data set. It is safe for concurrent use.
type Writer struct {
	Client  model.Client
	Filter  *model.Filter
	Profile *profile.Profile
	Index   *retrieval.Index
	Checker *check.Checker
}

// Job is a question to be answered.
type Job struct {
	Thread []string // oldest first, ending with the question
	Asked  *ground.Result
	Skip   func(*bank.Example) bool // examples that must not be retrieved; may be nil
}

// Outcome is what came of a job. It survives a round trip through JSON.
type Outcome struct {
	SQL          string // checked and repaired; "" if there is none
	Unanswerable bool   // the model found that the data cannot answer the question
	Findings     []check.Finding
	Corrections  []check.Correction
	// Guesses say, a line each, what the model made of words that grounding could not place.
	Guesses []string
	Trace   Trace
}

// Doubtful reports whether the query has an open error, and so must not be given as an answer.
func (o *Outcome) Doubtful() bool { return check.Errors(o.Findings) > 0 }

// session is the work on one job.
type session struct {
	*Writer
	Job
	gate   *model.Gate
	open   []ground.Phrase   // what grounding left to the model
	focus  []*profile.Column // the columns that the question is about
	tables []*profile.Table  // those that the model asked for
	trace  Trace
	start  time.Time
}

func (w *Writer) begin(job Job) *session {
	s := &session{Writer: w, Job: job, gate: w.Filter.Gate(job.Thread...), start: time.Now()}
	s.trace = Trace{Model: w.Client.Name(), Standalone: s.question()}
	s.open = openPhrases(s.question(), job.Asked)
	for _, leaf := range job.Asked.Where.Leaves() {
		if leaf.Column != nil {
			s.focus = append(s.focus, leaf.Column)
		}
	}
	s.focus = append(s.focus, job.Asked.Mentioned...)
	return s
}

func (s *session) question() string { return s.Thread[len(s.Thread)-1] }

func (s *session) end(o *Outcome, err error) (*Outcome, error) {
	s.trace.Elapsed = time.Since(s.start)
	o.Trace = s.trace
	return o, err
}

// Write answers job. There is an Outcome with every error too: it holds the cost, and the best
// query so far if the model failed only in correcting it.
func (w *Writer) Write(ctx context.Context, job Job) (*Outcome, error) {
	s := w.begin(job)
	if answerable, err := s.decompose(ctx); err != nil || !answerable {
		return s.end(&Outcome{Unanswerable: err == nil}, err)
	}
	examples, err := s.retrieve(ctx)
	if err != nil {
		return s.end(&Outcome{}, err)
	}
	var parts []string
	for _, p := range s.trace.Parts {
		parts = append(parts, cmp.Or(strings.TrimSpace(p.Column+" "+p.Operator+" "+p.Value), p.Question))
	}
	first, err := s.draft(ctx, queryTask("synthesize", toSynthesize, len(s.open) > 0),
		s.dictionary(detailBudget/2), s.gate.Examples("Examples (similarity, question => SQL)", exampleBudget, examples...),
		s.spellings(), s.gate.Prose("Predicates", parts...), s.unplaced(), s.gate.Earlier("Earlier questions"), s.gate.Question("Question"))
	if err != nil {
		return s.end(&Outcome{}, err)
	}
	return s.end(s.correct(ctx, first))
}

// decompose reports whether the data can answer the question. A useless reply is no failure:
// synthesis can do without it.
func (s *session) decompose(ctx context.Context) (answerable bool, err error) {
	reply := struct {
		Standalone string
		Parts      []SubQuestion
		Tables     []string
		Answerable bool
	}{Answerable: true}
	err = s.ask(ctx, decomposeTask, &reply, s.dictionary(detailBudget), s.otherTables(), s.gate.Earlier("Earlier questions"), s.gate.Question("Question"))
	if kind := model.KindOf(err); kind == model.Malformed || kind == model.Truncated {
		return true, nil
	} else if err != nil {
		return false, err
	}
	if text := strings.TrimSpace(reply.Standalone); len(s.Thread) > 1 && text != "" && len(text) < 4*longestPart {
		s.trace.Standalone = text
	}
	for _, p := range reply.Parts {
		p = SubQuestion{Question: strings.TrimSpace(p.Question), Column: p.Column, Operator: p.Operator, Value: p.Value}
		repeated := slices.ContainsFunc(s.trace.Parts, func(other SubQuestion) bool { return other.Question == p.Question })
		if p.Question == "" || repeated || len(p.Question) > longestPart || len(p.Column+p.Operator+p.Value) > longestPart || len(s.trace.Parts) == mostParts {
			continue
		}
		columns := columnsNamed(s.Profile, p.Column)
		if len(columns) == 0 { // an invented column would mislead the next call
			p = SubQuestion{Question: p.Question}
		}
		s.gate.Heard(p.Question, p.Column, p.Operator, p.Value)
		s.trace.Parts, s.focus = append(s.trace.Parts, p), append(columns, s.focus...)
	}
	for _, name := range reply.Tables {
		if t := s.Profile.Table(strings.Trim(name, `"`)); t != nil {
			s.tables = append(s.tables, t)
		}
	}
	return reply.Answerable || s.Asked.Complete(), nil
}

func (s *session) ask(ctx context.Context, task model.Task, reply any, parts ...model.Part) error {
	start := time.Now()
	usage, err := model.Ask(ctx, s.Client, task, reply, parts...)
	s.record(task.Name, start, usage)
	return err
}

func (s *session) record(stage string, start time.Time, usage model.Usage) {
	s.trace.Stages = append(s.trace.Stages, Stage{stage, time.Since(start), usage})
	s.trace.Usage.Add(usage)
}

// draft is a query as the model wrote it, with its account of the unplaced phrases.
type draft struct {
	SQL   string
	Words []struct{ Phrase, Column string }
}

func (s *session) draft(ctx context.Context, task model.Task, parts ...model.Part) (draft, error) {
	var d draft
	if err := s.ask(ctx, task, &d, parts...); err != nil {
		return d, err
	}
	if d.SQL = strings.Trim(d.SQL, "; \t\r\n"); d.SQL == "" {
		return d, &model.Error{Kind: model.Malformed}
	}
	s.gate.Heard(d.SQL)
	d.SQL = s.gate.RestoreSQL(d.SQL)
	return d, nil
}

func (s *session) described() []*profile.Table {
	named := s.tables
	if s.Asked.Table != nil {
		named = append(slices.Clip(named), s.Asked.Table)
	}
	return relevant(s.Profile, s.focus, named, s.Thread)
}

// dictionary spends its budget on the columns that grounding has not already settled.
func (s *session) dictionary(budget int) model.Part {
	focus := slices.DeleteFunc(slices.Clone(s.focus), s.grounded)
	if len(s.trace.Stages) > 0 { // to write the query, the settled ones matter too
		focus = append(focus, s.focus...)
	}
	return s.gate.Dictionary("Schema", s.described(), focus, budget)
}

// grounded reports whether grounding found a condition on c.
func (s *session) grounded(c *profile.Column) bool {
	return slices.ContainsFunc(s.Asked.Where.Leaves(), func(leaf *reading.Condition) bool { return among(leaf.Column, []*profile.Column{c}) })
}

// otherTables names what the dictionary leaves out, so that the model can ask for it.
func (s *session) otherTables() model.Part {
	var names []string
	described := s.described()
	for _, t := range s.Profile.Tables {
		if !slices.Contains(described, t) {
			names = append(names, t.Name)
		}
	}
	return s.gate.Prose("Other tables, described if you list them", names...)
}

// spellings gives the stored values that grounding found for the question's words.
func (s *session) spellings() model.Part {
	const most = 8 // beyond these, a pattern serves better than a list
	var stored []model.Stored
	for _, leaf := range s.Asked.Where.Leaves() {
		if leaf.Column != nil {
			stored = append(stored, model.Stored{Phrase: leaf.Phrase, Column: leaf.Column, Values: leaf.Values, Most: most})
		}
	}
	return s.gate.Values("Stored spellings", stored...)
}

func (s *session) unplaced() model.Part {
	var phrases []string
	for _, p := range s.open {
		phrases = append(phrases, p.Text)
	}
	return s.gate.Prose("Unplaced phrases", phrases...)
}
