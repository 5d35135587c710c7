package bottest

import (
	"strings"

	"trialbot/bot"
)

// Text is all that a person reads in r, but for its buttons.
func Text(r bot.Reply) string {
	lines := []string{r.Headline}
	for _, s := range r.Sections {
		lines = append(append(lines, s.Title), s.Lines...)
		if s.Table != nil {
			lines = append(lines, s.Table.Columns...)
			for _, row := range s.Table.Rows {
				for _, cell := range row {
					lines = append(lines, cell.Text)
				}
			}
			lines = append(lines, s.Table.Caption())
		}
		for _, f := range s.Findings {
			lines = append(lines, f.Label, f.Text)
		}
		lines = append(lines, s.Code)
	}
	return strings.Join(append(lines, r.Footer), "\n")
}

// FormOf is f as a platform with no limits shows it.
func FormOf(f *bot.Form) *Form {
	lines := []string{Text(bot.Reply{Headline: f.Title, Sections: f.Sections, Footer: f.Submit})}
	values := map[string][]string{}
	for _, field := range f.Fields {
		lines = append(lines, field.Label, field.Hint, field.Error)
		if len(field.Options) == 0 {
			values[field.Name] = []string{field.Value}
		}
		for _, option := range field.Options {
			if lines = append(lines, option.Label); option.Chosen {
				values[field.Name] = append(values[field.Name], option.Value)
			}
		}
	}
	return &Form{Text: strings.Join(lines, "\n"), Values: values}
}
