package synth

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"trialbot/bank"
	"trialbot/internal/state"
)

// Cache remembers outcomes, so that the same question on unchanged data, notes and bank gets the
// same answer with no call. It lives in the state, and so serves every process.
type Cache struct {
	DB    *state.DB
	Data  any // whatever identifies the data set and its notes; it must encode as JSON
	Model string
}

// Slot is where the outcome of one question belongs.
type Slot struct {
	db           *state.DB
	key, version string
}

// Slot returns the slot for a thread, as things stand.
func (c Cache) Slot(ctx context.Context, thread []string) (Slot, error) {
	bankVersion, err := bank.New(c.DB).Version(ctx)
	if err != nil {
		return Slot{}, err
	}
	var release string // a new release may prompt and check differently
	if build, ok := debug.ReadBuildInfo(); ok {
		release = build.Main.Version
	}
	version, err := digest(c.Data, bankVersion, release)
	if err != nil {
		return Slot{}, err
	}
	questions := make([]string, len(thread))
	for i, q := range thread {
		questions[i] = strings.Join(strings.Fields(q), " ")
	}
	key, err := digest(version, c.Model, questions)
	return Slot{c.DB, key, version}, err
}

func digest(values ...any) (string, error) {
	text, err := json.Marshal(values)
	return fmt.Sprintf("%x", sha256.Sum256(text)), err
}

// Get returns the remembered outcome, or nil.
func (s Slot) Get(ctx context.Context) *Outcome {
	var text []byte
	var o Outcome
	if s.db.QueryRowContext(ctx, `SELECT outcome FROM model_answers WHERE key = ?`, s.key).Scan(&text) != nil || json.Unmarshal(text, &o) != nil {
		return nil
	}
	o.Trace.Cached = true
	return &o
}

// Put remembers o, and forgets what was made on other versions of the data, notes or bank.
func (s Slot) Put(ctx context.Context, o *Outcome) error {
	text, err := json.Marshal(o)
	if err != nil {
		return err
	}
	return s.db.InTx(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM model_answers WHERE version < ?1 OR version > ?1`, s.version); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO model_answers VALUES (?, ?, ?, ?)`, s.key, s.version, time.Now().UnixMilli(), string(text))
		return err
	})
}
