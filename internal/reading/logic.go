package reading

import (
	"fmt"
	"slices"
	"strings"

	"trialbot/internal/profile"
)

// Same reports whether a and b select the same cells, however they are put. nil selects everything.
// Terms that the table lacks are told apart by their spelling.
func Same(a, b *Condition) bool { return Implies(a, b) && Implies(b, a) }

// Implies reports whether whatever meets a must meet b. It may miss an implication that rests on
// several columns at once, but never claims a false one.
func Implies(a, b *Condition) bool { return normal(a, nil, true).implies(normal(b, nil, true)) }

// Overlap reports whether some cell passes both a and b, each of which tests the same one column.
func Overlap(a, b *Condition) bool {
	x, y := normal(a, nil, true).cells, normal(b, nil, true).cells
	return x.comparable(y) && !x.merge(y, both).empty()
}

// Passing returns the stored texts that pass c, a condition on one column, and whether blanks do.
func Passing(c *Condition) (values []string, blank bool) {
	s := normal(c, nil, true).cells
	if s == nil {
		return nil, false
	}
	return s.texts(), s.blank
}

// form is a condition with negation pushed to its leaves and the tests on each column merged.
type form struct {
	op    Op // And, Or, Ever or Never with parts; otherwise empty
	parts []*form
	cells *cells
	name  string // of a leaf whose cells cannot be listed
}

// normal returns the form of c, or of its negation. home, if known, is the table that is asked about.
func normal(c *Condition, home *profile.Table, holds bool) *form {
	if c == nil {
		return &form{op: And}
	}
	switch c.Op {
	case Not:
		return normal(c.Parts[0], home, !holds)
	case Ever, Never:
		holds = holds == (c.Op == Ever)
		if sameOnEveryRow(c.Parts[0], home) {
			return normal(c.Parts[0], home, holds)
		}
		return &form{op: map[bool]Op{true: Ever, false: Never}[holds], parts: []*form{normal(c.Parts[0], home, true)}}
	case And, Or:
		f := &form{op: Or}
		if (c.Op == And) == holds {
			f.op = And
		}
		for _, part := range c.Parts {
			f.add(normal(part, home, holds))
		}
		if len(f.parts) == 1 {
			return f.parts[0]
		}
		return f
	}
	if s := cellsOf(c); s != nil {
		if !holds {
			s = s.complement()
		}
		if !s.empty() {
			return &form{cells: s}
		}
	}
	return &form{name: fmt.Sprint(holds, " ", leafName(c))}
}

// sameOnEveryRow reports whether all rows of an entity agree on c.
func sameOnEveryRow(c *Condition, home *profile.Table) bool {
	return !slices.ContainsFunc(c.Leaves(), func(leaf *Condition) bool {
		column := leaf.Column
		if column == nil || home != nil && column.Table != home {
			return true
		}
		if column.Table.Repeats() {
			return !column.PerEntity || column.Blank > 0
		}
		return home == nil
	})
}

func leafName(c *Condition) string {
	if c.Op == Opaque {
		return strings.Join(strings.Fields(c.Phrase), " ")
	}
	op, terms := c.Op, slices.Clone(c.Terms)
	if len(terms) == 0 {
		terms = slices.Clone(c.Values)
	}
	if (op == Is || op == Has) && len(c.Values) == 0 && c.Column.Complete {
		op, terms = Is, terms[:min(1, len(terms))] // it is absent however it is sought
	}
	for i := range terms {
		if terms[i] = strings.ToLower(strings.TrimSpace(terms[i])); c.Column.Complete {
			terms[i] = Fold(terms[i])
		}
	}
	slices.Sort(terms)
	return fmt.Sprintf("%s %s %q %q", columnKey(c.Column), op, c.Bound, slices.Compact(terms))
}

// add joins part to an And or an Or. Tests that exclude each other stay apart, since two
// impossible requests are not the same request.
func (f *form) add(part *form) {
	if part.op == f.op {
		for _, p := range part.parts {
			f.add(p)
		}
		return
	}
	keep := either
	if f.op == And {
		keep = both
	}
	for i, p := range f.parts {
		if p.cells.comparable(part.cells) {
			if merged := p.cells.merge(part.cells, keep); !merged.empty() {
				f.parts[i] = &form{cells: merged}
				return
			}
		}
	}
	f.parts = append(f.parts, part)
}

func (f *form) implies(other *form) bool {
	switch {
	case other.op == And:
		return !slices.ContainsFunc(other.parts, func(p *form) bool { return !f.implies(p) })
	case f.op == Or:
		return !slices.ContainsFunc(f.parts, func(p *form) bool { return !p.implies(other) })
	case other.cells != nil && other.cells.all().within(other.cells):
		return true
	case f.op == And && other.op == Or:
		return slices.ContainsFunc(f.parts, func(p *form) bool { return p.op == Or && p.implies(other) }) ||
			slices.ContainsFunc(other.parts, f.implies)
	case other.op == Or:
		return slices.ContainsFunc(other.parts, f.implies)
	case f.op == And:
		return other.op == Ever && f.implies(other.parts[0]) || slices.ContainsFunc(f.parts, func(p *form) bool { return p.implies(other) })
	case other.op == Ever && f.op == Ever:
		return f.parts[0].implies(other.parts[0])
	case other.op == Ever:
		return f.implies(other.parts[0])
	case other.op == Never && f.op == Never:
		return other.parts[0].implies(f.parts[0])
	case f.cells.comparable(other.cells):
		return f.cells.within(other.cells)
	}
	return f.name != "" && f.name == other.name
}

func (f *form) String() string {
	if f.cells != nil {
		return f.cells.String()
	}
	keys := make([]string, len(f.parts))
	for i, p := range f.parts {
		keys[i] = p.String()
	}
	slices.Sort(keys)
	if keys = slices.Compact(keys); len(keys) == 1 && (f.op == And || f.op == Or) {
		return keys[0]
	}
	return f.name + string(f.op) + "(" + strings.Join(keys, "\x01") + ")"
}
