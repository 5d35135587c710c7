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
	// A phone shows two columns before it scrolls. In a wide list, the column after the linked id
	// (its name) goes under that id, which leaves room for the next.
	first := 0
	if len(t.Columns) > 3 && isLink(cellAt(t.Rows[0], 0)) {
		first = 1
	}
	b := slackapi.NewTableBlock("")
	var header []slackapi.TableCell
	for i := first; i < len(t.Columns); i++ {
		name, setting := t.Columns[i], columnSetting(t, i)
		if i == 1 && first == 1 {
			name, setting.Align = t.Columns[0]+"\n"+name, slackapi.ColumnAlignmentLeft
		}
		header = append(header, slackapi.NewTableRichTextCell(paragraph(words(orBlank(name), bold))))
		b.ColumnSettings = append(b.ColumnSettings, setting)
	}
	b.AddRow(header...)
	for _, row := range t.Rows {
		cells := []slackapi.TableCell{tableCell(cellAt(row, 0))}
		if under := cellAt(row, 1); first == 1 && under.Text != "" {
			cells[0] = slackapi.NewTableRichTextCell(paragraph(cellText(cellAt(row, 0)), words("\n", nil), cellText(under)))
		}
		for i := first + 1; i < len(t.Columns); i++ {
			cells = append(cells, tableCell(cellAt(row, i)))
		}
		b.AddRow(cells...)
	}
	return b
}

func tableCell(c present.Cell) slackapi.TableCell {
	if isLink(c) {
		return slackapi.NewTableRichTextCell(paragraph(cellText(c)))
	}
	return slackapi.NewTableRawTextCell(orBlank(c.Text))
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
