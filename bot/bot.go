// Package bot is what a conversation does on any platform: ask, follow up, review and administer.
// An adapter implements Platform, calls Bot.Connect, and hands what it hears to the Conn.
package bot

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"trialbot/internal/state"
	"trialbot/pipeline"
)

// Config says what a Bot answers from, and for whom.
type Config struct {
	State *state.DB
	// Open reads the data set and its notes afresh: at the start, and for each reindex.
	Open func(context.Context) (*pipeline.Pipeline, error)
	Log  *zap.Logger // nil for none

	Experts, Admins []string // user or group IDs
	Channels        []string // if any, the only channels served; personal chats always are
	AllowGuests     bool
	AllowShared     bool
	Retention       time.Duration // of questions; 0 keeps them for ever
}

// Bot holds the conversations of all platforms.
type Bot struct{}

// New opens the data set.
func New(ctx context.Context, c Config) (*Bot, error) { return nil, errors.ErrUnsupported }

// Connect adds a platform, before Run. name is stored with its questions: "slack", "teams", "web".
// reviewChannel, if not empty, is where "Ask an expert" posts, with the Address of the question's place.
func (b *Bot) Connect(name string, p Platform, reviewChannel string) *Conn { return &Conn{} }

// Run answers stored and new questions until ctx ends, and then finishes those under way.
func (b *Bot) Run(ctx context.Context) error { return errors.ErrUnsupported }

// Close releases the data set, after Run has returned.
func (b *Bot) Close() error { return nil }

// Conn is the bot as one platform's adapter sees it. It is safe for concurrent use. It checks who
// may do what, so the adapter only has to establish that a request comes from the platform.
type Conn struct{}

// Receive stores m, to be answered in the background. It is quick and calls no Platform method.
// Acknowledge the event if it returns nil; otherwise let the platform deliver it again.
func (c *Conn) Receive(ctx context.Context, m Message) error { return errors.ErrUnsupported }

// Opens reports, without any work, whether a click on action leads to a form, and its title. Where
// the right to open a dialog expires, open an empty one at once and fill it with Click's response.
func Opens(action string) (title string, ok bool) { return "", false }

// Click acts on a button. It may take as long as a query does: acknowledge first, or use Within.
func (c *Conn) Click(ctx context.Context, click Click) Response { return Response{} }

// Submit acts on a form. It may take as long as a whole answer does: use Within.
func (c *Conn) Submit(ctx context.Context, s Submission) Response { return Response{} }

// Command runs a command, and never responds with a form. It is quick but for looking up the user:
// long work goes on in the background and reports through the Platform.
func (c *Conn) Command(ctx context.Context, cmd Command) Response { return Response{} }

// IsCommand reports whether text, typed where there are no slash commands, is a command rather than
// a question: "status", "revoke 12", or anything after "/trialbot". It returns the Command's Text.
func IsCommand(text string) (command string, ok bool) { return "", false }
