package dataset_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"trialbot/internal/dataset"
	"trialbot/internal/dataset/datasettest"
)

func TestTextFunctionsAgreeWithPlainSQLite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "A", "b", "ab", "%", "%", "*", "*", "_", "?", "[", "]", "^", "-", "{", "[^a]", "[]a]", "é", "É", "\xe9", "\x00", "1", "long Enough"}
	values := []string{"(NULL)", "(1)", "(1.5)", "(x'61')", "('')"}
	for range 500 {
		text := ""
		for range 1 + random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		values = append(values, fmt.Sprintf("(CAST(x'%x' AS TEXT))", text))
	}
	path := datasettest.File(t, "CREATE TABLE t (x); INSERT INTO t VALUES "+strings.Join(values, ", "))
	db := datasettest.Open(t, path, dataset.Options{})
	plain, err := sql.Open("sqlite", path)
	defer must(t, plain, err).Close()
	for _, test := range []string{
		"c.x LIKE p.x", "c.x GLOB p.x", "c.x LIKE '%' || p.x || '%'", "c.x GLOB '*' || p.x || '*'",
		"replace(c.x, p.x, '')", "replace(c.x, p.x, NULL)", "replace(c.x, 'a', p.x)", "replace(replace(c.x, p.x, 1), 1, p.x)",
	} {
		patterns := len(values)
		if strings.HasPrefix(test, "replace") {
			patterns = 40 // so that the outcomes fit in a cell
		}
		outcomes := fmt.Sprintf("SELECT group_concat(quote(v) || hex(v), '') FROM (SELECT %s AS v FROM t AS c, t AS p WHERE p.rowid <= %d)", test, patterns)
		var want string
		if err := plain.QueryRow(outcomes).Scan(&want); err != nil || strings.Count(want, "1") < 20 {
			t.Fatal("too few matches to compare:", err)
		}
		if query(t, db, outcomes).Rows[0][0] != want {
			t.Errorf("%s differs", test)
		}
	}
	_, err = db.Query(t.Context(), "SELECT replace(hex(zeroblob(400000)), '0', hex(zeroblob(400000)))")
	if dataset.KindOf(err) != dataset.Stopped {
		t.Errorf("a value of 640 GB gave %v", err)
	}
}
