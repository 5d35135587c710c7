package slack

import (
	"slices"
	"strings"
	"testing"

	"trialbot/bot"
	"trialbot/bot/bottest"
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

const registry = bottest.Registry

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
		reply := bottest.NewAwkward(seed, 1).Reply()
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
		form := bottest.NewAwkward(seed, 2).Form()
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
