package slack

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trialbot/bot"
	"trialbot/bot/slack/slacktest"
)

var withForm = bot.Reply{Headline: "answer", Buttons: []bot.Button{{Label: "Edit", Action: "edit"}, {Label: "Flag", Action: "flag"}}}

func editForm(id, sql string) *bot.Form {
	return &bot.Form{ID: id, Title: "Edit", Submit: "Preview", Fields: []bot.Field{
		{Name: "sql", Kind: bot.CodeField, Label: "SQL", Value: sql},
		{Name: "why", Kind: bot.OneOf, Label: "Why", Optional: true, Options: []bot.Option{{Value: "query", Label: "Query"}, {Value: "data", Label: "Data"}}},
		{Name: "terms", Kind: bot.AnyOf, Label: "Learn", Options: []bot.Option{{Value: "a", Label: "A", Chosen: true}, {Value: "b", Label: "B", Chosen: true}}},
	}}
}

// openModal presses a button, and returns its modal once that is filled.
func openModal(s *slacktest.Server, m slacktest.Message, label string) slacktest.View {
	n := len(s.Views(asker))
	s.Click(asker, m, label)
	s.Await("a filled modal", func() bool { return len(s.Views(asker)) > n && s.Views(asker)[n].Updates > 0 })
	return s.Views(asker)[n]
}

func (r *rig) submit(v slacktest.View, entries map[string][]string) slacktest.View {
	r.t.Helper()
	v, err := r.Submit(v, entries)
	if err != nil {
		r.t.Fatal(err)
	}
	return v
}

// notice waits for an ephemeral message with some text.
func (r *rig) notice(text string) (found slacktest.Message) {
	r.t.Helper()
	r.Await("the notice "+text, func() bool {
		return slices.ContainsFunc(r.Messages(), func(m slacktest.Message) bool {
			found = m
			return m.OnlyFor == asker && strings.Contains(m.Blocks.Text(), text)
		})
	})
	return found
}

// puppet is a rig whose bot reports each request and waits to be given its response.
func puppet(t *testing.T, over transport) (r *rig, requests chan any, responses chan bot.Response) {
	requests, responses = make(chan any, 10), make(chan bot.Response, 10)
	r = newRig(t, over, func(request any) bot.Response { requests <- request; return <-responses })
	t.Cleanup(func() { close(responses) })
	return r, requests, responses
}

func TestAFormFromClickToClose(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		r, requests, responses := puppet(t, over)
		m, _ := r.post(withForm)
		responses <- bot.Response{Form: editForm("1", "SELECT 1")}
		view := openModal(r.Server, m, "Edit")
		click := next(t, requests).(bot.Click)
		if click.User != asker || click.Action != "edit" || click.Place.Channel != channel || click.Place.Thread != m.Thread {
			t.Errorf("got %+v", click)
		}

		refused := editForm("1", "DELETE <x>")
		refused.Fields[0].Error = "Only SELECT can run."
		responses <- bot.Response{Form: refused}
		view = r.submit(view, map[string][]string{"sql": {"DELETE <x>"}, "why": {"data"}, "terms": nil})
		want := bot.Submission{Place: click.Place, User: asker, Form: "1", Values: map[string][]string{"sql": {"DELETE <x>"}, "why": {"data"}, "terms": nil}}
		if diff := cmp.Diff(want, next(t, requests)); diff != "" {
			t.Error(diff)
		}
		if got := view.Errors[view.Blocks.Inputs()[0].BlockID]; got != "Only SELECT can run." {
			t.Errorf("the field's error is %q", got)
		}

		// A new value replaces what was typed, and an error beside new content is not lost.
		repaired := editForm("2", "SELECT 2")
		repaired.Sections, repaired.Fields[0].Error = []bot.Section{{Lines: []string{"Adds 3 trials"}}}, "Check the year."
		responses <- bot.Response{Form: repaired}
		view = r.submit(view, nil)
		next(t, requests)
		if text := view.Blocks.Text(); !strings.Contains(text, "Adds 3 trials") || !strings.Contains(text, "Check the year.") {
			t.Errorf("got %q", text)
		}
		responses <- bot.Response{}
		view = r.submit(view, nil)
		if got := next(t, requests).(bot.Submission); got.Form != "2" || got.Values["sql"][0] != "SELECT 2" || len(got.Values["terms"]) != 2 || !view.Closed {
			t.Errorf("got %+v, closed %v", got, view.Closed)
		}
	})
}

func TestSlowWorkMissesNoDeadline(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		r, requests, responses := puppet(t, over)
		m, _ := r.post(withForm)
		r.Click(asker, m, "Edit")
		next(t, requests)
		if views := r.Views(asker); len(views) != 1 {
			t.Fatal("the modal did not open before the work began")
		}
		r.Fail("views.update", slacktest.Fault{Status: 500, TookEffect: true})
		responses <- bot.Response{Form: editForm("1", "SELECT 1")}
		r.Await("the form", func() bool { return r.Views(asker)[0].Submit != "" })

		view := r.submit(r.Views(asker)[0], nil)
		if view.Closed || view.Blocks.Text() != working.Headline {
			t.Errorf("meanwhile the modal shows %q", view.Blocks.Text())
		}
		responses <- bot.Response{Notice: &bot.Reply{Headline: "Saved."}}
		r.Await("the outcome", func() bool { return r.Views(asker)[0].Blocks.Text() == "Saved." })
	})
}

func TestAResponseTooLargeForAnAcknowledgement(t *testing.T) {
	t.Parallel()
	r, _, responses := puppet(t, socketMode)
	m, _ := r.post(withForm)
	large := editForm("2", "SELECT 2")
	large.Sections = []bot.Section{{Code: strings.Repeat("a < b ", 2700)}}
	responses <- bot.Response{Form: editForm("1", "SELECT 1")}
	responses <- bot.Response{Form: large}
	r.submit(openModal(r.Server, m, "Edit"), nil)
	r.Await("the whole SQL", func() bool { return slices.Contains(r.Views(asker)[0].Blocks.Code(), large.Sections[0].Code) })
}

func TestAModalThatDoesNotOpenIsExplained(t *testing.T) {
	r, requests, _ := puppet(t, signedHTTP)
	m, _ := r.post(withForm)
	r.Fail("views.open", slacktest.Fault{Code: "expired_trigger_id"})
	r.Click(asker, m, "Edit")
	if r.notice("press the button again"); len(requests) > 0 {
		t.Error("the click was acted on")
	}
}

func TestANoticeLeavesTheAnswerInPlace(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		r, _, responses := puppet(t, over)
		m, _ := r.post(withForm)
		r.Fail("chat.postEphemeral", slacktest.Fault{Status: 500})
		responses <- bot.Response{Notice: &bot.Reply{Headline: "Sent to the experts."}}
		r.Click(asker, m, "Flag")
		if notice := r.notice("Sent"); notice.Thread != m.Thread || r.Messages()[1].Edits > 0 {
			t.Errorf("got %+v", r.Messages())
		}
	})
}

func TestCommands(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		r, requests, responses := puppet(t, over)
		r.AddChannels(slacktest.Channel{ID: "CELSEWHERE", WithoutBot: true})
		responses <- bot.Response{Notice: &withForm}
		r.Command(asker, "CELSEWHERE", "ask n &gt; 5")
		if got := next(t, requests).(bot.Command); got.Text != "ask n > 5" || got.User != asker || got.Place.Channel != "CELSEWHERE" {
			t.Errorf("got %+v", got)
		}
		responses <- bot.Response{Notice: &done}
		r.Click(asker, r.notice("answer"), "Flag")
		if r.notice(done.Headline); r.notice("answer").Edits > 0 {
			t.Error("a click's notice replaced the list that was clicked")
		}
		next(t, requests)

		// Progress goes on after the response URL's five uses.
		responses <- bot.Response{}
		r.Command(asker, channel, "reindex")
		at := next(t, requests).(bot.Command).Place
		for range 6 {
			if err := r.adapter.Whisper(t.Context(), at, asker, working); err != nil {
				t.Fatal(err)
			}
		}
		if refusals := r.Refusals(); len(refusals) != 1 || r.Calls("chat.postEphemeral") != 1 {
			t.Errorf("got %v", refusals)
		}
	})
}
