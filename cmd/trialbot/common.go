package main

import "time"

// Common holds the flags of every command.
type Common struct {
	DB           string        `help:"SQLite file to ask about (default: the embedded sample)." placeholder:"FILE"`
	Notes        string        `help:"Notes on the data set (default: NAME.notes.yaml beside NAME.db)." placeholder:"FILE"`
	State        string        `help:"Folder for the bot's own state (default: under your configuration directory)." placeholder:"DIR"`
	QueryTimeout time.Duration `help:"Time allowed to one query." default:"10s"`

	ModelFlags
}
