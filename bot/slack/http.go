package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	slackapi "github.com/slack-go/slack"
	"go.uber.org/zap"
)

const maxRequest = 1 << 20

// acknowledge answers a delivery, with a JSON payload or nil. A handler calls it once, within
// Slack's three seconds, and may work on afterwards; or it returns an error instead.
type acknowledge func(payload any)

var errMalformed = errors.New("the payload is not what Slack sends")

// Mount adds the request URLs to mux, if there is a signing secret.
func (a *Adapter) Mount(mux *http.ServeMux) {
	if a.config.SigningSecret == "" {
		return
	}
	mux.Handle("POST /slack/events", a.signed(func(ctx context.Context, _ *http.Request, body []byte, ack acknowledge) error {
		return a.onEvent(ctx, body, ack)
	}))
	mux.Handle("POST /slack/interactions", a.signed(func(ctx context.Context, r *http.Request, _ []byte, ack acknowledge) error {
		return a.onInteraction(ctx, []byte(r.PostFormValue("payload")), ack)
	}))
	mux.Handle("POST /slack/commands", a.signed(func(ctx context.Context, r *http.Request, _ []byte, ack acknowledge) error {
		command, err := slackapi.SlashCommandParse(r)
		if err != nil {
			return errMalformed
		}
		a.onCommand(ctx, command, ack)
		return nil
	}))
}

// signed checks a request's signature, and responds as soon as handle acknowledges it.
func (a *Adapter) signed(handle func(context.Context, *http.Request, []byte, acknowledge) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
		if err != nil {
			http.Error(w, "the request is too large", http.StatusRequestEntityTooLarge)
			return
		}
		if err := a.verify(r.Header, body); err != nil {
			a.log.Warn("refused a request; if it was Slack's, check SLACK_SIGNING_SECRET and this machine's clock", zap.Error(err))
			http.Error(w, "the signature is wrong or too old", http.StatusUnauthorized)
			return
		}
		acked, failed := make(chan any, 1), make(chan error, 1)
		started := a.spawn(func(ctx context.Context) {
			r := r.WithContext(ctx)
			r.Body = io.NopCloser(bytes.NewReader(body))
			if err := handle(ctx, r, body, func(payload any) { acked <- payload }); err != nil {
				failed <- err
			}
		})
		if !started {
			http.Error(w, "the bot is stopping", http.StatusServiceUnavailable)
			return
		}
		select {
		case payload := <-acked:
			if payload != nil {
				w.Header().Set("Content-Type", "application/json")
				_ = json.NewEncoder(w).Encode(payload) // if Slack has gone, there is nobody to tell
			}
		case err := <-failed:
			a.log.Error("left unacknowledged", zap.String("path", r.URL.Path), zap.Error(err))
			status := http.StatusServiceUnavailable
			if errors.Is(err, errMalformed) {
				status = http.StatusBadRequest
			}
			http.Error(w, http.StatusText(status), status)
		}
	}
}

func (a *Adapter) verify(header http.Header, body []byte) error {
	verifier, err := slackapi.NewSecretsVerifier(header, a.config.SigningSecret)
	if err != nil {
		return err
	}
	if _, err := verifier.Write(body); err != nil {
		return err
	}
	return verifier.Ensure()
}
