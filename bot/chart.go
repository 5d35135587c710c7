package bot

import (
	"go.uber.org/zap"

	"trialbot/charts"
	"trialbot/pipeline"
)

// ChartData is what package charts needs to know of an answer that has a result.
func ChartData(a *pipeline.Answer) charts.Data {
	return charts.Data{
		Title: a.Question, Columns: a.View.Labels, Rows: a.Result.Rows, Total: a.Result.Total,
		Grouped: a.View.Grouped, Overlap: a.View.Overlap, Unit: a.View.Table.Unit,
	}
}

// charted reports whether a chart follows a.
func charted(a *pipeline.Answer) bool {
	return a.Result != nil && (a.Chart || charts.Suits(ChartData(a)))
}

// chart returns the message with x's chart, if it has one.
func (b *Bot) chart(x *exchange) (Reply, bool) {
	a := &x.answer.Answer
	if !charted(a) || x.struck() {
		return Reply{}, false
	}
	var drawn *charts.Chart
	err := guarded(func() (err error) {
		drawn, err = charts.Requested(ChartData(a))
		return err
	})
	if err != nil {
		b.log.Error("cannot draw a chart", zap.Int64("question", x.ID), zap.Error(err))
	}
	if drawn == nil {
		return plain("I could not chart that.", "Ask for a breakdown: “by” and the name of a column."), a.Chart
	}
	return Reply{Headline: Shorten(drawn.Title, 150), Image: &Image{PNG: drawn.PNG, Alt: drawn.Alt}}, true
}
