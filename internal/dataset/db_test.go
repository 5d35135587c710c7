package dataset_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"trialbot/internal/dataset"
	"trialbot/internal/dataset/datasettest"
)

func must[T any](t testing.TB, v T, err error) T {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func query(t testing.TB, db *dataset.DB, sql string) *dataset.Result {
	t.Helper()
	r, err := db.Query(t.Context(), sql)
	return must(t, r, err)
}

func copyOf(t *testing.T, path, name string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	to := filepath.Join(t.TempDir(), name)
	return must(t, to, errors.Join(err, os.WriteFile(to, data, 0o600)))
}

func noHeader([]string) error { return nil }

func TestCellsComeBackAsStoredAndSurviveJSON(t *testing.T) {
	db := datasettest.Open(t, datasettest.File(t, visits), dataset.Options{})
	got := query(t, db, `SELECT day, id, id, 2.0 AS a, 9007199254740993 AS b, x'00ff' AS c, x'' AS d, '' AS e, NULL AS f,
		CAST(x'e9' AS TEXT) AS g, -9e999 AS h FROM visits WHERE id = 2`)
	want := &dataset.Result{
		Columns: strings.Fields("day id id a b c d e f g h"),
		Rows: [][]any{{
			"2021-01-02 10:00:00", int64(2), int64(2), 2.0, int64(9007199254740993), []byte{0, 255}, []byte{}, "", nil, "\xe9", math.Inf(-1),
		}},
		Total: 1,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	text, err := json.Marshal(got)
	var back *dataset.Result
	if err := errors.Join(err, json.Unmarshal(text, &back)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, back); diff != "" {
		t.Error(diff)
	}
}

func TestACutResultKnowsItsTotal(t *testing.T) {
	db := datasettest.Open(t, datasettest.File(t, ""), dataset.Options{})
	if r := query(t, db, endless+"SELECT i FROM n LIMIT 25000"); len(r.Rows) != dataset.MaxRows || r.Total != 25000 {
		t.Errorf("%d rows of %d", len(r.Rows), r.Total)
	}
	if r := query(t, db, endless+"SELECT i, zeroblob(999000) FROM n LIMIT 40"); len(r.Rows) != 16 || r.Total != 40 {
		t.Errorf("%d wide rows of %d", len(r.Rows), r.Total)
	}
}

func TestStream(t *testing.T) {
	db := datasettest.Open(t, datasettest.File(t, ""), dataset.Options{})
	var last int64
	total, err := db.Stream(t.Context(), endless+"SELECT i FROM n LIMIT 1000005", noHeader, func(row []any) error {
		last = row[0].(int64)
		return nil
	})
	if err != nil || total != 1_000_005 || last != dataset.MaxExportRows {
		t.Errorf("rows up to %d of %d: %v", last, total, err)
	}
	full := errors.New("the disk is full")
	if _, err := db.Stream(t.Context(), endless+"SELECT i FROM n", noHeader, func([]any) error { return full }); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	if r := query(t, db, "SELECT 7"); r.Rows[0][0] != int64(7) {
		t.Errorf("after a broken stream the next query gave %v", r.Rows)
	}
}

func TestPrepareRunsNothing(t *testing.T) {
	db := datasettest.Open(t, datasettest.File(t, visits), dataset.Options{})
	if columns, err := db.Prepare(t.Context(), endless+"SELECT max(i) AS most FROM n"); err != nil || columns[0] != "most" {
		t.Errorf("got %v, %v", columns, err)
	}
	if _, err := db.Prepare(t.Context(), "SELECT sight FROM visits"); dataset.KindOf(err) != dataset.Invalid || err.Error() != "no such column: sight" {
		t.Errorf("got %v", err)
	}
}

func TestLargeSortsAreRight(t *testing.T) {
	db := datasettest.Open(t, datasettest.File(t, ""), dataset.Options{Timeout: time.Minute})
	r := query(t, db, endless+`SELECT count(*), sum(size) FROM (SELECT printf('%0200d', i % 1000) AS g, count(DISTINCT i) AS size
		FROM (SELECT i FROM n LIMIT 60000) GROUP BY g)`)
	if diff := cmp.Diff([]any{int64(1000), int64(60000)}, r.Rows[0]); diff != "" {
		t.Error(diff)
	}
}

func TestMedian(t *testing.T) {
	db := datasettest.Open(t, datasettest.File(t, visits), dataset.Options{})
	r := query(t, db, `SELECT median(column2), median(-column2) FROM (VALUES (1, 9), (1, 1), (1, NULL), (1, 2), (2, 1), (2, 4), (3, NULL)) GROUP BY column1`)
	if diff := cmp.Diff([][]any{{2.0, -2.0}, {2.5, -2.5}, {nil, nil}}, r.Rows); diff != "" {
		t.Error(diff)
	}
	expect(t, db, "error", "SELECT median(site) FROM visits")
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	dir := t.TempDir()
	whole, _ := os.ReadFile(datasettest.File(t, visits))
	for name, content := range map[string][]byte{"table.csv": []byte("a,b\n1,2\n"), "empty.db": nil, "half.db": whole[:len(whole)/2]} {
		must(t, 0, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	for name, want := range map[string]string{
		"missing.db": "there is no file", ".": "is not a file", "table.csv": "trialbot import", "empty.db": "not a SQLite file", "half.db": "restore it",
	} {
		if _, err := dataset.Open(t.Context(), filepath.Join(dir, name), dataset.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestFingerprint(t *testing.T) {
	path := datasettest.File(t, visits+"CREATE TABLE large AS SELECT zeroblob(9000000);")
	options := dataset.Options{CacheDir: t.TempDir()}
	first := datasettest.Open(t, path, options).Fingerprint()
	if again := datasettest.Open(t, path, options).Fingerprint(); again != first {
		t.Error("the remembered fingerprint differs")
	}
	if copied := datasettest.Open(t, copyOf(t, path, "odd name?#%41.db"), dataset.Options{}).Fingerprint(); copied != first {
		t.Error("a copy has another fingerprint")
	}
	info, _ := os.Stat(path)
	datasettest.Exec(t, path, "UPDATE visits SET site = 'Norte' WHERE id = 1")
	must(t, 0, os.Chtimes(path, info.ModTime(), info.ModTime()))
	if datasettest.Open(t, path, options).Fingerprint() == first {
		t.Error("an edit that kept the size and time kept the fingerprint")
	}
}

func TestNoQuerySeesAChangedFile(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"replaced":  func(path string) error { return os.Rename(copyOf(t, path, "new.db"), path) },
		"truncated": func(path string) error { return os.Truncate(path, 4096) },
		"removed":   os.Remove,
		"edited":    func(path string) error { datasettest.Exec(t, path, "UPDATE visits SET site = 'West'"); return nil },
	} {
		path := datasettest.File(t, visits)
		db := datasettest.Open(t, path, dataset.Options{})
		query(t, db, "SELECT * FROM visits")
		must(t, 0, change(path))
		if _, err := db.Query(t.Context(), "SELECT * FROM visits"); !errors.Is(err, dataset.ErrChanged) || !db.Changed() {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func writer(t *testing.T, path, script string) *sql.DB {
	t.Helper()
	w, err := sql.Open("sqlite", path)
	must(t, w, err).SetMaxOpenConns(1)
	t.Cleanup(func() { _ = w.Close() })
	_, err = w.Exec(script)
	return must(t, w, err)
}

func TestALockedFileGivesAMessageAndRecovers(t *testing.T) {
	path := datasettest.File(t, visits)
	db := datasettest.Open(t, path, dataset.Options{})
	w := writer(t, path, "BEGIN EXCLUSIVE")
	if _, err := db.Query(t.Context(), "SELECT * FROM visits"); dataset.KindOf(err) != dataset.Unavailable || !strings.Contains(err.Error(), "locked") {
		t.Errorf("got %v", err)
	}
	_, err := w.Exec("ROLLBACK")
	must(t, 0, err)
	query(t, db, "SELECT * FROM visits")
}

func TestWriteAheadMode(t *testing.T) {
	path := datasettest.File(t, "PRAGMA journal_mode = WAL;"+visits)
	db := datasettest.Open(t, path, dataset.Options{})
	query(t, db, "SELECT * FROM visits")
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("reading left %v", files)
	}
	writer(t, path, "DELETE FROM visits WHERE id = 1") // stays in the log while the writer is open
	now := datasettest.Open(t, path, dataset.Options{})
	if r := query(t, now, "SELECT id FROM visits"); r.Total != 2 || !db.Changed() || now.Fingerprint() == db.Fingerprint() {
		t.Errorf("the log was not seen: %d rows, changed %v", r.Total, db.Changed())
	}
}

func BenchmarkQuery(b *testing.B) {
	db := datasettest.Open(b, datasettest.File(b, visits), dataset.Options{})
	for b.Loop() {
		query(b, db, "SELECT id, site FROM visits WHERE site LIKE '%th'")
	}
}
