package importer

import (
	"fmt"
	"regexp"
	"slices"
)

var year = regexp.MustCompile(`^(19|20)\d\d$`)

// reconsider tells a title from a header with most of its names missing. rows[at] is the first full
// row; it returns the place of the header, which is that row or the one above.
func (t *tableReader) reconsider(rows []record, at int) (int, error) {
	if at == 0 {
		return at, nil
	}
	above, full, below := rows[at-1], rows[at], rows[at+1:]
	if above.line+1 < full.line || !t.ragged && len(above.cells) < len(full.cells) {
		return at, nil
	}
	if len(below) > 1 && joinHeaders(full.cells, below[0].cells) != nil {
		return at, nil
	}
	data, header := resembles(full.cells, below)
	names := filled(above.cells) > 1 && !slices.ContainsFunc(above.cells, isValue)
	switch {
	case header || !data && !names:
		return at, nil
	case data && names && (at == 1 || filled(rows[at-2].cells) == 1):
		return at - 1, nil
	}
	return 0, fmt.Errorf("line %d may be a title or a header with names missing; name every column, or put an empty line under the title", above.line)
}

// resembles reports whether a row has a cell like those below it, and whether it has a name over
// nothing but values. A year is no sign of either, as it often names a column.
func resembles(row []string, below []record) (data, header bool) {
	var plain column
	for i, cell := range row {
		if cell = plain.clean(cell); cell == "" || year.MatchString(cell) {
			continue
		}
		var under []string
		for _, r := range below {
			if i < len(r.cells) && plain.clean(r.cells[i]) != "" && !slices.Equal(r.cells, row) {
				under = append(under, plain.clean(r.cells[i]))
			}
		}
		if isValue(cell) || slices.Contains(under, cell) {
			data = true
		} else if len(under) > 0 && !slices.ContainsFunc(under, func(c string) bool { return !isValue(c) }) {
			header = true
		}
	}
	return data, header && !data
}

// isValue reports whether a cell is a number or a date, in either convention.
func isValue(cell string) bool {
	return readNumber(cell, decimalPoint) != nil || readNumber(cell, decimalComma) != nil ||
		readDate(cell, monthFirst) != "" || readDate(cell, dayFirst) != ""
}
