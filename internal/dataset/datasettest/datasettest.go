// Package datasettest makes small data sets for tests.
package datasettest

import (
	"database/sql"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite" // the driver

	"trialbot/internal/dataset"
)

// File makes a database by running script, and returns its path.
func File(t testing.TB, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.db")
	Exec(t, path, "PRAGMA user_version = 1; "+script)
	return path
}

// Exec runs script on the database at path, as its owner would.
func Exec(t testing.TB, path, script string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("PRAGMA synchronous = OFF; " + script); err != nil {
		t.Fatal(err)
	}
}

// Open opens the database at path until the test ends.
func Open(t testing.TB, path string, o dataset.Options) *dataset.DB {
	t.Helper()
	db, err := dataset.Open(t.Context(), path, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}
