package slacktest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// Message is a message as Slack holds it.
type Message struct {
	Channel, TS string
	Thread      string // the parent's TS; empty outside a thread
	User        string
	OnlyFor     string // who sees an ephemeral message
	Text        string
	Blocks      Blocks
	File        *File
	Markup      bool // Slack formats Text and links what looks like an address in it
	Unfurl      bool // Slack may fetch and preview links
	Edits       int
	Posted      time.Time
	Changed     time.Time // when the app posted or last updated it
}

// Messages returns everything posted so far, oldest first.
func (s *Server) Messages() []Message {
	return locked(s, func() []Message { return values(s.messages) })
}

// Replies returns what the app has posted under a message, files and ephemeral messages included.
func (s *Server) Replies(to Message) []Message {
	thread := locked(s, func() []Message { return values(s.threads[[2]string{to.Channel, cmp.Or(to.Thread, to.TS)}]) })
	return slices.DeleteFunc(thread, func(m Message) bool { return m.User != BotUser || m.TS <= to.TS })
}

// AwaitReply waits for the app's first message after to in its thread.
func (s *Server) AwaitReply(to Message) Message {
	s.t.Helper()
	s.Await(fmt.Sprintf("a reply to %q", to.Text), func() bool { return len(s.Replies(to)) > 0 })
	return s.Replies(to)[0]
}

func values[T any](pointers []*T) []T {
	out := make([]T, len(pointers))
	for i, p := range pointers {
		out[i] = *p
	}
	return out
}

// add stores a message and gives it a timestamp later than every other.
func (s *Server) add(m *Message) {
	m.Posted = time.Now()
	if n := len(s.messages); n > 0 && m.Posted.UnixMicro() <= s.messages[n-1].Posted.UnixMicro() {
		m.Posted = s.messages[n-1].Posted.Add(time.Microsecond)
	}
	m.Changed = m.Posted
	m.TS = fmt.Sprintf("%d.%06d", m.Posted.Unix(), m.Posted.Nanosecond()/1000)
	s.messages = append(s.messages, m)
	key := [2]string{m.Channel, cmp.Or(m.Thread, m.TS)}
	s.threads[key] = append(s.threads[key], m)
}

func (s *Server) find(channel, ts string) *Message {
	for _, m := range slices.Backward(s.messages) {
		if m.Channel == channel && m.TS == ts {
			return m
		}
	}
	return nil
}

// place checks that the app may post in a channel, and in a thread if one is given.
func (s *Server) place(channel, thread string) *failure {
	c, ok := s.channels[channel]
	switch root := s.threads[[2]string{channel, thread}]; {
	case !ok || c.WithoutBot && c.kind() != "channels":
		return &failure{code: "channel_not_found"}
	case c.WithoutBot:
		return &failure{code: "not_in_channel"}
	case thread != "" && (len(root) == 0 || root[0].OnlyFor != ""):
		return refuse("invalid_thread_ts", "%q starts no thread in %s", thread, channel)
	}
	return nil
}

// compose checks a message's content and returns it as the app's.
func compose(a args) (*Message, *failure) {
	m := &Message{
		Channel: a["channel"], Thread: a["thread_ts"], User: BotUser, Text: a["text"],
		Markup: a["mrkdwn"] != "false" || a["parse"] != "none",
		Unfurl: a["unfurl_links"] != "false" || a["unfurl_media"] != "false",
	}
	if blocks := a["blocks"]; blocks != "" {
		if err := json.Unmarshal([]byte(blocks), &m.Blocks); err != nil {
			return nil, refuse("invalid_blocks_format", "%v", err)
		}
		if n := length(blocks); n > maxMessageBlocks {
			return nil, refuse("msg_blocks_too_long", "%d characters", n)
		}
		if err := m.Blocks.check(inMessage); err != nil {
			return nil, refuse("invalid_blocks", "%v", err)
		}
	}
	switch {
	case m.Text == "" && len(m.Blocks) == 0:
		return nil, refuse("no_text", "neither text nor blocks")
	case length(m.Text) > maxMessageText:
		return nil, refuse("msg_too_long", "%d characters", length(m.Text))
	}
	return m, nil
}

// DirectChannel returns the ID of a user's conversation with the app.
func DirectChannel(user string) string { return "D" + user[1:] }

func (s *Server) postMessage(a args) (object, *failure) {
	if _, ok := s.users[a["channel"]]; ok {
		a["channel"] = DirectChannel(a["channel"])
	}
	m, failed := compose(a)
	if failed = cmp.Or(failed, s.place(a["channel"], a["thread_ts"])); failed != nil {
		return nil, failed
	}
	s.add(m)
	s.echo(*m)
	return object{"channel": m.Channel, "ts": m.TS}, nil
}

func (s *Server) postEphemeral(a args) (object, *failure) {
	m, failed := compose(a)
	if failed = cmp.Or(failed, s.place(a["channel"], a["thread_ts"])); failed != nil {
		return nil, failed
	}
	if _, ok := s.users[a["user"]]; !ok {
		return nil, &failure{code: "user_not_in_channel"}
	}
	// Slack takes it, but shows it only in a thread that already has a reply.
	visible := func(m *Message) bool { return m.Thread != "" && m.OnlyFor == "" }
	if m.Thread != "" && !slices.ContainsFunc(s.threads[[2]string{m.Channel, m.Thread}], visible) {
		return nil, refuse("invisible", "nobody sees an ephemeral message in a thread with no replies")
	}
	m.OnlyFor = a["user"]
	s.add(m)
	return object{"message_ts": m.TS}, nil
}

func (s *Server) updateMessage(a args) (object, *failure) {
	next, failed := compose(a)
	m := s.find(a["channel"], a["ts"])
	switch {
	case failed != nil:
		return nil, failed
	case m == nil:
		return nil, &failure{code: "message_not_found"}
	case m.User != BotUser || m.OnlyFor != "":
		return nil, refuse("cant_update_message", "it is ephemeral or someone else's")
	}
	m.Text, m.Blocks, m.Markup, m.Unfurl = next.Text, next.Blocks, next.Markup, next.Unfurl
	m.Changed = time.Now()
	m.Edits++
	s.echo(*m)
	return object{"channel": m.Channel, "ts": m.TS}, nil
}

// history serves conversations.replies when there is a "ts", and else conversations.history.
func (s *Server) history(a args) (object, *failure) {
	const page = 15 // the least that Slack gives some apps, whatever they ask for
	var found []object
	for _, m := range s.messages {
		if m.Channel != a["channel"] || m.OnlyFor != "" {
			continue
		}
		if parent := m.TS == a["ts"]; parent || m.Thread == a["ts"] {
			found = append(found, m.wire())
		}
	}
	if a["ts"] == "" {
		slices.Reverse(found)
	} else if len(found) == 0 {
		return nil, &failure{code: "thread_not_found"}
	}
	from, _ := strconv.Atoi(a["cursor"])
	found, cursor := found[min(from, len(found)):], ""
	if len(found) > page {
		found, cursor = found[:page], strconv.Itoa(from+page)
	}
	return object{"messages": found, "has_more": cursor != "", "response_metadata": object{"next_cursor": cursor}}, nil
}

// wire is the message as events and history carry it.
func (m Message) wire() object {
	wire := object{"type": "message", "user": m.User, "text": m.Text, "ts": m.TS}
	if m.Thread != "" {
		wire["thread_ts"] = m.Thread
	}
	if m.User == BotUser {
		wire["bot_id"], wire["app_id"] = BotID, appID
	}
	if m.Blocks != nil {
		wire["blocks"] = m.Blocks
	}
	if m.File != nil {
		wire["files"] = []object{{"id": m.File.ID, "name": m.File.Name}}
	}
	return wire
}

// grant is a trigger or a response URL: a right to answer one act of one user.
type grant struct {
	user, channel string
	source        *Message // what was clicked
	expires       time.Time
	uses          int
}

func (s *Server) serveResponse(w http.ResponseWriter, r *http.Request) {
	a, err := readArgs(r)
	if err != nil {
		s.answer(w, "response_url", nil, refuse("invalid_payload", "%v", err))
		return
	}
	m, failed := compose(a)
	if failed == nil {
		s.change(func() { failed = s.respond(s.responses[r.PathValue("id")], m, a) })
	}
	if failed != nil {
		s.record("response_url", failed)
		http.Error(w, failed.code, http.StatusNotFound)
		return
	}
	s.answer(w, "response_url", nil, nil)
}

func (s *Server) respond(g *grant, m *Message, a args) *failure {
	switch {
	case g == nil || s.now().After(g.expires):
		return refuse("expired_url", "it lasts 30 minutes")
	case g.uses == 0:
		return refuse("used_url", "it has five uses")
	}
	g.uses--
	if g.source != nil && a["replace_original"] != "false" {
		g.source.Text, g.source.Blocks = m.Text, m.Blocks
		g.source.Edits++
		return nil
	}
	m.Channel = g.channel
	if a["response_type"] != "in_channel" {
		m.OnlyFor = g.user
	}
	s.add(m)
	return nil
}
