package skeleton

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"sync"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/sqltree"
	"trialbot/pipeline/check/finding"
	"trialbot/pipeline/skeleton/mention"
	"trialbot/pipeline/skeleton/outline"
	"trialbot/pipeline/skeleton/signal"
	"trialbot/pipeline/skeleton/twin"
)

// ModelRule is the Rule of the findings that come from the model.
const ModelRule = "model"

// weights was trained by ./train on Spider (Tao Yu and colleagues, Yale; CC BY-SA 4.0). See weights.md.
//
//go:embed weights.bin
var weights []byte

var model = sync.OnceValue(func() *twin.Model {
	m, err := twin.Parse(weights)
	if err != nil {
		panic(err) // the file is part of the build, and a test reads it
	}
	return m
})

// misfit asks the model whether the query has the shape that the question calls for.
func misfit(c signal.Case) []finding.Finding {
	q, o := c.Question, c.Outline
	if !familiar(o) {
		return nil
	}
	similarity, skeleton := model().Similarity(q.Skeleton()), o.Skeleton()
	if c.Curated {
		// Such answers show what identifies each row, so take the columns that suit the question best.
		skeleton = slices.MaxFunc(outline.Widths(skeleton), func(a, b []string) int { return cmp.Compare(similarity(a), similarity(b)) })
	}
	if similarity(skeleton) >= model().Threshold {
		return nil
	}
	best, bestFit := outline.Variant{}, float32(-1)
	for _, v := range outline.Variants(skeleton) {
		if fit := similarity(v.Skeleton); fit > bestFit {
			best, bestFit = v, fit
		}
	}
	if q.Has(spelledOut[best.Removed]...) || best.Cosmetic() {
		return nil // the question asks for it in so many words, or the answer would say the same
	}
	severity := finding.Error
	if c.Curated {
		// Clinicians' shorthand is far from what the model saw, and grounding reads conditions better.
		if !best.Computes() {
			return nil
		}
		severity = finding.Caution
	}
	return []finding.Finding{finding.New(finding.Skeleton, severity, ModelRule, o.Top.Select, "%s", advice(best))}
}

// spelledOut lists the cues by which a question asks for a keyword, whatever the model thinks.
var spelledOut = map[string][]mention.Cue{
	"highest": {mention.High, mention.Late, mention.Best}, "lowest": {mention.Low, mention.Early, mention.Best},
	"not": {mention.Not, mention.OtherThan}, "or": {mention.Or}, "both": {mention.Both}, "avg": {mention.Average},
	"max": {mention.High, mention.Late, mention.Old}, "min": {mention.Low, mention.Early, mention.Young}, "sum": {mention.Sum},
	"having": mention.Numerals,
}

// familiar reports whether the query is of the sort that the model was trained and calibrated on,
// where a subquery or function always says something that the question says too.
func familiar(o *outline.Outline) bool {
	for _, s := range o.Scopes {
		if s.Outer != nil && (s.Outer.Outer != nil || len(s.Select.OrderBy) > 0 && len(s.Select.GroupBy) == 0) ||
			slices.ContainsFunc(s.Sources, func(s *sqltree.Source) bool { return s.Table == nil }) ||
			len(sqltree.Find[*ast.FuncCall](s.Select)) > len(sqltree.Aggregates(s.Select)) {
			return false
		}
	}
	// A skeleton has no keyword for one column being greater than another.
	if slices.ContainsFunc(o.Tests, func(t outline.Test) bool { return t.Op != ast.OpEq && len(o.RefsIn(t.Node)) > 1 }) {
		return false
	}
	return !slices.ContainsFunc(o.Top.Select.Columns, func(c *ast.ResultColumn) bool {
		_, computed := sqltree.Unparen(c.Expr).(*ast.BinaryExpr)
		return computed
	})
}

func advice(v outline.Variant) string {
	added, removed := outline.Meaning(v.Added), outline.Meaning(v.Removed)
	switch {
	case v.Removed == "":
		return fmt.Sprintf("The question seems to ask for %s, which the query lacks.", added)
	case v.Added == "":
		return fmt.Sprintf("The query has %s, which the question does not seem to ask for.", removed)
	}
	return fmt.Sprintf("The question seems to ask for %s, but the query has %s.", added, removed)
}
