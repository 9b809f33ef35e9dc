package dynlib

import (
	"fmt"
	"runtime"

	"github.com/ebitengine/purego"
)

// Load opens a library for good and looks up each function by its symbol.
func Load(library string, funcs map[string]*Func) error {
	// The cause of a failure is kept by the thread that met it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrMissing, err)
	}
	for name, f := range funcs {
		address, err := purego.Dlsym(handle, name)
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
	result, _, _ := purego.SyscallN(f.address, args...)
	return uint64(result)
}
