// Package skeleton finds queries whose structure does not fit their question or the schema. It
// asks a small trained model (package twin) and a set of rules (package signal).
package skeleton

import (
	"context"
	"slices"
	"sync"

	"trialbot/internal/dataset"
	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/check/finding"
	"trialbot/pipeline/skeleton/mention"
	"trialbot/pipeline/skeleton/outline"
	"trialbot/pipeline/skeleton/signal"
)

// Checker checks queries on one data set. It is safe for concurrent use.
type Checker struct {
	db    *dataset.DB
	keys  *signal.Keys
	index func() *mention.Index
}

// Input is a query that compiles, and the question that it should answer.
type Input struct {
	Question string         // may be empty
	Asked    *ground.Result // the grounding of Question; may be nil
	Query    *sqltree.Query
}

// New returns a checker for db. It indexes p only once a question needs that.
func New(db *dataset.DB, p *profile.Profile) *Checker {
	return &Checker{db, signal.NewKeys(p), sync.OnceValue(func() *mention.Index { return mention.NewIndex(p) })}
}

// Check returns what is wrong with the query's structure. A question that grounding understood in
// full is left to the coverage check, which compares meanings and not words.
func (c *Checker) Check(ctx context.Context, in Input) []finding.Finding {
	o := outline.New(in.Query)
	if o == nil || !in.Query.Resolved() {
		return nil
	}
	judged := signal.Case{Outline: o, DB: c.db, Keys: c.keys, Curated: curated(in.Query.Profile)}
	if in.Asked != nil {
		judged.Grounded = in.Asked.Mentioned
	}
	if in.Question == "" || in.Asked != nil && (in.Asked.Complete() || in.Asked.FollowUp) {
		return signal.Find(ctx, judged)
	}
	judged.Question = c.index().Read(in.Question)
	return append(signal.Find(ctx, judged), misfit(judged)...)
}

// curated reports whether p is a lone table, or has notes on what its answers show.
func curated(p *profile.Profile) bool {
	return len(p.Tables) == 1 || slices.ContainsFunc(p.Tables, func(t *profile.Table) bool { return len(t.Note.Show) > 0 })
}
