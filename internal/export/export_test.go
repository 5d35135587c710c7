package export_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"trialbot/internal/export"
)

func source(header func([]string) error, row func([]any) error) (int, error) {
	if err := header([]string{"id", "=note", "n"}); err != nil {
		return 0, err
	}
	for _, cells := range [][]any{{"007", " @SUM(A1)", int64(-3)}, {int64(12345678901234567), "é;=1+1", 2.5}, {nil, "-2+3", "-4.5"}} {
		if err := row(cells); err != nil {
			return 0, err
		}
	}
	return 9, nil
}

func TestCSVDisarmsFormulasAndKeepsNumbers(t *testing.T) {
	var out strings.Builder
	count, err := export.CSV(&out, source)
	want := "\uFEFFid,'=note,n\r\n007,\" '@SUM(A1)\",-3\r\n12345678901234567,é;'=1+1,2.5\r\n,'-2+3,-4.5\r\n"
	if err != nil || out.String() != want || count != (export.Count{Written: 3, Total: 9}) {
		t.Errorf("got %q, %v, %v", out.String(), count, err)
	}
}

func TestXLSXKeepsTextAndRecordsProvenance(t *testing.T) {
	var out bytes.Buffer
	if _, err := export.XLSX(&out, source, export.Provenance{Question: "=why", SQL: "SELECT 1"}); err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := book.GetRows("Result")
	want := [][]string{{"id", "=note", "n"}, {"007", " @SUM(A1)", "-3"}, {"12345678901234567", "é;=1+1", "2.5"}, {"", "-2+3", "-4.5"}}
	if diff := cmp.Diff(want, rows); diff != "" {
		t.Error(diff)
	}
	about, _ := book.GetRows("Provenance")
	if about[0][1] != "=why" || about[2][1] != "SELECT 1" || about[3][1] != "the first 3 of 9" {
		t.Errorf("provenance: %q", about)
	}
	for _, sheet := range book.GetSheetList() {
		if formula, _ := book.GetCellFormula(sheet, "B1"); formula != "" {
			t.Errorf("%s holds the formula %s", sheet, formula)
		}
	}
}
