// Package synth has a model write SQL: decompose, retrieve, synthesize, correct.
package synth

// Trace records how a model's answer came about.
type Trace struct{}
