package dataset

import (
	"context"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"trialbot/internal/sqltext"
)

// Table is a table or a view, as the schema declares it.
type Table struct {
	Name    string
	View    bool
	RowID   bool // its rows can be found by _rowid_
	Columns []Column
	Refs    []Ref
}

// Column is a declared column.
type Column struct {
	Name, Type string
	Primary    int  // its place in the primary key, from 1; 0 if it has none
	Hidden     bool // by Options.Hidden, or computed from such a column
}

// Ref is a foreign key. To holds empty names where it refers to the primary key of Table.
type Ref struct {
	Table    string
	From, To []string
}

// Schema returns the tables and views in the order of their creation. Callers must not change it.
func (db *DB) Schema() []Table { return db.tables }

func (db *DB) inspect(ctx context.Context, sql string) ([][]any, error) {
	r, err := db.collect(ctx, request{SQL: sql, Rules: rules{Off: true}, Rows: MaxExportRows, Bytes: MaxBytes})
	if err != nil {
		return nil, err
	}
	return r.Rows, nil
}

func (db *DB) readSchema(ctx context.Context, hidden map[string][]string) error {
	db.rules.Hidden = map[string][]string{}
	for table, columns := range hidden {
		for _, column := range columns {
			db.rules.hide(table, column)
		}
	}
	listed, err := db.inspect(ctx, `SELECT s.name, l.type, l.wr, s.sql
		FROM sqlite_schema s JOIN pragma_table_list l ON l.name = s.name AND l.schema = 'main'
		WHERE s.type IN ('table', 'view') AND s.name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY s.rowid`)
	if err != nil {
		return err
	}
	for _, row := range listed {
		name, kind := Text(row[0]), Text(row[1])
		// A full-text index keeps copies of cells, under other names.
		if (kind == "virtual" || kind == "shadow") && len(db.rules.Hidden) > 0 {
			db.rules.Closed = append(db.rules.Closed, strings.ToLower(name))
		}
		if kind == "shadow" {
			continue
		}
		db.rules.hideComputed(name, Text(row[3]))
		t := Table{Name: name, View: kind == "view", RowID: kind == "table" && row[2] == int64(0)}
		switch err := db.readTable(ctx, &t); {
		case err == nil:
			db.tables = append(db.tables, t)
		case KindOf(err) != Invalid: // a broken view, or a table of a missing extension, is passed over
			return err
		}
	}
	return nil
}

func (db *DB) readTable(ctx context.Context, t *Table) error {
	name := sqltext.String(t.Name)
	rows, err := db.inspect(ctx, `SELECT name, type, pk FROM pragma_table_xinfo(`+name+`) WHERE hidden <> 1`)
	if err != nil {
		return err
	}
	for _, row := range rows {
		place, _ := row[2].(int64)
		c := Column{Name: Text(row[0]), Type: Text(row[1]), Primary: int(place)}
		c.Hidden = slices.Contains(db.rules.Hidden[strings.ToLower(t.Name)], strings.ToLower(c.Name))
		t.RowID = t.RowID && !strings.EqualFold(c.Name, "_rowid_") && (!c.Hidden || c.Primary == 0)
		t.Columns = append(t.Columns, c)
	}
	rows, err = db.inspect(ctx, `SELECT seq, "table", "from", "to" FROM pragma_foreign_key_list(`+name+`) ORDER BY id DESC, seq`)
	for _, row := range rows {
		if row[0] == int64(0) {
			t.Refs = append(t.Refs, Ref{Table: Text(row[1])})
		}
		ref := &t.Refs[len(t.Refs)-1]
		ref.From, ref.To = append(ref.From, Text(row[2])), append(ref.To, Text(row[3]))
	}
	return err
}

func (r rules) hide(table, column string) {
	table = strings.ToLower(table)
	r.Hidden[table] = append(r.Hidden[table], strings.ToLower(column))
}

// hideComputed hides the generated columns of a table that are computed from its hidden ones.
func (r rules) hideComputed(table, create string) {
	hidden := func(name string) bool {
		return slices.Contains(r.Hidden[strings.ToLower(table)], strings.ToLower(name))
	}
	if len(r.Hidden[strings.ToLower(table)]) == 0 {
		return
	}
	statement, _ := parser.ParseStatement(create)
	definition, ok := statement.(*ast.CreateTableStmt)
	for again := ok; again; {
		again = false
		for _, column := range definition.Columns {
			for _, constraint := range column.Constraints {
				if constraint.Kind != ast.ColumnGenerated {
					continue
				}
				ast.Walk(constraint.Expr, func(n ast.Node) bool {
					if id, ok := n.(*ast.Ident); ok && hidden(id.Name) && !hidden(column.Name.Name) {
						r.hide(table, column.Name.Name)
						again = true
					}
					return true
				})
			}
		}
	}
}
