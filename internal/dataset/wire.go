package dataset

import (
	"encoding/binary"
	"math"

	sqlite3 "modernc.org/sqlite/lib"
)

// request is one query, sent to a query process.
type request struct {
	SQL         string
	Rules       rules
	PrepareOnly bool
	Rows, Bytes int // rows past either limit are only counted
	Heap, Cell  int // SQLite's limits on its memory and on one value, in bytes
}

// reply is one part of the response to a request.
type reply struct {
	Columns []string // in the first part
	Cells   string   // whole rows; a cell is its SQLite type, then 8 bytes of value or 4 of length
	Done    bool
	Total   int
	Err     *Error
}

func appendNumber(cells []byte, kind int32, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(cells, byte(kind)), bits)
}

func appendBytes(cells []byte, kind int32, value []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(append(cells, byte(kind)), uint32(len(value))), value...)
}

// nextCell decodes the first cell. Text shares the memory of cells, which spares a copy of each.
func nextCell(cells string) (cell any, rest string) {
	kind, rest := cells[0], cells[1:]
	switch kind {
	case sqlite3.SQLITE_INTEGER:
		return int64(binary.LittleEndian.Uint64([]byte(rest[:8]))), rest[8:]
	case sqlite3.SQLITE_FLOAT:
		return math.Float64frombits(binary.LittleEndian.Uint64([]byte(rest[:8]))), rest[8:]
	case sqlite3.SQLITE_TEXT, sqlite3.SQLITE_BLOB:
		end := 4 + binary.LittleEndian.Uint32([]byte(rest[:4]))
		if kind == sqlite3.SQLITE_BLOB {
			return []byte(rest[4:end]), rest[end:]
		}
		return rest[4:end], rest[end:]
	}
	return nil, rest
}
