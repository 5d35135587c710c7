package dataset

import (
	"bytes"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// replace is SQLite's function of that name, which copies a byte at a time. The planner calls it on
// every row to tell "X" from "non-X".
func replace(tls *libc.TLS, context uintptr, _ int32, arguments uintptr) {
	text, textOK := argument(tls, arguments, 0)
	old, oldOK := argument(tls, arguments, 1)
	with, withOK := argument(tls, arguments, 2)
	unchanged := len(old) == 0 || old[0] == 0
	if !textOK || !oldOK || !withOK && !unchanged {
		return
	}
	if !unchanged && bytes.Contains(text, old) {
		limit := sqlite3.Xsqlite3_limit(tls, sqlite3.Xsqlite3_context_db_handle(tls, context), sqlite3.SQLITE_LIMIT_LENGTH, -1)
		if int64(len(text))+int64(bytes.Count(text, old))*int64(len(with)-len(old)) > int64(limit) {
			sqlite3.Xsqlite3_result_error_toobig(tls, context) // before Go allocates what SQLite's heap limit cannot see
			return
		}
		text = bytes.ReplaceAll(text, old, with)
	}
	result := sqlite3.Xsqlite3_malloc(tls, int32(len(text)+1))
	if result == 0 {
		sqlite3.Xsqlite3_result_error_nomem(tls, context)
		return
	}
	copied := libc.GoBytes(result, len(text)+1)
	copied[copy(copied, text)] = 0
	sqlite3.Xsqlite3_result_text(tls, context, result, int32(len(text)), callback(sqlite3.Xsqlite3_free))
}

// argument returns a function's argument as text in SQLite's memory, or false if it is NULL.
func argument(tls *libc.TLS, arguments, i uintptr) ([]byte, bool) {
	value := pointerAt(arguments + i*pointerSize)
	text := sqlite3.Xsqlite3_value_text(tls, value)
	if text == 0 {
		return nil, false
	}
	return libc.GoBytes(text, int(sqlite3.Xsqlite3_value_bytes(tls, value))), true
}
