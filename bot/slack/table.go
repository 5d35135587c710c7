package slack

import (
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	slackapi "github.com/slack-go/slack"

	"trialbot/bot"
	"trialbot/pipeline/present"
)

// A column with a longer cell wraps.
const narrowCell = 24

func table(t *bot.Table) block {
	b := slackapi.NewTableBlock("")
	header := make([]slackapi.TableCell, len(t.Columns))
	b.ColumnSettings = make([]slackapi.ColumnSetting, len(t.Columns))
	for i, name := range t.Columns {
		header[i] = slackapi.NewTableRichTextCell(paragraph(words(orBlank(name), bold)))
		b.ColumnSettings[i] = columnSetting(t, i)
	}
	b.AddRow(header...)
	for _, row := range t.Rows {
		cells := make([]slackapi.TableCell, len(t.Columns))
		for i := range cells {
			if c := cellAt(row, i); isLink(c) {
				cells[i] = slackapi.NewTableRichTextCell(paragraph(cellText(c)))
			} else {
				cells[i] = slackapi.NewTableRawTextCell(orBlank(c.Text))
			}
		}
		b.AddRow(cells...)
	}
	return b
}

// columnSetting wraps long text, and aligns numbers other than the first column's, which are labels.
func columnSetting(t *bot.Table, column int) slackapi.ColumnSetting {
	setting := slackapi.ColumnSetting{Align: slackapi.ColumnAlignmentRight}
	for _, row := range t.Rows {
		c := cellAt(row, column)
		if _, err := strconv.ParseFloat(strings.ReplaceAll(c.Text, ",", ""), 64); column == 0 || c.Link != "" || err != nil && c.Text != "" {
			setting.Align = slackapi.ColumnAlignmentLeft
		}
		setting.IsWrapped = setting.IsWrapped || utf8.RuneCountInString(c.Text) > narrowCell
	}
	return setting
}

// rowList shows a table where there can be none: its header, then an item for each row.
func rowList(t *bot.Table) []slackapi.RichTextElement {
	const between = " · "
	var items []slackapi.RichTextElement
	for _, row := range t.Rows {
		var cells []inline
		for i := range t.Columns {
			cells = append(cells, words(between, nil), cellText(cellAt(row, i)))
		}
		items = append(items, paragraph(cells[1:]...))
	}
	header := words(orBlank(strings.Join(t.Columns, between)), &slackapi.RichTextSectionTextStyle{Italic: true})
	return []slackapi.RichTextElement{paragraph(header), slackapi.NewRichTextList(slackapi.RTEListBullet, 0, items...)}
}

func cellAt(row []present.Cell, i int) present.Cell {
	if i < len(row) {
		return row[i]
	}
	return present.Cell{}
}

func isLink(c present.Cell) bool {
	if !strings.HasPrefix(c.Link, "https://") || len(c.Link) > 3000 {
		return false
	}
	u, err := url.Parse(c.Link)
	return err == nil && u.Host != ""
}

func cellText(c present.Cell) inline {
	if isLink(c) {
		return slackapi.NewRichTextSectionLinkElement(c.Link, orBlank(c.Text), nil)
	}
	return words(orBlank(c.Text), nil)
}
