package bot

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAnyReplyCanBeFittedAndSaysWhatIsMissing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(most int) string { return strings.Repeat("é", random.IntN(most)) }
	for range 100 {
		table := &Table{Columns: make([]string, 1+random.IntN(40)), Unit: "trials"}
		for range 1 + random.IntN(60) {
			row := make([]string, len(table.Columns))
			for i := range row {
				row[i] = text(300)
			}
			table.add(row...)
		}
		r := Reply{Headline: text(3000), Sections: []Section{{Table: table}}}
		for range random.IntN(25) {
			r.Sections = append(r.Sections, Section{Lines: []string{text(5000), text(50)}, Code: text(16000), Findings: []Finding{{Text: text(900)}}})
		}
		encode := func(r Reply) []byte { encoded, _ := json.Marshal(r); return encoded }
		before, limit := encode(r), 6000+random.IntN(40000)
		fitted := Fit(r, func(r Reply) bool { return len(encode(r)) <= limit })
		if after := encode(fitted); len(after) > limit || !utf8.Valid(after) {
			t.Fatalf("%d bytes for a limit of %d", len(after), limit)
		}
		if cut := fitted.Sections[0]; len(cut.Table.Rows) < len(table.Rows) && cut.Table.Caption() == "" ||
			len(cut.Table.Columns) < len(table.Columns) && len(cut.Lines) == 0 {
			t.Fatalf("the table was cut silently: %+v", cut)
		}
		if !reflect.DeepEqual(before, encode(r)) {
			t.Fatal("Fit changed its argument")
		}
	}
}

func TestSplitSQLKeepsEveryToken(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{" ", "\n", "'a  b'", `"c d"`, "-- it's\n", "/* ' */", ">=", "x", "1.5", "(", "'é\n''", "'"}
	for range 200 {
		var sql strings.Builder
		for range random.IntN(2500) {
			i := random.IntN(len(pieces) - 1)
			if sql.WriteString(pieces[i]); i == len(pieces)-2 {
				sql.WriteString(pieces[i+1])
			}
		}
		parts := splitSQL(sql.String())
		if !sameSQL(strings.Join(parts, "\n"), sql.String()) {
			t.Fatalf("splitting changed %q", sql.String())
		}
		for _, part := range parts {
			if utf8.RuneCountInString(part) >= MaxInput {
				t.Fatalf("a part has %d characters", utf8.RuneCountInString(part))
			}
		}
	}
	if f := sqlFields("SELECT '" + strings.Repeat("x", MaxInput) + "'"); len(f) != 1 || f[0].Value != "" || f[0].Hint == "" {
		t.Errorf("a text that no box holds gave %+v", f)
	}
}

func TestIsCommand(t *testing.T) {
	for text, want := range map[string]bool{
		"status": true, "/trialbot status of x": true, "Revoke 12 too hasty": true, "jobs retry all": true, "schema phase": true, "/trialbot": true,
		"status of the melanoma trials": false, "help me find melanoma trials": false, "ask": false, "review articles on melanoma": false, "": false,
	} {
		if _, got := IsCommand(text); got != want {
			t.Errorf("IsCommand(%q) = %v", text, got)
		}
	}
}
