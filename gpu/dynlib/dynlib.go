// Package dynlib calls C functions of libraries that are loaded at run time.
package dynlib

import (
	"errors"
	"runtime"
	"unsafe"
)

// ErrMissing is wrapped by the error for a library that cannot be opened.
var ErrMissing = errors.New("cannot load the library")

// Name chooses a library's name for this system.
func Name(linux, windows string) string {
	if runtime.GOOS == "windows" {
		return windows
	}
	return linux
}

// Func is a C function that takes integers and pointers and returns an int.
type Func struct {
	Name    string
	address uintptr
}

// Call calls the function.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) int32 { return int32(f.Call64(args...)) }

// Pointer is an address of memory that is not Go's.
func Pointer(address uint64) *byte { return *(**byte)(unsafe.Pointer(&address)) }

// GoString copies a C string. It accepts nil.
func GoString(text *byte) string {
	if text == nil {
		return ""
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}
