package pipeline

import (
	"context"
	"slices"
	"strings"

	"trialbot/bank"
	"trialbot/internal/dataset"
	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/pipeline/check"
	"trialbot/pipeline/check/finding"
)

// maxExampleQuestion is the most characters in the question of an example, as in one that is asked.
const maxExampleQuestion = 2000

// Variant is a mutated query and the question that it was translated into.
type Variant struct {
	Question string   `json:"question"`
	Parts    []string `json:"parts,omitempty"` // a question for each of its conditions
	SQL      string   `json:"sql"`
	// RoundTrip is the SQL that the model path wrote for Question, where grounding cannot read it.
	RoundTrip string `json:"round_trip,omitempty"`
}

// Gate decides which variants of one approved query may enter the bank. Its errors are failures of
// the data set or the model; a variant that does not pass is nil. It is not safe for concurrent use.
type Gate struct {
	p      *Pipeline
	reader *ground.Reader
	parent string // digest of the parent's result
}

// Gate returns the gate for variants of parentSQL, which reads their questions with terms.
func (p *Pipeline) Gate(ctx context.Context, parentSQL string, terms []bank.Term) (*Gate, error) {
	result, err := p.Data.Query(ctx, parentSQL)
	if err != nil {
		return nil, err
	}
	return &Gate{p: p, reader: p.readerWith(terms), parent: Digest(result)}, nil
}

// Candidate is a mutated query that is worth translating.
type Candidate struct {
	gate   *Gate
	parsed *reading.Parsed
	result *dataset.Result
}

// Try returns sql as a candidate if it runs, finds rows other than its parent's, and passes the
// checks that need no question.
func (g *Gate) Try(ctx context.Context, sql string) (*Candidate, error) {
	result, failure, err := g.p.trial(ctx, sql)
	if err != nil || failure != nil || !hasRows(result) || Digest(result) == g.parent {
		return nil, err
	}
	parsed, _ := reading.FromSQL(g.p.Profile, sql)
	if parsed == nil || g.p.checker.Check(ctx, "", nil, sql).Wrong() {
		return nil, nil
	}
	return &Candidate{gate: g, parsed: parsed, result: result}, nil
}

// Translate has the candidate put into a question, and returns the pair if the two say the same.
func (c *Candidate) Translate(ctx context.Context) (*Variant, error) {
	p := c.gate.p
	v, err := p.translate(ctx, c.parsed)
	if v == nil {
		return nil, err
	}
	verdict, asked := c.compare(ctx, v.Question)
	if verdict == check.CannotTell && p.HasModel() {
		if a := p.synthesize(ctx, Question{Text: v.Question}, asked); a.Status == Answered && c.sameRows(a.Result) {
			verdict, v.RoundTrip = check.Agrees, a.SQL
		}
	}
	if verdict != check.Agrees {
		return nil, ctx.Err()
	}
	return v, nil
}

// Admit judges a variant that was made elsewhere, calling no model, and returns it as an example.
func (g *Gate) Admit(ctx context.Context, v Variant) (*bank.Example, error) {
	c, err := g.Try(ctx, v.SQL)
	if c == nil {
		return nil, err
	}
	verdict, _ := c.compare(ctx, v.Question)
	if verdict == check.CannotTell && v.RoundTrip != "" {
		result, failure, err := g.p.trial(ctx, v.RoundTrip)
		if err != nil {
			return nil, err
		}
		if failure == nil && c.sameRows(result) {
			verdict = check.Agrees
		}
	}
	if verdict != check.Agrees {
		return nil, ctx.Err()
	}
	e := &bank.Example{
		Question: v.Question, SQL: v.SQL, Decomposition: g.p.decompose(v.SQL), Origin: bank.FromMutation, State: bank.Variant,
		DataVersion: g.p.Profile.Fingerprint, Digest: Digest(c.result),
	}
	if len(v.Parts) == len(e.Decomposition) {
		for i, text := range v.Parts {
			if questionFault(text) == "" && len(check.Compare(g.reader.Read(text), c.parsed).Missing) == 0 {
				e.Decomposition[i].Question = text
			}
		}
	}
	return e, nil
}

// compare says whether question asks for what the candidate gives.
func (c *Candidate) compare(ctx context.Context, question string) (check.Verdict, *ground.Result) {
	if questionFault(question) != "" {
		return check.Disagrees, nil
	}
	asked := c.gate.reader.Read(question)
	report := c.gate.p.checker.Check(ctx, question, asked, c.parsed.Query.SQL)
	// No expert will see the pair, so the only difference let through is a narrower reading of a word.
	differs := slices.ContainsFunc(report.Findings, func(f check.Finding) bool { return f.Kind == finding.Coverage && f.Rule != "narrower" })
	if asked.Intent != ground.Query || asked.Tie != nil || report.Wrong() || differs {
		return check.Disagrees, asked
	}
	return report.Comparison.Verdict, asked
}

// sameRows reports whether a round trip found the candidate's rows, with each column that was asked for.
func (c *Candidate) sameRows(other *dataset.Result) bool {
	lacking := func(column *profile.Column) bool {
		return !slices.Contains(column.Table.Show, column) &&
			!slices.ContainsFunc(c.parsed.Where.Leaves(), func(test *reading.Condition) bool { return test.Column == column }) &&
			!slices.ContainsFunc(other.Columns, func(name string) bool { return strings.EqualFold(name, column.Name) })
	}
	return c.gate.p.sameAnswer(c.result, other) && !slices.ContainsFunc(c.parsed.Show, lacking)
}

// questionFault says why text cannot be the question of an example, or returns "".
func questionFault(text string) string {
	switch {
	case strings.TrimSpace(text) == "":
		return "The question is empty."
	case len([]rune(text)) > maxExampleQuestion:
		return "The question is longer than 2,000 characters."
	}
	return ""
}
