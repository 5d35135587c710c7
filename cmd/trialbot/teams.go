package main

import "context"

// TeamsFlags are the settings of Teams.
type TeamsFlags struct{}

// connect checks the settings and connects Teams to the bot. It returns nil if Teams is not set up.
func (f *TeamsFlags) connect(ctx context.Context, h host) (*adapter, error) { return nil, nil }
