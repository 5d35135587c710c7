package ground

// tag is what a phrase does in a question. The glossary's grammar files give phrases their tags.
type tag string

// Words that shape the conversation.
const (
	filler   tag = "filler" // may be ignored
	polite   tag = "polite"
	greeting tag = "greeting"
	thanks   tag = "thanks"
	help     tag = "help"
	advice   tag = "advice"
	write    tag = "write"  // changes data, when it leads a message
	source   tag = "source" // the table itself
	unsure   tag = "unsure" // says nothing by itself, and keeps its words from being read one by one
	fresh    tag = "fresh"  // starts a new question
	anaphor  tag = "anaphor"
	swap     tag = "swap"
	widen    tag = "widen"
	narrow   tag = "narrow"
	drop     tag = "drop"
	filter   tag = "filter"
	anyOne   tag = "any"  // "any phase" lifts a condition
	moot     tag = "moot" // and so does "phase doesn't matter"
	chart    tag = "chart"
)

// Words that link.
const (
	article    tag = "article"
	some       tag = "some"
	copula     tag = "copula"
	asks       tag = "asks" // leads a yes-or-no question
	has        tag = "has"
	with       tag = "with"
	of         tag = "of"
	as         tag = "as"
	during     tag = "during"
	lists      tag = "lists"
	which      tag = "which"
	wonders    tag = "wonders" // asks for the column that it implies, when it leads
	and        tag = "and"
	or         tag = "or"
	plus       tag = "plus"
	both       tag = "both"
	either     tag = "either"
	not        tag = "not"
	yes        tag = "yes"
	no         tag = "no"
	yesCell    tag = "yescell" // only as a stored value
	noCell     tag = "nocell"
	only       tag = "only"
	alone      tag = "alone"
	blank      tag = "blank"
	filled     tag = "filled"
	whether    tag = "whether"
	status     tag = "status"
	contains   tag = "contains"
	called     tag = "called"
	includes   tag = "include"
	uses       tag = "use"
	kindOf     tag = "kind"
	another    tag = "another"
	whatever   tag = "whatever" // some treatment or other
	searches   tag = "searches"
	allColumns tag = "allcolumns"
	details    tag = "details"
	versus     tag = "versus"
	compare    tag = "compare"

	pause tag = "pause" // these four are punctuation
	stop  tag = "stop"
	slash tag = "slash"
	dash  tag = "dash"
)

// Words that shape the result.
const (
	count      tag = "count"
	sum        tag = "sum"
	across     tag = "across"
	average    tag = "average"
	median     tag = "median"
	highest    tag = "highest"
	lowest     tag = "lowest"
	extreme    tag = "extreme"  // asks for the value, not for what has it
	quantity   tag = "quantity" // "most trials"
	often      tag = "often"    // "most common"
	spread     tag = "range"
	share      tag = "share"
	distinct   tag = "distinct"
	by         tag = "by"
	separately tag = "separately"
	breakdown  tag = "breakdown"
	sorted     tag = "sort"
	descending tag = "descending"
	ascending  tag = "ascending"
	row        tag = "row"
)

// Words about numbers.
const (
	greater  tag = "greater"
	less     tag = "less"
	atLeast  tag = "atleast"
	atMost   tag = "atmost"
	equal    tag = "equal"
	orMore   tag = "ormore"
	orLess   tag = "orless"
	between  tag = "between"
	to       tag = "to"
	vague    tag = "vague" // "large", which needs a number beside it
	thousand tag = "thousand"
	numeral  tag = "number"
	month    tag = "month"
	period   tag = "period"
)

// Clinical words.
const (
	trialWord  tag = "trial"
	cancerWord tag = "cancer"
	after      tag = "after"    // adds nothing after a value: "breast cancer", "PD-1 inhibitor"
	tests      tag = "tests"    // what follows is the experimental treatment
	conducts   tag = "conducts" // a year that follows is when the trial ran
	occasion   tag = "occasion" // why a question is asked
	doublet    tag = "doublet"
	company    tag = "company" // ends the name of a firm
	sameRow    tag = "samerow" // keeps a negation to one row of a trial
	receives   tag = "receive" // said of patients, not of trials
	anyArm     tag = "anyarm"
)

// The glossary's roles that the grammar treats specially.
const (
	treatmentRole   = "treatment"
	controlRole     = "control"
	diseaseRole     = "disease"
	phaseRole       = "phase"
	locationRole    = "location"
	sponsorRole     = "sponsor"
	authorRole      = "author"
	nameRole        = "name"
	titleRole       = "title"
	endpointRole    = "primary endpoint"
	structureRole   = "endpoint structure"
	therapyTypeRole = "therapy type"
	followUpRole    = "follow-up type"
	sizeRole        = "size"
	yearRole        = "year"
	startRole       = "start date"
	timeRole        = "time" // any column of dates or years
)

// The kinds of concept in the oncology glossary, and the roles of the columns that hold them.
// Any other kind is itself the name of a role.
const (
	drugKind      = "drugs"
	classKind     = "classes"
	programmeKind = "programmes"
)

var kindRoles = map[string]string{
	drugKind: treatmentRole, classKind: treatmentRole, programmeKind: nameRole, "cancers": diseaseRole,
	"endpoints": endpointRole, "biomarkers": "biomarker", "organisations": sponsorRole, "places": locationRole,
}

// The concepts that the grammar treats specially.
const (
	combinationConcept = "combination"
	placeboConcept     = "placebo"
	monotherapyConcept = "monotherapy"
)
