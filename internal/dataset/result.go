// Package dataset runs SQL on a SQLite file that it can only read, within hard limits.
//
// Queries run in child processes of the same binary, since killing one is the only deadline that
// SQLite cannot outlast. Importing this package is all that a program or a test needs for that.
package dataset

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"trialbot/internal/sqltext"
)

// Result holds a query's rows as stored: each cell is nil, int64, float64, string or []byte.
// A round trip through JSON keeps every cell's type and bytes.
type Result struct {
	Columns []string
	Rows    [][]any
	Total   int // the true number of rows, more than len(Rows) when the result was cut
}

// Cut reports whether rows were left out for the limit on a result's size.
func (r *Result) Cut() bool { return r.Total > len(r.Rows) }

// Text is a cell in text form: "" for NULL, and "2.0" for a real that is whole, as in SQLite.
func Text(cell any) string {
	switch v := cell.(type) {
	case string:
		return v
	case []byte:
		return string(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		text := sqltext.Number(v)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	}
	return ""
}

type storedResult struct {
	Columns []string
	Rows    [][]any
	Total   int
}

// storedBytes is a cell that a JSON string cannot hold: a blob, or text that is not UTF-8.
type storedBytes struct {
	Bytes []byte `json:"bytes"`
	Text  bool   `json:"text,omitempty"`
}

// MarshalJSON writes reals with a point or an exponent, so that they stay apart from integers.
func (r Result) MarshalJSON() ([]byte, error) {
	stored := storedResult{r.Columns, make([][]any, len(r.Rows)), r.Total}
	for i, row := range r.Rows {
		stored.Rows[i] = make([]any, len(row))
		for j, cell := range row {
			switch v := cell.(type) {
			case float64:
				cell = json.Number(Text(v))
			case []byte:
				cell = storedBytes{Bytes: v}
			case string:
				if !utf8.ValidString(v) {
					cell = storedBytes{Bytes: []byte(v), Text: true}
				}
			}
			stored.Rows[i][j] = cell
		}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (r *Result) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var stored storedResult
	err := decoder.Decode(&stored)
	if err != nil {
		return err
	}
	for _, row := range stored.Rows {
		for j := range row {
			if row[j], err = restore(row[j]); err != nil {
				return err
			}
		}
	}
	if len(stored.Rows) == 0 {
		stored.Rows = nil
	}
	*r = Result(stored)
	return nil
}

func restore(cell any) (any, error) {
	switch v := cell.(type) {
	case nil, string:
		return v, nil
	case json.Number:
		if !strings.ContainsAny(string(v), ".eE") {
			return v.Int64()
		}
		x, err := v.Float64()
		if math.IsInf(x, 0) {
			return x, nil
		}
		return x, err
	case map[string]any:
		encoded, _ := v["bytes"].(string)
		raw, err := base64.StdEncoding.DecodeString(encoded)
		if v["text"] == true {
			return string(raw), err
		}
		return raw, err
	}
	return nil, fmt.Errorf("a stored cell cannot be a %T", cell)
}
