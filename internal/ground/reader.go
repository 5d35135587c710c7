package ground

import (
	"slices"
	"sync"

	"trialbot/internal/glossary"
	"trialbot/internal/profile"
)

// Reader grounds questions against one data set. It is safe for concurrent use.
type Reader struct {
	*lexicon
	terms map[string][]Term // by the key of the phrase
}

// lexicon is everything that the words of a question can name in one data set.
type lexicon struct {
	profile  *profile.Profile
	words    *glossary.Glossary
	clinical bool

	columns []*column // without those that repeat another
	byName  map[*profile.Column]*column
	roles   map[string]*glossary.Concept

	nouns      map[string][]noun    // the maps below are by the key of a phrase
	names      map[string][]named   // whole names of columns
	parts      map[string][]*header // words of headers
	lacking    map[string]string    // names of roles that no column has
	cells      map[string][]cellRef // whole cells, and the notes' words for them
	always     map[string]bool      // phrases that the notes say hold of every row
	vocabulary func() map[byte][]string
	found      sync.Map // *glossary.Concept to *value
}

// noun names the entities of a table, or another unit that can be counted there.
type noun struct {
	table *profile.Table
	key   *profile.Column // nil for the table's own entity
}

// New indexes p.
func New(p *profile.Profile) *Reader {
	x := &lexicon{
		profile: p, words: glossary.English(), byName: map[*profile.Column]*column{}, roles: map[string]*glossary.Concept{},
		nouns: map[string][]noun{}, names: map[string][]named{}, parts: map[string][]*header{},
		lacking: map[string]string{}, cells: map[string][]cellRef{}, always: map[string]bool{},
	}
	x.vocabulary = sync.OnceValue(x.listVocabulary)
	trials := trialTable(p)
	if x.clinical = trials != nil; x.clinical {
		x.words = glossary.Clinical()
	}
	for _, role := range x.words.Roles {
		x.roles[role.Name] = role
	}
	for _, t := range p.Tables {
		x.addNouns(t, t == trials)
		for _, c := range t.Columns {
			x.addColumn(c)
		}
		for _, phrase := range t.Note.Always {
			x.always[glossary.Key(phrase)] = true
		}
	}
	x.addRoleNames()
	for _, c := range x.columns {
		x.addCells(c)
	}
	return &Reader{lexicon: x}
}

// WithTerms returns a reader that also knows terms. It is cheap.
func (r *Reader) WithTerms(terms []Term) *Reader {
	byKey := make(map[string][]Term, len(terms))
	for _, t := range terms {
		key := glossary.Key(t.Phrase)
		byKey[key] = append(byKey[key], t)
	}
	return &Reader{lexicon: r.lexicon, terms: byKey}
}

// trialTable returns the table of trials, if there is one. Only then is clinical language read,
// since elsewhere a word such as "treatment" or "patients" may carry the whole question.
func trialTable(p *profile.Profile) *profile.Table {
	for _, t := range p.Tables {
		if len(p.Tables) == 1 && hasClinicalHeaders(t) || slices.Contains(glossary.English().Tags[glossary.Key(t.Noun)], string(trialWord)) {
			return t
		}
	}
	return nil
}

func hasClinicalHeaders(t *profile.Table) bool {
	x := &lexicon{words: glossary.Clinical()}
	roles := map[string]bool{}
	for _, c := range t.Columns {
		if role := x.roleOf(&column{Column: c}, x.header(c.Name)); role != nil {
			roles[role.Name] = true
		}
	}
	return roles[treatmentRole] && (roles[diseaseRole] || roles[phaseRole])
}

func (x *lexicon) addNouns(t *profile.Table, trials bool) {
	add := func(n noun, keys ...string) {
		for _, key := range keys {
			if key != "" && !slices.Contains(x.nouns[key], n) {
				x.nouns[key] = append(x.nouns[key], n)
			}
		}
	}
	add(noun{table: t}, glossary.Key(t.Name), glossary.Key(t.Noun))
	add(noun{table: t}, keys(t.Words)...)
	add(noun{table: t}, keys(t.Note.Entity.Words)...)
	for _, u := range t.Units {
		add(noun{t, u.Key}, append(keys(u.Words), glossary.Key(u.Noun))...)
	}
	if trials {
		for key, tags := range x.words.Tags {
			if slices.Contains(tags, string(trialWord)) {
				add(noun{table: t}, key)
			}
		}
	}
}

func keys(phrases []string) []string {
	out := make([]string, len(phrases))
	for i, phrase := range phrases {
		out[i] = glossary.Key(phrase)
	}
	return out
}

// tagged reports whether the phrase with that key has any of the tags.
func (x *lexicon) tagged(key string, tags ...tag) bool {
	return slices.ContainsFunc(x.words.Tags[key], func(have string) bool { return slices.Contains(tags, tag(have)) })
}
