package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is far more than a question with its thread, or a query, may take.
const maxLine = 1 << 20

// input opens a file named on the command line, where "-" is standard input.
func (con console) input(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(con.in), nil
	}
	return os.Open(name)
}

// printJSON writes v on one line.
func printJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// batch reads the JSON Lines of the file name and writes what do returns for each, in order and as
// soon as it is known. do gets the line's id as it was written, and either its item or the reason
// why it could not be read, which do reports in its own format. Blank lines are passed over.
func batch[Item any](ctx context.Context, con console, name string, do func(id json.RawMessage, item Item, err error) any) error {
	file, err := con.input(name)
	if err != nil {
		return fmt.Errorf("cannot read the batch: %w; check --batch", err)
	}
	defer file.Close()
	lines := bufio.NewReaderSize(decodedText(file), maxLine)
	for number := 1; ctx.Err() == nil; number++ {
		line, cut, err := lines.ReadLine()
		for more := cut; more && err == nil; {
			_, more, err = lines.ReadLine()
		}
		switch {
		case errors.Is(err, io.EOF) && !cut:
			return nil
		case err != nil && !errors.Is(err, io.EOF):
			return fmt.Errorf("cannot read the batch: %w; check --batch", err)
		case !cut && len(bytes.TrimSpace(line)) == 0:
			continue
		}
		var head struct{ ID json.RawMessage }
		var item Item
		if cut {
			err = fmt.Errorf("line %d is longer than 1 MiB", number)
		} else if err = json.Unmarshal(line, &head); err == nil {
			err = json.Unmarshal(line, &item)
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			err = fmt.Errorf("line %d: %q cannot be a JSON %s", number, wrong.Field, wrong.Value)
		} else if err != nil && !cut {
			err = fmt.Errorf("line %d is not a JSON object; write one object on each line", number)
		}
		if err := printJSON(con.out, do(head.ID, item, err)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// decodedText reads UTF-8, or what a byte order mark announces, as Windows shells write it.
func decodedText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
