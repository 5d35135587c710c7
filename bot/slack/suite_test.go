package slack

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"trialbot/bot"
	"trialbot/bot/bottest"
	"trialbot/bot/slack/slacktest"
)

func TestConversations(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		bottest.Run(t, func(t *testing.T, b *bot.Bot) bottest.Driver {
			s := slacktest.New(t)
			for _, id := range bottest.People {
				s.AddUsers(slacktest.User{ID: id, Name: bottest.Name(id), Guest: id == bottest.Guest})
			}
			for _, id := range []string{bottest.Channel, bottest.ReviewChannel, bottest.SharedChannel, bottest.OtherChannel} {
				s.AddChannels(slacktest.Channel{ID: id, Shared: id == bottest.SharedChannel})
			}
			config := over.config(s)
			config.ReviewChannel = bottest.ReviewChannel
			a, err := Connect(t.Context(), b, config)
			if err != nil {
				t.Fatal(err)
			}
			serve(t, s, a)
			return &driver{t: t, s: s}
		})
	})
}

// driver plays the suite's people on the double. It names a thread "channel/ts".
type driver struct {
	t    *testing.T
	s    *slacktest.Server
	last slacktest.Message
}

func (d *driver) Ask(user, channel, text string) string {
	d.Say(user, cmp.Or(channel, slacktest.DirectChannel(user))+"/", text, channel != bottest.Personal)
	return d.last.Channel + "/" + d.last.TS
}

func (d *driver) Say(user, thread, text string, mention bool) {
	post := slacktest.Post{User: user, Text: slacktest.Escape(text)}
	post.Channel, post.Thread, _ = strings.Cut(thread, "/")
	if mention {
		post.Text = slacktest.Mention + " " + post.Text
	}
	d.last = d.s.Say(post)
}

func (d *driver) Redeliver() { d.s.Redeliver(d.last) }

func (d *driver) Command(user, channel, text string) {
	d.s.Command(user, cmp.Or(channel, slacktest.DirectChannel(user)), slacktest.Escape(text))
}

func (d *driver) Press(user string, m bottest.Message, label string) {
	d.s.Click(user, m.Wire.(slacktest.Message), label)
}

func (d *driver) Submit(user string, changes map[string][]string) {
	views := d.s.Views(user)
	if _, err := d.s.Submit(views[len(views)-1], changes); err != nil {
		d.t.Fatal(err)
	}
}

func (d *driver) Look(user string) (screen bottest.Screen) {
	messages := d.s.Messages()
	for _, v := range d.s.Views(user) {
		screen.Form = nil
		switch text := v.Blocks.Text(); {
		case v.Closed || text == working.Headline:
		case v.Metadata == "":
			messages = append(messages, slacktest.Message{User: slacktest.BotUser, OnlyFor: user, Blocks: v.Blocks, Posted: v.Shown})
		default:
			errors := slices.Collect(maps.Values(v.Errors))
			screen.Form = &bottest.Form{Text: strings.Join(append([]string{v.Title, text, v.Submit}, errors...), "\n"), Values: v.Entries()}
		}
	}
	slices.SortStableFunc(messages, func(a, b slacktest.Message) int { return a.Posted.Compare(b.Posted) })
	for _, m := range messages {
		shown := bottest.Message{Channel: m.Channel, Thread: m.Channel + "/" + cmp.Or(m.Thread, m.TS), Notice: m.OnlyFor != "", Text: m.Blocks.Text(), Wire: m}
		if m.Channel == slacktest.DirectChannel(user) {
			shown.Channel = bottest.Personal
		}
		if m.User != slacktest.BotUser || cmp.Or(m.OnlyFor, user) != user || strings.HasPrefix(shown.Channel, "D") {
			continue
		}
		if m.File != nil {
			if shown.Image, shown.Text = m.File.AltText != "", m.File.Title+"\n"+m.File.AltText; !shown.Image {
				screen.Files = append(screen.Files, bottest.File{Name: m.File.Name, Content: m.File.Data})
				continue
			}
		}
		for _, b := range m.Blocks.Buttons() {
			shown.Buttons = append(shown.Buttons, b.Label)
		}
		screen.Messages = append(screen.Messages, shown)
	}
	return screen
}
