package slack

import (
	"context"
	"encoding/json"

	slackapi "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
	"go.uber.org/zap"
)

// The SDK closes a connection before it opens the next, so a second one covers each refresh.
const connections = 2

// listen holds one Socket Mode connection, which the SDK reopens whenever it drops.
func (a *Adapter) listen(ctx context.Context) error {
	socket := socketmode.New(a.api)
	ended := make(chan error, 1)
	go func() { ended <- socket.RunContext(ctx) }()
	for {
		select {
		case event := <-socket.Events:
			if envelope := a.envelopeOf(event); envelope != nil && envelope.EnvelopeID != "" {
				a.spawn(func(work context.Context) {
					a.open(work, envelope, func(payload any) {
						if err := socket.AckCtx(ctx, envelope.EnvelopeID, payload); err != nil && ctx.Err() == nil {
							a.log.Warn("cannot acknowledge", zap.Error(err))
						}
					})
				})
			}
		case err := <-ended:
			if ctx.Err() != nil {
				return nil //nolint:nilerr // the error is only that we stopped
			}
			return a.explain(appToken, err)
		}
	}
}

// envelopeOf returns what Slack sent, if anything, and logs the connection's own news.
func (a *Adapter) envelopeOf(event socketmode.Event) *socketmode.Request {
	switch data := event.Data.(type) {
	case *socketmode.ConnectedEvent:
		a.log.Info("connected over Socket Mode")
	case *slackapi.ConnectionErrorEvent:
		a.log.Warn("cannot connect; check the network, and that Socket Mode is on in the app's settings",
			zap.Error(classify(data.ErrorObj)), zap.Duration("retry_in", data.Backoff))
	case *socketmode.ErrorBadMessage:
		// The SDK decodes far more than we read, so an envelope that it rejects may still hold a question.
		var envelope socketmode.Request
		if json.Unmarshal(data.Message, &envelope) == nil {
			return &envelope
		}
	}
	return event.Request
}

func (a *Adapter) open(ctx context.Context, envelope *socketmode.Request, ack acknowledge) {
	var err error
	switch envelope.Type {
	case socketmode.RequestTypeEventsAPI:
		err = a.onEvent(ctx, envelope.Payload, ack)
	case socketmode.RequestTypeInteractive:
		err = a.onInteraction(ctx, envelope.Payload, ack)
	case socketmode.RequestTypeSlashCommands:
		var command slackapi.SlashCommand
		if err = json.Unmarshal(envelope.Payload, &command); err == nil {
			a.onCommand(ctx, command, ack)
		}
	default:
		ack(nil)
	}
	if err != nil {
		a.log.Error("left unacknowledged", zap.String("type", envelope.Type), zap.Error(err))
	}
}
