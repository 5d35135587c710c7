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

func TestPatternsMatchAsInPlainSQLite(t *testing.T) {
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
	for _, test := range []string{"LIKE p.x", "GLOB p.x", "LIKE '%' || p.x || '%'", "GLOB '*' || p.x || '*'"} {
		outcomes := "SELECT group_concat(quote(c.x " + test + "), '') FROM t AS c, t AS p"
		var want string
		if err := plain.QueryRow(outcomes).Scan(&want); err != nil || strings.Count(want, "1") < 200 {
			t.Fatal("too few matches to compare:", err)
		}
		if query(t, db, outcomes).Rows[0][0] != want {
			t.Errorf("%s differs", test)
		}
	}
}
