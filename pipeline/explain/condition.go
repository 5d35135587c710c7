package explain

import (
	"slices"
	"strings"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// claim says that a column passes a test with one of the objects.
type claim struct {
	column  *profile.Column
	verb    reading.Verb
	objects []string
}

// claim returns c as one claim, or nil if it is more than that.
func (w wording) claim(c *reading.Condition) *claim {
	switch c.Op {
	case reading.Blank:
		return &claim{c.Column, reading.VerbIs, []string{"blank"}}
	case reading.Is, reading.Has:
		return w.textClaim(c)
	case reading.Or:
		return w.merged(c.Parts)
	}
	tests := reading.NumberTests
	if c.Column != nil && (c.Column.Kind == profile.Date || holdsYears(c.Column) && (c.Op == reading.Less || c.Op == reading.Greater)) {
		tests = reading.DateTests
	}
	if test := tests[c.Op]; test != "" {
		if c.Op == reading.Equal && len(c.Bound) > len("2006-01") {
			test = "%"
		}
		return &claim{c.Column, reading.VerbIs, []string{strings.Replace(test, "%", c.Bound, 1)}}
	}
	return nil
}

func holdsYears(c *profile.Column) bool {
	return c.Kind == profile.Number && c.Min >= 1900 && c.Max <= 2100
}

// merged returns the alternatives as one claim, if they make the same test of one column's text.
func (w wording) merged(parts []*reading.Condition) *claim {
	var all *claim
	for _, part := range parts {
		if part.Column != parts[0].Column || part.Op != reading.Is && part.Op != reading.Has {
			return nil
		}
		switch one := w.claim(part); {
		case one == nil, all != nil && one.verb != all.verb:
			return nil
		case all == nil:
			all = one
		default:
			all.objects = append(all.objects, one.objects...)
		}
	}
	return all
}

func (w wording) column(c *profile.Column) string {
	if w.subject != nil && c.Table != w.subject {
		return c.Table.Noun + "'s " + c.Label()
	}
	return c.Label()
}

func (w wording) condition(c *reading.Condition) string {
	if one := w.claim(c); one != nil {
		return w.column(one.column) + " " + one.verb.Yes + " " + strings.Join(one.objects, " or ")
	}
	switch c.Op {
	case reading.And, reading.Or:
		parts := make([]string, len(c.Parts))
		for i, part := range c.Parts {
			parts[i] = w.operand(part, c.Op)
		}
		return strings.Join(parts, " "+string(c.Op)+" ")
	case reading.Not:
		if one := w.claim(c.Parts[0]); one != nil {
			return w.denial(one, one.verb.Not)
		}
		return "not (" + w.condition(c.Parts[0]) + ")"
	case reading.Never, reading.Ever:
		return w.acrossRows(c)
	}
	if w.fromSQL {
		return code(c.Phrase)
	}
	return c.Phrase
}

// operand words a part of a junction, in brackets where its own "and" or "or" would be mistaken.
func (w wording) operand(c *reading.Condition, within reading.Op) string {
	text := w.condition(c)
	if (c.Op == reading.And || c.Op == reading.Or && w.claim(c) == nil) && c.Op != within {
		return "(" + text + ")"
	}
	return text
}

func (w wording) denial(one *claim, verb string) string {
	return w.column(one.column) + " " + verb + " " + strings.Join(one.objects, " or ")
}

// acrossRows words a test on all the rows of an entity, or on its rows in another table.
func (w wording) acrossRows(c *reading.Condition) string {
	part, some := c.Parts[0], "some"
	if c.Op == reading.Never {
		some = "no"
	}
	leaves := part.Leaves()
	i := slices.IndexFunc(leaves, func(leaf *reading.Condition) bool { return leaf.Column != nil })
	if i >= 0 && w.subject != nil && leaves[i].Column.Table != w.subject {
		other := w
		other.subject = leaves[i].Column.Table
		return "it has " + some + " " + other.subject.Noun + " where (" + other.condition(part) + ")"
	}
	switch one := w.claim(part); {
	case one == nil:
		return "in " + some + " row (" + w.condition(part) + ")"
	case c.Op == reading.Never:
		return w.denial(one, one.verb.Never)
	}
	return w.condition(part) + " in some row"
}
