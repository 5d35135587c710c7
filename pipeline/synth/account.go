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

// account finds what became of the phrases that grounding could not place, which no other check can
// judge. Each must answer to something in the query, and is then a guess to be owned up to; or else
// it was dropped, which is an error. The model's own account counts only where the query bears it out.
func (s *session) account(q *sqltree.Query, d draft) (guesses []string, dropped []check.Finding) {
	if len(s.Asked.Unplaced) == 0 {
		return nil, nil
	}
	parsed := reading.FromQuery(q)
	extra := s.unexplained(parsed)
	spare := slices.Clone(extra)
	var silent []ground.Phrase
	for _, phrase := range s.Asked.Unplaced {
		columns, filler := s.claim(d, phrase)
		name := Quoted([]ground.Phrase{phrase})
		tests := func(c *reading.Condition) bool {
			return slices.ContainsFunc(c.Leaves(), func(leaf *reading.Condition) bool { return among(leaf.Column, columns) })
		}
		used := slices.IndexFunc(q.Refs, func(r *sqltree.Ref) bool { return among(r.Column, columns) && s.unasked(r.Column) })
		switch at := slices.IndexFunc(extra, tests); {
		case at >= 0:
			guesses = append(guesses, fmt.Sprintf("I read %s as %s; not verified.", name, explain.Condition(extra[at])))
			spare = slices.DeleteFunc(spare, tests)
		case used >= 0:
			guesses = append(guesses, fmt.Sprintf("I read %s as being about %s; not verified.", name, q.Refs[used].Column.Label()))
		case filler && !s.weighty(phrase):
			guesses = append(guesses, fmt.Sprintf("I took %s to add no condition; not verified.", name))
		default:
			silent = append(silent, phrase)
		}
	}
	drop := func(what string) []check.Finding {
		return []check.Finding{finding.New(finding.Coverage, finding.Error, "dropped-words", q.Root, "Nothing in the query stands for %s.", what)}
	}
	switch {
	case len(silent) == 0:
	case len(spare) >= len(silent):
		guesses = append(guesses, fmt.Sprintf("I read %s as %s; not verified.", Quoted(silent), explain.Condition(reading.All(spare...))))
	case len(q.Scopes) > 1 || len(q.Scopes[0].Sources) > 1 || s.reshaped(parsed):
		guesses = append(guesses, fmt.Sprintf("The model interpreted %s; not verified, so please check the query.", Quoted(silent)))
	default:
		return guesses, drop(Quoted(silent))
	}
	// The decomposition is a second witness: a predicate that it names should be there.
	for _, part := range s.trace.Parts {
		columns := columnsNamed(s.Profile, part.Column)
		if len(columns) > 0 && part.Value != "" && s.concernsUnplaced(part) &&
			!slices.ContainsFunc(q.Refs, func(r *sqltree.Ref) bool { return among(r.Column, columns) }) && len(extra) == 0 && parsed.Whole {
			return guesses, drop("the condition on " + columns[0].Label())
		}
	}
	return guesses, nil
}

// unexplained returns the conditions of a query that grounding did not find in the question.
func (s *session) unexplained(parsed *reading.Parsed) []*reading.Condition {
	return slices.DeleteFunc(slices.Clone(parsed.Where.Conjuncts()), func(c *reading.Condition) bool {
		return slices.ContainsFunc(s.Asked.Where.Conjuncts(), func(asked *reading.Condition) bool { return reading.Implies(c, asked) })
	})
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
	return !among(c, c.Table.Show) &&
		!slices.ContainsFunc(s.Asked.Where.Leaves(), func(leaf *reading.Condition) bool { return among(leaf.Column, []*profile.Column{c}) })
}

// weighty reports whether phrase cannot be filler: it holds a number, or the model itself made a
// predicate of it.
func (s *session) weighty(phrase ground.Phrase) bool {
	return strings.ContainsFunc(phrase.Text, unicode.IsDigit) ||
		slices.ContainsFunc(s.trace.Parts, func(p SubQuestion) bool { return overlap(p.Value, phrase.Text) })
}

func (s *session) concernsUnplaced(part SubQuestion) bool {
	return slices.ContainsFunc(s.Asked.Unplaced, func(phrase ground.Phrase) bool { return overlap(part.Question, phrase.Text) })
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
