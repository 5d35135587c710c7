// Package importer loads CSV, TSV, XLSX and ClinicalTrials.gov JSON files into a SQLite file.
//
// Each file is streamed twice: once to check it and learn its columns' types, and once to load it.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Options settle what a file leaves open.
type Options struct {
	Table   string // put every file in this one table
	Sheet   string // read only this sheet of a workbook
	Dates   string // "dmy" or "mdy"
	Decimal string // "point" or "comma"
	// Progress, if set, is told now and then how many rows of a table are done. Total is 0 during
	// the first pass.
	Progress func(table string, done, total int)
}

// Table reports on one imported table.
type Table struct {
	Name     string
	Rows     int
	Columns  int
	Replaced bool
	Remarks  []string // what was left out, renamed or assumed

	sources []*source
	columns []*column
}

const progressEvery = 10_000

// Import loads the files into the SQLite file at dbPath, replacing tables of the same names and
// keeping the others. After an error that file is as it was.
func Import(ctx context.Context, dbPath string, files []string, o Options) ([]*Table, error) {
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	var tables []*Table
	for _, path := range files {
		found, err := survey(ctx, path, o, tables)
		if err != nil {
			return nil, err
		}
		tables = found
	}
	for _, t := range tables {
		remarks, err := settle(t.columns, o, slices.ContainsFunc(t.sources, func(s *source) bool { return s.semicolon }))
		if err != nil {
			return nil, err
		}
		missing := 0
		for _, c := range t.columns {
			missing += c.missing
		}
		if t.Remarks = append(t.Remarks, remarks...); missing > 0 {
			t.Remarks = append(t.Remarks, fmt.Sprintf("cells such as NA or N/A, stored as blank: %d", missing))
		}
	}
	return tables, replace(ctx, dbPath, tables, o)
}

// survey makes the first pass over a file, and returns tables with the file's own added.
func survey(ctx context.Context, path string, o Options, tables []*Table) ([]*Table, error) {
	sources, err := open(path, o.Sheet)
	if err != nil {
		return nil, err
	}
	if len(sources) > 1 {
		if sources, err = sheetsWithTables(sources); err != nil {
			return nil, err
		}
	}
	for _, s := range sources {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		if len(sources) > 1 {
			name = s.sheet
		}
		name = cmp.Or(o.Table, tableName(name))
		i := slices.IndexFunc(tables, func(t *Table) bool { return t.Name == name || s.registry && t.sources[0].registry })
		if i < 0 {
			i, tables = len(tables), append(tables, &Table{Name: name})
		} else if o.Table == "" && !s.registry {
			return nil, fmt.Errorf("%s and %s would both be the table %s; rename one, or join them with --table", tables[i].sources[0], s, name)
		}
		if err := tables[i].survey(ctx, s, o); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// sheetsWithTables passes over empty sheets and those with one column of notes.
func sheetsWithTables(sheets []*source) (found []*source, err error) {
	enough := errors.New("a row was found")
	for _, s := range sheets {
		width := 0
		_, err := s.read(func(names []string) error { width = len(names); return nil }, func(int, []string) error { return enough })
		if !errors.Is(err, enough) && !errors.Is(err, errNoTable) {
			return nil, fmt.Errorf("%w, or choose a sheet with --sheet", err)
		}
		if errors.Is(err, enough) && width > 1 {
			found = append(found, s)
		}
	}
	if found == nil {
		return sheets[:1], nil
	}
	return found, nil
}

// A browser adds " (1)" to a second download, which is meant to replace the first.
var notInName = regexp.MustCompile(` \(\d+\)$|^sqlite_|[^\pL\pN]+`)

func tableName(name string) string {
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "_"), "_"), "data")
}

func (t *Table) survey(ctx context.Context, s *source, o Options) error {
	remarks, err := s.read(func(names []string) error {
		if t.columns == nil {
			verbatim := isRegistry(names)
			for _, name := range names {
				t.columns = append(t.columns, &column{name: name, verbatim: verbatim, keepNA: keepsNA(name), serials: namesDate.MatchString(name)})
			}
		} else if !slices.EqualFunc(t.columns, names, func(c *column, name string) bool { return c.name == name }) {
			return fmt.Errorf("its columns differ from those of %s; give both the same header, or import them as two tables", t.sources[0])
		}
		return nil
	}, func(line int, cells []string) error {
		for i, c := range t.columns {
			c.observe(s, line, cells[i])
		}
		if t.Rows++; t.Rows%progressEvery == 0 {
			o.Progress(t.Name, t.Rows, 0)
		}
		return ctx.Err()
	})
	if s.registry { // only the last page can say whether more are to come
		t.Remarks = nil
	}
	t.sources, t.Remarks = append(t.sources, s), append(t.Remarks, remarks...)
	return err
}
