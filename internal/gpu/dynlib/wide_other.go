//go:build !linux

package dynlib

// Call64 is never reached, since no Func can be loaded.
func (f Func) Call64(...uintptr) uint64 { return 0 }
