package profile_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"trialbot/internal/dataset"
	"trialbot/internal/profile"
	"trialbot/internal/profile/profiletest"
	"trialbot/internal/sqltext"
)

func column(t *testing.T, header, declared string, cells ...string) (*dataset.DB, *profile.Column) {
	t.Helper()
	script := "CREATE TABLE t (" + sqltext.Ident(header) + " " + declared + ");"
	for _, cell := range cells {
		script += "INSERT INTO t VALUES (" + sqltext.String(cell) + ");"
	}
	db, p := profiletest.Script(t, script, "")
	return db, p.Tables[0].Columns[0]
}

func TestSeparators(t *testing.T) {
	for cells, want := range map[string]string{
		"OS~PFS~OS+PFS~PFS+ORR":                              "+",
		"Phase 1~Phase 2~Phase 1/Phase 2":                    "/",
		"a, b~b; c~c~a~b":                                    ";,",
		"Lymphoma, B-Cell|Leukemia~Leukemia~Lymphoma~B-Cell": "|",
		"Acme, Inc.~Bolt, Inc.~Cog, Inc.~Acme":               "",
		"Smith, Jo~Smith, Al~Jones, Jo~Jones, Al":            "",
		"1/2/2020~2/1/2020~2/2/2021":                         "",
		"HER2+~HER2-~ER+":                                    "",
		"icd9|1~icd9|2~icd10|a":                              "",
		"Gastric/GEJ~Lung~Breast":                            "",
	} {
		if _, c := column(t, "x", "TEXT", strings.Split(cells, "~")...); strings.Join(c.Separators, "") != want {
			t.Errorf("%s: got %q, want %q", cells, c.Separators, want)
		}
	}
	c := &profile.Column{Separators: []string{",", "+"}}
	equal(t, c.Items(" a (1, 2) + b,, c (d"), []string{"a (1, 2)", "b", "c (d"})
}

func TestKinds(t *testing.T) {
	for cells, want := range map[string]profile.Kind{
		"zip~00123~04101~90210":              profile.Identifier,
		"site_id~1~2~2":                      profile.Identifier,
		"age~18 Years~6 Months~18 Years":     profile.Name,
		"size~1,250~300~n/a":                 profile.Number,
		"start~8/29/2013~9/1/2013":           profile.Identifier,
		"staff~Al Bo|Cy Do~Ed Fu|Gil Ho~Ike": profile.Name, // never a Category, whose values may go to a model
	} {
		all := strings.Split(cells, "~")
		if _, c := column(t, all[0], "TEXT", all[1:]...); c.Kind != want {
			t.Errorf("%s: got kind %d, want %d", cells, c.Kind, want)
		}
	}
}

// Whatever a column of numbers holds, its SQL must agree with the profile on every cell.
func TestSQLAgreesWithTheProfile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	oddities := []string{"", " ", "\u00a0", "NR", "-", "about 5", "-3", ".5", "+2", "1e2", " 7 ", "\u00a08", "1,250", "12,5", "4 (low)", "0", "\t9\n"}
	for range 40 {
		cells := strings.Fields("1 2.5 3 4 5 6 7 8 9 10 11 12 13 14 15 16")
		for range random.IntN(5) {
			cells = append(cells, oddities[random.IntN(len(oddities))])
		}
		db, c := column(t, "x", []string{"TEXT", "INTEGER", "REAL", ""}[random.IntN(4)], cells...)
		r, err := db.Query(t.Context(), "SELECT x, "+c.Numeric("t")+", "+c.Clean("t")+", "+c.BlankTest("t")+" FROM t")
		if err != nil || c.Kind != profile.Number {
			t.Fatalf("%q: kind %d, %v", cells, c.Kind, err)
		}
		for _, row := range r.Rows {
			cell := dataset.Text(row[0])
			want, readable := c.NumberIn(cell)
			got, _ := c.NumberIn(dataset.Text(row[1]))
			blank := profile.Trim(cell) == ""
			if readable != (row[1] != nil) || got != want || dataset.Text(row[2]) != profile.Trim(cell) || blank != (row[2] == nil) || blank != (row[3] == int64(1)) {
				t.Errorf("%s gave %#v", c.Numeric(""), row)
			}
		}
		_ = db.Close()
	}
	_, c := column(t, "x", "TEXT", "1,250", "300")
	equal(t, []any{c.Numeric(""), c.Max}, []any{"CAST(REPLACE(x, ',', '') AS REAL)", 1250.0})
}

func TestNearest(t *testing.T) {
	columns := []string{"Cancer type", "Clincal setting", "Year", "Type"}
	equal(t, profile.Nearest("clinical_setting", columns, 3), []string{"Clincal setting"})
	equal(t, profile.Nearest("cancer typ", columns, 1), []string{"Cancer type"})
	equal(t, profile.Nearest("yeaar", columns, 3), []string{"Year"})
	equal(t, len(profile.Nearest("sponsor", columns, 3)), 0)
}
