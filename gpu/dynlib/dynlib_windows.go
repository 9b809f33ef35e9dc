package dynlib

import (
	"fmt"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// Load opens a library for good and looks up each function by its symbol. A bare name is looked
// for among the system's libraries alone, so that a file in the current folder cannot stand in for a driver.
func Load(library string, funcs map[string]*Func) error {
	search := uintptr(windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if filepath.Base(library) != library {
		path, err := filepath.Abs(library)
		if err != nil {
			return fmt.Errorf("%w: %s: %w", ErrMissing, library, err)
		}
		library, search = path, search|windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	handle, err := windows.LoadLibraryEx(library, 0, search)
	if err != nil {
		return fmt.Errorf("%w: %s: %w", ErrMissing, library, err)
	}
	for name, f := range funcs {
		address, err := windows.GetProcAddress(handle, name)
		if err != nil {
			return fmt.Errorf("%s is too old: it lacks %s", library, name)
		}
		*f = Func{name, address}
	}
	return nil
}

// Call64 calls a function that returns 64 bits.
//
//go:uintptrescapes
func (f Func) Call64(args ...uintptr) uint64 {
	result, _, _ := syscall.SyscallN(f.address, args...)
	return uint64(result)
}
