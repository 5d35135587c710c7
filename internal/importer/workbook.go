package importer

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/xuri/excelize/v2"
)

// The library finds merged cells only by loading the whole sheet, so larger files go without.
const mergesUpTo = 4 << 20

func withWorkbook(path string, use func(*excelize.File) error) error {
	book, err := excelize.OpenFile(path, excelize.Options{UnzipSizeLimit: maxFileSize})
	if err != nil {
		return fmt.Errorf("cannot read the workbook (%w); save it again as XLSX with no password, or as CSV", err)
	}
	return errors.Join(use(book), book.Close())
}

// openWorkbook returns the named sheet, or else every visible one.
func openWorkbook(path, only string) (sources []*source, err error) {
	err = withWorkbook(path, func(book *excelize.File) error {
		for _, sheet := range book.GetSheetList() {
			if visible, _ := book.GetSheetVisible(sheet); strings.EqualFold(sheet, only) || only == "" && visible {
				s := &source{path: path, sheet: sheet, ragged: true}
				formulas := sync.OnceValue(func() error { return checkFormulas(path, sheet) })
				s.records = func(yield func(int, []string) error) error {
					if err := formulas(); err != nil {
						return err
					}
					return withWorkbook(path, func(book *excelize.File) error { return s.readSheet(book, yield) })
				}
				sources = append(sources, s)
			}
		}
		if sources == nil {
			return fmt.Errorf("there is no sheet %q; give --sheet one of %q", only, book.GetSheetList())
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return sources, nil
}

// readSheet reads each row both as stored and as shown, since only the two together tell a date
// from a number.
func (s *source) readSheet(book *excelize.File, yield func(int, []string) error) error {
	stored, err1 := book.Rows(s.sheet)
	shown, err2 := book.Rows(s.sheet)
	props, err3 := book.GetWorkbookProps()
	merges, err4 := s.merges(book)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return err
	}
	defer stored.Close()
	defer shown.Close()
	for line := 1; stored.Next() && shown.Next(); line++ {
		cells, err1 := stored.Columns(excelize.Options{RawCellValue: true})
		texts, err2 := shown.Columns(excelize.Options{})
		if err := errors.Join(err1, err2); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
		for i := range min(len(cells), len(texts)) {
			cells[i] = cellText(cells[i], texts[i], props.Date1904 != nil && *props.Date1904)
		}
		for i := range merges {
			cells = merges[i].fill(line, cells)
		}
		if err := yield(line, cells); err != nil {
			return err
		}
	}
	return errors.Join(stored.Error(), shown.Error())
}

// merge is a cell that spans rows. Its value belongs to each of them.
type merge struct {
	column, first, last int
	value               string
}

func (s *source) merges(book *excelize.File) (merges []merge, err error) {
	if info, err := os.Stat(s.path); err != nil || info.Size() > mergesUpTo {
		s.warn = []string{"in a workbook over 4 MiB, a merged cell fills only its first row"}
		return nil, err
	}
	areas, err := book.GetMergeCells(s.sheet, true)
	for _, area := range areas {
		column, first, _ := excelize.CellNameToCoordinates(area.GetStartAxis())
		if _, last, _ := excelize.CellNameToCoordinates(area.GetEndAxis()); column > 0 && last > first {
			merges = append(merges, merge{column: column - 1, first: first, last: last})
		}
	}
	return merges, err
}

func (m *merge) fill(line int, cells []string) []string {
	if line == m.first && m.column < len(cells) {
		m.value = cells[m.column]
	} else if line > m.first && line <= m.last && slices.ContainsFunc(cells, isFilled) {
		cells = append(cells, make([]string, max(m.column+1-len(cells), 0))...)
		cells[m.column] = m.value
	}
	return cells
}

var (
	shownAsMonth = regexp.MustCompile(`^(\pL{3,}[- ]\d+|\d{4}[-/]\d\d?|\d\d?[-/]\d{4})$`)
	shownAsDate  = regexp.MustCompile(`(?i)\d[-/]\d|\d\.\d+\.\d|\d年|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)
	shownPadded  = regexp.MustCompile(`^0\d+$`)
)

func cellText(stored, shown string, from1904 bool) string {
	x, err := strconv.ParseFloat(stored, 64)
	if err != nil || stored == shown {
		return stored
	}
	rounded := func(x float64) string { // to Excel's 15 digits
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 15, 64), 64)
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	switch {
	case shown == "TRUE" || shown == "FALSE" || shownPadded.MatchString(shown):
		return shown
	case strings.HasSuffix(shown, "%"):
		return rounded(x*100) + "%"
	case shownAsDate.MatchString(shown):
		t, err := excelize.ExcelDateToTime(x, from1904)
		if err != nil || t.Year() > 9999 {
			return shown
		}
		if t.Day() == 1 && shownAsMonth.MatchString(shown) {
			return t.Format("2006-01")
		}
		return strings.TrimSuffix(t.Round(time.Second).Format(time.DateTime), " 00:00:00")
	case strings.Contains(shown, ":"):
		return shown
	}
	return rounded(x)
}
