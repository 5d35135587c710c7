package bot

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"trialbot/internal/profile"
	"trialbot/pipeline/present"
)

// schema describes the data set, a table or a column. Hidden columns are not in the profile.
func (c *Conn) schema(_ context.Context, r request) (Response, error) {
	p, release := c.bot.Pipeline()
	defer release()
	name, tables := strings.Join(r.args, " "), p.Profile.Tables
	if t := p.Profile.Table(name); t != nil {
		return describeTable(t, ""), nil
	}
	if name == "" && len(tables) == 1 {
		return describeTable(tables[0], p.Profile.About), nil
	}
	var all []string
	for _, t := range tables {
		for _, column := range t.Columns {
			if strings.EqualFold(name, column.Name) || strings.EqualFold(name, column.Label()) || strings.EqualFold(name, t.Name+"."+column.Name) {
				return describeColumn(column), nil
			}
		}
		all = append(all, fmt.Sprintf("%s: %s, %s", t.Name, count(t.Rows, "row"), count(len(t.Columns), "column")))
	}
	if name != "" {
		return notice("No table or column is called “"+Shorten(name, 60)+"”.", "/trialbot schema lists them."), nil
	}
	return notice(count(len(tables), "table"), append(all, "/trialbot schema TABLE lists a table's columns.")...), nil
}

func describeTable(t *profile.Table, about string) Response {
	intro := lines(about)
	if t.Note.Row != "" {
		intro = append(intro, "One row: "+t.Note.Row)
	}
	columns := Section{Title: "Columns"}
	for _, column := range t.Columns {
		line := column.Label()
		if column.Note.Means != "" {
			line += ": " + column.Note.Means
		}
		columns.Lines = append(columns.Lines, line)
	}
	intro = append(intro, "/trialbot schema COLUMN shows a column's values.")
	return Response{Notice: &Reply{Headline: t.Name + ": " + count(t.Rows, "row"), Sections: []Section{{Lines: intro}, columns}}}
}

func describeColumn(column *profile.Column) Response {
	s := Section{Lines: append(lines(column.Note.Means), count(column.Distinct, "different value")+", "+count(column.Blank, "blank row"))}
	if len(column.Values) > 0 {
		s.Table = &Table{Columns: []string{"Value", "Rows"}, Total: column.Distinct, Unit: "values"}
		for _, v := range first(column.Values, 25) {
			s.Table.add(v.Text, strconv.Itoa(v.Rows))
		}
	}
	return Response{Notice: &Reply{Headline: column.Table.Name + "." + column.Name, Sections: []Section{s}}}
}

func (t *Table) add(texts ...string) {
	row := make([]present.Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	t.Rows = append(t.Rows, row)
	t.Total = max(t.Total, len(t.Rows))
}
