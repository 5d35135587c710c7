// Package model talks to language models, and decides what they may see.
//
// A prompt is a Task, which is fixed text, and Parts, which only a Gate can make. So whatever
// comes from the data set, the bank or a user has passed the privacy filter before Ask sends it.
package model

import (
	"context"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// Client is one model on one server. It is safe for concurrent use. Call it through Ask.
type Client interface {
	// Name is the model's name on its server.
	Name() string
	// Complete returns a finished reply. Unless ctx has ended, its error is an *Error.
	Complete(ctx context.Context, r Request) (Reply, error)
}

// Request is what goes over the wire.
type Request struct {
	Task         string // names the reply's schema
	System, User string
	Schema       json.RawMessage
}

// Reply is a model's text, and the tokens that the server counted.
type Reply struct {
	Text                      string
	PromptTokens, ReplyTokens int
}

// Task is a job for a model. Its text is part of the program, and never holds data.
type Task struct {
	Name string
	// Instructions should show the reply's form too, since some servers hide Reply from the model.
	Instructions string
	Reply        Schema
}

// Usage is the cost of some calls.
type Usage struct {
	Calls        int `json:"calls"`
	PromptChars  int `json:"prompt_chars"`
	PromptTokens int `json:"prompt_tokens"`
	ReplyTokens  int `json:"reply_tokens"`
}

// Add adds more to u.
func (u *Usage) Add(more Usage) {
	u.Calls += more.Calls
	u.PromptChars += more.PromptChars
	u.PromptTokens += more.PromptTokens
	u.ReplyTokens += more.ReplyTokens
}

// Ask has c do task on parts, and decodes its JSON into reply. A failed call has a cost too.
func Ask(ctx context.Context, c Client, task Task, reply any, parts ...Part) (Usage, error) {
	var sections []string
	for _, p := range parts {
		if p.body != "" {
			sections = append(sections, p.label+":\n"+p.body)
		}
	}
	schema, err := json.Marshal(task.Reply)
	if err != nil {
		return Usage{}, err
	}
	r := Request{Task: task.Name, System: task.Instructions, User: strings.Join(sections, "\n\n"), Schema: schema}
	got, err := c.Complete(ctx, r)
	usage := Usage{1, utf8.RuneCountInString(r.System + r.User), got.PromptTokens, got.ReplyTokens}
	if err != nil {
		return usage, err
	}
	return usage, decode(got.Text, reply)
}

// decode reads the object in text. A server that ignores the schema lets through a model's
// reasoning and code fences.
func decode(text string, reply any) error {
	if _, after, ok := strings.Cut(text, "</think>"); ok && !strings.HasPrefix(text, "{") {
		text = after
	}
	start := strings.IndexByte(text, '{')
	if start < 0 || json.NewDecoder(strings.NewReader(text[start:])).Decode(reply) != nil {
		return &Error{Kind: Malformed}
	}
	return nil
}
