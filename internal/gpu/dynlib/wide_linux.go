package dynlib

import "github.com/ebitengine/purego"

// Call64 calls a function that returns 64 bits.
//
//go:uintptrescapes
func (f Func) Call64(args ...uintptr) uint64 {
	result, _, _ := purego.SyscallN(f.address, args...)
	return uint64(result)
}
