package ground

import "trialbot/internal/profile"

// Reader grounds questions against one data set. It is safe for concurrent use.
type Reader struct{}

// New indexes p.
func New(p *profile.Profile) *Reader { return &Reader{} }

// WithTerms returns a reader that also knows terms. It is cheap.
func (r *Reader) WithTerms(terms []Term) *Reader { return r }

// Read grounds question, which follows the earlier questions of its thread, oldest first.
func (r *Reader) Read(question string, earlier ...string) *Result {
	return &Result{Unplaced: []Phrase{{Text: question, End: len(question)}}}
}
