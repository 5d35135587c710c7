// Package sample holds the fictional data set that the demo and the tests use.
//
// Its one table, trials, has 200 rows for 160 trials. A row is one experimental arm, so 24 trials
// have two rows and 8 have three; the rows of a trial differ only in regimen.
//
//	trial_id           DEMO-0001 to DEMO-0160
//	acronym            invented, one a trial: LARKMERE-3
//	phase              Phase 1, Phase 2, Phase 3
//	disease            Non-Small Cell Lung Cancer (also spelt "Non-small-cell lung cancer"), Small Cell
//	                   Lung Cancer, Melanoma, Breast Cancer, Renal Cell Carcinoma, Prostate Cancer,
//	                   Bladder Cancer, Colorectal Cancer, Ovarian Cancer, Acute Myeloid Leukemia,
//	                   Multiple Myeloma
//	regimen            generic drug names parted by "|": Nivolumab|Ipilimumab
//	comparator         a drug, Chemotherapy, Placebo or Best supportive care; NULL unless randomised
//	therapy_line       First line, Second line, Third line or later, Adjuvant, Maintenance; a few NULL
//	status             Completed, Recruiting, "Active, not recruiting", Terminated
//	enrolment          INTEGER, patients in the whole trial; a few NULL
//	start_date         2017-03-21
//	year_reported      INTEGER; NULL until the trial has reported
//	primary_endpoints  OS, PFS, DFS, ORR, Safety, parted by "|"
//	randomised         Yes, No
//	follow_up_months   a number stored as text: "9", "24.5"; NULL until the trial has reported
//	sponsor            five invented organisations: Example Pharma
package sample

import (
	"bytes"
	"context"
	"database/sql"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the database/sql driver
)

var (
	//go:embed sample.sql
	script []byte
	//go:embed sample.notes.yaml
	notes []byte
)

// Write puts sample.db and sample.notes.yaml in dir, which it creates if need be, and returns the
// database's path. Files that are up to date are left alone. Several processes may call it at once.
func Write(dir string) (dbPath string, err error) {
	dbPath = filepath.Join(dir, "sample.db")
	if err := write(dbPath, filepath.Join(dir, "sample.notes.yaml")); err != nil {
		return "", fmt.Errorf("cannot write the sample data set: %w", err)
	}
	return dbPath, nil
}

func write(dbPath, notesPath string) error {
	if err := os.MkdirAll(filepath.Dir(dbPath), 0o700); err != nil {
		return err
	}
	if old, _ := os.ReadFile(notesPath); !bytes.Equal(old, notes) {
		err := replace(notesPath, func(temp string) error { return os.WriteFile(temp, notes, 0o600) })
		if err != nil {
			return err
		}
	}
	if current(dbPath) {
		return nil
	}
	return replace(dbPath, build)
}

// version is kept in the database's user_version, a signed 32-bit number.
func version() uint32 { return crc32.ChecksumIEEE(script) >> 1 }

// current reports whether path holds this version of the sample, whole. It reads SQLite's file
// header itself, since opening a connection would add to the start of every command.
func current(path string) bool {
	file, err := os.ReadFile(path)
	if err != nil || len(file) < 100 {
		return false
	}
	pageSize, pages := binary.BigEndian.Uint16(file[16:]), binary.BigEndian.Uint32(file[28:])
	return binary.BigEndian.Uint32(file[60:]) == version() && len(file) == int(pageSize)*int(pages)
}

func build(path string) error {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(context.Background(), fmt.Sprintf(
		"PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA user_version=%d;\n%s", version(), script))
	return errors.Join(err, db.Close())
}

// replace has fill write a temporary file, and then moves that to path.
func replace(path string, fill func(temp string) error) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".sample-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	if err := errors.Join(temp.Close(), fill(temp.Name())); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
