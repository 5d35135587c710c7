package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
)

// Backup writes a consistent copy of the state in dir to w, while other processes go on using it.
// It does not migrate the state, so a new release can back up an old one's.
func Backup(ctx context.Context, dir string, w io.Writer) error {
	path := filepath.Join(dir, "state.db")
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("no state to back up: %w; give the same --db or --state as to the bot", err)
	}
	return withTemp(dir, func(temp *os.File) error {
		err := withFile(path, func(db *sql.DB) error {
			_, err := db.ExecContext(ctx, "VACUUM INTO ?", temp.Name())
			return err
		})
		if err != nil {
			return fmt.Errorf("cannot copy the state: %w; its folder needs room for one more copy", err)
		}
		_, err = io.Copy(w, temp)
		return err
	})
}

// Restore makes a backup the state in dir, which must have none.
func Restore(ctx context.Context, dir string, backup io.Reader) error {
	path := filepath.Join(dir, "state.db")
	for _, suffix := range []string{"", "-wal"} { // SQLite would play a stray log into the restored file
		if _, err := os.Lstat(path + suffix); err == nil {
			return fmt.Errorf("%s already holds a state; stop the bot and move that folder aside, or name a new one with --state", dir)
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return withTemp(dir, func(temp *os.File) error {
		if _, err := io.Copy(temp, backup); err != nil {
			return err
		}
		if err := temp.Sync(); err != nil {
			return err
		}
		if err := withFile(temp.Name(), func(db *sql.DB) error { return Verify(ctx, db) }); err != nil {
			return fmt.Errorf("that is not a whole backup (%w); name a file that trialbot backup wrote", err)
		}
		return os.Rename(temp.Name(), path)
	})
}

// Verify reads all of db, and returns an error unless it is an undamaged state.
func Verify(ctx context.Context, db *sql.DB) error {
	var verdict string
	err := db.QueryRowContext(ctx, "SELECT integrity_check FROM pragma_integrity_check WHERE EXISTS (SELECT 1 FROM goose_db_version)").Scan(&verdict)
	if err == nil && verdict != "ok" {
		return errors.New("some of its pages are damaged")
	}
	return err
}

func withTemp(dir string, do func(*os.File) error) error {
	temp, err := os.CreateTemp(dir, ".backup-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	return do(temp)
}

func withFile(path string, do func(*sql.DB) error) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: "mode=rw&_pragma=busy_timeout(10000)"}).String())
	if err != nil {
		return err
	}
	return errors.Join(do(db), db.Close())
}
