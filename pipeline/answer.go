// Package pipeline takes one question to one answer, with a subpackage for each stage.
package pipeline

import (
	"time"

	"trialbot/internal/dataset"
	"trialbot/internal/ground"
	"trialbot/pipeline/check"
	"trialbot/pipeline/present"
	"trialbot/pipeline/synth"
)

// Strategy chooses who writes the SQL.
type Strategy string

// The strategies. Auto takes an approved answer, then the built-in planner, then the model.
const (
	Auto        Strategy = "auto"
	BuiltinOnly Strategy = "builtin"
	ModelOnly   Strategy = "model"
)

// Question is a question and the earlier questions of its thread, oldest first.
type Question struct {
	Text     string
	Context  []string
	Strategy Strategy // empty means Auto
}

// Status says how a question ended.
type Status string

// The statuses.
const (
	Answered Status = "answered" // also with no rows
	Clarify  Status = "clarify"
	Declined Status = "declined"
	Failed   Status = "error"
)

// Source says who wrote the SQL.
type Source string

// The sources.
const (
	Approved Source = "approved"
	Builtin  Source = "builtin"
	Model    Source = "model"
)

// Answer is the outcome of a question. It survives a round trip through JSON, so it can be stored.
type Answer struct {
	Status   Status
	Source   Source
	Question string // the question made standalone, with what the thread added
	// Message is the reading in plain words, or the question back, or the reason.
	Message string
	Choices []ground.Choice // questions to offer as buttons: the sides of a tie, or examples

	SQL    string
	Result *dataset.Result
	View   present.View
	Chart  bool // the question asked for a chart

	Findings    []check.Finding // in the SQL that ran
	Corrections []check.Correction
	Approval    *Approval    // nil unless an expert approved this SQL for this question
	Trace       *synth.Trace // nil unless a model was asked

	DataVersion string
	ModelCalls  int
	Elapsed     time.Duration
}
