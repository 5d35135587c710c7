package ground

import (
	"slices"
	"strings"

	"trialbot/internal/reading"
)

// Read grounds question, which follows the earlier questions of its thread, oldest first.
func (r *Reader) Read(question string, earlier ...string) *Result {
	var last *Result
	for _, text := range earlier {
		if result := r.read(text, last); result.Intent == Query || result.Intent == Lacks {
			last = result
		}
	}
	return r.read(question, last)
}

// parser applies the grammar's rules to one question. Each rule marks the tokens that it accounts
// for; whatever is left, fillers apart, is unplaced.
type parser struct {
	*Reader
	*Result
	text    string
	tokens  []*token
	earlier *Result // the question that this one follows up, or nil

	atoms  []*atom
	lifted []*atom // conditions of the earlier question that this one takes back
	// eachEntity says that the question asks for something of each entity: "patients per trial".
	eachEntity    bool
	filtersGroups bool // a threshold only narrows a breakdown that was asked for
}

// atom is one condition and the tokens that state it.
type atom struct {
	cond     *reading.Condition
	column   *column // nil for a learned term or a related table
	from, to int
	head     *token
	negator  *token
}

func (r *Reader) read(text string, earlier *Result) *Result {
	p := &parser{Reader: r, Result: &Result{}, text: text}
	p.tokens, p.Substitutions = r.tokens(text)
	p.setAside()
	if p.follows(earlier) {
		p.earlier, p.FollowUp = earlier, true
	}
	if p.Intent = p.intent(); p.Intent != Query || len(r.profile.Tables) == 0 {
		return p.Result
	}
	for _, rule := range []func(){
		p.completeEllipses, p.tidy, p.chooseTable, p.liftColumns, p.readLimit, p.readGroups, p.readNumbers, p.readBlanks,
		p.readFlags, p.readCues, p.readValues, p.readRelations, p.readLogic,
		p.readMeasures, p.readOrder, p.readShown, p.carryOver, p.checkShape, p.listUnplaced,
	} {
		rule()
	}
	if p.Intent == Query && p.at(p.lead()).is(write) && !p.Complete() {
		p.Intent = Write
	}
	return p.Result
}

// at returns token i, or one that is nothing if there is none.
func (p *parser) at(i int) *token {
	if i < 0 || i >= len(p.tokens) {
		return &token{used: true}
	}
	return p.tokens[i]
}

// seek returns the first index from i on, in steps of step, whose token is not skipped.
func (p *parser) seek(i, step int, skip func(*token) bool) int {
	for i >= 0 && i < len(p.tokens) && skip(p.tokens[i]) {
		i += step
	}
	return i
}

// find returns the index of the first token from i on that passes, or -1.
func (p *parser) find(i int, pass func(*token) bool) int {
	if i = p.seek(i, 1, func(t *token) bool { return !pass(t) }); i >= len(p.tokens) {
		return -1
	}
	return i
}

// any reports whether a token from i to j, inclusive, passes.
func (p *parser) any(i, j int, pass func(*token) bool) bool {
	i, j = max(i, 0), min(j+1, len(p.tokens))
	return i < j && slices.ContainsFunc(p.tokens[i:j], pass)
}

func (p *parser) says(tags ...tag) bool { return slices.ContainsFunc(p.tokens, tagged(tags...)) }

func tagged(tags ...tag) func(*token) bool { return func(t *token) bool { return t.is(tags...) } }

// lead returns the index of the first token that is more than manners.
func (p *parser) lead() int { return p.seek(0, 1, tagged(polite, greeting, thanks, pause, stop)) }

func (p *parser) use(indexes ...int) {
	for _, i := range indexes {
		p.at(i).used = true
	}
}

func (p *parser) addAtom(cond *reading.Condition, c *column, head, from, to int) *atom {
	start, end := p.at(from).start, p.at(to).end
	for _, leaf := range append(cond.Leaves(), cond) {
		leaf.Phrase, leaf.Start, leaf.End = p.text[start:end], start, end
	}
	a := &atom{cond: cond, column: c, from: from, to: to, head: p.at(head)}
	a.head.used = true
	p.atoms = append(p.atoms, a)
	return a
}

// unplace records that tokens i to j cannot be read, though each may be known.
func (p *parser) unplace(i, j int) {
	start, end := p.at(max(i, 0)).start, p.at(min(j, len(p.tokens)-1)).end
	p.Unplaced = addOnce(p.Unplaced, Phrase{Text: p.text[start:end], Start: start, End: end})
	for k := i; k <= j; k++ {
		p.use(k)
	}
}

// tie records that tokens i to j have several readings. Each choice's Question holds the words
// that take their place, and becomes the whole question.
func (p *parser) tie(i, j int, choices ...Choice) {
	start, end := p.at(i).start, p.at(j).end
	for k := i; k <= j; k++ {
		p.use(k)
	}
	if p.Tie != nil {
		return
	}
	const mostChoices = 5
	p.Tie = &Tie{Phrase: p.text[start:end]}
	for _, c := range choices[:min(len(choices), mostChoices)] {
		p.Tie.Choices = append(p.Tie.Choices, Choice{c.Label, p.text[:start] + c.Question + p.text[end:]})
	}
}

// tieColumns asks which of the columns tokens i to j mean. form has {} for the column's name.
func (p *parser) tieColumns(i, j int, form string, columns []*column) {
	var choices []Choice
	for _, c := range columns {
		name := c.Label()
		if len(p.profile.Tables) > 1 {
			name = c.Table.Noun + " " + name
		}
		choices = append(choices, Choice{name, strings.Replace(form, "{}", name, 1)})
	}
	p.tie(i, j, choices...)
}

// one returns the single column among columns, which token i names, or else asks which is meant.
func (p *parser) one(i int, columns []*column) *column {
	switch {
	case len(columns) == 0:
		return nil
	case len(columns) > 1:
		p.tieColumns(i, i, "{}", columns)
	}
	p.use(i)
	return columns[0]
}

func (p *parser) phrase(i, j int) string { return p.text[p.at(i).start:p.at(j).end] }

// lacks records that the question is about something that the data set does not record.
func (p *parser) lacks(t *token, what string) {
	t.used = true
	if p.Intent == Query {
		p.Intent, p.Missing = Lacks, what
	}
}

func (p *parser) listUnplaced() {
	for i := 0; i < len(p.tokens); i++ {
		t := p.tokens[i]
		for _, n := range t.columns {
			p.Mentioned = addOnce(p.Mentioned, n.Column)
		}
		switch {
		case t.used, t.is(filler) && t.number == "":
		case p.Tie != nil && t.is(not, or, versus, alone): // it belongs to the phrase in question
		case t.lacks != "" && !t.is(period):
			p.lacks(t, "anything on “"+t.text+"”")
		default:
			j := i
			for !t.known() && j+1 < len(p.tokens) && (!p.at(j+1).known() || p.at(j+1).number != "" && !p.at(j+1).used) {
				j++
			}
			p.unplace(i, j)
		}
	}
	if len(p.Unplaced) == 0 && p.Intent == Query && p.earlier == nil && !slices.ContainsFunc(p.tokens, (*token).meansSomething) {
		p.Intent = Help
	}
}

func (t *token) meansSomething() bool { return !t.is(filler) || t.isNoun() || t.used && t.isColumn() }

// has reports whether any token of the question passes.
func (p *parser) has(pass func(*token) bool) bool { return slices.ContainsFunc(p.tokens, pass) }
