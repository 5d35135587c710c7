package dataset

import (
	"slices"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// maxMedianValues bounds the memory of medians, which SQLite's heap limit does not see.
const maxMedianValues = 20_000_000

// medians holds the values of each median under way, by the address of its aggregate context.
var medians = struct {
	values map[uintptr][]float64
	held   int
}{values: map[uintptr][]float64{}}

// addMedian defines median(x) as SQLite's percentile extension does, which this build lacks.
func (e *engine) addMedian() int32 {
	return e.withText("median", func(name uintptr) int32 {
		flags := int32(sqlite3.SQLITE_UTF8 | sqlite3.SQLITE_INNOCUOUS)
		return sqlite3.Xsqlite3_create_function(e.tls, e.db, name, 1, flags, 0, 0, callback(medianStep), callback(medianFinal))
	})
}

func medianStep(tls *libc.TLS, context uintptr, _ int32, arguments uintptr) {
	value := pointerAt(arguments)
	switch sqlite3.Xsqlite3_value_type(tls, value) {
	case sqlite3.SQLITE_NULL:
	case sqlite3.SQLITE_INTEGER, sqlite3.SQLITE_FLOAT:
		key := sqlite3.Xsqlite3_aggregate_context(tls, context, 1)
		if key == 0 || medians.held >= maxMedianValues {
			sqlite3.Xsqlite3_result_error_nomem(tls, context)
			return
		}
		medians.values[key] = append(medians.values[key], sqlite3.Xsqlite3_value_double(tls, value))
		medians.held++
	default:
		fail(tls, context, "input to median() is not numeric")
	}
}

// fail ends the query that called a function.
func fail(tls *libc.TLS, context uintptr, why string) {
	message, _ := libc.CString(why)
	defer libc.Xfree(tls, message)
	sqlite3.Xsqlite3_result_error(tls, context, message, -1)
}

// medianFinal is also called for a query that ends early, so nothing stays in medians.
func medianFinal(tls *libc.TLS, context uintptr) {
	key := sqlite3.Xsqlite3_aggregate_context(tls, context, 0)
	values := medians.values[key]
	delete(medians.values, key)
	if n := len(values); n > 0 {
		medians.held -= n
		slices.Sort(values)
		sqlite3.Xsqlite3_result_double(tls, context, values[(n-1)/2]/2+values[n/2]/2)
	}
}
