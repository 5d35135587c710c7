package bank

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"unicode/utf8"
)

// record is an example as a file gives it: in the form that the bank exports, or in that of
// FD-NL2SQL's seed_questions.json.
type record struct {
	Question      string
	SQL           string
	Decomposition []SubQuestion
	Origin        Origin
	State         State
	Terms         []Term

	SeedQuestion string                 `json:"original_question"`
	SeedSQL      string                 `json:"gt_sql"`
	SeedParts    map[string]SubQuestion `json:"decomposed_query"`
}

// UnmarshalJSON also takes a sub-question given as its text alone.
func (s *SubQuestion) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte(`"`)) {
		return json.Unmarshal(text, &s.Question)
	}
	type plain SubQuestion
	return json.Unmarshal(text, (*plain)(s))
}

// ParseJSON reads examples from JSON Lines or from one JSON list. It stores and checks nothing.
func ParseJSON(text []byte) ([]*Example, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	listed := bytes.HasPrefix(bytes.TrimSpace(text), []byte("["))
	if listed {
		_, _ = decoder.Token() // the bracket just seen
	}
	line := func(offset int64) int {
		return 1 + bytes.Count(text[:len(text)-len(bytes.TrimLeft(text[offset:], ", \t\r\n"))], []byte("\n"))
	}
	var examples []*Example
	for decoder.More() {
		var r record
		start := decoder.InputOffset()
		err := decoder.Decode(&r)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return nil, fmt.Errorf("in the example at line %d, %q cannot be a JSON %s", line(start), wrong.Field, wrong.Value)
		} else if err != nil {
			return nil, fmt.Errorf(`the example at line %d is not a JSON object; write each as {"question": "…", "sql": "…"}`, line(start))
		}
		examples = append(examples, r.example())
	}
	if listed {
		if _, err := decoder.Token(); err != nil {
			return nil, errors.New("its list has no closing bracket; the file may have been cut short")
		}
	}
	end := decoder.InputOffset()
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("line %d is not part of an example; give one list, or one object on each line", line(end))
	}
	return examples, nil
}

func (r record) example() *Example {
	e := &Example{
		Question: cmp.Or(r.Question, r.SeedQuestion), SQL: cmp.Or(r.SQL, r.SeedSQL),
		Decomposition: r.Decomposition, Origin: r.Origin, State: r.State, Terms: r.Terms,
	}
	numbered := func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) } // query_2 before query_10
	for _, name := range slices.SortedFunc(maps.Keys(r.SeedParts), numbered) {
		e.Decomposition = append(e.Decomposition, r.SeedParts[name])
	}
	e.Decomposition = slices.DeleteFunc(e.Decomposition, func(s SubQuestion) bool { return s.Question == "" })
	return e
}
