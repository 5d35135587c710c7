package main

import "context"

// SlackFlags are the settings of Slack.
type SlackFlags struct{}

// connect checks the settings and connects Slack to the bot. It returns nil if Slack is not set up.
func (f *SlackFlags) connect(ctx context.Context, h host) (*adapter, error) { return nil, nil }
