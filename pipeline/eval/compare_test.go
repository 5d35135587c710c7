package eval

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"trialbot/internal/dataset"
	"trialbot/pipeline"
)

// result reads "a b/1 2/3 4": the header, and then the rows.
func result(text string) *dataset.Result {
	lines := strings.Split(text, "/")
	r := &dataset.Result{Columns: strings.Fields(lines[0])}
	for _, line := range lines[1:] {
		var row []any
		for _, cell := range strings.Fields(line) {
			row = append(row, cell)
		}
		r.Rows = append(r.Rows, row)
	}
	return r
}

func TestVerdicts(t *testing.T) {
	list := expected{Case: Case{SQL: "SELECT id"}, must: tableOf(result("id/a/b")), may: tableOf(result("id/a/b/c"))}
	count := expected{Case: Case{SQL: "SELECT COUNT(*)"}, must: tableOf(result("n/2")), may: tableOf(result("n/2"))}
	for _, c := range []struct {
		want   Verdict
		of     expected
		status pipeline.Status
		rows   string
	}{
		{Right, list, pipeline.Answered, "year trial/1 B/2 A/3 A"},
		{Right, list, pipeline.Answered, "id/a/b/c"},
		{Wrong, list, pipeline.Answered, "id/a/c"},
		{Wrong, list, pipeline.Answered, "id/a/b/d"},
		{Wrong, list, pipeline.Answered, "id"},
		{Wrong, list, pipeline.Answered, strings.Repeat("c ", 13) + "/" + strings.Repeat("a ", 13) + "/" + strings.Repeat("b ", 13)},
		{Passed, list, pipeline.Clarify, ""},
		{Wrong, list, pipeline.Failed, ""},
		{Right, count, pipeline.Answered, "trials rows/2.0 5"},
		{Wrong, count, pipeline.Answered, "rows trials/5 2"},
		{Right, expected{}, pipeline.Declined, ""},
		{Wrong, expected{}, pipeline.Answered, "id"},
	} {
		if got := c.of.judge(&pipeline.Answer{Status: c.status, Result: result(c.rows)}); got != c.want {
			t.Errorf("%s %q for %q is %s, want %s", c.status, c.rows, c.of.SQL, got, c.want)
		}
	}
}

func TestThePapersMeasures(t *testing.T) {
	want := tableOf(result("id year/a 1/a 1/b 2"))
	for got, c := range map[string]struct {
		match bool
		f1    float64
	}{
		"when other trial/2 x b/1 y a/1 z a": {true, 1},
		"id year/a 1/b 2":                    {false, 0.8}, // a multiset, not a set
		"id/a/a/b":                           {false, 0.5},
		"id year/a 9/b 2/c 1/d 7":            {false, 2 * 2.0 / 7},
		"id year":                            {false, 0},
	} {
		if match, f1 := measures(tableOf(result(got)), want); match != c.match || math.Abs(f1-c.f1) > 1e-9 {
			t.Errorf("%q: %v and %v, want %+v", got, match, f1, c)
		}
	}
}

func TestAssignFindsTheBestPairing(t *testing.T) {
	var best func(gain [][]float64, taken []int) float64
	best = func(gain [][]float64, taken []int) float64 {
		if len(gain) == 0 {
			return 0
		}
		most := best(gain[1:], taken)
		for c, g := range gain[0] {
			if !slices.Contains(taken, c) {
				most = max(most, g+best(gain[1:], append(taken, c)))
			}
		}
		return most
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		gain, columns := make([][]float64, 1+random.IntN(5)), 1+random.IntN(5)
		for r := range gain {
			for range columns {
				gain[r] = append(gain[r], float64(random.IntN(5)))
			}
		}
		total := 0.0
		for r, c := range assign(gain) {
			if c >= 0 {
				total += gain[r][c]
			}
		}
		if want := best(gain, nil); total != want {
			t.Fatalf("%v: %v, want %v", gain, total, want)
		}
	}
}

func TestABadCaseIsNamedByItsLine(t *testing.T) {
	good := `{"id": 7, "question": "q", "sql": null}` + "\r\n\n"
	if cases, err := Read(strings.NewReader(good)); err != nil || len(cases) != 1 || cases[0].SQL != "" {
		t.Errorf("%+v, %v", cases, err)
	}
	for _, bad := range []string{`{"question": "q"}`, `{"sql": "SELECT 1"}`, `question,sql`, `[]`} {
		if _, err := Read(strings.NewReader(good + bad)); err == nil || !strings.Contains(err.Error(), "line 3") {
			t.Errorf("%s gave %v", bad, err)
		}
	}
}
