package synth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/bank"
	"trialbot/bank/retrieval"
	"trialbot/internal/model"
	"trialbot/internal/sqltree"
)

// topK is how many examples are retrieved for a question and for each of its sub-questions.
const topK = 3

// retrieve fills in the trace's examples, and returns them for the prompt, most useful first: the
// nearest whole example, then the best predicate for each sub-question, then the second best.
func (s *session) retrieve(ctx context.Context) ([]model.Example, error) {
	defer s.record("retrieve", time.Now(), model.Usage{})
	queries := []string{s.trace.Standalone}
	for _, p := range s.trace.Parts {
		queries = append(queries, p.Question)
	}
	found, err := s.Index.Search(ctx, topK, s.Skip, queries...)
	if err != nil {
		return nil, fmt.Errorf("cannot read the example bank: %w; an admin can run trialbot doctor", err)
	}
	s.trace.Retrieval, _, _ = strings.Cut(found.Method, "@")
	var byRank [topK][]model.Example
	for i, hits := range found.Hits {
		into := &s.trace.Examples
		if i > 0 {
			into = &s.trace.Parts[i-1].Examples
		}
		for rank, h := range hits {
			e := h.Example
			shown := model.Example{Question: e.Question, SQL: e.SQL, Source: e.SQL, Score: h.Score}
			if h.Part != nil && i > 0 {
				shown.Question = h.Part.Question
			}
			where, pattern := s.predicate(h)
			if i > 0 && where != "" {
				shown.SQL = "WHERE " + where
			}
			byRank[rank] = append(byRank[rank], shown)
			*into = append(*into, Example{e.ID, shown.Question, e.SQL, pattern, h.Score, e.State == bank.Approved})
		}
	}
	return slices.Concat(byRank[:]...), nil
}

// predicate returns the part of a hit's WHERE clause that its sub-question is about, or else all
// of it, and the same with ? for each value.
func (s *session) predicate(h retrieval.Hit) (where, pattern string) {
	part := cmp.Or(h.Part, &bank.SubQuestion{})
	q, err := sqltree.Parse(part.SQL, s.Profile)
	if err != nil {
		if q, err = sqltree.Parse(h.Example.SQL, s.Profile); err != nil {
			return "", ""
		}
	}
	at := slices.IndexFunc(q.Scopes, func(scope *sqltree.Scope) bool { return scope.Select.Where != nil })
	if at < 0 {
		return "", ""
	}
	chosen := q.Scopes[at].Select.Where
	for _, conjunct := range sqltree.Split(chosen, ast.OpAnd) {
		if slices.ContainsFunc(q.RefsIn(conjunct), func(r *sqltree.Ref) bool { return strings.EqualFold(r.Name, part.Column) }) {
			chosen = conjunct
			break
		}
	}
	var blanks []sqltree.Edit
	for _, l := range q.Literals() {
		if l.Node.Pos() >= chosen.Pos() && l.Node.End() <= chosen.End() {
			blanks = append(blanks, sqltree.Edit{Start: l.Node.Pos() - chosen.Pos(), End: l.Node.End() - chosen.Pos(), Text: "?"})
		}
	}
	return q.Text(chosen), strings.Join(strings.Fields(sqltree.Apply(q.Text(chosen), blanks...)), " ")
}
