package slack

import (
	"context"
	"errors"
	"fmt"
	"strings"

	slackapi "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"
	"go.uber.org/zap"

	"trialbot/bot"
)

// Upload implements bot.Platform.
func (a *Adapter) Upload(ctx context.Context, at bot.Place, user string, f bot.File) error {
	if f.Private {
		// Writing to a person opens their chat with the bot, without the scope im:write.
		at = bot.Place{}
		_, err := a.send(ctx, bot.Reply{Headline: "Here is the file that you asked for."}, func(ctx context.Context, m message) (err error) {
			at.Channel, _, err = a.api.PostMessageContext(ctx, user, m.options(""))
			return err
		})
		if err != nil {
			return err
		}
	}
	return a.share(ctx, at, f, "")
}

// share takes a file through the three steps of an upload. Nobody sees it before the last.
func (a *Adapter) share(ctx context.Context, at bot.Place, f bot.File, altText string) error {
	if f.Size == 0 {
		return fmt.Errorf("%w: the file is empty", bot.ErrUndeliverable)
	}
	var slot *slackapi.GetUploadURLExternalResponse
	err := call(ctx, func(ctx context.Context) (err error) {
		slot, err = a.api.GetUploadURLExternalContext(ctx,
			slackapi.GetUploadURLExternalParameters{FileName: f.Name, FileSize: int(f.Size), AltTxt: clip(altText, 1000)})
		return err
	})
	if err != nil {
		return err
	}
	err = a.api.UploadToURL(ctx, slackapi.UploadToURLParameters{UploadURL: slot.UploadURL, Filename: f.Name, Reader: f.Content})
	if err != nil {
		return classify(err)
	}

	// An upload completes once. Repeating this step, not all three, therefore cannot double the file.
	inDoubt := false
	return persist(ctx, func(ctx context.Context) error {
		_, err := a.api.CompleteUploadExternalContext(ctx, slackapi.CompleteUploadExternalParameters{
			Files:   []slackapi.FileSummary{{ID: slot.FileID, Title: slackutilsx.EscapeMessage(clip(f.Title, 200))}},
			Channel: at.Channel, ThreadTimestamp: at.Thread,
		})
		if errors.Is(classify(err), bot.ErrUndeliverable) && inDoubt {
			return nil
		}
		_, limited := errors.AsType[*slackapi.RateLimitedError](err)
		inDoubt = inDoubt || !limited
		return err
	})
}

// attach follows a message with the SQL that it had no room for, once however often it is updated.
// The message has gone and says that its SQL is cut, so a failure here is only logged.
func (a *Adapter) attach(ctx context.Context, to bot.Posted, sql string) {
	if sql == "" {
		return
	}
	_, err := a.attached.get(digest(to.Place.Channel, to.ID, sql), func() (struct{}, error) {
		return struct{}{}, persist(ctx, func(ctx context.Context) error {
			file := bot.File{Name: "query.sql", Title: "The whole SQL", Size: int64(len(sql)), Content: strings.NewReader(sql)}
			return a.share(ctx, to.Place, file, "")
		})
	})
	if err != nil {
		a.log.Warn("cannot attach long SQL", zap.String("channel", to.Place.Channel), zap.Error(err))
	}
}
