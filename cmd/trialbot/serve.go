package main

import (
	"context"
	"net/http"

	"go.uber.org/zap"

	"trialbot/bot"
)

type serveCmd struct {
	SlackFlags
	TeamsFlags
}

// host is what serve offers to a platform's adapter.
type host struct {
	bot *bot.Bot
	mux *http.ServeMux // the public listener's
	log *zap.Logger
	// reviewChannels is --review-channel, which may name one channel of each platform.
	reviewChannels []string
}

// adapter is a platform that is connected to the bot.
type adapter struct {
	// run, if not nil, works until ctx ends. An error from it stops the server.
	run func(ctx context.Context) error
}
