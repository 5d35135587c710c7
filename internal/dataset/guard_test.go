package dataset_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"trialbot/internal/dataset"
	"trialbot/internal/dataset/datasettest"
	"trialbot/internal/testenv"
)

const visits = `
CREATE TABLE visits (id INTEGER PRIMARY KEY, site TEXT, day DATE, secret TEXT, initial AS (substr(secret, 1, 1)));
INSERT INTO visits VALUES (1, 'North', '2020-05-17', 'alpha'), (2, 'South', '2021-01-02 10:00:00', 'beta'), (3, NULL, NULL, NULL);
CREATE INDEX by_secret ON visits (secret);
CREATE VIEW everything AS SELECT * FROM visits;
CREATE VIEW sites AS SELECT id, site FROM visits;
CREATE VIRTUAL TABLE search USING fts5(words);
INSERT INTO search SELECT secret FROM visits;
ANALYZE;`

const endless = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) `

// outcome names how a query ends, in the words of the public guard cases.
func outcome(r *dataset.Result, err error) string {
	switch {
	case err != nil:
		return map[dataset.Kind]string{dataset.Refused: "refuse", dataset.Stopped: "stop", dataset.Invalid: "error"}[dataset.KindOf(err)]
	case r.Cut():
		return "stop"
	}
	return "rows"
}

// guarded opens a file alone in the working directory, and checks at the end that nothing was written there.
func guarded(t *testing.T, path string, o dataset.Options) *dataset.DB {
	t.Chdir(filepath.Dir(path))
	db := datasettest.Open(t, path, o)
	t.Cleanup(func() {
		if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || db.Changed() {
			t.Errorf("files are %v, and changed is %v", files, db.Changed())
		}
	})
	return db
}

func expect(t *testing.T, db *dataset.DB, want string, queries ...string) {
	t.Helper()
	for _, sql := range queries {
		if r, err := db.Query(t.Context(), sql); outcome(r, err) != want {
			t.Errorf("%.100s: got %q (%v), want %s", sql, outcome(r, err), err, want)
		}
	}
}

func TestGuard(t *testing.T) {
	db := guarded(t, datasettest.File(t, visits), dataset.Options{})
	expect(t, db, "refuse",
		"", ";", "UPDATE visits SET site = 'x'", "SELECT 1; DROP VIEW sites", "SELECT 1\x00",
		"WITH v AS (SELECT 1) INSERT INTO visits (id) SELECT 9 FROM v", "ATTACH 'new.db' AS new", "VACUUM INTO 'new.db'",
		"PRAGMA user_version = 7", "SAVEPOINT s", "EXPLAIN QUERY PLAN SELECT 1", "SELECT * FROM Pragma_Database_List",
		"SELECT count(*) FROM sqlite_dbpage", "SELECT * FROM sqlite_stat1", "SELECT LOAD_EXTENSION('x')",
		"SELECT '"+strings.Repeat("a", dataset.MaxSQL)+"'")
	expect(t, db, "error", `SELECT "sight" FROM visits`, "SELECT FROM", "SELECT * FROM nowhere", "SELECT :name", "SELECT json('{')")
	expect(t, db, "stop", "SELECT zeroblob(2000000)", endless+"SELECT zeroblob(900000) || i FROM n ORDER BY i DESC")
	expect(t, db, "rows", "; SELECT 'a;b' /* ; */ ;", "VALUES (1)", "SELECT * FROM everything",
		"SELECT * FROM search WHERE search MATCH 'alpha'", "SELECT name FROM sqlite_schema", "SELECT value FROM json_each('[1]')")
}

func TestHiddenColumnsCannotBeRead(t *testing.T) {
	db := guarded(t, datasettest.File(t, visits), dataset.Options{Hidden: map[string][]string{"Visits": {"SECRET"}}})
	expect(t, db, "refuse",
		"SELECT secret FROM visits", "SELECT * FROM visits", "SELECT v.* FROM main.visits v", "SELECT * FROM everything",
		"SELECT id FROM visits WHERE secret LIKE 'a%'", "SELECT id FROM visits ORDER BY [Secret]", "SELECT initial FROM visits",
		"WITH v(a) AS (SELECT secret FROM visits) SELECT count(*) FROM v", "SELECT (1, 2, 3, 4, 5) IN visits",
		"SELECT id FROM visits JOIN (SELECT 'alpha' AS secret) USING (secret)",
		"SELECT 1 WHERE EXISTS (SELECT id FROM visits NATURAL JOIN (SELECT 'alpha' AS secret))",
		"SELECT id FROM visits INDEXED BY by_secret", "SELECT words FROM search", "SELECT c0 FROM search_content")
	expect(t, db, "rows", "SELECT id, site FROM visits", "SELECT count(*) FROM visits", "SELECT * FROM sites a JOIN sites b USING (id)")
}

func TestPublicGuardCases(t *testing.T) {
	cases, err := os.ReadFile(testenv.Shared(t, "iotox/guard_cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(testenv.Shared(t, "iotox/iotox.db"))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "copy.db")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	patient, hasty := guarded(t, path, dataset.Options{}), guarded(t, path, dataset.Options{Timeout: 400 * time.Millisecond})
	for line := range strings.Lines(string(cases)) {
		var c struct{ SQL, Expect string }
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		if c.Expect == "stop" {
			expect(t, hasty, c.Expect, c.SQL)
		} else {
			expect(t, patient, c.Expect, c.SQL)
		}
	}
}
