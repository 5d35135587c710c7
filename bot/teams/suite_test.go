package teams

import (
	"cmp"
	"strings"
	"testing"

	"trialbot/bot"
	"trialbot/bot/bottest"
	"trialbot/bot/teams/teamstest"
)

func TestConversations(t *testing.T) {
	bottest.Run(t, func(t *testing.T, b *bot.Bot) bottest.Driver {
		return &driver{s: connect(t, b).Server, accepted: map[string]bool{}}
	})
}

// driver plays the suite's people on the double. It names a thread by its conversation ID.
type driver struct {
	s        *teamstest.Server
	last     teamstest.Object
	accepted map[string]bool // the offers of files
}

func (d *driver) Ask(user, channel, text string) string {
	d.Say(user, cmp.Or(channel, teamstest.Chat(user)), text, channel != bottest.Personal)
	return teamstest.ConversationOf(d.last)
}

func (d *driver) Say(user, thread, text string, mention bool) {
	d.last = d.s.Message(user, thread, text, mention)
	d.Redeliver()
}

func (d *driver) Redeliver() { d.s.Deliver(d.last) }

func (d *driver) Command(user, channel, text string) {
	if _, typed := bot.IsCommand(text); !typed {
		text = "/trialbot " + text
	}
	d.Ask(user, channel, text)
}

func (d *driver) Press(user string, m bottest.Message, label string) {
	d.s.Press(user, m.Wire.(teamstest.Message), label, nil)
}

func (d *driver) Submit(user string, changes map[string][]string) {
	form, values := d.form(user), map[string]string{}
	for name, chosen := range changes {
		values[name] = strings.Join(chosen, ",")
	}
	d.s.Press(user, form, form.Actions[0]["title"].(string), values)
}

// form is the last message that opened as a form in the user's chat, as it is now.
func (d *driver) form(user string) (last teamstest.Message) {
	for _, m := range d.s.Messages() {
		if m.WasForm && m.Conversation == teamstest.Chat(user) {
			last = m
		}
	}
	return last
}

func labels(m teamstest.Message) (all []string) {
	for _, action := range m.Actions {
		all = append(all, action["title"].(string))
	}
	return all
}

func (d *driver) Look(user string) (screen bottest.Screen) {
	for _, m := range d.s.Messages() {
		channel, _, _ := strings.Cut(m.Conversation, threadMark)
		if channel == teamstest.Chat(user) {
			channel = bottest.Personal
		}
		switch {
		case cmp.Or(m.OnlyFor, user) != user || strings.HasPrefix(channel, teamstest.Chat("")) || m.IsForm() || d.accepted[m.ID]:
		case m.IsOffer():
			d.accepted[m.ID] = true
			d.s.Deliver(d.s.Consent(user, m))
		case m.File != nil:
			screen.Files = append(screen.Files, bottest.File{Name: m.File.Name, Content: m.File.Content})
		default:
			screen.Messages = append(screen.Messages, bottest.Message{
				Channel: channel, Thread: m.Conversation, Notice: m.Kind != answerID, Text: m.Text, Buttons: labels(m), Image: m.Image, Wire: m,
			})
		}
	}
	if m := d.form(user); m.IsForm() {
		screen.Form = &bottest.Form{Text: m.Text + strings.Join(labels(m), "\n"), Values: map[string][]string{}}
		for name, in := range m.Inputs {
			if screen.Form.Values[name] = []string{in.Value}; len(in.Choices) > 0 {
				screen.Form.Values[name] = strings.Fields(strings.ReplaceAll(in.Value, ",", " "))
			}
		}
	}
	return screen
}
