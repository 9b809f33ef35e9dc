//go:build !linux && !windows

package dynlib

import "fmt"

// Load fails: GPU drivers are loaded on Linux and Windows only.
func Load(string, map[string]*Func) error {
	return fmt.Errorf("%w: GPUs are supported on Linux and Windows only", ErrMissing)
}

// Call64 is never reached, since no Func can be loaded.
func (f Func) Call64(...uintptr) uint64 { return 0 }
