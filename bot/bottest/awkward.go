package bottest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"trialbot/bot"
	"trialbot/pipeline/present"
)

// Registry starts the only links of an Awkward reply that may be live.
const Registry = "https://registry.example/"

// Awkward makes replies and forms of any size, from text that a platform would act on if it could.
type Awkward struct{ *rand.Rand }

// NewAwkward returns the same replies and forms for the same seed.
func NewAwkward(seed, stream uint64) Awkward { return Awkward{rand.New(rand.NewPCG(seed, stream))} }

var pieces = []string{
	"<!channel>", "<@U0BOT>", "<#C1|x>", "<!subteam^S1>", "@here", "<https://example.org|click>", "https://example.org", "www.example.org",
	"*bold*", "_it_", "~no~", "`code`", "```", ":smile:", "&amp;", "<", ">", "&", "\n", " ", "\"", "\\", "\x00", "\xff", "😀", "試験", "12.5", "pembrolizumab",
	"<at>Everyone</at>", "[click](https://example.org)", "{{DATE(2020-01-01T00:00:00Z)}}",
}

// upTo is mostly small, and now and then the limit itself.
func (g Awkward) upTo(limit int) int {
	if g.IntN(12) == 0 {
		return limit
	}
	return g.IntN(min(limit, 6) + 1)
}

func (g Awkward) text(most int) string {
	var b strings.Builder
	for range g.upTo(most) {
		b.WriteString(pieces[g.IntN(len(pieces))])
	}
	return b.String()
}

func (g Awkward) buttons(most int) (list []bot.Button) {
	for i := range g.upTo(most) {
		list = append(list, bot.Button{Label: bot.Shorten(g.text(40), 75), Action: fmt.Sprintf("%0*d", 1+g.upTo(99), i)})
	}
	return list
}

func (g Awkward) table() *bot.Table {
	t := &bot.Table{Total: g.IntN(10_000), Unit: g.text(3)}
	for range g.upTo(30) {
		t.Columns = append(t.Columns, g.text(20))
	}
	for range g.upTo(150) {
		row := make([]present.Cell, len(t.Columns))
		for i := range row {
			row[i] = present.Cell{Text: g.text(30), Link: []string{"", "", "", Registry + "1", "javascript:x", "https://"}[g.IntN(6)]}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (g Awkward) sections() (list []bot.Section) {
	for range g.upTo(30) {
		s := bot.Section{Title: g.text(30), Buttons: g.buttons(2)}
		for range g.upTo(20) {
			s.Lines = append(s.Lines, g.text(100))
		}
		for range g.upTo(8) {
			s.Findings = append(s.Findings, bot.Finding{Label: "Value error", Severe: g.IntN(2) == 0, Text: g.text(100)})
		}
		list = append(list, s)
	}
	if len(list) > 0 {
		list[g.IntN(len(list))].Table = g.table()
		list[g.IntN(len(list))].Code = strings.ToValidUTF8(g.text(2500), "")
	}
	return list
}

// Reply returns the next reply.
func (g Awkward) Reply() bot.Reply {
	return bot.Reply{Key: g.text(3), Headline: g.text(500), Sections: g.sections(), Footer: g.text(500), Buttons: g.buttons(12)}
}

// Form returns the next form.
func (g Awkward) Form() bot.Form {
	f := bot.Form{ID: "form", Title: bot.Shorten(g.text(20), 24), Submit: "Save", Sections: g.sections()}
	for i := range f.Sections {
		f.Sections[i].Buttons = nil
	}
	for i, kind := range []bot.FieldKind{bot.TextField, bot.CodeField, bot.OneOf, bot.AnyOf}[g.IntN(5):] {
		field := bot.Field{Name: fmt.Sprint("f", i), Kind: kind, Label: g.text(500), Hint: g.text(500), Error: g.text(500)}
		field.Value = bot.Shorten(g.text(1000), bot.MaxInput/2) // a character may count twice
		for j := range 1 + g.upTo(9) {
			field.Options = append(field.Options, bot.Option{Value: fmt.Sprint(j), Label: bot.Shorten(g.text(40), 75), Chosen: g.IntN(2) == 0})
		}
		f.Fields = append(f.Fields, field)
	}
	return f
}
