package sample_test

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"trialbot/internal/notes"
	"trialbot/internal/sample"
)

func write(t *testing.T, dir string) string {
	t.Helper()
	path, err := sample.Write(dir)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNotesDescribeTheTable(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new folder")
	db, err := sql.Open("sqlite", write(t, dir))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var rows, trials int
	err = db.QueryRowContext(t.Context(), "SELECT count(*), count(DISTINCT trial_id) FROM trials").Scan(&rows, &trials)
	if err != nil || rows != 200 || trials != 160 {
		t.Errorf("got %d rows of %d trials (%v), want 200 of 160", rows, trials, err)
	}
	n, err := notes.Load(filepath.Join(dir, "sample.notes.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for column := range n.Tables["trials"].Columns {
		if _, err := db.ExecContext(t.Context(), "SELECT "+column+" FROM trials"); err != nil {
			t.Error(err)
		}
	}
}

func TestWriteKeepsACurrentFileAndMendsADamagedOne(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir)
	before, _ := os.Stat(path)
	whole, _ := os.ReadFile(path)
	if after, _ := os.Stat(write(t, dir)); !os.SameFile(before, after) {
		t.Error("a current file was replaced")
	}
	if err := os.Truncate(path, 4096); err != nil {
		t.Fatal(err)
	}
	if mended, _ := os.ReadFile(write(t, dir)); !bytes.Equal(mended, whole) {
		t.Error("a truncated file was not written again with the same bytes")
	}
}
