package ground

import (
	"slices"
	"strings"
)

// token is a phrase of the question, with everything that it may be. The grammar decides which.
type token struct {
	text       string
	full       string // text, with what an ellipsis left out
	key        string
	start, end int

	tags    []string
	nouns   []noun
	columns []named // the best first
	negated bool    // a "not" stands within the name of a yes-or-no column
	lacks   string  // a role that no column has
	values  []*value
	terms   []Term
	number  string
	quoted  bool

	used bool      // some rule has accounted for it
	cue  []*column // where the question says to look for this value
	span [2]int    // the tokens that state this value's condition, cue included
	how  tag       // copula or contains, where a cue was linked so
}

func (t *token) is(tags ...tag) bool {
	return slices.ContainsFunc(t.tags, func(have string) bool { return slices.Contains(tags, tag(have)) })
}

// free reports whether the token has one of the tags and no rule has taken it.
func (t *token) free(tags ...tag) bool { return !t.used && t.is(tags...) }

// argument returns the "@" word on the glossary line that gave a phrase that tag.
func argument(tags []string, of tag) string {
	if i := slices.Index(tags, string(of)); i >= 0 && i+1 < len(tags) {
		if word, ok := strings.CutPrefix(tags[i+1], "@"); ok {
			return word
		}
	}
	return ""
}

// implied returns the role of the column that a word such as "largest" or "since" implies.
func (t *token) implied() string {
	for _, of := range []tag{highest, lowest, greater, less, atLeast, atMost, orMore, orLess, ascending, descending, wonders} {
		if role := argument(t.tags, of); role != "" {
			return role
		}
	}
	return ""
}

func (t *token) isValue() bool  { return len(t.values) > 0 || len(t.terms) > 0 || t.quoted }
func (t *token) isColumn() bool { return len(t.columns) > 0 }
func (t *token) isNoun() bool   { return len(t.nouns) > 0 }

// isEntity reports whether the token names a table's own entities, such as "trials".
func (t *token) isEntity() bool { return t.isNoun() && t.nouns[0].key == nil }

func (t *token) isPlural() bool {
	first, _, _ := strings.Cut(strings.ToLower(t.text), " of ")
	return strings.HasSuffix(first, "s") && !slices.Contains([]string{"ss", "us"}, first[max(0, len(first)-2):]) && !strings.HasSuffix(first, "sis")
}

// idle reports whether the token is a filler within a clause.
func (t *token) idle() bool { return t.is(filler) && !t.is(and, pause, stop) }

func (t *token) known() bool {
	return len(t.tags) > 0 || t.isNoun() || t.isColumn() || t.isValue() || t.lacks != "" || t.number != ""
}

// candidates returns the best of the columns that the token names and that pass.
func (t *token) candidates(pass func(*column) bool) []*column {
	var best []*column
	score := 0
	for _, n := range t.columns {
		if n.score >= score && pass(n.column) {
			best, score = append(best, n.column), n.score
		}
	}
	return best
}

// best returns the columns that the token names best.
func (t *token) best() []*column { return t.candidates(func(*column) bool { return true }) }

// names reports whether the token's best meaning as a column passes.
func (t *token) names(pass func(*column) bool) bool { return slices.ContainsFunc(t.best(), pass) }

// concept reports whether the token names the concept with that name.
func (t *token) concept(name string) bool {
	return slices.ContainsFunc(t.values, func(v *value) bool { return v.is(name) })
}

func (t *token) hasRole(roles ...string) bool {
	return slices.ContainsFunc(t.values, func(v *value) bool { return slices.Contains(roles, v.role()) })
}

func (t *token) isAlways() bool {
	return slices.ContainsFunc(t.values, func(v *value) bool { return v.always })
}

func (t *token) isYear() bool { return t.is(period) && argument(t.tags, period) == "12" }

// isUnit reports whether the token names something that can be counted.
func (t *token) isUnit() bool { return t.isNoun() || t.is(row) }

// isSubunit reports whether the token names something of which an entity has several, such as papers.
func (t *token) isSubunit() bool { return t.isUnit() && !t.isEntity() }

func (t *token) isComparer() bool { return t.is(greater, less, atLeast, atMost) }

// isPlainColumn reports whether the token names a column and can be nothing else.
func (t *token) isPlainColumn() bool { return t.isColumn() && !t.is(filler) && !t.isValue() }
