package dataset

import (
	"bytes"
	"encoding/binary"
	"strings"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// maxPattern is SQLite's own limit, in bytes.
const maxPattern = 50_000

// addTextFunctions stands in for the functions that are most of a question's time on a large table.
// The price is that no index serves a pattern such as 'abc%'.
func (e *engine) addTextFunctions() int32 {
	define := func(name string, arguments int32, function uintptr) int32 {
		return e.withText(name, func(name uintptr) int32 {
			flags := int32(sqlite3.SQLITE_UTF8 | sqlite3.SQLITE_INNOCUOUS | sqlite3.SQLITE_DETERMINISTIC)
			return sqlite3.Xsqlite3_create_function(e.tls, e.db, name, arguments, flags, 0, function, 0, 0)
		})
	}
	return max(define("like", 2, callback(like)), define("glob", 2, callback(glob)), define("replace", 3, callback(replace)))
}

func like(tls *libc.TLS, context uintptr, _ int32, arguments uintptr) {
	match(tls, context, arguments, false)
}

func glob(tls *libc.TLS, context uintptr, _ int32, arguments uintptr) {
	match(tls, context, arguments, true)
}

// match rejects a cell that lacks the pattern's longest plain part, and has SQLite decide the rest.
func match(tls *libc.TLS, context, arguments uintptr, isGlob bool) {
	patternValue, cellValue := pointerAt(arguments), pointerAt(arguments+pointerSize)
	if sqlite3.Xsqlite3_value_type(tls, patternValue) == sqlite3.SQLITE_BLOB || sqlite3.Xsqlite3_value_type(tls, cellValue) == sqlite3.SQLITE_BLOB {
		sqlite3.Xsqlite3_result_int(tls, context, 0)
		return
	}
	pattern, cell := sqlite3.Xsqlite3_value_text(tls, patternValue), sqlite3.Xsqlite3_value_text(tls, cellValue)
	size := int(sqlite3.Xsqlite3_value_bytes(tls, patternValue))
	if size > maxPattern {
		fail(tls, context, "LIKE or GLOB pattern too complex")
		return
	}
	if pattern == 0 || cell == 0 {
		return
	}
	text, part := libc.GoBytes(cell, int(sqlite3.Xsqlite3_value_bytes(tls, cellValue))), plainPart(libc.GoBytes(pattern, size))
	var matches bool
	if isGlob {
		matches = bytes.Contains(text, part) && sqlite3.Xsqlite3_strglob(tls, pattern, cell) == 0
	} else {
		matches = containsFold(text, part) && sqlite3.Xsqlite3_strlike(tls, pattern, cell, 0) == 0
	}
	sqlite3.Xsqlite3_result_int(tls, context, libc.BoolInt32(matches))
}

// plain holds the bytes that stand for themselves in either kind of pattern.
var plain = func() (is [256]bool) {
	for c := ' '; c <= '~'; c++ {
		is[c] = !strings.ContainsRune("%_*?[", c)
	}
	return is
}()

// plainPart returns the pattern's longest plain run outside any [set].
func plainPart(pattern []byte) (longest []byte) {
	pattern, _, _ = bytes.Cut(pattern, []byte{0}) // SQLite reads no further
	for len(pattern) > len(longest) {
		n := 0
		for n < len(pattern) && plain[pattern[n]] {
			n++
		}
		if n > len(longest) {
			longest = pattern[:n]
		}
		if n < len(pattern) && pattern[n] == '[' {
			set := bytes.TrimPrefix(pattern[n+1:], []byte("^"))
			_, pattern, _ = bytes.Cut(set[min(1, len(set)):], []byte("]")) // its first member may be a ]
		} else {
			pattern = pattern[min(n+1, len(pattern)):]
		}
	}
	return longest
}

// folded is the last cell searched, since a query often tries many patterns on each.
var folded struct{ cell, text, part []byte }

// containsFold may also take one mark for another, but never misses part in another case.
func containsFold(cell, part []byte) bool {
	if !bytes.Equal(cell, folded.cell) {
		folded.cell, folded.text = append(folded.cell[:0], cell...), fold(folded.text, cell)
	}
	folded.part = fold(folded.part, part)
	return bytes.Contains(folded.text, folded.part)
}

// fold copies text into buffer, and sets in each byte the bit that makes a letter small.
func fold(buffer, text []byte) []byte {
	buffer = append(buffer[:0], text...)
	rest := buffer
	for ; len(rest) >= 8; rest = rest[8:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)|0x2020202020202020)
	}
	for i := range rest {
		rest[i] |= 0x20
	}
	return buffer
}
