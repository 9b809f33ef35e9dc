// Package fault sorts errors by what the user must mend.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"
)

// The kinds, for errors.Is.
var (
	ErrUsage = errors.New("wrong usage")
	ErrInput = errors.New("bad input")
	ErrGate  = errors.New("a gate failed")
	// ErrEnvironment is a failure of the machine, the network or another program. A retry may succeed.
	ErrEnvironment = errors.New("a failure outside the input")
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

// Environment marks err as no fault of any input.
func Environment(err error) error { return kinded{err, ErrEnvironment} }

// ofTheMachine are the system's errors that say nothing about a file.
var ofTheMachine = []error{ErrEnvironment, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EAGAIN,
	syscall.EIO, syscall.ESTALE, syscall.ETIMEDOUT, syscall.ENOTCONN, syscall.ECONNRESET, syscall.ENOSPC}

// InFile blames an input file for err, unless the environment is at fault.
func InFile(name string, err error) error {
	if slices.ContainsFunc(ofTheMachine, func(kind error) bool { return errors.Is(err, kind) }) {
		return Environment(Named(name, err))
	}
	return kinded{Named(name, err), ErrInput}
}

// Named puts a file's name before err.
func Named(name string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has more to say than the name
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", Name(name), err)
}

var urlStart = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`)

// IsURL reports whether a name is a URL rather than a path.
func IsURL(name string) bool { return urlStart.MatchString(name) }

// Redact returns a URL without its user, password, query and fragment, which may be secrets. It leaves a path alone.
func Redact(name string) string {
	scheme := urlStart.FindString(name)
	if scheme == "" {
		return name
	}
	rest := name[len(scheme):]
	authority := rest // a password that is not escaped may hold any character
	if _, err := url.Parse(name); err == nil {
		authority = rest[:strings.IndexAny(rest+"/", "/?#")]
	}
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		rest = rest[at+1:]
	}
	return scheme + rest[:strings.IndexAny(rest+"?", "?#")]
}

// Name is a file's name as messages show it. A URL is redacted, and a name that a terminal would act on is quoted.
func Name(name string) string {
	switch name = Redact(name); {
	case name == "-":
		return "standard input"
	case name == "" || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return strconv.Quote(name)
	}
	return name
}
