package cpu

import (
	"sync"
	"unsafe"
)

// VectorBytes is the size of the widest vector.
const VectorBytes = 64

const hugePage = 2 << 20

// Allocate returns zeros that start on a multiple of VectorBytes, as size is.
// The kernels' test replaces it to put guard pages around their working memory.
var Allocate = carve

// spare is what is left of the last huge page.
var spare struct {
	sync.Mutex
	data []byte
}

// carve takes memory from huge pages. Kernels walk down columns, and with small pages would miss the TLB every other row.
func carve(size int) []byte {
	spare.Lock()
	defer spare.Unlock()
	data := spare.data
	if len(data) < size {
		whole := RoundUp(size, hugePage)
		data = make([]byte, whole+hugePage)
		data = data[-uintptr(unsafe.Pointer(&data[0]))%hugePage:][:whole]
		preferHugePages(data)
	}
	if len(spare.data) >= size || len(data)-size > len(spare.data) {
		spare.data = data[size:]
	}
	return data[:size:size]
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
