package slack

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"trialbot/bot"
	"trialbot/bot/slack/slacktest"
)

func TestParseText(t *testing.T) {
	for text, want := range map[string]inbound{
		"<@U0BOT> how many trials?":                     {plain: "how many trials?", toBot: true},
		"<@U0BOT|trialbot>:\u00a0phase 3":               {plain: "phase 3", toBot: true},
		"list them <@U0BOT>":                            {plain: "list them", toBot: true},
		"n &gt;= 100 &amp; year &lt; 2020":              {plain: "n >= 100 & year < 2020"},
		"&lt;@U0BOT&gt; &amp;lt;":                       {plain: "<@U0BOT> &lt;"},
		"<@U2> what do you think?":                      {plain: "what do you think?", toOthers: true},
		"<!here> <!subteam^S1|@onc> look":               {plain: "look", toOthers: true},
		"as in <#C1|trials>":                            {plain: "as in #trials"},
		"by <http://trials.name|trials.name>":           {plain: "by trials.name"},
		"<https://example.org/?a=1&amp;b=2>":            {plain: "https://example.org/?a=1&b=2"},
		"PMID <tel:26412456|26412456>":                  {plain: "PMID 26412456"},
		"after <!date^1392734382^{date}|Feb 18, 2014>":  {plain: "after Feb 18, 2014"},
		"Hodgkin’s “phase 3”":                           {plain: `Hodgkin's "phase 3"`},
		"*NSCLC* trials in _phase 3_ with `ipilimumab`": {plain: "NSCLC trials in phase 3 with ipilimumab"},
		"count(*) of sample_size_total, 2 * 3 * 4":      {plain: "count(*) of sample_size_total, 2 * 3 * 4"},
		"~100 patients < many":                          {plain: "~100 patients < many"},
	} {
		if got := parseText(text, "U0BOT"); got != want {
			t.Errorf("%q gave %+v, want %+v", text, got, want)
		}
	}
}

func TestEveryDeliveryOfAMentionIsTheSameMessage(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		r := newRig(t, over, nil)
		m := r.Say(slacktest.Post{User: asker, Channel: channel, Text: slacktest.Mention + " n &gt; 5"})
		r.Redeliver(m)
		r.Edit(m, m.Text)
		want := bot.Message{
			ID: m.TS, User: asker, Text: "n > 5", Addressed: true,
			Place: bot.Place{Channel: channel, Thread: m.TS, Address: startsThread},
		}
		if diff := cmp.Diff([]bot.Message{want, want, want, want, want}, r.script.heard()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestWhichMessagesAreHeard(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		r := newRig(t, over, nil)
		r.AddChannels(slacktest.Channel{ID: "CSHARED", Shared: true}, slacktest.Channel{ID: "CPRIVATE", Private: true})
		thread := r.Say(slacktest.Post{User: asker, Channel: channel, Text: "chatter"}).TS
		if heard := r.script.heard(); len(heard) > 0 {
			t.Errorf("chatter outside threads was passed on: %v", heard)
		}
		mention := slacktest.Mention + " q"
		for _, c := range []struct {
			name  string
			post  slacktest.Post
			heard func(bot.Message) bool // nil if it must be dropped
		}{
			{"direct", slacktest.Post{Channel: slacktest.DirectChannel(asker), Text: "q"}, func(m bot.Message) bool { return m.Addressed && m.Place.Personal }},
			{"private", slacktest.Post{Channel: "CPRIVATE", Text: mention}, func(m bot.Message) bool { return m.Addressed && !m.Place.Personal }},
			{"shared", slacktest.Post{Channel: "CSHARED", Text: mention}, func(m bot.Message) bool { return m.Place.Shared }},
			{"outsider", slacktest.Post{Text: mention, Extra: map[string]any{"user_team": "TOTHER"}}, func(m bot.Message) bool { return m.Place.Shared }},
			{"follow-up", slacktest.Post{Thread: thread, Text: "q"}, func(m bot.Message) bool { return !m.Addressed && m.Place.Thread == thread }},
			{"aside", slacktest.Post{Thread: thread, Text: "<@U2> q"}, func(m bot.Message) bool { return m.ToOthers }},
			{"broadcast", slacktest.Post{Thread: thread, Text: "q", Extra: map[string]any{"subtype": "thread_broadcast"}}, func(m bot.Message) bool { return m.Text == "q" }},
			{"with a file", slacktest.Post{Text: mention, Extra: map[string]any{"subtype": "file_share"}}, func(m bot.Message) bool { return m.Text == "q" }},
			{"blocks that the SDK cannot read", slacktest.Post{Text: mention, Extra: map[string]any{"blocks": 7}}, func(m bot.Message) bool { return m.Text == "q" }},
			{"own", slacktest.Post{User: slacktest.BotUser, Thread: thread, Text: mention}, nil},
			{"another bot", slacktest.Post{Text: mention, Extra: map[string]any{"bot_id": "BOTHER"}}, nil},
			{"a webhook", slacktest.Post{Text: mention, Extra: map[string]any{"subtype": "bot_message"}}, nil},
			{"Slackbot", slacktest.Post{User: "USLACKBOT", Text: mention}, nil},
			{"a topic", slacktest.Post{Text: mention, Extra: map[string]any{"subtype": "channel_topic"}}, nil},
			{"a deletion", slacktest.Post{Thread: thread, Extra: map[string]any{"subtype": "message_deleted"}}, nil},
		} {
			if c.post.User == "" {
				c.post.User = asker
			}
			if c.post.Channel == "" {
				c.post.Channel = channel
			}
			r.Say(c.post)
			heard := r.script.heard()
			if (len(heard) > 0) != (c.heard != nil) {
				t.Errorf("%s: heard %+v", c.name, heard)
				continue
			}
			for _, m := range heard {
				if !c.heard(m) {
					t.Errorf("%s: heard as %+v", c.name, m)
				}
			}
		}
	})
}

func TestWhatCannotBeStoredIsDeliveredAgain(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		r := newRig(t, over, nil)
		r.script.refuse <- errors.New("the disk is full")
		r.Say(slacktest.Post{User: asker, Channel: slacktest.DirectChannel(asker), Text: "q"})
		if heard := r.script.heard(); len(heard) != 1 {
			t.Errorf("acknowledged with %d messages stored", len(heard))
		}
	})
}

func TestARefreshLeavesAConnectionOpen(t *testing.T) {
	t.Parallel()
	r := newRig(t, socketMode, nil)
	release := make(chan struct{})
	r.Fail("apps.connections.open", slacktest.Fault{Hold: release})
	r.Disconnect("refresh_requested")
	r.Say(slacktest.Post{User: asker, Channel: slacktest.DirectChannel(asker), Text: "q"})
	next(t, r.script.received)
	close(release)
	r.Await("the second connection", func() bool { return r.Sockets() == 2 })
}

func TestARevokedAppTokenEndsRunWithTheCure(t *testing.T) {
	s := workspace(t)
	a, err := signIn(t.Context(), socketMode.config(s))
	if err != nil {
		t.Fatal(err)
	}
	s.Fail("apps.connections.open", slacktest.Fault{Code: "token_revoked"})
	if err := a.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "SLACK_APP_TOKEN was refused by Slack (token_revoked); generate") {
		t.Errorf("got %v", err)
	}
}

func TestOnlySignedRequestsAreTaken(t *testing.T) {
	commands := make(chan any, 10)
	r := newRig(t, signedHTTP, func(request any) bot.Response { commands <- request; return bot.Response{} })
	const event = `{"type":"event_callback","event":{"type":"app_mention","user":"UASKER","channel":"CTRIALS","ts":"1.1","text":"q"}}`
	status := func(path, body, signedBody, secret string, age time.Duration) int {
		req, _ := http.NewRequest(http.MethodPost, r.requestURL+path, strings.NewReader(body))
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if secret != "" {
			slacktest.Sign(req.Header, secret, time.Now().Add(-age), []byte(signedBody))
		}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		return resp.StatusCode
	}
	for _, path := range []string{"/slack/events", "/slack/interactions", "/slack/commands"} {
		for name, got := range map[string]int{
			"unsigned":     status(path, event, event, "", 0),
			"wrong secret": status(path, event, event, "another", 0),
			"altered":      status(path, event+" ", event, slacktest.SigningSecret, 0),
			"old":          status(path, event, event, slacktest.SigningSecret, 6*time.Minute),
			"future":       status(path, event, event, slacktest.SigningSecret, -6*time.Minute),
		} {
			if got != http.StatusUnauthorized {
				t.Errorf("%s, %s: %d", path, name, got)
			}
		}
	}
	large := strings.Repeat(" ", maxRequest+1)
	if got := status("/slack/events", large, large, slacktest.SigningSecret, 0); got != http.StatusRequestEntityTooLarge {
		t.Errorf("large: %d", got)
	}
	if got := status("/slack/interactions", "payload=x", "payload=x", slacktest.SigningSecret, 0); got != http.StatusBadRequest {
		t.Errorf("malformed: %d", got)
	}
	if len(r.script.heard())+len(commands) > 0 {
		t.Error("a refused request reached the bot")
	}

	const command = "text=reindex&user_id=UASKER&channel_id=CTRIALS&trigger_id=1"
	for range 2 {
		if got := status("/slack/commands", command, command, slacktest.SigningSecret, time.Minute); got != http.StatusOK {
			t.Errorf("signed: %d", got)
		}
	}
	next(t, commands)
	if len(commands) > 0 {
		t.Error("a repeated command ran twice")
	}
}

func TestSocketModeServesNoRequestURLs(t *testing.T) {
	resp, err := http.Post(newRig(t, socketMode, nil).requestURL+"/slack/events", "application/json", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusNotFound {
		t.Error(resp.Status)
	}
}
