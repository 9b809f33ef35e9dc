package cpu

import "unsafe"

// VectorBytes is the size of the widest vector.
const VectorBytes = 64

// Allocate returns zeros that start on a multiple of VectorBytes, as size is.
// The kernels' test replaces it to put guard pages around their working memory.
var Allocate = func(size int) []byte {
	data := make([]byte, size+VectorBytes)
	return data[-uintptr(unsafe.Pointer(&data[0]))%VectorBytes:][:size]
}

// Make returns n zeros of a type that holds no pointer. They are aligned, and
// assembly may touch the whole of the vector in which they end.
func Make[T any](n int) []T {
	var zero T
	data := Allocate(RoundUp(max(n, 1)*int(unsafe.Sizeof(zero)), VectorBytes))
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), n)
}

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
