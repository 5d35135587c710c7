package importer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the database/sql driver

	"trialbot/internal/dataset"
	"trialbot/internal/sqltext"
)

// replace builds the new database beside the old one and moves it into place, so that a running
// bot reads either one whole, and is never locked out.
func replace(ctx context.Context, path string, tables []*Table, o Options) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	hidden := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	lock := flock.New(hidden + ".lock")
	if locked, err := lock.TryLock(); err != nil {
		return fmt.Errorf("cannot write beside %s: %w; check --db and its folder", path, err)
	} else if !locked {
		return fmt.Errorf("another import into %s is running; wait for it to end", path)
	}
	defer lock.Close()

	temp := hidden + ".importing"
	_ = os.Remove(temp) // left by an import that was killed
	defer os.Remove(temp)
	file, err := os.OpenFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	old, err := os.Stat(path)
	if err == nil && old.Size() > 0 {
		err = errors.Join(keepOthers(ctx, path, temp, tables), file.Chmod(old.Mode().Perm()))
	}
	if err != nil && (old != nil || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	if err := errors.Join(fill(ctx, temp, tables, o), file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("%s is unchanged, as the import failed: %w", path, err)
	}
	// SQLite would apply the old file's log to the new file.
	for _, suffix := range []string{"-wal", "-journal"} {
		if log, err := os.Stat(path + suffix); err == nil && log.Size() > 0 {
			return fmt.Errorf("another program is writing to %s (%s exists); close it and import again", path, log.Name())
		}
	}
	return os.Rename(temp, path)
}

func connect(path string) (*sql.DB, error) {
	escaped := strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23").Replace(filepath.ToSlash(path))
	db, err := sql.Open("sqlite", "file:"+escaped+"?_pragma=busy_timeout(5000)")
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// keepOthers copies the old database to temp, unless all of it is being replaced.
func keepOthers(ctx context.Context, path, temp string, tables []*Table) error {
	if dataset.Check(path) != nil {
		return fmt.Errorf("%s exists and is not a SQLite file that can be read; give --db another name, such as trials.db", path)
	}
	db, err := connect(path)
	if err != nil {
		return err
	}
	defer db.Close()
	var others int
	err = db.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema").Scan(&others)
	for _, t := range tables {
		var own int
		err = errors.Join(err, db.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema WHERE tbl_name = ? COLLATE NOCASE", t.Name).Scan(&own))
		if t.Replaced, others = own > 0, others-own; own > 1 {
			t.Remarks = append(t.Remarks, "the old table's indexes and triggers were dropped with it")
		}
	}
	if err == nil && others > 0 {
		_, err = db.ExecContext(ctx, "VACUUM INTO ?", temp)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w; close other programs that use it, or give --db another name", path, err)
	}
	return nil
}

func fill(ctx context.Context, path string, tables []*Table, o Options) (err error) {
	db, err := connect(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	// The file is thrown away after any failure, so it needs no journal.
	if _, err := db.ExecContext(ctx, "PRAGMA page_size=16384; PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA secure_delete=ON; BEGIN"); err != nil {
		return err
	}
	for _, t := range tables {
		if err := t.load(ctx, db, o); err != nil {
			return err
		}
	}
	_, err = db.ExecContext(ctx, "COMMIT")
	return err
}

func (t *Table) load(ctx context.Context, db *sql.DB, o Options) error {
	var kept []int
	var definitions []string
	for i, c := range t.columns {
		if c.values > 0 || c.name != unnamed(i) {
			kept, definitions = append(kept, i), append(definitions, sqltext.Ident(c.name)+" "+c.kind)
		}
	}
	t.Columns = len(kept)
	name := sqltext.Ident(t.Name)
	if _, err := db.ExecContext(ctx, fmt.Sprintf("DROP TABLE IF EXISTS %s; CREATE TABLE %[1]s (%s)", name, strings.Join(definitions, ", "))); err != nil {
		return err
	}
	insert, err := db.PrepareContext(ctx, fmt.Sprintf("INSERT INTO %s VALUES (%s)", name, strings.Join(slices.Repeat([]string{"?"}, len(kept)), ",")))
	if err != nil {
		return err
	}
	defer insert.Close()
	// The driver starts a goroutine for each statement whose context can be cancelled.
	steady, values, done := context.WithoutCancel(ctx), make([]any, len(kept)), 0
	changed := errors.New("a file changed while it was being read; import it again")
	for _, s := range t.sources {
		_, err := s.read(func([]string) error { return nil }, func(_ int, cells []string) error {
			if len(cells) != len(t.columns) {
				return changed
			}
			for to, from := range kept {
				values[to] = t.columns[from].convert(cells[from])
			}
			if done++; done%progressEvery == 0 {
				o.Progress(t.Name, done, t.Rows)
			}
			_, err := insert.ExecContext(steady, values...)
			return errors.Join(err, ctx.Err())
		})
		if err != nil {
			return err
		}
	}
	if done != t.Rows {
		return changed
	}
	return nil
}
