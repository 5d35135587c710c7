package profile

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"trialbot/internal/dataset"
	"trialbot/internal/notes"
)

// Hidden returns the columns that the notes hide, as dataset.Options takes them. n may be nil.
func Hidden(n *notes.Notes) map[string][]string {
	hidden := map[string][]string{}
	if n == nil {
		return hidden
	}
	for table, t := range n.Tables {
		for name, c := range t.Columns {
			if c.Hidden {
				hidden[table] = append(hidden[table], name)
			}
		}
	}
	return hidden
}

// checkNotes refuses a name that the data set lacks: a misspelt hidden column would stay readable.
func checkNotes(n *notes.Notes, schema []dataset.Table) error {
	var tables []string
	for _, t := range schema {
		tables = append(tables, t.Name)
	}
	noted := map[int]bool{}
	for _, name := range slices.Sorted(maps.Keys(n.Tables)) {
		i, err := find(name, tables, "table")
		if err == nil && noted[i] {
			err = fmt.Errorf("the table %q is described twice; keep one", name)
		}
		if err != nil {
			return fmt.Errorf("in the notes: %w", err)
		}
		if err := checkTable(n.Tables[name], schema[i]); err != nil {
			return fmt.Errorf("in the notes on %s: %w", name, err)
		}
		noted[i] = true
	}
	return nil
}

func checkTable(n notes.Table, t dataset.Table) error {
	var columns []string
	for _, c := range t.Columns {
		columns = append(columns, c.Name)
	}
	noted := map[int]bool{}
	for _, name := range slices.Sorted(maps.Keys(n.Columns)) {
		i, err := find(name, columns, "column")
		switch link := n.Columns[name].Link; {
		case err != nil:
			return err
		case noted[i]:
			return fmt.Errorf("the column %q is described twice; keep one", name)
		case n.Columns[name].Hidden && !t.Columns[i].Hidden:
			return fmt.Errorf("the column %q is hidden, but the data set was opened without hiding it", name)
		case link != "" && !validLink(link):
			return fmt.Errorf("the link of %q must be an https address with {} after its host, such as https://example.org/{}", name)
		}
		noted[i] = true
	}
	used := slices.Clone(n.Show)
	if n.Entity.Key != "" {
		used = append(used, n.Entity.Key)
	}
	for _, u := range n.Units {
		if u.Name == "" || u.Key == "" {
			return errors.New("a unit needs both a name and a key")
		}
		used = append(used, u.Key)
	}
	for _, name := range used {
		i, err := find(name, columns, "column")
		if err != nil {
			return err
		}
		if t.Columns[i].Hidden {
			return fmt.Errorf("the column %q is hidden, so it cannot be a key or be shown", name)
		}
	}
	return nil
}

func validLink(link string) bool {
	u, err := url.Parse(link)
	return err == nil && u.Scheme == "https" && u.Host != "" && !strings.Contains(u.Host, "{") && strings.Contains(link, "{}")
}

func find(name string, names []string, what string) (int, error) {
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
		return i, nil
	}
	if near := Nearest(name, names, 1); len(near) > 0 {
		return 0, fmt.Errorf("there is no %s %q; did you mean %q?", what, name, near[0])
	}
	return 0, fmt.Errorf("there is no %s %q; the first %ss are %q", what, name, what, names[:min(len(names), 8)])
}

// attach puts each note with its table or column.
func (p *Profile) attach(n *notes.Notes) {
	for name, note := range n.Tables {
		t := p.Table(name)
		if t == nil { // it could not be read
			continue
		}
		t.Note = note
		t.Note.Columns = maps.Clone(note.Columns)
		for name, note := range note.Columns {
			c := t.Column(name)
			if c == nil {
				delete(t.Note.Columns, name)
				continue
			}
			if c.Note = note; note.Link != "" {
				c.Link = note.Link
			}
		}
	}
}
