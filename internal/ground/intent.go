package ground

import "slices"

func (p *parser) intent() Intent {
	lead := p.lead()
	first := p.at(lead)
	// "Could you please delete…" is as much a request as "delete…".
	verb := p.at(p.seek(lead, 1, func(t *token) bool { return t.is(filler) && !t.is(write, lists, which, asks, article) }))
	onlyManners := !slices.ContainsFunc(p.tokens, func(t *token) bool { return !t.is(filler, help) || t.isNoun() || t.is(anaphor, chart, lists) })
	switch {
	case p.says(advice):
		return Advice
	case onlyManners && (p.says(help) || lead == len(p.tokens) && !p.says(thanks) && (p.says(greeting) || p.earlier == nil)):
		return Help
	case lead == len(p.tokens):
		return Thanks
	case verb.is(write) && (p.earlier == nil || !verb.is(widen, drop) || p.says(source, row)):
		return Write
	case first.is(help) && p.any(lead+1, len(p.tokens), (*token).meansSomething):
		first.used = true
	}
	return Query
}
