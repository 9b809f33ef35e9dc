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
	AVX512 Set = 1 << 4 // F, BW, DQ and VL
	VNNI   Set = 1 << 5 // AVX-512's; libvmaf's bit stands for all of Ice Lake's extensions
)

// Usable returns the sets that this CPU has, less those in mask. Each x86 set goes when the one before it does.
func Usable(mask Set) Set {
	x := &cpu.X86
	switch {
	case runtime.GOARCH == "arm64":
		return NEON &^ mask
	case !x.HasAVX2 || !x.HasFMA || mask&AVX2 != 0:
		return 0
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL || mask&AVX512 != 0:
		return AVX2
	case !x.HasAVX512VNNI || mask&VNNI != 0:
		return AVX2 | AVX512
	}
	return AVX2 | AVX512 | VNNI
}

// Versions holds a kernel family's loops for each set that it has them for.
type Versions[T any] struct{ AVX2, AVX512, VNNI, NEON *T }

// Best returns the widest version that sets allows, or nil if plain Go must do.
func (v Versions[T]) Best(sets Set) *T {
	switch {
	case sets&VNNI != 0 && v.VNNI != nil:
		return v.VNNI
	case sets&AVX512 != 0 && v.AVX512 != nil:
		return v.AVX512
	case sets&AVX2 != 0:
		return v.AVX2
	case sets&NEON != 0:
		return v.NEON
	}
	return nil
}
