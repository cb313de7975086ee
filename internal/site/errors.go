package site

import (
	"errors"
	"fmt"
)

// The kinds of error whose message is meant for the caller. Any other error is
// the operator's: it is logged, and not sent over the network.
var (
	ErrInvalid   = errors.New("invalid input")
	ErrForbidden = errors.New("not allowed")
	ErrNotFound  = errors.New("not found")
	ErrBusy      = errors.New("busy") // the same request may succeed later
)

// Errorf returns an error that reads as the formatted message alone, and that
// errors.Is matches with kind.
func Errorf(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Sprintf(format, args...)}
}

type kindError struct {
	kind    error
	message string
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }
