// Package ground reads a question against a data set: it links each phrase to columns, values,
// numbers and operators, and lists the words that it could not place.
package ground

import (
	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// Intent is what kind of message a question is.
type Intent int

// The intents. Only Query has an answer in the data.
const (
	Query  Intent = iota
	Help          // a greeting, or a request for help
	Thanks        // needs no answer
	Advice        // on a patient, or on which treatment is better
	Write         // a change to the data
	Lacks         // about something known that this data set does not record; see Missing
)

// Result is what was understood of a question. When it is not Complete, Reading still holds the
// conditions that were placed, but must not be run.
type Result struct {
	reading.Reading
	Intent Intent

	Unplaced      []Phrase
	Tie           *Tie
	Missing       string // for Lacks: what was asked about
	Substitutions []Substitution
	// Mentioned lists every column that the question names or might name, in any role.
	Mentioned []*profile.Column
	FollowUp  bool // conditions were carried over from the thread
	Chart     bool // a chart was asked for
	// Learned lists the learned terms that the reading rests on.
	Learned []Term

	lookup bool            // it is about entities that it names
	unit   *profile.Column // the key of what it lists, if not the entity
}

// Complete reports whether every word is accounted for in exactly one way.
func (r *Result) Complete() bool {
	return r.Intent == Query && r.Table != nil && len(r.Unplaced) == 0 && r.Tie == nil
}

// Phrase is a part of a question that could not be placed, with its byte offsets.
type Phrase struct {
	Text       string
	Start, End int
}

// Tie is a phrase with several plausible readings.
type Tie struct {
	Phrase  string
	Choices []Choice
}

// Choice is one side of a tie: asking Question, in the same thread, takes that side.
type Choice struct {
	Label    string `json:"label"`
	Question string `json:"question"`
}

// Substitution says that a phrase was taken as something other than its own spelling.
type Substitution struct {
	Phrase string
	As     []string
	Also   bool // As was sought besides the phrase itself
}

// Term is a phrase whose meaning an approval taught.
type Term struct {
	Phrase    string
	Condition *reading.Condition
}
