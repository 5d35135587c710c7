package bot

import (
	"context"
	"strings"

	"trialbot/internal/ground"
	"trialbot/pipeline"
)

// meantForBot judges whether a message without a mention is a follow-up or talk between people.
// asked is its grounding in the thread. To err is cheap one way only: a mention always gets an answer.
func (b *Bot) meantForBot(ctx context.Context, text string, asked *ground.Result, previous *exchange) bool {
	asks, words := strings.HasSuffix(text, "?"), len(strings.Fields(text))
	if asked.Intent != ground.Query {
		return asked.Intent == ground.Lacks && asks
	}
	if !namesData(b.ground(ctx, pipeline.Question{Text: text})) {
		// Small words alone make a follow-up if they are few and change what is asked: "list them".
		return asked.Complete() && words <= 4 && previous != nil && asked.Key() != b.ground(ctx, previous.asked()).Key()
	}
	unplaced := 0
	for _, phrase := range asked.Unplaced {
		unplaced += len(strings.Fields(phrase.Text))
	}
	if asks {
		return 3*unplaced <= words
	}
	return 5*unplaced <= words
}

func namesData(r *ground.Result) bool {
	return r.Where != nil || r.Tie != nil || r.Chart || r.Order != nil || len(r.Mentioned)+len(r.Measures)+len(r.Groups) > 0
}
