package ground

import (
	"slices"
	"strings"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
)

// offerStored offers the spans that start at word i as text that the table holds.
func (s *segmenter) offerStored(i int) {
	if s.words[i].Key == "" {
		return
	}
	found := map[int][]*match{} // by the end of the span
	add := func(j int, c *column) *match {
		at := slices.IndexFunc(found[j], func(m *match) bool { return m.column == c })
		if at < 0 {
			at, found[j] = len(found[j]), append(found[j], &match{column: c})
		}
		return found[j][at]
	}
	for j := i + 1; j <= min(i+longestPhrase, len(s.words)); j++ {
		if s.words[j-1].Key == "" {
			continue
		}
		for _, ref := range s.cells[s.key(i, j)] {
			if ref.noted != "" {
				add(j, ref.column).addNoted(ref.noted, true)
			} else {
				add(j, ref.column).add(ref.column.wholeCell(ref.value), true)
			}
		}
	}
	if s.glossary().Tags[s.words[i].Key] == nil {
		for _, c := range s.columns {
			if c.searched() {
				s.walkCells(c, i, func(j int, h hit) { add(j, c).add(h, true) })
			}
		}
	}
	for j, matches := range found {
		s.offerMatches(i, j, matches)
	}
	s.offerSerial(i)
}

// walkCells reports each place in c's cells where the question's words from i on stand in a row.
func (s *segmenter) walkCells(c *column, i int, report func(j int, h hit)) {
	for _, p := range c.index().words[s.words[i].Key] {
		cell := c.Values[p.value].Text
		if s.denied(cell[:p.start]) {
			continue
		}
		end := int(p.start)
		for j := i; j < min(i+longestPhrase, len(s.words)); j++ {
			if s.words[j].Key == "" {
				continue
			}
			var ok bool
			if end, ok = matchKey(cell, end, s.words[j].Key); !ok {
				break
			}
			h := hit{int(p.value), int(p.start), end}
			item := c.isItem(h) && (s.clinical || c.isList() && s.cells[s.key(i, j+1)] == nil)
			// A phrase that is an item of one list also counts within the longer items of others.
			within := c.holdsNames() && s.partOfName(i, j+1) || s.clinical && c.isList() && !c.holdsNames() && j > i
			if item || within {
				report(j+1, h)
			}
		}
	}
}

// partOfName reports whether words i to j are distinctive enough to stand for a longer name.
func (s *segmenter) partOfName(i, j int) bool {
	g := s.glossary()
	if g.Tags[s.words[j-1].Key] != nil {
		return false
	}
	ordinary := 0
	for _, w := range s.words[i:j] {
		switch {
		case w.Shape != glossary.Letters || g.Tags[w.Key] != nil || len(w.Key) < 3:
		case !g.Common[w.Key] && s.parts[w.Key] == nil:
			return true
		default:
			ordinary++
		}
	}
	return ordinary >= 2 || j-i >= 2 && s.words[i].Shape == glossary.Letters && s.words[j-1].Shape == glossary.Digits && ordinary+len(s.words[j-1].Key) > 2
}

func (s *segmenter) offerMatches(i, j int, matches []*match) {
	t := s.offer(i, j)
	// Someone who types a sponsor's whole name means that entry, not its former names.
	fullName := j-i > 2 && t.hasRole(sponsorRole) && s.cells[t.key] != nil
	if len(t.values) > 0 && !fullName && (len(t.values[0].matches) > 0 || t.values[0].concept.Kind != programmeKind && s.placeable(t.values[0])) {
		return // the glossary knows the phrase better
	}
	matches = keep(matches, func(m *match) bool {
		return len(m.cells) > 0 && s.plausible(m, i, j) && (m.item || len(t.values) == 0 || fullName)
	})
	matches = keep(matches, func(m *match) bool { return m.item || m.column.holdsNames() })
	if len(matches) == 0 {
		return
	}
	v := &value{}
	for _, c := range s.columns { // in the table's order
		if at := slices.IndexFunc(matches, func(m *match) bool { return m.column == c }); at >= 0 {
			v.add(matches[at])
		}
	}
	t.values = []*value{v}
}

// placeable reports whether the table has a column for such a value, whether or not it holds this one.
func (x *lexicon) placeable(v *value) bool { return len(x.withRole(v.role())) > 0 }

// plausible reports whether words i to j are meant as the stored text that they match.
func (s *segmenter) plausible(m *match, i, j int) bool {
	t, c := s.offer(i, j), m.column
	const shortestID = len("#12345")
	numeric := !slices.ContainsFunc(s.words[i:j], func(w glossary.Word) bool { return w.Shape == glossary.Letters })
	switch {
	case numeric:
		return j == i+1 && c.Kind == profile.Identifier && len(t.key) >= shortestID
	case len(t.tags) > 0, t.isNoun(), s.clinical && t.isColumn() && t.columns[0].score >= roleName, j > i+1 && s.allFunctional(i, j):
		return false
	case c.role == nameRole && s.glossary().Common[t.key]:
		// A trial may be called by an ordinary word.
		return t.text == strings.ToUpper(t.text) || i > 0 && s.tagged(s.words[i-1].Key, of, as, during, article, asks)
	case !s.clinical && j == i+1 && c.Kind != profile.Category && t.text == strings.ToLower(t.text) && !strings.Contains(m.spellings[0], t.text) && s.text != strings.ToLower(s.text):
		return false // someone who uses capitals would have given a name its own
	case !m.item && (t.isColumn() || t.lacks != ""):
		return false
	}
	return !s.composed(c, i, j)
}

// composed reports whether words i to j join a known drug, disease or endpoint with other words.
// Such a phrase is read part by part, so that it finds the cells that order the parts differently.
func (s *segmenter) composed(c *column, i, j int) bool {
	if !slices.Contains([]string{treatmentRole, controlRole, diseaseRole, endpointRole, phaseRole}, c.role) && !strings.HasSuffix(c.role, "endpoint") {
		return false
	}
	for from := i; from < j; from++ {
		for to := from + 1; to <= j; to++ {
			if t := s.offers[[2]int{from, to}]; t != nil && to-from < j-i && len(t.values) > 0 && t.values[0].concept != nil && len(t.values[0].matches) > 0 {
				return true
			}
		}
	}
	return false
}

// offerSerial offers an id or a trial's serial name that the index lacks, by its form.
func (s *segmenter) offerSerial(i int) {
	if i+1 >= len(s.words) || s.words[i].Shape != glossary.Letters || s.words[i+1].Shape != glossary.Digits {
		return
	}
	t := s.offer(i, i+2)
	if t.isValue() {
		return
	}
	for _, c := range s.columns {
		if c.Kind != profile.Identifier || len(c.Values) == 0 {
			continue
		}
		model := profile.Trim(c.Values[0].Text)
		if form := glossary.Split(model); len(form) == 2 && form[0].Key == s.words[i].Key && len(model)-form[1].Start == len(s.raw(i+1)) {
			t.values = []*value{{matches: []*match{{column: c, item: true, spellings: []string{model[:form[1].Start] + s.raw(i+1)}}}}}
			return
		}
	}
	if first := s.offer(i, i+1); len(first.values) > 0 && first.values[0].concept != nil && first.values[0].concept.Kind == programmeKind {
		for _, c := range s.withRole(nameRole) {
			name := first.values[0].concept.Name + "-" + s.raw(i+1)
			t.values = []*value{{matches: []*match{{column: c, item: true, spellings: []string{name}}}}}
		}
	}
}
