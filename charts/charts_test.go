package charts_test

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trialbot/charts"
)

func data(grouped bool, columns string, n int, row func(i int64) []any) charts.Data {
	d := charts.Data{Title: "How many trials are there?", Unit: "trials", Columns: strings.Split(columns, ","), Grouped: grouped}
	for i := range int64(n) {
		d.Rows = append(d.Rows, row(i))
	}
	return d
}

var cases = []struct {
	name      string
	data      charts.Data
	byDefault bool
	alt       string
}{
	{"many", data(true, "trials,Disease", 200, func(i int64) []any {
		if i == 198 {
			return []any{i, nil}
		}
		return []any{i, fmt.Sprint(i, strings.Repeat(" long label", int(i%9)))}
	}), true, "Bar chart of trials by Disease; the largest 20 of 200. 199 long label: 199; (blank): 198;"},
	{"years", data(true, "trials,Year", 12, func(i int64) []any { return []any{i * 7 % 11, 2024 - i - i/8} }), true, "Line chart of trials by Year. 2012: 0; 2013: 4;"},
	{"grouped", data(true, "Disease,Phase,trials", 11, func(i int64) []any { return []any{fmt.Sprint("D", i/3), fmt.Sprint("Phase ", i%3+1), i - 2} }), true, "Bar chart of trials by Disease and Phase. D2: Phase 1 4, Phase 2 5, Phase 3 6; D3: Phase 1 7, Phase 2 8, Phase 3 –;"},
	{"spread", data(false, "Enrolment", 100, func(i int64) []any { return []any{i * i} }), true, "Histogram of values by Enrolment. 0 to under 1,000: 32;"},
	{"figure", data(false, "trials", 1, func(int64) []any { return []any{int64(1234)} }), false, "Figure of trials. trials: 1,234."},
	{"list", data(false, "Trial,Phase", 12, func(i int64) []any { return []any{fmt.Sprint("T", i/2), fmt.Sprint("Phase ", i/8+1)} }), false, "Bar chart of trials by Phase. Phase 1: 4; Phase 2: 2."},
}

// Set CHARTS_DIR to keep the pictures.
func TestShapeChoosesTheChart(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if chart, err := charts.Default(c.data); err != nil || (chart != nil) != c.byDefault || charts.Suits(c.data) != c.byDefault {
				t.Errorf("by default: chart %v, error %v", chart != nil, err)
			}
			chart, err := charts.Requested(c.data)
			if err != nil || chart == nil {
				t.Fatalf("no chart: %v", err)
			}
			if _, err := png.Decode(bytes.NewReader(chart.PNG)); err != nil || !strings.HasPrefix(chart.Alt, c.alt) {
				t.Errorf("alt text %q, error %v", chart.Alt, err)
			}
			if dir := os.Getenv("CHARTS_DIR"); dir != "" {
				_ = os.WriteFile(filepath.Join(dir, c.name+".png"), chart.PNG, 0o600)
			}
		})
	}
}

func BenchmarkChart(b *testing.B) {
	for _, c := range cases {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := charts.Requested(c.data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
