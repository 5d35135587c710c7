package pipeline

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"trialbot/internal/dataset"
	"trialbot/internal/profile"
)

// Change is what an edit does to the result.
type Change struct {
	Unit           string   // what was compared, in the plural: the entities, or else "rows"
	Added, Removed []string // the first of them, by key
	AddedCount     int
	RemovedCount   int
	Kept           int
	Partial        bool // a result was cut, and only its first rows were compared
}

// namedInChange is how many of the added, and of the removed, a Change names.
const namedInChange = 20

func digestOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// Digest is equal for results with the same rows, in any order. It is "" for nil.
func Digest(r *dataset.Result) string {
	if r == nil {
		return ""
	}
	rows := make([]string, len(r.Rows))
	for i, row := range r.Rows {
		rows[i] = fmt.Sprintf("%q", cellTexts(row))
	}
	slices.Sort(rows)
	return digestOf(fmt.Sprint(r.Total, rows))
}

func cellTexts(row []any) []string {
	texts := make([]string, len(row))
	for i, cell := range row {
		texts[i] = dataset.Text(cell)
	}
	return texts
}

// hasRows reports whether r found anything: a lone count of zero, or average of nothing, did not.
func hasRows(r *dataset.Result) bool {
	return r.Total > 1 || len(r.Rows) == 1 && slices.ContainsFunc(r.Rows[0], func(cell any) bool {
		return cell != nil && cell != any(int64(0)) && cell != any(0.0)
	})
}

// keyIn returns the table whose entities r lists, with the place of their key, or nil.
func (p *Pipeline) keyIn(r *dataset.Result) (*profile.Table, int) {
	for i, name := range r.Columns {
		for _, t := range p.Profile.Tables {
			if t.Key != nil && strings.EqualFold(t.Key.Name, name) {
				return t, i
			}
		}
	}
	return nil, 0
}

// change compares two results: by entity if both list the same kind, and otherwise by row.
func (p *Pipeline) change(before, after *dataset.Result) *Change {
	c := &Change{Unit: "rows", Partial: before.Cut() || after.Cut()}
	oldTable, oldKey := p.keyIn(before)
	newTable, newKey := p.keyIn(after)
	if newTable != nil && (oldTable == newTable || before.Total == 0) {
		c.Unit = profile.Plural(newTable.Noun)
	} else {
		oldKey, newKey = -1, -1
	}
	old, now := namesIn(before, oldKey), namesIn(after, newKey)
	c.Added, c.AddedCount = missingFrom(old, now)
	c.Removed, c.RemovedCount = missingFrom(now, old)
	c.Kept = len(now) - c.AddedCount
	return c
}

// namesIn returns the distinct cells of a column of r, or its distinct rows for column -1.
func namesIn(r *dataset.Result, column int) map[string]bool {
	names := map[string]bool{}
	for _, row := range r.Rows {
		if column >= 0 {
			row = row[column : column+1]
		}
		texts := cellTexts(row)
		for i := range texts {
			texts[i] = profile.Trim(texts[i])
		}
		names[strings.Join(texts, ", ")] = true
	}
	return names
}

func missingFrom(these, those map[string]bool) (first []string, count int) {
	missing := slices.DeleteFunc(slices.Sorted(maps.Keys(those)), func(name string) bool { return these[name] })
	return missing[:min(len(missing), namedInChange)], len(missing)
}

// sameAnswer reports whether two results list the same entities, or else hold the same rows.
func (p *Pipeline) sameAnswer(a, b *dataset.Result) bool {
	c := p.change(a, b)
	return c.AddedCount+c.RemovedCount == 0 && (!c.Partial || a.Total == b.Total)
}
