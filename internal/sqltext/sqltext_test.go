package sqltext_test

import (
	"math"
	"testing"

	"trialbot/internal/dataset"
	"trialbot/internal/dataset/datasettest"
	"trialbot/internal/sqltext"
)

func TestSQLiteReadsBackWhatWasWritten(t *testing.T) {
	db := datasettest.Open(t, datasettest.File(t, ""), dataset.Options{})
	one := func(sql string) (string, any) {
		t.Helper()
		r, err := db.Query(t.Context(), sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		return r.Columns[0], r.Rows[0][0]
	}
	for _, text := range []string{"site", "order", "Group", "2nd", "a b", `a"b`, "a'; --", "é", "x?", "current_date", "[a]"} {
		name := sqltext.Ident(text)
		if column, cell := one("SELECT " + name + " FROM (SELECT " + sqltext.String(text) + " AS " + name + ")"); column != text || cell != text {
			t.Errorf("%q came back as %q holding %q", text, column, cell)
		}
	}
	if _, cell := one("SELECT " + sqltext.String("a\x00'b") + " || " + sqltext.Chars("\u00a0\t")); cell != "a\x00'b\u00a0\t" {
		t.Errorf("got %q", cell)
	}
	for _, x := range []float64{0, -3, 0.1, 1e-12, 1e300, 123456789.25, math.Inf(-1)} {
		if _, cell := one("SELECT 1.0 * " + sqltext.Number(x)); cell != x {
			t.Errorf("%v came back as %v", x, cell)
		}
	}
	if got := sqltext.Ident("start_date"); got != "start_date" {
		t.Errorf("a plain name was quoted: %s", got)
	}
}
