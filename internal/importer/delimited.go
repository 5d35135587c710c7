package importer

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
)

const maxRowSize = 16 << 20 // also stops an unclosed quote from filling the memory

var separatorHint = regexp.MustCompile(`^"?sep=([,;\t|])"?\r?\n`) // a first line that Excel understands

func openDelimited(path string) (*source, error) {
	var start []byte
	err := withText(path, func(r io.Reader) (err error) {
		start, err = io.ReadAll(io.LimitReader(r, 1<<20))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the file: %w", err)
	}
	separator, hint := findSeparator(start), separatorHint.FindSubmatch(start)
	if hint != nil {
		separator = rune(hint[1][0])
	}
	if bytes.ContainsRune(start, '\r') && !bytes.ContainsRune(start, '\n') {
		return nil, fmt.Errorf("%s: line 1 ends in a lone carriage return; save the file as \"CSV UTF-8\" or XLSX", path)
	}
	return &source{path: path, semicolon: separator == ';', records: func(yield func(int, []string) error) error {
		return withText(path, func(r io.Reader) error {
			return readDelimited(r, separator, func(line int, cells []string) error {
				if hint != nil && line == 1 {
					return nil
				}
				return yield(line, cells)
			})
		})
	}}, nil
}

func newReader(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(bufio.NewReaderSize(r, 64<<10))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// findSeparator picks the separator that gives the most rows one width, and then the most columns.
func findSeparator(start []byte) rune {
	best, bestScore := ',', 0
	for _, separator := range ",\t;|" {
		reader, widths := newReader(bytes.NewReader(start), separator), map[int]int{}
		for range 2 * headerReach {
			if cells, err := reader.Read(); err == nil {
				widths[len(cells)]++
			}
		}
		for width, rows := range widths {
			if score := rows*maxColumns + width; width > 1 && rows >= widths[1] && score > bestScore {
				best, bestScore = separator, score
			}
		}
	}
	return best
}

func readDelimited(r io.Reader, separator rune, yield func(int, []string) error) error {
	limited := &io.LimitedReader{R: r}
	reader := newReader(limited, separator)
	for line := 0; ; {
		limited.N = maxRowSize
		cells, err := reader.Read()
		var broken *csv.ParseError
		switch {
		case limited.N == 0:
			return fmt.Errorf("the row after line %d is longer than 16 MiB; look there for a quote that is not closed", line)
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &broken):
			return fmt.Errorf("line %d has a stray or unclosed quote; put quotes around the whole cell and double those inside it", broken.StartLine)
		case err != nil:
			return err
		}
		line, _ = reader.FieldPos(0)
		if err := yield(line, cells); err != nil {
			return err
		}
	}
}
