package synth

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"trialbot/internal/ground"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/check"
	"trialbot/pipeline/check/finding"
	"trialbot/pipeline/explain"
)

// openPhrases returns what grounding left to the model, with neighbouring words as one phrase.
func openPhrases(question string, asked *ground.Result) (open []ground.Phrase) {
	for _, p := range asked.Unplaced {
		if last := len(open) - 1; last >= 0 && p.Start > open[last].Start && strings.Contains(question, open[last].Text+" "+p.Text) {
			open[last].Text += " " + p.Text
		} else {
			open = append(open, p)
		}
	}
	if asked.Tie != nil {
		open = append(open, ground.Phrase{Text: asked.Tie.Phrase})
	}
	return open
}

// account finds what became of the phrases that grounding could not place, which no other check can
// judge. Each must answer to something in the query, and is then a guess to be owned up to; or else
// it was dropped, which is an error. The model's own account counts only where the query bears it out.
func (s *session) account(parsed *reading.Parsed, extra []*reading.Condition, d draft) (guesses []string, dropped []check.Finding) {
	q, spare := parsed.Query, slices.Clone(extra)
	var silent []ground.Phrase
	for _, phrase := range s.open {
		if phrase.Text == s.question() && len(s.Profile.Tables) > 1 { // grounding gave up, so there is nothing to go by
			return []string{"Only the model could read this question; not verified, so please check the query"}, nil
		}
		columns, filler := s.claim(d, phrase)
		name := Quoted([]ground.Phrase{phrase})
		tests := func(c *reading.Condition) bool {
			return slices.ContainsFunc(c.Leaves(), func(leaf *reading.Condition) bool { return among(leaf.Column, columns) })
		}
		used := slices.IndexFunc(q.Refs, func(r *sqltree.Ref) bool { return among(r.Column, columns) && s.unasked(r.Column) })
		switch meant := slices.DeleteFunc(slices.Clone(extra), func(c *reading.Condition) bool { return !tests(c) }); {
		case len(meant) > 0:
			guesses = append(guesses, fmt.Sprintf("I read %s as %s; not verified", name, explain.Condition(reading.All(meant...))))
			spare = slices.DeleteFunc(spare, tests)
		case used >= 0:
			guesses = append(guesses, fmt.Sprintf("I read %s as being about %s; not verified", name, q.Refs[used].Column.Label()))
		case filler && !s.weighty(phrase):
			guesses = append(guesses, fmt.Sprintf("I took %s to add no condition; not verified", name))
		default:
			silent = append(silent, phrase)
		}
	}
	switch {
	case len(silent) == 0:
	case len(spare) >= len(silent):
		guesses = append(guesses, fmt.Sprintf("I read %s as %s; not verified", Quoted(silent), explain.Condition(reading.All(spare...))))
	case len(q.Scopes) > 1 || len(q.Scopes[0].Sources) > 1 || s.reshaped(parsed):
		guesses = append(guesses, fmt.Sprintf("The model interpreted %s; not verified, so please check the query", Quoted(silent)))
	default:
		return guesses, drop(q, Quoted(silent))
	}
	return guesses, nil
}

// absent finds conditions of the question that have left no trace in a query. Across several
// tables the coverage check holds its tongue, since it cannot be sure; a model's query gets no such
// benefit of the doubt.
func absent(q *sqltree.Query, missing []*reading.Condition) (dropped []check.Finding) {
	literals := q.Literals()
	traced := func(leaf *reading.Condition) bool {
		return leaf.Column == nil ||
			slices.ContainsFunc(q.Refs, func(r *sqltree.Ref) bool {
				return strings.EqualFold(r.Name, leaf.Column.Name) && q.Clause(r.Node, r.Scope) != sqltree.InSelect
			}) ||
			slices.ContainsFunc(literals, func(l sqltree.Literal) bool {
				return overlap(l.Value, leaf.Phrase) || slices.ContainsFunc(leaf.Terms, func(term string) bool { return overlap(l.Value, term) })
			})
	}
	for _, c := range missing {
		if !slices.ContainsFunc(c.Leaves(), traced) {
			dropped = append(dropped, drop(q, "this: "+explain.Condition(c))...)
		}
	}
	return dropped
}

func drop(q *sqltree.Query, what string) []check.Finding {
	return []check.Finding{finding.New(finding.Coverage, finding.Error, "dropped-words", q.Root, "Nothing in the query stands for %s.", what)}
}

// claim returns what the model says that it did with phrase.
func (s *session) claim(d draft, phrase ground.Phrase) (columns []*profile.Column, filler bool) {
	for _, w := range d.Words {
		if overlap(w.Phrase, phrase.Text) {
			columns = append(columns, columnsNamed(s.Profile, w.Column)...)
			filler = filler || (w.Column == "" && strings.Contains(reading.Fold(w.Phrase), reading.Fold(phrase.Text)))
		}
	}
	return columns, filler && len(columns) == 0
}

// overlap reports whether the words of one text occur together in the other.
func overlap(a, b string) bool {
	a, b = " "+strings.Join(words(a), " ")+" ", " "+strings.Join(words(b), " ")+" "
	return strings.Contains(a, b) || strings.Contains(b, a)
}

func among(c *profile.Column, columns []*profile.Column) bool {
	return c != nil && slices.ContainsFunc(columns, func(other *profile.Column) bool { return other.Original() == c.Original() })
}

// unasked reports whether only an unplaced phrase can explain why a query uses c.
func (s *session) unasked(c *profile.Column) bool {
	return !among(c, c.Table.Show) && !s.grounded(c)
}

// weighty reports whether phrase cannot be filler: it holds a number, or the model itself made a
// predicate of it.
func (s *session) weighty(phrase ground.Phrase) bool {
	return strings.ContainsFunc(phrase.Text, unicode.IsDigit) ||
		slices.ContainsFunc(s.trace.Parts, func(p SubQuestion) bool {
			return overlap(p.Value, phrase.Text) || (overlap(p.Question, phrase.Text) && slices.ContainsFunc(columnsNamed(s.Profile, p.Column), s.unasked))
		})
}

// reshaped reports whether a query sums up, groups or sorts in a way that grounding did not find.
func (s *session) reshaped(parsed *reading.Parsed) bool {
	return len(parsed.Measures) > len(s.Asked.Measures) || len(parsed.Groups) > len(s.Asked.Groups) ||
		(parsed.Limit > 0 && parsed.Order != nil && s.Asked.Order == nil)
}

// Quoted lists phrases in quotation marks.
func Quoted(phrases []ground.Phrase) string {
	quoted := make([]string, len(phrases))
	for i, p := range phrases {
		quoted[i] = "“" + p.Text + "”"
	}
	return explain.Join(quoted, "and")
}
