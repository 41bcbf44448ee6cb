package sdk

import (
	"errors"
	"fmt"
)

// ErrInvalid matches errors that blame the request and not the device: a bad parameter, or
// work that cannot be done, such as an unknown seed.
var ErrInvalid = errors.New("invalid request")

// Invalidf formats an error that matches [ErrInvalid].
func Invalidf(format string, args ...any) error {
	return invalidError{fmt.Errorf(format, args...)}
}

type invalidError struct{ error }

func (invalidError) Is(target error) bool { return target == ErrInvalid }

func (e invalidError) Unwrap() error { return e.error }
