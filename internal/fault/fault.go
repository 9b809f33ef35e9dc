// Package fault sorts errors by what the user must mend.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The kinds, for errors.Is.
var (
	ErrUsage = errors.New("wrong usage")
	ErrInput = errors.New("bad input")
	ErrGate  = errors.New("a gate failed")
)

type kinded struct {
	error
	kind error
}

func (k kinded) Unwrap() []error { return []error{k.error, k.kind} }

// Usage returns an error in the options.
func Usage(format string, args ...any) error { return kinded{fmt.Errorf(format, args...), ErrUsage} }

// Input returns an error for inputs that are missing, damaged, past a limit or unlike each other.
func Input(format string, args ...any) error { return kinded{fmt.Errorf(format, args...), ErrInput} }

// Gate marks err as the failure of a gate.
func Gate(err error) error { return kinded{err, ErrGate} }

// InFile blames an input file for err.
func InFile(name string, err error) error { return kinded{Named(name, err), ErrInput} }

// Named puts a file's name before err.
func Named(name string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has more to say than the name
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", Name(name), err)
}

// Name is a file's name as messages show it. One that a terminal would act on is quoted.
func Name(name string) string {
	switch {
	case name == "-":
		return "standard input"
	case name == "" || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return strconv.Quote(name)
	}
	return name
}
