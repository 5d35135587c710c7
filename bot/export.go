package bot

import (
	"context"
	"io"
	"trialbot/internal/state"
	"trialbot/pipeline"
)

func (c *Conn) export(ctx context.Context, r request) (Response, error) { return Response{}, errGone }
func (c *Conn) sendFile(r request, f File, write func(context.Context, io.Writer) error) (Response, error) {
	return Response{}, errGone
}
func writeEvents(w io.Writer, e []state.Event) error { return nil }
func charted(a *pipeline.Answer) bool                { return false }
func (b *Bot) chart(x *exchange) (Reply, bool)       { return Reply{}, false }
