package synth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"trialbot/internal/model"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/check"
	"trialbot/pipeline/check/finding"
)

const (
	rounds        = 2  // of correction
	nearestValues = 30 // of a column with a value error
)

// correct checks d, and hands its errors back to the model until there are none, the model stands
// by its query, or the rounds are used up. It returns the best of the candidates.
func (s *session) correct(ctx context.Context, d draft) (best *Outcome, err error) {
	latest := s.examine(ctx, d)
	best = latest
	for round := 1; round <= rounds && best.Doubtful() && unchecked(latest) == nil; round++ {
		var next draft
		if next, err = s.draft(ctx, queryTask("correct", toCorrect, len(s.open) > 0), s.complaint(latest)...); err != nil {
			break
		}
		before := latest
		latest = s.examine(ctx, next)
		why := errorsIn(before.Findings)[0].Message
		latest.Corrections = slices.Concat(before.Corrections, []check.Correction{{Why: why, Before: before.SQL, After: next.SQL}}, latest.Corrections)
		if demerit(latest) < demerit(best) {
			best, s.trace.Chosen = latest, round
		}
		if latest.SQL == before.SQL {
			break
		}
	}
	return best, cmp.Or(err, ctx.Err(), unchecked(latest))
}

// unchecked returns an error if the data set was away. No model can correct that, and it will pass.
func unchecked(o *Outcome) error {
	if at := slices.IndexFunc(o.Findings, func(f check.Finding) bool { return f.Rule == "unchecked" }); at >= 0 {
		return errors.New(o.Findings[at].Message)
	}
	return nil
}

// examine checks and repairs d, and records it as an attempt.
func (s *session) examine(ctx context.Context, d draft) *Outcome {
	defer s.record("check", time.Now(), model.Usage{})
	report := s.Checker.Check(ctx, s.question(), s.Asked, d.SQL)
	o := &Outcome{SQL: cmp.Or(report.Fixed, d.SQL), Findings: report.Open, Corrections: report.Corrections}
	if q, err := sqltree.Parse(o.SQL, s.Profile); err == nil && q.Resolved() {
		parsed := reading.FromQuery(q)
		compared := check.Compare(s.Asked, parsed)
		var dropped []check.Finding
		if o.Guesses, dropped = s.account(parsed, compared.Unexplained, d); !o.Doubtful() {
			dropped = append(dropped, absent(q, compared.Missing)...)
		}
		o.Findings = slices.Concat(o.Findings, dropped, invented(q))
		if edit := identify(q, s.Asked); edit.Text != "" && !o.Doubtful() {
			s.recheck(ctx, o, sqltree.Apply(o.SQL, edit))
		}
	}
	attempt := Attempt{SQL: d.SQL, Findings: report.Findings, Repairs: o.Corrections, Open: o.Findings}
	if o.SQL != d.SQL {
		attempt.Repaired = o.SQL
	}
	s.trace.Attempts = append(s.trace.Attempts, attempt)
	return o
}

// recheck replaces the query of o with its identified form. A flaw that left the model's columns
// the same may change which trials are listed, so the conditions are checked again. The structure is
// not judged again, as the added columns would be taken for the model's own.
func (s *session) recheck(ctx context.Context, o *Outcome, sql string) {
	report := s.Checker.Check(ctx, "", s.Asked, sql)
	o.SQL, o.Corrections = cmp.Or(report.Fixed, sql), slices.Concat(o.Corrections, report.Corrections)
	findings := slices.DeleteFunc(slices.Clone(report.Open), func(f check.Finding) bool { return f.Kind == finding.Skeleton })
	for _, f := range o.Findings {
		if f.Kind == finding.Skeleton {
			f.Start, f.End = 0, len(o.SQL)
			findings = append(findings, f)
		}
	}
	o.Findings = findings
}

// invented finds a query whose result comes from the model's memory, and not from the data.
func invented(q *sqltree.Query) []check.Finding {
	readsTable := slices.ContainsFunc(q.Scopes, func(s *sqltree.Scope) bool {
		return slices.ContainsFunc(s.Sources, func(source *sqltree.Source) bool { return source.Table != nil })
	})
	if top := q.First(q.Root); readsTable && top != nil && slices.ContainsFunc(top.Outputs, func(o sqltree.Output) bool {
		_, constant := q.Constant(q.Expand(o.Expr))
		return o.Column != nil || !constant
	}) {
		return nil
	}
	return []check.Finding{finding.New(finding.Skeleton, finding.Error, "invented-result", q.Root, "The query states its result and does not read it from the data.")}
}

func errorsIn(findings []check.Finding) []check.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return f.Severity != finding.Error })
}

// demerit ranks candidates. A query that does not run hides its other errors, so it is the worst.
func demerit(o *Outcome) (n int) {
	for _, f := range errorsIn(o.Findings) {
		if n++; f.Kind == finding.System {
			n += 100
		}
	}
	return n
}

// complaint is the prompt that hands the errors of o to the model.
func (s *session) complaint(o *Outcome) []model.Part {
	query := s.gate.Query("Query", o.SQL) // before the errors, which quote it
	var messages []string
	var stored []model.Stored
	var literals []sqltree.Literal
	if q, err := sqltree.Parse(o.SQL, s.Profile); err == nil {
		literals = q.Literals()
		s.tables = append(s.tables, tablesOf(q)...)
	}
	for _, f := range errorsIn(o.Findings) {
		messages = append(messages, fmt.Sprintf("%s error: %s", f.Kind, f.Message))
		for _, l := range literals {
			known := slices.ContainsFunc(stored, func(s model.Stored) bool { return s.Column == l.Column })
			if f.Kind == finding.Value && l.Column != nil && !known && s.Filter.Public(l.Column) && l.Node.Pos() < f.End && f.Start < l.Node.End() {
				stored = append(stored, model.Stored{Column: l.Column, Values: nearest(l.Column, l.Value), Most: nearestValues})
			}
		}
	}
	return []model.Part{
		s.dictionary(detailBudget / 2), s.spellings(), s.gate.Values("Stored values, nearest first", stored...), s.unplaced(),
		query, s.gate.Prose("Errors", messages...), s.gate.Earlier("Earlier questions"), s.gate.Question("Question"),
	}
}

func tablesOf(q *sqltree.Query) (tables []*profile.Table) {
	for _, scope := range q.Scopes {
		for _, source := range scope.Sources {
			if source.Table != nil {
				tables = append(tables, source.Table)
			}
		}
	}
	return tables
}

// nearest sorts the values of c by their likeness to literal: first those that hold it or that it holds.
func nearest(c *profile.Column, literal string) []string {
	literal = strings.ToLower(strings.Trim(literal, "% "))
	values, distance := make([]string, len(c.Values)), map[string]float64{}
	for i, v := range c.Values {
		text := strings.ToLower(v.Text)
		d := float64(levenshtein.ComputeDistance(text, literal)) / float64(max(len(text), len(literal)))
		if min(len(text), len(literal)) > 2 && (strings.Contains(text, literal) || strings.Contains(literal, text)) {
			d--
		}
		values[i], distance[v.Text] = v.Text, d
	}
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return values
}
