package bank

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseJSONReadsEachForm(t *testing.T) {
	want := []*Example{{Question: "q", SQL: "s", Decomposition: []SubQuestion{{Question: "a"}, {Question: "b"}}}, {Question: "r"}}
	for _, text := range []string{
		`{"question": "q", "sql": "s", "decomposition": ["a", {"question": "b"}]}` + "\r\n\r\n" + `{"id": "x", "Question": "r", "sql": null}`,
		` [{"original_question": "q", "gt_sql": "s", "decomposed_query": {"query_10": {"question": "b"}, "query_2": {"question": "a"}}},
		   {"original_question": "r"}] `,
	} {
		got, err := ParseJSON([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", text, err, diff)
		}
	}
}

func TestParseJSONNamesTheFault(t *testing.T) {
	const good = `{"question": "q", "sql": "s"}`
	for text, want := range map[string]string{
		good + "\n\n{\"question\": \"q":      "line 3 is not a JSON object",
		good + "\n" + `{"question": 7}`:      `line 2, "Question" cannot be a JSON number`,
		good + "\n]\n" + good:                "line 2 is not part",
		"[" + good + "]\n[" + good + "]":     "line 2 is not part",
		"[" + good:                           "cut short",
		"question,sql":                       "line 1",
		"{\"question\": \"caf\xe9 trials\"}": "UTF-8",
	} {
		if _, err := ParseJSON([]byte(text)); err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(want)) {
			t.Errorf("%q gave %v, not %q", text, err, want)
		}
	}
}
