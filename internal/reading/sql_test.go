package reading_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"trialbot/internal/dataset"
	"trialbot/internal/profile"
	"trialbot/internal/profile/profiletest"
	"trialbot/internal/reading"
)

const script = `
	CREATE TABLE sponsor (id INTEGER PRIMARY KEY, company TEXT);
	CREATE TABLE arm (trial TEXT, disease TEXT, illness TEXT, drugs TEXT, control TEXT, size INTEGER, months TEXT, started TEXT,
		sponsor INTEGER REFERENCES sponsor);
	INSERT INTO sponsor VALUES (1, 'Acme'), (2, 'Brill');
	INSERT INTO arm (trial, disease, drugs, control, size, months, started, sponsor) VALUES
		('T1', 'Lung', 'Nivo|Ipi', 'Placebo', 100, '9', '2019-05-01', 1), (' T1', 'Lung', 'Nivo', 'Placebo', 100, '9', '2019-05-01', 1),
		('T2', 'Lung ', 'Ipi', NULL, 250, '24.5', '2020-12-31', 2), ('T3', 'Breast', 'Nivo|Taxol', 'Chemo', NULL, '30', '2021-01-01', 1),
		('T4', 'Breast', 'Taxol', 'Chemo', 40, NULL, '2020-02-10', 2), ('T5', 'Skin', 'Ipi|Taxol', NULL, 41, '12', '2022-07-07', 2),
		('T5', 'Skin', 'Nivo', 'Placebo', 41, '12', '2022-07-07', 2), ('T6', 'Skin', 'Nivo|Ipi', 'Care', 700, '6', NULL, 1);
	UPDATE arm SET illness = disease;`

func open(t testing.TB) (*dataset.DB, *profile.Profile) {
	return profiletest.Script(t, script, "tables: {arm: {entity: {name: trial, key: trial}, show: [trial]}}")
}

func read(t testing.TB, p *profile.Profile, sql string) *reading.Parsed {
	t.Helper()
	parsed, err := reading.FromSQL(p, sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return parsed
}

func show(c *reading.Condition) string {
	switch {
	case c == nil:
		return ""
	case c.Op == reading.Opaque:
		return "opaque"
	case c.Column == nil:
		var parts []string
		for _, part := range c.Parts {
			parts = append(parts, show(part))
		}
		return fmt.Sprintf("%s(%s)", c.Op, strings.Join(parts, ", "))
	case c.Op == reading.Is || c.Op == reading.Has:
		return fmt.Sprintf("%s %s %s%q", c.Column.Name, c.Op, c.Terms[0], slices.Sorted(slices.Values(c.Values)))
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", c.Column.Name, c.Op, c.Bound))
}

func TestConditions(t *testing.T) {
	_, p := open(t)
	for where, want := range map[string]string{
		`disease = 'Lung'`:                                           `disease is Lung["Lung"]`,
		`'lung' = lower(trim(disease))`:                              `disease is lung["Lung" "Lung "]`,
		`disease IN ('Skin', 'Ovary')`:                               `or(disease is Skin["Skin"], disease is Ovary[])`,
		`'|' || drugs || '|' LIKE '%|ipi|%'`:                         `drugs has ipi["Ipi" "Ipi|Taxol" "Nivo|Ipi"]`,
		`instr(drugs, 'Taxol') = 0`:                                  `not(drugs has Taxol["Ipi|Taxol" "Nivo|Taxol" "Taxol"])`,
		`control <> 'Chemo'`:                                         `and(not(control is Chemo["Chemo"]), not(control blank))`,
		`control IS NOT 'Chemo'`:                                     `not(control is Chemo["Chemo"])`,
		`(control IS NULL OR control NOT LIKE '%chemo%')`:            `not(control has chemo["Chemo"])`,
		`NOT coalesce(control = 'Chemo' OR size > 50, 0)`:            `not(or(control is Chemo["Chemo"], size > 50))`,
		`control IS NULL OR trim(control) = ''`:                      `control blank`,
		`size IS NOT NULL AND 50 <= size`:                            `size >= 50`,
		`size BETWEEN 40 AND 41`:                                     `and(size >= 40, size <= 41)`,
		`CAST(months AS REAL) > 10`:                                  `months > 10`,
		`months > 10`:                                                `opaque`,
		`size * 2 > 10`:                                              `opaque`,
		`length(disease) > 4`:                                        `opaque`,
		`length(months) = 2`:                                         `opaque`,
		`disease = illness`:                                          `opaque`,
		`started LIKE '2020%'`:                                       `started = 2020`,
		`substr(started, 1, 4) <= '2020'`:                            `started <= 2020`,
		`started <= '2020'`:                                          `started < 2020`,
		`strftime('%Y', started) = 2020`:                             `opaque`,
		`CAST(strftime('%Y', started) AS INT) > 2020`:                `started > 2020`,
		`sponsor IN (SELECT id FROM sponsor WHERE company = 'Acme')`: `company is Acme["Acme"]`,
		`trim(trial) NOT IN (SELECT trim(trial) FROM arm WHERE drugs = 'Ipi' AND trial NOTNULL)`: `never(drugs is Ipi["Ipi"])`,
		`EXISTS (SELECT 1 FROM arm b WHERE b.trial = arm.trial AND b.drugs = 'Ipi')`:             `ever(drugs is Ipi["Ipi"])`,
		`trial IN (SELECT trial FROM arm ORDER BY size LIMIT 1)`:                                 `opaque`,
		`size IN (SELECT id FROM sponsor)`:                                                       `opaque`,
	} {
		parsed := read(t, p, "SELECT trial FROM arm WHERE "+where)
		if got := show(parsed.Where); got != want || parsed.Whole == (want == "opaque") {
			t.Errorf("%s\n got %s, whole %t\nwant %s", where, got, parsed.Whole, want)
		}
	}
}

func shape(r *reading.Parsed) string {
	name := func(c *profile.Column) string {
		if c == nil {
			return ""
		}
		return c.Name
	}
	var parts []string
	for _, c := range r.Show {
		parts = append(parts, map[bool]string{true: "values "}[r.Values]+c.Name)
	}
	for _, m := range r.Measures {
		parts = append(parts, strings.TrimSpace(fmt.Sprint(m.Func, " ", name(m.Column), " ", show(m.Part))))
	}
	for _, g := range r.Groups {
		parts = append(parts, "by "+g.Column.Name+map[bool]string{true: " year"}[g.ByYear])
	}
	if r.Having != nil {
		parts = append(parts, fmt.Sprint("having ", *r.Having))
	}
	if r.Order != nil {
		parts = append(parts, fmt.Sprint("order ", name(r.Order.Column), " ", r.Order.Descending, " ", r.Limit))
	}
	if r.Where != nil {
		parts = append(parts, "where "+show(r.Where))
	}
	return strings.Join(parts, "; ")
}

func TestWholeQueries(t *testing.T) {
	_, p := open(t)
	for sql, want := range map[string]string{
		`SELECT DISTINCT trim(trial) AS id, size FROM arm ORDER BY size IS NULL, 2 DESC LIMIT 3`:                 "trial; size; order size true 3",
		`SELECT DISTINCT trim(disease) FROM arm`:                                                                 "values disease",
		`SELECT count(*) FROM arm`:                                                                               "count",
		`SELECT count(*) FROM (SELECT DISTINCT trim(trial) FROM arm WHERE size > 1)`:                             "count trial; where size > 1",
		`SELECT round(avg(m), 1) FROM (SELECT DISTINCT trim(trial), CAST(months AS REAL) m FROM arm)`:            "average months",
		`WITH t AS (SELECT trial, max(size) n FROM arm GROUP BY trial) SELECT sum(n) FROM t`:                     "sum size",
		`SELECT 100.0 * count(DISTINCT CASE WHEN size > 50 THEN trial END) / count(DISTINCT trial) FROM arm`:     "share trial size > 50",
		`SELECT substr(started, 1, 4) y, count(DISTINCT trial) n FROM arm GROUP BY y HAVING n > 1 ORDER BY n`:    "count trial; by started year; having {> 1}; order  false 0",
		`SELECT CASE WHEN control = 'Care' THEN 'Placebo' ELSE control END, max(size) FROM arm GROUP BY 1`:       "max size; by control",
		`SELECT s.company FROM arm a JOIN sponsor s ON s.id = a.sponsor AND a.size < 50`:                         "company; where size < 50",
		`SELECT trial FROM arm WHERE months NOTNULL AND size = (SELECT min(size) FROM arm WHERE months NOTNULL)`: "trial; order size false 1; where not(months blank)",
	} {
		if parsed := read(t, p, sql); shape(parsed) != want || !parsed.Whole {
			t.Errorf("%s\n got %s, whole %t\nwant %s", sql, shape(parsed), parsed.Whole, want)
		}
	}
}

func TestPartialQueriesSaySo(t *testing.T) {
	_, p := open(t)
	for _, sql := range []string{
		`SELECT 1`,
		`SELECT absent FROM arm`,
		`SELECT sum(size) FROM arm`,
		`SELECT avg(size) FROM (SELECT DISTINCT size FROM arm)`,
		`SELECT size + 1 FROM arm`,
		`SELECT count(CASE WHEN size > 50 THEN size END) FROM arm`,
		`SELECT max(CASE WHEN size < 50 THEN size END) FROM arm`,
		`SELECT count(*) FROM arm GROUP BY CASE WHEN size > 50 THEN 'large' ELSE 'small' END`,
		`SELECT count(*) FROM arm GROUP BY substr(started, 1, 7)`,
		`SELECT count(*) FROM arm GROUP BY disease HAVING max(size) > 50`,
		`SELECT trial FROM arm EXCEPT SELECT trial FROM arm WHERE size > 50`,
		`SELECT trial FROM arm LIMIT 2 OFFSET 1`,
		`SELECT trial FROM (SELECT * FROM arm LIMIT 2)`,
		`SELECT trial FROM arm, sponsor`,
		`SELECT trial FROM arm JOIN sponsor ON size = id`,
		`SELECT trial FROM arm LEFT JOIN sponsor ON sponsor = id AND company = 'Acme'`,
		`SELECT trial FROM arm WHERE disease = 'Skin' AND size = (SELECT min(size) FROM arm)`,
		`SELECT rank() OVER (ORDER BY size) FROM arm`,
		`WITH RECURSIVE r AS (SELECT * FROM r) SELECT * FROM r`,
	} {
		if parsed := read(t, p, sql); parsed.Whole {
			t.Errorf("%s was wholly read, as %s", sql, shape(parsed))
		}
	}
}
