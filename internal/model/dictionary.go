package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trialbot/internal/profile"
)

// The bytes of values shown for a column in focus, and for any other.
const (
	focusValues = 400
	otherValues = 70
)

// Dictionary describes tables: every column's name and type, and the keys that join them. While
// budget bytes last it adds the notes' meanings and the values of Public columns, for the columns
// in focus first.
func (g *Gate) Dictionary(label string, tables []*profile.Table, focus []*profile.Column, budget int) Part {
	var rest []*profile.Column
	for _, t := range tables {
		rest = append(rest, t.Columns...)
	}
	details := map[*profile.Column]string{}
	describe := func(c *profile.Column, values int) {
		if _, done := details[c]; done || c.SameAs != nil || !slices.Contains(tables, c.Table) {
			return
		}
		if text := g.detail(c, values); len(text) <= budget {
			details[c], budget = text, budget-len(text)
		}
	}
	for _, c := range focus {
		describe(c.Original(), focusValues)
	}
	for _, c := range rest {
		describe(c, otherValues)
	}

	var b strings.Builder
	if g.profile.About != "" {
		b.WriteString(oneLine(g.profile.About) + "\n")
	}
	for _, t := range tables {
		b.WriteString(heading(t) + "\n")
		for _, c := range t.Columns {
			b.WriteString(identifier(c.Name) + columnType(c) + details[c] + "\n")
		}
	}
	for _, j := range g.profile.Joins {
		if slices.Contains(tables, j.From.Table) && slices.Contains(tables, j.To.Table) {
			fmt.Fprintf(&b, "JOIN %s = %s\n", g.columnName(j.From), g.columnName(j.To))
		}
	}
	return Part{label, strings.TrimSpace(b.String())}
}

func heading(t *profile.Table) string {
	text := "TABLE " + identifier(t.Name)
	if t.Note.Row != "" {
		text += "; a row is " + oneLine(t.Note.Row)
	}
	if t.Repeats() {
		text += fmt.Sprintf("; one %s can span rows, so count distinct %s", cmp.Or(t.Noun, "entity"), identifier(t.Key.Name))
	}
	return text
}

// columnType is empty for plain text.
func columnType(c *profile.Column) string {
	switch {
	case c.SameAs != nil:
		return " = " + identifier(c.SameAs.Name)
	case c.AsText:
		return " number as text, CAST it"
	case c.Kind == profile.Number:
		return " number"
	case c.Kind == profile.Date:
		return " ISO date"
	case len(c.Separators) > 0:
		return " list"
	}
	return ""
}

func (g *Gate) detail(c *profile.Column, budget int) string {
	var text string
	if c.Note.Means != "" {
		text = " (" + oneLine(c.Note.Means) + ")"
	}
	if g.Public(c) {
		values := make([]string, min(len(c.Values), budget))
		for i := range values {
			values[i] = c.Values[i].Text
		}
		if list := literals(values, len(values), budget); list != "" {
			text += ": " + list
		}
	}
	return text
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
