package ground

import (
	"maps"
	"slices"
	"strings"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// value is one thing that a phrase may name in the cells: a concept, or just what is stored.
type value struct {
	concept *glossary.Concept // nil for stored text
	matches []*match
	always  bool // true of every row
}

// match is where a value was found in one column.
type match struct {
	column    *column
	cells     map[int]bool // by index in Values; true for the cells that name it outright
	spellings []string
	rows      int
	direct    bool // found under its own name, not only through something narrower
	item      bool // found as a whole item, not only as part of one
}

func (v *value) role() string {
	if v.concept != nil {
		return roleFor(v.concept)
	}
	return v.matches[0].column.role
}

func (v *value) isClass() bool { return v.concept != nil && v.concept.Kind == classKind }

func (v *value) is(name string) bool { return v.concept != nil && v.concept.Name == name }

func (m *match) add(h hit, direct bool) {
	c := m.column
	if m.cells == nil {
		m.cells = map[int]bool{}
	}
	outright, seen := m.cells[h.value]
	if !seen {
		m.rows += c.Values[h.value].Rows
	}
	text, item := c.text(h), c.isItem(h)
	m.cells[h.value] = outright || direct && (len(profile.Trim(c.Values[h.value].Text)) == len(profile.Trim(text)) || !c.isList())
	m.direct, m.item = m.direct || direct, m.item || item
	m.spell(text)
}

func (m *match) spell(text string) {
	text = profile.Trim(text)
	if !slices.ContainsFunc(m.spellings, func(s string) bool { return strings.EqualFold(s, text) }) {
		m.spellings = append(m.spellings, text)
	}
}

func (c *column) wholeCell(id int) hit { return hit{id, 0, len(c.Values[id].Text)} }

// addSame widens m to the values that the notes say are the same.
func (m *match) addSame() {
	c := m.column
	for _, group := range c.Note.Same {
		var ids []int
		for id, v := range c.Values {
			if slices.Contains(group, profile.Trim(v.Text)) {
				ids = append(ids, id)
			}
		}
		if slices.ContainsFunc(ids, func(id int) bool { _, ok := m.cells[id]; return ok }) {
			for _, id := range ids {
				m.add(c.wholeCell(id), false)
			}
		}
	}
}

// condition returns the test that m stands for. name is what to seek if nothing was found.
func (m *match) condition(name string) *reading.Condition {
	c := m.column
	cond := &reading.Condition{Op: reading.Is, Column: c.Column, Terms: slices.Clone(m.spellings)}
	for _, id := range slices.Sorted(maps.Keys(m.cells)) {
		text := c.Values[id].Text
		cond.Values = append(cond.Values, text)
		if m.cells[id] {
			cond.Core = append(cond.Core, text)
		}
		if !slices.ContainsFunc(m.spellings, func(s string) bool { return strings.EqualFold(s, profile.Trim(text)) }) {
			cond.Op = reading.Has
		}
	}
	if len(cond.Terms) == 0 {
		cond.Terms = []string{name}
	}
	if c.Kind != profile.Identifier && (len(cond.Values) == 0 || !c.Complete) {
		cond.Op = reading.Has
	}
	return cond
}

// locate finds a concept in the columns where it belongs.
func (x *lexicon) locate(concept *glossary.Concept) *value {
	if v, ok := x.found.Load(concept); ok {
		return v.(*value)
	}
	v := &value{concept: concept}
	for _, role := range x.rolesFor(concept) {
		for _, c := range x.withRole(role) {
			v.add(x.search(c, concept))
		}
	}
	if len(v.matches) == 0 {
		for _, c := range x.columns {
			if c.role == "" && c.Kind == profile.Category && c.isText() {
				if m := x.search(c, concept); m.item {
					v.add(m)
				}
			}
		}
	}
	v.always = slices.ContainsFunc(concept.Aliases, func(a glossary.Alias) bool { return x.always[a.Key] }) ||
		concept.Kind == classKind && slices.ContainsFunc(v.matches, func(m *match) bool { return m.rows == m.column.Table.Rows && !m.direct })
	x.found.Store(concept, v)
	return v
}

func (v *value) add(m *match) {
	if len(m.cells) > 0 {
		m.addSame()
		v.matches = append(v.matches, m)
	}
}

// rolesFor returns the roles of the columns that may hold a concept, the likeliest first.
func (x *lexicon) rolesFor(concept *glossary.Concept) []string {
	var roles []string
	if role := x.roles[roleFor(concept)]; role != nil {
		for _, r := range role.Lineage() {
			roles = append(roles, r.Name)
		}
	}
	return roles
}

func (x *lexicon) search(c *column, concept *glossary.Concept) *match {
	m := &match{column: c}
	family := concept.Family()
	for _, member := range family {
		for _, a := range member.Aliases {
			for _, ref := range x.cells[a.Key] {
				if ref.column == c && ref.noted != "" {
					m.addNoted(ref.noted, member == concept)
				}
			}
			// An alias such as "3" means a phase only in a column of phases.
			if !a.Stored || !a.Typed && c.role != roleFor(member) && c.role != diseaseRole {
				continue
			}
			for _, h := range c.index().find(a.Key) {
				if x.stands(c, h, a, family) {
					m.add(h, member == concept)
				}
			}
		}
	}
	if concept.Kind == drugKind {
		x.addMisspelt(m, concept)
	}
	return m
}

// addMisspelt adds the cells in which a drug's name has a slip that makes no other known word.
func (x *lexicon) addMisspelt(m *match, drug *glossary.Concept) {
	const longEnough = 8
	name := drug.Aliases[0].Key
	if len(name) < longEnough {
		return
	}
	var slipped []string
	for word := range m.column.index().words {
		if slips(word, name) == 1 && !x.words.Words[word] && !x.words.Common[word] && (len(word) != len(name) || consonants(word) == consonants(name)) {
			slipped = append(slipped, word)
		}
	}
	slices.Sort(slipped)
	for _, word := range slipped {
		for _, h := range m.column.index().find(word) {
			m.add(h, false)
		}
	}
}

func (m *match) addNoted(stored string, direct bool) {
	for _, h := range m.column.index().find(glossary.Key(stored)) {
		if m.column.isItem(h) {
			m.add(h, direct)
		}
	}
}

// stands reports whether an alias, found in a cell, really names its concept there.
func (x *lexicon) stands(c *column, h hit, a glossary.Alias, family []*glossary.Concept) bool {
	text, cell := c.text(h), c.Values[h.value].Text
	switch role := roleFor(family[0]); {
	case a.Capitals && text != strings.ToUpper(text), x.denied(cell[:h.start]):
		return false
	case !a.Typed && len(text) <= 3 && !c.isItem(h):
		return false
	case len(text) <= 3 && text == strings.ToLower(text) && text != strings.ToUpper(text) && !c.isItem(h):
		return false // a short abbreviation in lower case is likelier an ordinary word
	case role == diseaseRole && x.words.Common[a.Key]: // a bare organ
		return !x.withinAnother(cell, h, family) && (c.isItem(h) || x.namesCancer(cell, h))
	case role == sponsorRole && strings.HasPrefix(cell[h.end:], ", ") && x.words.Common[glossary.Split(text)[0].Key]:
		// "National Cancer Institute, Naples" is another body, but a firm with ", Inc." is not.
		next, _ := glossary.Next(cell, h.end+1)
		return x.tagged(next.Key, company)
	case role == diseaseRole, role == treatmentRole, c.isProse() && role != endpointRole:
		return true
	}
	return !x.withinAnother(cell, h, family)
}

// denied reports whether text ends in a word such as "non".
func (x *lexicon) denied(text string) bool {
	text = strings.TrimRight(text, " -_‐‑–")
	last := text[strings.LastIndexAny(text, " -_|,;:(/+")+1:]
	return last != "" && len(last) <= len("without") && x.tagged(strings.ToLower(last), not)
}

// around returns the words of the item that holds a hit.
func around(cell string, h hit) []glossary.Word {
	start := strings.LastIndexAny(cell[:h.start], "|;") + 1
	var words []glossary.Word
	for w, ok := glossary.Next(cell, start); ok && w.Key != "|"; w, ok = glossary.Next(cell, w.End) {
		words = append(words, w)
	}
	return words
}

func (x *lexicon) namesCancer(cell string, h hit) bool {
	return slices.ContainsFunc(around(cell, h), func(w glossary.Word) bool { return x.tagged(w.Key, cancerWord) })
}

// withinAnother reports whether a hit is only part of the name of another concept of its kind, as
// "adult" is of "older adult".
func (x *lexicon) withinAnother(cell string, h hit, family []*glossary.Concept) bool {
	const reach = 40
	words := around(cell, h)
	for i, first := range words {
		if first.Start > h.start || first.Start < h.start-reach || first.Key == "" {
			continue
		}
		key := ""
		for _, last := range words[i:] {
			if key += last.Key; last.End > h.end+reach {
				break
			}
			if last.End < h.end || last.Key == "" || first.Start == h.start && last.End == h.end {
				continue
			}
			for _, sense := range x.words.Concepts[key] {
				if sense.Concept.Kind == family[0].Kind && !slices.Contains(family, sense.Concept) {
					return true
				}
			}
		}
	}
	return false
}
