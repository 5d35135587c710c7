package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"
	sqlite3 "modernc.org/sqlite/lib"
)

// rules say what a query may read. All names are folded to lower case.
type rules struct {
	Off    bool                // for this package's own reading of the schema
	Hidden map[string][]string // table to columns
	Closed []string            // tables that may hold copies of hidden cells
}

func refusal(format string, args ...any) *Error {
	return &Error{Kind: Refused, Message: fmt.Sprintf(format, args...)}
}

// admit is the first guard: it judges the text, before SQLite sees it.
func (r rules) admit(sql string, maxLength int) error {
	if len(sql) > maxLength {
		return refusal("the query is longer than %d KiB", maxLength>>10)
	}
	if strings.Contains(sql, "\x00") {
		return refusal("the query holds a NUL character")
	}
	statements, err := parser.ParseString(sql)
	if e, ok := errors.AsType[*parser.Error](err); ok {
		return &Error{Kind: Invalid, Message: e.Message}
	} else if err != nil {
		return &Error{Kind: Invalid, Message: err.Error()}
	}
	if len(statements) != 1 {
		return refusal("a query must be exactly one SELECT statement")
	}
	if _, ok := statements[0].(*ast.SelectStmt); !ok {
		return refusal("only SELECT is allowed: the data set is read-only")
	}
	if len(r.Hidden) == 0 {
		return nil
	}
	// SQLite does not ask the authorizer about columns that only a join or an index names.
	ast.Walk(statements[0], func(n ast.Node) bool {
		if t, ok := n.(*ast.TableRef); ok {
			switch {
			case t.IndexedBy != nil, t.Join != nil && t.Join.Type&ast.JoinNatural != 0:
				err = refusal("NATURAL JOIN and INDEXED BY are not allowed on a data set with hidden columns; join with ON")
			case slices.ContainsFunc(t.Using, r.hides):
				err = refusal("USING names a hidden column")
			}
		}
		return err == nil
	})
	return err
}

func (r rules) hides(column *ast.Ident) bool {
	for _, columns := range r.Hidden {
		if slices.Contains(columns, strings.ToLower(column.Name)) {
			return true
		}
	}
	return false
}

// authorize is the second guard: SQLite asks it about each thing that a query would do.
func (r rules) authorize(action int32, first, second string) *Error {
	if r.Off {
		return nil
	}
	table, name := strings.ToLower(first), strings.ToLower(second)
	switch action {
	case sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE:
		return nil
	case sqlite3.SQLITE_FUNCTION:
		if name == "load_extension" || name == "fts3_tokenizer" {
			return refusal("the function %s is not allowed", name)
		}
		return nil
	case sqlite3.SQLITE_PRAGMA:
		if table == "data_version" { // full-text tables ask this themselves
			return nil
		}
	case sqlite3.SQLITE_READ:
		if internal(table) || slices.Contains(r.Closed, table) {
			return refusal("the table %s may not be read", first)
		}
		if slices.Contains(r.Hidden[table], name) {
			return refusal("the query reads a hidden column of %s; name the columns that you need", first)
		}
		return nil
	}
	return refusal("only reading is allowed: the data set is read-only")
}

// internal reports whether a table shows SQLite's own workings: paths, raw pages or samples of cells.
func internal(table string) bool {
	switch table {
	case "sqlite_master", "sqlite_schema", "sqlite_sequence":
		return false
	case "dbstat", "bytecode", "tables_used":
		return true
	}
	return strings.HasPrefix(table, "sqlite_") || strings.HasPrefix(table, "pragma_")
}
