package mutate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltext"
	"trialbot/internal/sqltree"
)

// commonest is how many of a column's values a mutation chooses among.
const commonest = 16

// values changes a literal. The values of private columns, names and ids are never brought in:
// variants travel through Redis and guide the model.
func (m *mutator) values(l sqltree.Literal) []Mutation {
	var texts []string
	_, isLimit := m.Parent(l.Node).(*ast.Limit)
	switch c := l.Column; {
	case l.Number && (isLimit || l.Test != nil && c == nil): // a LIMIT, or a bound on a count
		if n, err := strconv.Atoi(l.Value); err == nil && n > 0 && n < math.MaxInt32 {
			texts = []string{strconv.Itoa(n + 2), strconv.Itoa(2*n + 3)}
		}
	case c == nil || c.Note.Private || l.Value == "":
	case c.Kind == profile.Number && l.Number:
		texts = thresholds(c)
	case c.Kind == profile.Date:
		texts = otherYears(l, c)
	case c.Kind == profile.Category && !l.Number:
		texts = m.otherLabels(l)
	}
	return m.replace(Value, l.Node.Pos(), l.Node.End(), m.shuffled(texts)...)
}

// thresholds returns numbers at the column's quantiles, as a person would put them.
func thresholds(c *profile.Column) []string {
	var stored []float64
	for _, v := range c.Values {
		if n, err := strconv.ParseFloat(strings.TrimSpace(v.Text), 64); err == nil && !math.IsInf(n, 0) && !math.IsNaN(n) {
			stored = append(stored, n)
		}
	}
	if len(stored) == 0 {
		return nil
	}
	slices.Sort(stored)
	// Years and small scales are kept exact; other quantities get two significant digits.
	exact := c.Max-c.Min <= 100 && !slices.ContainsFunc(stored, func(n float64) bool { return n != math.Trunc(n) })
	var texts []string
	for sixth := 1; sixth < 6; sixth++ {
		n := stored[len(stored)*sixth/6]
		if !exact {
			n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 2, 64), 64)
		}
		if n >= 0 { // a minus sign would be a second node
			texts = append(texts, strconv.FormatFloat(n, 'f', -1, 64))
		}
	}
	return slices.Compact(texts)
}

// otherYears moves a date, or the year of one, to the other years that the column holds.
func otherYears(l sqltree.Literal, c *profile.Column) []string {
	if _, err := strconv.Atoi(l.Value[:min(4, len(l.Value))]); err != nil || len(l.Value) < 4 || strings.HasPrefix(l.Value[4:], "-02-29") {
		return nil
	}
	var texts []string
	for _, v := range c.Values {
		year := strings.TrimSpace(v.Text)
		if _, err := strconv.Atoi(year[:min(4, len(year))]); err != nil || len(year) < 4 {
			continue
		}
		text := year[:4] + l.Value[4:]
		if !l.Number {
			text = sqltext.String(text)
		}
		if len(texts) < commonest && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// otherLabels returns other stored values in the form of l: whole cells for an equality, and items
// within the same wildcards and separators for a pattern.
func (m *mutator) otherLabels(l sqltree.Literal) []string {
	c := l.Column
	core, separators := l.Value, []string(nil)
	if _, like := l.Test.(*ast.LikeExpr); like || sqltree.Call(l.Test, "instr") != nil {
		separators = c.Separators
		core = strings.Trim(l.Value, "%* "+strings.Join(separators, ""))
	}
	if core == "" {
		return nil
	}
	before, after, _ := strings.Cut(l.Value, core)
	spell := func(label string) string { return label }
	for _, call := range sqltree.Find[*ast.FuncCall](l.Subject) {
		switch strings.ToLower(call.Name.Name) {
		case "lower":
			spell = strings.ToLower
		case "upper":
			spell = strings.ToUpper
		}
	}
	var texts []string
	for _, label := range labels(c, separators) {
		text := before + spell(label) + after
		used := slices.ContainsFunc(m.literals, func(other sqltree.Literal) bool {
			return other.Column == c && strings.EqualFold(strings.TrimSpace(other.Value), strings.TrimSpace(text))
		})
		if !used {
			texts = append(texts, sqltext.String(text))
		}
	}
	return texts
}

// labels returns the commonest values of c, cut into items at separators.
func labels(c *profile.Column, separators []string) []string {
	var found []string
	for _, v := range c.Values {
		cell := v.Text
		for _, separator := range separators {
			cell = strings.ReplaceAll(cell, separator, "\x00")
		}
		for item := range strings.SplitSeq(cell, "\x00") {
			item = strings.TrimSpace(item)
			if item != "" && !slices.Contains(found, item) {
				found = append(found, item)
			}
		}
		if len(found) >= commonest {
			break
		}
	}
	return found
}
