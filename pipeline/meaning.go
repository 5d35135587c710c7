package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"trialbot/bank"
	"trialbot/internal/glossary"
	"trialbot/internal/ground"
	"trialbot/internal/reading"
)

// meaning is what a question asks, for comparison with another. It is read with no learned terms,
// so that nothing learned later can part two questions that once meant the same.
type meaning struct {
	question Question
	// key is the reading's, with a stand-in condition for each phrase that could not be placed, so
	// that "not" and "or" around the phrase count. Where even that cannot be read, it is the wording.
	key      string
	read     *ground.Result // nil if key is the wording
	thread   []string       // the texts that it rests on
	unplaced []string
}

func (p *Pipeline) meaningOf(q Question) meaning {
	m := meaning{question: q, read: p.base.Read(q.Text, q.Context...), thread: []string{wording(q.Text)}}
	if m.read.FollowUp {
		for _, text := range q.Context {
			m.thread = append(m.thread, wording(text))
		}
	}
	if m.unplaced = unknownPhrases(m.read); len(m.unplaced) > 0 {
		var standIns []ground.Term
		for _, phrase := range m.unplaced {
			standIns = append(standIns, ground.Term{Phrase: phrase, Condition: &reading.Condition{Op: reading.Opaque}})
		}
		m.read = p.base.WithTerms(standIns).Read(q.Text, q.Context...)
		for _, leaf := range m.read.Where.Leaves() {
			if leaf.Op == reading.Opaque {
				leaf.Phrase = wording(leaf.Phrase)
			}
		}
	}
	if m.read.Complete() {
		m.key = m.read.Key()
	} else {
		m.key, m.read = digestOf(fmt.Sprintf("%q", m.thread)), nil
	}
	return m
}

// wording is text without its differences of case, spacing and final punctuation.
func wording(text string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(text)), " "), " ?!.")
}

// unknownPhrases returns the unplaced phrases that could name a condition. The others are numbers
// and words of grammar, such as a "not" that found nothing to negate.
func unknownPhrases(r *ground.Result) []string {
	grammar := func(text string) bool {
		tags := glossary.Clinical().Tags[glossary.Key(text)]
		return len(tags) > 0 && !slices.Contains(tags, "unsure") || !strings.ContainsFunc(text, unicode.IsLetter)
	}
	var phrases []string
	for _, phrase := range r.Unplaced {
		text := wording(phrase.Text)
		if words := slices.DeleteFunc(strings.Fields(text), grammar); len(words) > 0 && !grammar(text) && !slices.Contains(phrases, text) {
			phrases = append(phrases, text)
		}
	}
	return phrases
}

// says reports whether phrase is among the words that m rests on.
func (m meaning) says(phrase string) bool {
	return slices.ContainsFunc(m.thread, func(text string) bool { return strings.Contains(text, phrase) })
}

// sameMeaning reports whether a and b ask the same. withTerms knows the learned terms.
func sameMeaning(a, b meaning, withTerms *ground.Reader) bool {
	switch {
	case a.key != b.key:
		return false
	case a.read == nil:
		return true
	case !slices.Equal(sought(a.read), sought(b.read)):
		return false
	case len(a.unplaced) == 0 || slices.Equal(inOrder(a.read), inOrder(b.read)):
		return true
	}
	// An unplaced word may be an operator, as in "A sans B" and "B sans A". So the conditions can
	// come in another order only once the word is known to be a condition itself.
	x, y := withTerms.Read(a.question.Text, a.question.Context...), withTerms.Read(b.question.Text, b.question.Context...)
	return x.Complete() && y.Complete() && x.Key() == y.Key()
}

// sought lists what a reading looks for within cells. Its key says only which cells pass, and two
// drugs that are always given together pass in the same cells.
func sought(r *ground.Result) []string {
	var terms []string
	for _, leaf := range r.Where.Leaves() {
		if leaf.Op == reading.Has && len(leaf.Terms) > 0 {
			terms = append(terms, reading.Fold(leaf.Terms[0]))
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func inOrder(r *ground.Result) []string {
	leaves := slices.Clone(r.Where.Leaves())
	if !r.FollowUp { // a thread's offsets are in several texts, and its conditions already in order
		slices.SortStableFunc(leaves, func(a, b *reading.Condition) int { return a.Start - b.Start })
	}
	keys := make([]string, len(leaves))
	for i, leaf := range leaves {
		keys[i] = leaf.Key()
	}
	return keys
}

// meaningsOf reads an example's standalone question and, if it was a follow-up, its thread.
func (p *Pipeline) meaningsOf(e *bank.Example) []meaning {
	meanings := []meaning{p.meaningOf(Question{Text: e.Question})}
	if last := len(e.Thread) - 1; last >= 0 {
		meanings = append(meanings, p.meaningOf(Question{Text: e.Thread[last], Context: e.Thread[:last]}))
	}
	return meanings
}

func keysOf(meanings []meaning) []string {
	keys := make([]string, len(meanings))
	for i, m := range meanings {
		keys[i] = m.key
	}
	return keys
}

// judgedIn is the bank, or a transaction on it.
type judgedIn interface {
	Judged(ctx context.Context, reader string, keys ...string) ([]*bank.Example, error)
}

// verdicts returns the examples that an expert has judged and that share one of meanings, latest
// first. Stored keys only narrow the search: each candidate is read again. unkeyed holds the keys of
// the candidates that had none from this pipeline's reader.
func (p *Pipeline) verdicts(ctx context.Context, from judgedIn, withTerms *ground.Reader, meanings ...meaning) (found []*bank.Example, unkeyed map[int64][]string, err error) {
	candidates, err := from.Judged(ctx, p.learning.stamp(), keysOf(meanings)...)
	unkeyed = map[int64][]string{}
	for _, e := range candidates {
		own := p.meaningsOf(e)
		if e.Reader != p.learning.stamp() {
			unkeyed[e.ID] = keysOf(own)
		}
		if slices.ContainsFunc(own, func(a meaning) bool {
			return slices.ContainsFunc(meanings, func(b meaning) bool {
				// The expert said what these words mean. Notes may since have given them another
				// meaning, and questions that spell that one out were not approved.
				dropped := slices.ContainsFunc(e.Unplaced, func(phrase string) bool { return a.says(phrase) && !b.says(phrase) })
				return !dropped && sameMeaning(a, b, withTerms)
			})
		}) {
			found = append(found, e)
		}
	}
	return found, unkeyed, err
}

// judged is verdicts outside a transaction. It stores the keys that were missing.
func (p *Pipeline) judged(ctx context.Context, meanings ...meaning) ([]*bank.Example, error) {
	found, unkeyed, err := p.verdicts(ctx, p.Bank(), p.reader(ctx), meanings...)
	if len(unkeyed) > 0 {
		// If this fails, the next search is as slow as this one was, and as right.
		_ = p.Bank().Write(ctx, func(tx *bank.Tx) error { return p.storeKeys(ctx, tx, unkeyed) })
	}
	return found, err
}

func (p *Pipeline) storeKeys(ctx context.Context, tx *bank.Tx, keys map[int64][]string) error {
	for id, own := range keys {
		if err := tx.SetMeanings(ctx, id, p.learning.stamp(), own); err != nil {
			return err
		}
	}
	return nil
}
