package slacktest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func workspace(t *testing.T) *Server {
	s := New(t)
	s.AddUsers(User{ID: "U1"})
	s.AddChannels(Channel{ID: "C1"})
	s.Manifest.Settings.Events.Bot = []string{"app_mention"}
	return s
}

// ask calls a method with pairs of argument names and values.
func ask(t *testing.T, s *Server, method string, pairs ...string) object {
	t.Helper()
	form := url.Values{"token": {BotToken}, "channel": {"C1"}}
	for pair := range slices.Chunk(pairs, 2) {
		form.Set(pair[0], pair[1])
	}
	resp, err := http.PostForm(s.APIURL+method, form)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	answer := object{}
	if json.NewDecoder(resp.Body).Decode(&answer) != nil {
		answer["error"] = resp.Status
	}
	return answer
}

func want(t *testing.T, answer object, code string) {
	t.Helper()
	if got := str(answer, "error"); got != code {
		t.Errorf("got %q, want %q", got, code)
	}
}

func plainText(n int) string { return `{"type":"plain_text","text":"` + strings.Repeat("x", n) + `"}` }
func section(n int) string   { return `{"type":"section","text":` + plainText(n) + `}` }
func times(n int, item string) string {
	return strings.Join(slices.Repeat([]string{item}, n), ",")
}

func TestEachLimitIsExact(t *testing.T) {
	button := func(rest string) string { return `{"type":"actions","elements":[{"type":"button",` + rest + `}]}` }
	table := func(rows, cells, n int) string {
		return `{"type":"table","rows":[` + times(rows, `[`+times(cells, `{"type":"raw_text","text":"`+strings.Repeat("x", n)+`"}`)+`]`) + `]}`
	}
	for name, c := range map[string]struct {
		limit  int
		blocks func(int) string
	}{
		"blocks":        {50, func(n int) string { return times(n, `{"type":"divider"}`) }},
		"section":       {3000, section},
		"whole message": {4, func(n int) string { return times(n, section(3000)) }},
		"fields":        {10, func(n int) string { return `{"type":"section","fields":[` + times(n, plainText(1)) + `]}` }},
		"header":        {150, func(n int) string { return `{"type":"header","text":` + plainText(n) + `}` }},
		"context":       {10, func(n int) string { return `{"type":"context","elements":[` + times(n, plainText(1)) + `]}` }},
		"label":         {75, func(n int) string { return button(`"text":` + plainText(n)) }},
		"value": {2000, func(n int) string {
			return button(`"text":` + plainText(1) + `,"value":"` + strings.Repeat("x", n) + `"`)
		}},
		"same block_id": {1, func(n int) string { return times(n, `{"type":"divider","block_id":"a"}`) }},
		"tables":        {1, func(n int) string { return times(n, table(1, 1, 1)) }},
		"rows":          {100, func(n int) string { return table(n, 1, 1) }},
		"cells":         {20, func(n int) string { return table(1, n, 1) }},
		"table text":    {5000, func(n int) string { return table(2, 1, n) }},
		"empty cell":    {0, func(n int) string { return table(1, 1, 1-n) }},
		"unknown field": {0, func(n int) string { return `{"type":"divider"` + strings.Repeat(`,"colour":1`, n) + `}` }},
	} {
		s := workspace(t)
		for _, n := range []int{c.limit, c.limit + 1} {
			answer := ask(t, s, "chat.postMessage", "blocks", "["+c.blocks(n)+"]")
			if refusals := s.Refusals(); answer["ok"] != (n == c.limit) || len(refusals) != n-c.limit {
				t.Errorf("%s at %d: %v", name, n, refusals)
			}
		}
	}
}

func TestTokensScopesAndRates(t *testing.T) {
	s := workspace(t)
	want(t, ask(t, s, "auth.test", "token", ""), "not_authed")
	want(t, ask(t, s, "auth.test", "token", "xoxb-other"), "invalid_auth")
	want(t, ask(t, s, "apps.connections.open"), "not_allowed_token_type")
	s.Revoke("channels:read")
	want(t, ask(t, s, "conversations.info"), "missing_scope")
	s.SetGroup("S1")
	for range 20 {
		want(t, ask(t, s, "usergroups.users.list", "usergroup", "S1"), "")
	}
	limited := false
	for range 20 {
		limited = limited || ask(t, s, "usergroups.users.list", "usergroup", "S1")["error"] == "429 Too Many Requests"
	}
	if refusals := s.Refusals(); len(refusals) != 1 || !limited {
		t.Error(refusals, limited)
	}
}

func TestTriggersAndViews(t *testing.T) {
	s := workspace(t)
	defer s.Refusals()
	trigger := func() string { return locked(s, func() string { return str(s.act("U1"), "trigger_id") }) }
	modal := func(title int, block string) string {
		return `{"type":"modal","title":` + plainText(title) + `,"blocks":[` + block + `]}`
	}
	good, once := modal(24, section(1)), trigger()
	opened := ask(t, s, "views.open", "trigger_id", once, "view", good)
	want(t, ask(t, s, "views.open", "trigger_id", once, "view", good), "exchanged_trigger_id")
	old := trigger()
	s.Advance(4 * time.Second)
	want(t, ask(t, s, "views.open", "trigger_id", old, "view", good), "expired_trigger_id")

	update := func(view string) object {
		return ask(t, s, "views.update", "view_id", str(opened["view"], "id"), "hash", str(opened["view"], "hash"), "view", view)
	}
	want(t, update(modal(25, section(1))), "invalid_arguments")
	want(t, update(modal(1, `{"type":"table","rows":[[{"type":"raw_text","text":"x"}]]}`)), "invalid_arguments")
	want(t, update(modal(1, `{"type":"input","label":`+plainText(1)+`,"element":{"type":"plain_text_input"}}`)), "invalid_arguments")
	want(t, update(good), "")
	want(t, update(good), "hash_conflict")
}

func TestAnUploadNeedsItsThreeSteps(t *testing.T) {
	s := workspace(t)
	defer s.Refusals()
	want(t, ask(t, s, "files.getUploadURLExternal", "filename", "a", "length", "0"), "invalid_arguments")
	slot := ask(t, s, "files.getUploadURLExternal", "filename", "a", "length", "3")
	for _, step := range [][2]string{{"ab", "file_not_found"}, {"abc", ""}, {"abc", "file_not_found"}} {
		resp, err := http.Post(str(slot, "upload_url"), "application/octet-stream", strings.NewReader(step[0]))
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		want(t, ask(t, s, "files.completeUploadExternal", "channel_id", "C1", "files", `[{"id":"`+str(slot, "file_id")+`"}]`), step[1])
	}
}

func TestALateAcknowledgementBringsARetry(t *testing.T) {
	t.Parallel()
	s := workspace(t)
	var deliveries atomic.Int32
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if strings.Contains(string(body), "app_mention") && deliveries.Add(1) > 0 && r.Header.Get("X-Slack-Retry-Num") == "" {
			<-r.Context().Done()
		}
		_, _ = w.Write(body)
	}))
	defer app.Close()
	s.DeliverTo(app.URL)
	if s.Say(Post{User: "U1", Channel: "C1", Text: Mention}); deliveries.Load() != 2 {
		t.Errorf("%d deliveries", deliveries.Load())
	}
}

func TestLiveFindsWhatSlackWouldActOn(t *testing.T) {
	s := workspace(t)
	ask(t, s, "chat.postMessage", "text", "<!here> *b*", "blocks", `[{"type":"section","text":{"type":"mrkdwn","text":"&lt;@U1&gt; www.example.org"}}]`)
	if got := s.Messages()[0].Live(); !slices.Equal(got, []string{"@U1", "www.example.org", "a link preview", "<!here>", "*b*"}) {
		t.Errorf("got %q", got)
	}
}
