package slack

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"trialbot/bot"
	"trialbot/bot/slack/slacktest"
	"trialbot/pipeline/present"
)

func tableOf(columns []string, rows ...[]string) *bot.Table {
	t := &bot.Table{Columns: columns, Total: len(rows), Unit: "trials"}
	for _, row := range rows {
		var cells []present.Cell
		for _, text := range row {
			cells = append(cells, present.Cell{Text: text})
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

const registry = "https://registry.example/"

// awkward makes replies and forms of any size, from text that Slack would act on if it could.
type awkward struct{ *rand.Rand }

var pieces = []string{
	"<!channel>", "<@U0BOT>", "<#C1|x>", "<!subteam^S1>", "@here", "<https://example.org|click>", "https://example.org", "www.example.org",
	"*bold*", "_it_", "~no~", "`code`", "```", ":smile:", "&amp;", "<", ">", "&", "\n", " ", "\"", "\\", "\x00", "\xff", "😀", "試験", "12.5", "pembrolizumab",
}

// upTo is mostly small, and now and then the limit itself.
func (g awkward) upTo(limit int) int {
	if g.IntN(12) == 0 {
		return limit
	}
	return g.IntN(min(limit, 6) + 1)
}

func (g awkward) text(most int) string {
	var b strings.Builder
	for range g.upTo(most) {
		b.WriteString(pieces[g.IntN(len(pieces))])
	}
	return b.String()
}

func (g awkward) buttons(most int) (list []bot.Button) {
	for i := range g.upTo(most) {
		list = append(list, bot.Button{Label: bot.Shorten(g.text(40), 75), Action: fmt.Sprintf("%0*d", 1+g.upTo(99), i)})
	}
	return list
}

func (g awkward) table() *bot.Table {
	t := &bot.Table{Total: g.IntN(10_000), Unit: g.text(3)}
	for range g.upTo(30) {
		t.Columns = append(t.Columns, g.text(20))
	}
	for range g.upTo(150) {
		row := make([]present.Cell, len(t.Columns))
		for i := range row {
			row[i] = present.Cell{Text: g.text(30), Link: []string{"", "", "", registry + "1", "javascript:x", "https://"}[g.IntN(6)]}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (g awkward) sections() (list []bot.Section) {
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

func (g awkward) reply() bot.Reply {
	return bot.Reply{Key: g.text(3), Headline: g.text(500), Sections: g.sections(), Footer: g.text(500), Buttons: g.buttons(12)}
}

func (g awkward) form() bot.Form {
	f := bot.Form{ID: "form", Title: bot.Shorten(g.text(20), 24), Submit: "Save", Sections: g.sections()}
	for i := range f.Sections {
		f.Sections[i].Buttons = nil
	}
	for i, kind := range []bot.FieldKind{bot.TextField, bot.CodeField, bot.OneOf, bot.AnyOf}[g.IntN(5):] {
		field := bot.Field{Name: fmt.Sprint("f", i), Kind: kind, Label: g.text(500), Hint: g.text(500), Error: g.text(500)}
		field.Value = clip(g.text(1000), bot.MaxInput)
		for j := range 1 + g.upTo(9) {
			field.Options = append(field.Options, bot.Option{Value: fmt.Sprint(j), Label: bot.Shorten(g.text(40), 75), Chosen: g.IntN(2) == 0})
		}
		f.Fields = append(f.Fields, field)
	}
	return f
}

func wantInert(t *testing.T, seed uint64, live []string) {
	t.Helper()
	if live = slices.DeleteFunc(live, func(s string) bool { return strings.HasPrefix(s, registry) }); len(live) > 0 {
		t.Fatalf("seed %d: Slack would act on %q", seed, live)
	}
}

func TestAnyReplyFitsStaysTextAndKeepsItsSQL(t *testing.T) {
	t.Parallel()
	r := newRig(t, signedHTTP, nil)
	r.Unlimit("chat.postMessage", "chat.update", "chat.postEphemeral", "files.getUploadURLExternal", "files.completeUploadExternal")
	attached := 0
	for seed := range uint64(120) {
		reply := awkward{rand.New(rand.NewPCG(seed, 1))}.reply()
		m, posted := r.post(reply)
		if err := r.adapter.Whisper(t.Context(), posted.Place, asker, reply); err != nil || len(r.Refusals()) > 0 {
			t.Fatalf("seed %d: refused; %v", seed, err)
		}
		whole := m.Blocks.Code()
		wantInert(t, seed, m.Live())
		for _, later := range r.Replies(m) {
			wantInert(t, seed, later.Live())
			if later.File != nil {
				whole = append(whole, string(later.File.Data))
				attached++
			}
		}
		for _, s := range reply.Sections {
			if s.Code != "" && !slices.Contains(whole, s.Code) {
				t.Fatalf("seed %d: the SQL is neither shown whole nor attached", seed)
			}
		}
	}
	if attached == 0 {
		t.Error("no reply was large enough to overflow")
	}
}

func TestAnyFormFitsAndStaysText(t *testing.T) {
	t.Parallel()
	forms := make(chan bot.Form, 1)
	r := newRig(t, signedHTTP, func(any) bot.Response { return bot.Response{Form: new(<-forms)} })
	r.Unlimit("views.open", "views.update")
	m, _ := r.post(withForm)
	for seed := range uint64(60) {
		form := awkward{rand.New(rand.NewPCG(seed, 2))}.form()
		forms <- form
		view := openModal(r.Server, m, "Edit")
		wantInert(t, seed, view.Blocks.Live())
		if inputs := view.Blocks.Inputs(); len(inputs) != len(form.Fields) {
			t.Fatalf("seed %d: %d inputs for %d fields", seed, len(inputs), len(form.Fields))
		}
	}
}

func TestAnAnswerIsShownAsItIs(t *testing.T) {
	r := newRig(t, signedHTTP, nil)
	table := tableOf([]string{"Trial", "Arm"}, []string{"T-1", "a*b* <c> & d"}, []string{"T-2", ""})
	table.Rows[0][0].Link, table.Total = registry+"T-1", 29
	m, _ := r.post(bot.Reply{
		Headline: "29 trials <2020",
		Sections: []bot.Section{
			{Title: "Read as", Lines: []string{"Phase is 3", "Year < 2020"}},
			{Table: table, Findings: []bot.Finding{{Label: "Value caution", Text: "Two spellings."}}, Code: "SELECT *\nFROM t"},
		},
		Footer:  "Not reviewed",
		Buttons: []bot.Button{{Label: "CSV", Action: "csv"}},
	})
	want := "29 trials <2020\nRead as\nPhase is 3\nYear < 2020\nTrial\nArm\nT-1\na*b* <c> & d\nT-2\n–\n2 of 29 trials\n" +
		"⚠️ Value caution: Two spellings.\nSELECT *\nFROM t\nNot reviewed\nCSV"
	if got := m.Blocks.Text(); got != want {
		t.Errorf("got %q", got)
	}
	if m.Text != slacktest.Escape("29 trials <2020") || !slices.Equal(m.Live(), []string{registry + "T-1"}) {
		t.Errorf("the fallback is %q, and %q is live", m.Text, m.Live())
	}
}

func TestAWideListHasEachNameUnderItsID(t *testing.T) {
	table := tableOf([]string{"Trial", "Name", "Size", "Phase"}, []string{"T-1", "ALPHA", "120", "3"}, []string{"T-2", "", "", "2"})
	table.Rows[0][0].Link = registry + "T-1"
	m, _ := newRig(t, signedHTTP, nil).post(bot.Reply{Headline: "2 trials", Sections: []bot.Section{{Table: table}}})
	want := [][]string{{"Trial\nName", "Size", "Phase"}, {"T-1\nALPHA", "120", "3"}, {"T-2", "–", "2"}}
	if got := m.Blocks.Table(); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q", got)
	}
}

func TestClip(t *testing.T) {
	for _, c := range [][2]string{{"abcd", "abcd"}, {"abcde", "abc…"}, {"😀😀", "😀😀"}, {"😀😀a", "😀…"}, {"a😀😀", "a😀…"}} {
		if got := clip(c[0], 4); got != c[1] {
			t.Errorf("%q gave %q", c[0], got)
		}
	}
}
