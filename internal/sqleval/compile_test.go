package sqleval_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"trialbot/internal/dataset"
	"trialbot/internal/profile"
	"trialbot/internal/profile/profiletest"
	"trialbot/internal/sqleval"
	"trialbot/internal/sqltree"
)

const script = `CREATE TABLE t (word TEXT, figure TEXT, amount REAL, whole INTEGER);
	INSERT INTO t VALUES ('OS', '9', 1.5, 1), ('os+PFS', '24.5', 10, 9), (' Dose ', 'NE', -2, 10), ('É_50%', '30.2, 10', 0, 24),
		('a[b]*', '010', 100, -3), ('Non-small cell', ' 7', 9, 'n/a'), (NULL, NULL, NULL, NULL)`

// generator writes random expressions on one column.
type generator struct {
	*rand.Rand
	column string
}

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

// fill replaces each V with a value, T with a test and K with a constant.
func (g generator) fill(form string, depth int) string {
	var out strings.Builder
	for _, word := range strings.SplitAfter(form, " ") {
		switch word {
		case "V ":
			out.WriteString(g.value(depth - 1))
		case "T ":
			out.WriteString(g.test(depth - 1))
		case "K ":
			out.WriteString(g.pick("'OS'", "'os'", "'9'", "9", "10", "1.5", "-2", "''", "'dose'", "'10.0'", "NULL"))
		default:
			out.WriteString(word)
		}
		out.WriteByte(' ')
	}
	return out.String()
}

func (g generator) value(depth int) string {
	if depth <= 0 {
		return g.column
	}
	return g.fill(g.pick(g.column, "trim( V )", "ltrim( V , 'o -')", "rtrim( V , char(32, 37))", "lower( V )", "upper( V )", "length( V )",
		"replace( V , 'o', '')", "coalesce( V , K )", "nullif( V , K )", "('+' || V || '+')", "substr( V , 2)", "substr( V , -3, 2)",
		"substr( V , 0, 2)", "substr( V , 3, -2)", "CAST( V AS REAL)", "CAST( V AS INTEGER)", "CAST( V AS TEXT)", "instr( V , 'S')",
		"CASE WHEN T THEN V END", "CASE V WHEN K THEN 'OS' ELSE V END", "iif( T , V , K )", "typeof( V )"), depth)
}

func (g generator) test(depth int) string {
	forms := []string{
		"V = K ", "V <> K ", "V > K ", "K >= V ", "V IS K ", "V IS NOT K ", "V NOTNULL", "V IN ( K , K )", "V NOT IN ( K , K )", "V BETWEEN K AND K ",
		"V = K COLLATE NOCASE", "V LIKE '%os%'", "V NOT LIKE '_s'", "V LIKE '%s%l_'", "V LIKE 'é%'", `V LIKE '%\_50\%' ESCAPE '\'`, "V LIKE '%.0'",
		"V GLOB '*[^a-z]S*'", "V GLOB '[0-9]*'", "V GLOB '?[[]b[]][*]'", "V GLOB '*[-+]*'", "V GLOB '*[a'",
	}
	if depth > 0 {
		forms = append(forms, "T AND T ", "T OR T ", "NOT T ", "T IS NOT TRUE", "T IS FALSE")
	}
	return "(" + g.fill(g.pick(forms...), depth) + ")"
}

func TestAgreesWithSQLite(t *testing.T) {
	db, p := profiletest.Script(t, script, "")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		column := p.Tables[0].Columns[i%4]
		sql := fmt.Sprintf("SELECT %s, %s FROM t", generator{random, column.Name}.test(3), column.Name)
		result, err := db.Query(t.Context(), sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		x := compile(t, p, sql)
		if x == nil {
			t.Fatalf("%s was not compiled", sql)
		}
		for _, row := range result.Rows {
			var cell sqleval.Value
			if stored := dataset.Text(row[1]); row[1] != nil {
				cell = sqleval.Cell(column, stored)
				if place := sqleval.Places(column, []string{stored})[0]; x.Outcome()[place] != x.Of(cell).True() {
					t.Fatalf("%s: the remembered outcome for %q is that of another test", sql, stored)
				}
			}
			if got, want := x.Of(cell).String(), dataset.Text(row[0]); got != want {
				t.Fatalf("%s\nfor %#v: got %q, SQLite gives %q", sql, row[1], got, want)
			}
		}
	}
}

func compile(t testing.TB, p *profile.Profile, sql string) *sqleval.Expr {
	t.Helper()
	q, err := sqltree.Parse(sql, p)
	if err != nil {
		t.Fatal(err)
	}
	return sqleval.Compile(q, q.First(q.Root).Outputs[0].Expr)
}

func TestRefusesWhatItCannotEvaluate(t *testing.T) {
	_, p := profiletest.Script(t, script, "")
	doubling := "WITH c0 AS (SELECT word AS x FROM t)"
	for i := 1; i <= 60; i++ {
		doubling += fmt.Sprintf(", c%d AS (SELECT x || x AS x FROM c%d)", i, i-1)
	}
	for _, sql := range []string{
		"SELECT word = figure FROM t",
		"SELECT a.word = b.word FROM t a, t b",
		"SELECT random() > whole FROM t",
		"SELECT word IN (SELECT figure FROM t) FROM t",
		"SELECT max(whole) FROM t",
		"SELECT replace(word) FROM t",
		"SELECT " + strings.Repeat("replace(", 30) + "word" + strings.Repeat(", 'o', 'oooooooo')", 30) + " FROM t",
		doubling + " SELECT x = 'a' FROM c60",
	} {
		if compile(t, p, sql) != nil {
			t.Errorf("%.80s was compiled", sql)
		}
	}
}

// BenchmarkOutcome times a test that has not been seen before, on 100,000 values.
func BenchmarkOutcome(b *testing.B) {
	column := &profile.Column{Name: "title", Declared: "TEXT", Complete: true}
	column.Table = &profile.Table{Name: "t", Columns: []*profile.Column{column}}
	for i := range 100_000 {
		column.Values = append(column.Values, profile.Value{Text: fmt.Sprintf("Study of Compound %d in Advanced Disease", i)})
	}
	p := &profile.Profile{Tables: []*profile.Table{column.Table}}
	for name, test := range map[string]string{"equal": "title = 'x%d'", "like": "title LIKE '%%nivolumab%d%%'", "lower": "lower(trim(title)) = 'x%d'"} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				compile(b, p, fmt.Sprintf("SELECT "+test+" FROM t", i)).Outcome()
			}
		})
	}
}
