package sqltree_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/dataset"
	"trialbot/internal/profile"
	"trialbot/internal/profile/profiletest"
	"trialbot/internal/sqltree"
)

func open(t *testing.T) (*dataset.DB, *profile.Profile) {
	return profiletest.Script(t, `
		CREATE TABLE trial (id INTEGER PRIMARY KEY, name TEXT, "start year" INTEGER);
		CREATE TABLE site (id INTEGER PRIMARY KEY, trial INTEGER REFERENCES trial, city TEXT);
		INSERT INTO trial VALUES (1, 'Alder', 2020); INSERT INTO site VALUES (1, 1, 'Leeds');`, "")
}

func parse(t *testing.T, p *profile.Profile, sql string) *sqltree.Query {
	t.Helper()
	q, err := sqltree.Parse(sql, p)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return q
}

func nameOf(c *profile.Column) string {
	if c == nil {
		return "-"
	}
	return c.Table.Name + "." + c.Name
}

func TestNamesResolveAsInSQLite(t *testing.T) {
	db, p := open(t)
	for sql, want := range map[string]string{
		`SELECT NAME, t."start year" FROM Trial t`:                                                "trial.name trial.start year",
		`SELECT city FROM trial JOIN site ON site.trial = trial.id`:                               "site.city site.trial trial.id",
		`SELECT id FROM trial JOIN site USING (id)`:                                               "trial.id",
		`SELECT id FROM trial NATURAL JOIN site`:                                                  "trial.id",
		`SELECT n FROM (SELECT name AS n FROM trial)`:                                             "trial.name trial.name",
		`SELECT city FROM (SELECT * FROM site) s`:                                                 "site.city",
		`WITH a(x) AS (SELECT y FROM b), b AS (SELECT city y FROM site) SELECT x FROM a`:          "site.city site.city site.city",
		`WITH trial AS (SELECT city AS name FROM site) SELECT name FROM trial`:                    "site.city site.city",
		`WITH RECURSIVE n(i) AS (SELECT id FROM site UNION SELECT i + 1 FROM n) SELECT i FROM n`:  "site.id - -",
		`SELECT x FROM (SELECT name x FROM trial UNION SELECT city FROM site)`:                    "- trial.name site.city",
		`SELECT name FROM trial UNION SELECT city FROM site ORDER BY name`:                        "trial.name site.city trial.name",
		`SELECT 1 FROM trial WHERE EXISTS (SELECT 1 FROM site WHERE city = name AND id = 1)`:      "site.city trial.name site.id",
		`SELECT id AS name FROM trial WHERE name = 1 ORDER BY name`:                               "trial.id trial.name trial.id",
		`SELECT count(*) AS n FROM site GROUP BY city HAVING n > 1`:                               "site.city -",
		`SELECT rowid, lower(name) COLLATE nocase FROM trial WHERE name LIKE 'a' AND true`:        "- trial.name trial.name",
		`SELECT rank() OVER w FROM site WINDOW w AS (PARTITION BY city)`:                          "site.city",
		`SELECT value FROM trial, json_each(name)`:                                                "- trial.name",
		`SELECT id FROM trial, site`:                                                              "ambiguous",
		`SELECT trial.name FROM trial t`:                                                          "no source",
		`SELECT t.city FROM trial t, site`:                                                        "no column",
		`SELECT nme FROM trial ORDER BY nme`:                                                      "no column no column",
		`SELECT name AS n, n FROM trial`:                                                          "trial.name no column",
		`SELECT 1 FROM trial WHERE name = "Alder"`:                                                "trial.name no column",
		`SELECT 1 FROM trial t, (SELECT 1 FROM site WHERE site.trial = t.id)`:                     "site.trial no source",
		`SELECT name AS n FROM trial WHERE EXISTS (SELECT 1 FROM site WHERE city = n) ORDER BY 1`: "trial.name site.city trial.name",
	} {
		q := parse(t, p, sql)
		var got []string
		for _, ref := range q.Refs {
			got = append(got, []string{nameOf(ref.Column), "no column", "no source", "ambiguous"}[ref.Problem])
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
		if _, err := db.Prepare(t.Context(), sql); q.Resolved() != (err == nil) {
			t.Errorf("%s: resolved is %t, but SQLite says %v", sql, q.Resolved(), err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	p := &profile.Profile{}
	for sql, want := range map[string]error{
		"":                                       sqltree.ErrNotSelect,
		"DELETE FROM trial":                      sqltree.ErrNotSelect,
		"SELECT 1; SELECT 2":                     sqltree.ErrNotSelect,
		"SELECT 1" + strings.Repeat("+1", 1<<20): sqltree.ErrTooLong,
	} {
		if _, err := sqltree.Parse(sql, p); !errors.Is(err, want) {
			t.Errorf("%.30q: got %v, want %v", sql, err, want)
		}
	}
	for sql, offset := range map[string]int{"SELECT FROM t": 7, "SELECT 1\x00; DROP TABLE t": 8} {
		_, err := sqltree.Parse(sql, p)
		if syntax, ok := errors.AsType[*sqltree.SyntaxError](err); !ok || syntax.Offset != offset {
			t.Errorf("%q: got %#v, want a syntax error at %d", sql, err, offset)
		}
	}
}

func TestDoublingCTEsStaySmall(t *testing.T) {
	_, p := open(t)
	sql := "WITH c0 AS (SELECT id AS x, * FROM trial)"
	for i := 1; i <= 100; i++ {
		sql += fmt.Sprintf(", c%d AS (SELECT x + x AS x, *, * FROM c%d)", i, i-1)
	}
	q := parse(t, p, sql+" SELECT 1 FROM c100 WHERE x = 5")
	if literals := q.Literals(); nameOf(literals[len(literals)-1].Column) != "trial.id" {
		t.Errorf("got %+v", literals[len(literals)-1])
	}
}

func TestLiterals(t *testing.T) {
	_, p := open(t)
	q := parse(t, p, `SELECT CASE city WHEN 'York' THEN 'north' END AS "label" FROM site s JOIN (SELECT id, trim(name) n, "start year" y FROM trial) t
		WHERE lower('A') = lower(n) AND y BETWEEN -1 AND 2.5 AND city IN ('it''s', "Hull") AND substr(n, 3, 4) LIKE '%' || 'x' AND instr(city, 'ee')
		AND n || city = 'both' GROUP BY city HAVING count(city) > 7 LIMIT 9`)
	var got []string
	for _, l := range q.Literals() {
		got = append(got, l.Value+" "+nameOf(l.Column))
	}
	want := []string{
		"York site.city", "north -", "A trial.name", "-1 trial.start year", "2.5 trial.start year", "it's site.city", "Hull site.city",
		"3 -", "4 -", "% trial.name", "x trial.name", "ee site.city", "both -", "7 -", "9 -",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEditsKeepTheRest(t *testing.T) {
	_, p := open(t)
	for sql, want := range map[string]string{
		"select  id from trial ;":                       "select  id from trial WHERE x ;",
		"select id from trial\nwhere a or b -- why":     "select id from trial\nwhere (a or b) AND x -- why",
		"select id from trial where a and b order by 1": "select id from trial where a and b AND x order by 1",
	} {
		if got := sqltree.Apply(sql, parse(t, p, sql).Scopes[0].AddCondition("x")...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for sql, want := range map[string]string{
		"select id from trial where (x) limit 1":  "select id from trial limit 1",
		"select id from trial where x and a":      "select id from trial where a",
		"select id from trial where a or x or  b": "select id from trial where a or  b",
	} {
		q := parse(t, p, sql)
		for _, id := range sqltree.Find[*ast.Ident](q.Root) {
			if edit, ok := q.DropCondition(id); id.Name == "x" && (!ok || sqltree.Apply(sql, edit) != want) {
				t.Errorf("got %q, want %q", sqltree.Apply(sql, edit), want)
			}
		}
	}
}

func TestOrigin(t *testing.T) {
	edits := []sqltree.Edit{{Start: 6, End: 7, Text: "GGG"}, {Start: 1, End: 4, Text: "B"}}
	if got := sqltree.Apply("abcdefgh", edits...); got != "aBefGGGh" {
		t.Fatal(got)
	}
	for offset, want := range [][2]int{{0, 0}, {1, 1}, {4, 4}, {5, 5}, {6, 6}, {6, 7}, {6, 7}, {7, 7}, {8, 8}} {
		if start, end := sqltree.Origin(edits, offset); [2]int{start, end} != want {
			t.Errorf("offset %d: got %d to %d, want %v", offset, start, end, want)
		}
	}
}
