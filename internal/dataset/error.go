package dataset

import "errors"

// Kind says why a query gave no result.
type Kind int

// The kinds of failure.
const (
	Refused     Kind = iota + 1 // it is not one harmless SELECT, or it reads a hidden column
	Stopped                     // it reached a limit of time, memory or size, or was cancelled
	Invalid                     // SQLite cannot run it; Message is SQLite's own
	Unavailable                 // the data set is locked, damaged, changed or closed; the SQL may be fine
)

// Error is the failure of a query. Its message is safe to show to whoever wrote the query.
type Error struct {
	Kind    Kind
	Message string
	cause   error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.cause }

// ErrChanged is the error of every query once the file differs from the one that was opened.
var ErrChanged error = &Error{Kind: Unavailable, Message: "the data set has changed since it was indexed; it must be indexed again"}

var errClosed = &Error{Kind: Unavailable, Message: "the data set was closed; ask again"}

// KindOf returns the kind of err, or 0 if it is not the failure of a query.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return 0
}
