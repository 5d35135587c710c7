// Package explain puts SQL into plain words, whoever wrote it. What it cannot word, it quotes.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
)

// wording is what the words for a condition depend on.
type wording struct {
	subject *profile.Table       // columns of other tables are named with their table
	fromSQL bool                 // a condition's Phrase is SQL, which can be quoted
	hints   []*reading.Condition // the question's own tests, whose terms may sum up a list of values
}

// Lines says what a query does: its unit, each condition, its grouping, order and limit. They end
// with the substitutions of asked, which may be nil, as far as the query bears them out.
func Lines(parsed *reading.Parsed, asked *ground.Result) []string {
	w := wording{subject: parsed.Table, fromSQL: true}
	if asked != nil {
		w.hints = asked.Where.Leaves()
	}
	var lines []string
	if whole(parsed) {
		lines = w.lines(parsed)
	} else {
		for _, clause := range w.statement(parsed.Query, parsed.Query.Root) {
			lines = append(lines, Capital(clause))
		}
		if parsed.PerRow {
			lines = append(lines, fmt.Sprintf("Each row counts, so a %s with several rows counts several times", parsed.Table.Noun))
		}
	}
	return append(lines, substitutions(parsed, asked)...)
}

// Standalone is a query put as one question.
type Standalone struct {
	Question string
	Parts    []string // a question for each of its conditions alone
	// Readable reports that nothing had to be quoted, so that the question can be asked as it is.
	Readable bool
}

// Question puts a query as one question that needs no thread.
func Question(parsed *reading.Parsed) Standalone {
	w := wording{subject: parsed.Table, fromSQL: true}
	var s Standalone
	if whole(parsed) {
		s.Question = w.question(&parsed.Reading)
	} else {
		s.Question = strings.Join(w.statement(parsed.Query, parsed.Query.Root), ", ")
	}
	s.Readable = whole(parsed) && !strings.Contains(s.Question, "`")
	if parsed.Table != nil {
		for _, c := range parsed.Where.Conjuncts() {
			s.Parts = append(s.Parts, w.question(&reading.Reading{Table: parsed.Table, Where: c}))
		}
	}
	return s
}

// Reading puts a reading as one question that needs no thread. r.Table must be set.
func Reading(r *reading.Reading) string { return wording{subject: r.Table}.question(r) }

// Condition words a condition, such as: Phase is "Phase 3". It returns "" for nil.
func Condition(c *reading.Condition) string {
	if c == nil {
		return ""
	}
	return wording{}.condition(c)
}

// Test words one test of a query, such as a conjunct of its WHERE clause.
func Test(q *sqltree.Query, e ast.Expr) string { return wording{fromSQL: true}.test(q, e) }

func substitutions(parsed *reading.Parsed, asked *ground.Result) []string {
	if asked == nil || len(asked.Substitutions) == 0 {
		return nil
	}
	same := reading.Same(asked.Where, parsed.Where)
	var stated []string // by the query, or by the values that it selects
	for _, literal := range parsed.Query.Literals() {
		stated = append(stated, reading.Fold(literal.Value))
	}
	for _, c := range parsed.Where.Leaves() {
		for _, v := range c.Values[:min(len(c.Values), 1000)] {
			stated = append(stated, reading.Fold(v))
		}
	}
	var lines []string
	for _, s := range asked.Substitutions {
		var as []string
		for _, text := range s.As {
			if quoted := "'" + profile.Trim(text) + "'"; (same && !s.Also || borneOut(s, text, stated)) && !slices.Contains(as, quoted) {
				as = append(as, quoted)
			}
		}
		if more := len(as) - mostValues; more > 1 {
			as = append(as[:mostValues], fmt.Sprintf("%d more", more))
		}
		verb := "read as"
		if s.Also {
			verb = "also"
		}
		if line := fmt.Sprintf("%s: %s %s", s.Phrase, verb, Join(as, "and")); len(as) > 0 && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// borneOut reports whether some stated text is there thanks to as, and not to a longer spelling or
// to the phrase itself.
func borneOut(s ground.Substitution, as string, stated []string) bool {
	as = reading.Fold(as)
	return slices.ContainsFunc(stated, func(text string) bool {
		return text == as || strings.Contains(text, as) && !strings.Contains(text, reading.Fold(s.Phrase)) &&
			!slices.ContainsFunc(s.As, func(other string) bool {
				other = reading.Fold(other)
				return len(other) > len(as) && strings.Contains(text, other)
			})
	})
}
