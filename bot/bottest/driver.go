// Package bottest is the conversation suite that every adapter passes. An adapter's test supplies a
// Driver, which plays the people on that platform's wire, and calls Run.
package bottest

import (
	"testing"

	"trialbot/bot"
)

// The people of the suite, by the ID that the bot must be given for them. Each one's name is Name(id).
const (
	Clinician   = "UCLINICIAN"
	Colleague   = "UCOLLEAGUE"
	Expert      = "UEXPERT"
	OtherExpert = "UOTHEREXPERT"
	Admin       = "UADMIN"
	Guest       = "UGUEST" // a guest of the organisation
)

// People lists them all.
var People = []string{Clinician, Colleague, Expert, OtherExpert, Admin, Guest}

// Name is a person's display name.
func Name(id string) string { return "Person " + id[1:] }

// The channels of the suite, by the ID that the bot must be given for them. Everyone is in each.
const (
	Channel       = "CTRIALS"
	ReviewChannel = "CREVIEW"
	SharedChannel = "CSHARED" // shared with another organisation
	OtherChannel  = "COTHER"  // not on the allow-list
	Personal      = ""        // the acting person's own chat with the bot
)

// Start connects an adapter to b, with ReviewChannel as its review channel, and returns once the
// adapter can take events. The suite then runs b. Start stops what it started with t.Cleanup.
type Start func(t *testing.T, b *bot.Bot) Driver

// Driver acts as people do, through the platform's protocol. Its methods fail the test if they cannot
// act, and may return before the bot has responded: the suite watches Look.
type Driver interface {
	// Ask starts a thread with a message to the bot, and returns the thread.
	Ask(user, channel, text string) (thread string)
	// Say writes in a thread, with or without mentioning the bot.
	Say(user, thread, text string, mention bool)
	// Redeliver sends the last Ask or Say again, as a platform does that missed the acknowledgement.
	Redeliver()
	// Command gives "/trialbot text" in a channel.
	Command(user, channel, text string)
	// Press clicks the button with that label on m, as m was when Look returned it.
	Press(user string, m Message, label string)
	// Submit sends the user's open form. changes replaces, by Field.Name, a field's text or its
	// chosen Option.Values; the other fields keep what they show.
	Submit(user string, changes map[string][]string)
	// Look returns what user can see now.
	Look(user string) Screen
}

// Screen is what the bot has shown to one person.
type Screen struct {
	// Messages holds the bot's messages in the channels and the person's own chat, oldest first and as
	// last updated, with the notices shown to this person, also those shown in place of a form.
	Messages []Message
	Form     *Form // the open form, once it is filled; nil if there is none
	Files    []File
}

// Message is a message as rendered.
type Message struct {
	Channel string
	Thread  string   // as Ask returned it; for a message that starts a thread, what Say takes
	Notice  bool     // it is a Response.Notice or a whisper, not a post
	Text    string   // all that a person reads in it, unescaped
	Buttons []string // labels
	Image   bool     // it is a chart
	Wire    any      // the driver's own, for Press
}

// Form is a form as rendered.
type Form struct {
	Text   string              // all that a person reads in it, with the errors at its fields
	Values map[string][]string // by Field.Name, the text or the chosen Option.Values
}

// File is a file that the person can download, other than a chart.
type File struct {
	Name    string
	Content []byte
}

// Unshared is a Driver for a platform that has no channels shared with other organisations.
type Unshared interface{ NoSharedChannels() }
