// Package cpu says which instruction sets kernels may use, and gives them aligned memory.
package cpu

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// Set is a set of instruction sets, with the bits of libvmaf's --cpumask.
type Set uint64

// The sets that kernels are written for.
const (
	NEON   Set = 1 << 0 // on arm64, where every processor has it
	AVX2   Set = 1 << 3 // with FMA
	AVX512 Set = 1 << 4 // F, BW, DQ, VL and VNNI

	iceLake Set = 1 << 5 // libvmaf's later extensions, which VNNI is among
)

// Usable returns the sets that this CPU has, less those in mask. AVX-512 goes when AVX2 does.
func Usable(mask Set) Set {
	x := &cpu.X86
	switch {
	case runtime.GOARCH == "arm64":
		return NEON &^ mask
	case !x.HasAVX2 || !x.HasFMA || mask&AVX2 != 0:
		return 0
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasAVX512VNNI || mask&(AVX512|iceLake) != 0:
		return AVX2
	}
	return AVX2 | AVX512
}

// Versions holds a kernel family's loops for each set that it has them for.
type Versions[T any] struct{ AVX2, AVX512, NEON *T }

// Best returns the widest version that sets allows, or nil if plain Go must do.
func (v Versions[T]) Best(sets Set) *T {
	switch {
	case sets&AVX512 != 0 && v.AVX512 != nil:
		return v.AVX512
	case sets&AVX2 != 0:
		return v.AVX2
	case sets&NEON != 0:
		return v.NEON
	}
	return nil
}
