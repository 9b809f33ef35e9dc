// Package cpu says which instruction sets kernels may use.
package cpu

import "golang.org/x/sys/cpu"

// Set is a set of instruction sets, with the bits of libvmaf's --cpumask.
type Set uint64

// AVX2 is the only one that kernels have.
const AVX2 Set = 1 << 3

// Usable returns the sets that this CPU has, less those in mask.
func Usable(mask Set) (usable Set) {
	if cpu.X86.HasAVX2 {
		usable |= AVX2
	}
	return usable &^ mask
}
