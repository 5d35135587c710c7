package pipeline

import (
	"cmp"
	"context"

	"trialbot/internal/export"
	"trialbot/pipeline/present"
)

// Rows streams what a saved file of an answer holds: the entities behind a figure such as a count,
// or else the whole result.
func (p *Pipeline) Rows(ctx context.Context, sql string, view present.View) export.Source {
	return func(header func([]string) error, row func([]any) error) (int, error) {
		return p.Data.Stream(ctx, cmp.Or(view.ListSQL, sql), header, row)
	}
}
