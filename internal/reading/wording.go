package reading

// Verb is a way to test a column's text, in its three senses. Explanations are written with these
// words, and grounding reads them back.
type Verb struct{ Yes, Not, Never string }

// The verbs.
var (
	VerbIs         = Verb{"is", "is not", "is never"}
	VerbContains   = Verb{"contains", "does not contain", "never contains"}
	VerbIncludes   = Verb{"includes", "does not include", "never includes"}
	VerbHasWord    = Verb{"contains the word", "does not contain the word", "never contains the word"}
	VerbStartsWith = Verb{"starts with", "does not start with", "never starts with"}
	VerbEndsWith   = Verb{"ends with", "does not end with", "never ends with"}
)

// NumberTests and DateTests word a comparison, with % for its bound.
var (
	NumberTests = map[Op]string{Equal: "%", Less: "less than %", AtMost: "at most %", Greater: "more than %", AtLeast: "at least %"}
	DateTests   = map[Op]string{Equal: "in %", Less: "before %", AtMost: "% or earlier", Greater: "after %", AtLeast: "% or later"}
)
