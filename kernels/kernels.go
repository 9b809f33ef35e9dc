// Package kernels is the contract between the pixel work of a metric and the
// back ends that run it. Each of its folders holds one family of kernels: the
// plain Go version that defines the result, and the SIMD, CUDA/HIP and GLSL
// versions that must give the same bytes.
//
// Only the API of the module's root package is promised to stay. This one may change in any release.
package kernels

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
)

// MaxLag is how many frames back a pass can look.
const MaxLag = 2

// MaxVersions is how many pictures, scored or derived, a run can make of one frame.
const MaxVersions = 4

// Pass reduces a pair of pictures of fixed formats to a block of bytes.
// The block starts as zeros, is aligned to 8 bytes, and means the same
// whichever back end fills it.
type Pass struct {
	// Key is equal for passes that give the same result, so that one serves all.
	Key string
	// Ref and Dis are the planes that the pass reads.
	Ref, Dis frame.PlaneSet
	// Derived, for each side where it is not zero, is the picture that the pass reads instead of the scored one.
	// It is made from the decoder's frame, once for all passes that ask for it.
	Derived [2]frame.Conversion
	// Lag, if not 0, adds the planes of that many frames earlier; a kernel gets only their luma.
	// The pass must run on every frame. The result stays zero for those that have no such past.
	Lag int
	// FromStart makes a pass with a Lag run on those frames too.
	FromStart bool
	// EveryFrame makes the pass run on frames that subsampling leaves out.
	EveryFrame bool
	ResultSize int
	// Unordered marks a result of float64 sums, whose terms each back end shares out and orders in its own way.
	Unordered bool

	// Memory is about how many bytes NewCPU allocates. It may leave out what is only a few rows.
	Memory int
	// NewCPU allocates what one goroutine needs to run the pass.
	NewCPU func() CPUFunc
	// GPU describes the pass to a device. If it is nil, the CPU runs the pass on every back end.
	GPU func() Program

	// Join, if not nil, returns one pass that does the work of this and another for less than the two
	// would, if it can. Its result is this one's followed by the other's. It tells from the other's Config.
	Join   func(other Pass) (both Pass, ok bool)
	Config any
}

// Input is what a pass reads on the CPU.
type Input struct {
	Ref, Dis         [3]frame.Plane
	PastRef, PastDis [3]frame.Plane // see Pass.Lag
	// Recent is the luma of the references within Pass.Lag, latest first. Data is nil before the first frame.
	Recent [MaxLag]frame.Plane
}

// CPUFunc runs a pass on one pair.
type CPUFunc func(in *Input, result []byte)

// ByDepth returns narrow for 8-bit samples and wide for deeper ones.
func ByDepth[T any](depth int, narrow, wide T) T {
	if depth == 8 {
		return narrow
	}
	return wide
}

// Result views a pass's result as the type that the pass documents.
func Result[T any](result []byte) *T { return &frame.As[T](result)[0] }

// Flat views a struct or an array of E as a slice, for assembly.
func Flat[E, T any](v *T) []E { return frame.As[E](frame.BytesOf(unsafe.Slice(v, 1))) }

// SizeOf is the ResultSize of a pass whose result is a T.
func SizeOf[T any]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

// RunsWithout reports whether a device that lacks some kernels can run the pass.
func (p *Pass) RunsWithout(lacks []string) bool {
	return p.GPU != nil && (lacks == nil || !slices.ContainsFunc(p.GPU().Launches, func(l Launch) bool { return slices.Contains(lacks, l.Kernel) }))
}

// Program is a pass as kernel launches, which run in order.
type Program struct {
	Table    []byte // constants, uploaded once
	Scratch  Arena  // working memory for each frame, with undefined contents
	Zeroed   Arena  // working memory for each frame that starts as zeros
	Launches []Launch
}

// Launch is one kernel run over a grid of X by Y blocks for each frame.
type Launch struct {
	Kernel string
	X, Y   int
	Params []byte
}

// Add appends a launch. params is a struct of fixed-size fields that mirrors
// the kernel's parameter struct and has no implicit padding.
func (p *Program) Add(kernel string, x, y int, params any) {
	p.Launches = append(p.Launches, Launch{Kernel: kernel, X: x, Y: y, Params: Encode(params)})
}

// AddTable appends to the table, and returns where the values start.
func AddTable[T any](p *Program, values []T) uint64 {
	offset := len(p.Table)
	p.Table = append(p.Table, frame.BytesOf(values)...)
	p.Table = append(p.Table, make([]byte, -len(p.Table)&15)...)
	return uint64(offset)
}

// Encode lays out kernel parameters, padded to 8 bytes as they are in Args.
func Encode(params any) []byte {
	data, err := binary.Append(nil, binary.LittleEndian, params)
	if err != nil {
		panic("kernels: kernel parameters must have a fixed size: " + err.Error())
	}
	return append(data, make([]byte, -len(data)&7)...)
}

// Flag is a boolean as a kernel parameter.
func Flag(set bool) int32 {
	if set {
		return 1
	}
	return 0
}

// Blocks is the number of tiles that cover a length.
func Blocks(length, tile int) int { return (length + tile - 1) / tile }

// Arena lays buffers out one after another. Its value is their total size.
type Arena int

// Reserve adds a buffer and returns its offset, which suits any type.
func (a *Arena) Reserve(size int) uint64 {
	offset := *a
	*a += Arena(size+127) &^ 127
	return uint64(offset)
}

// Job is one frame of a batch, laid out as Job in kernels/device.cuh.
type Job struct {
	Ref, Dis                [3]frame.DevicePlane
	Past, PastDis           [MaxLag]frame.DevicePlane // Data is 0 before the first frame
	Result, Zeroed, Scratch gpu.Ptr
}

// Header precedes the parameters of every launch, as in Args in kernels/device.cuh.
type Header struct {
	Jobs, Table    gpu.Ptr
	Result, Zeroed uint64 // the pass's offsets in a job's memory
}
