// Package cambi holds the pixel work of the Contrast Aware Multiscale Banding
// Index. It has two halves: building a pyramid of masked, mode-filtered
// pictures, and pooling the c-values of each. A pass does the first or both.
package cambi

import (
	"fmt"
	"math/bits"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

const (
	// Scales is the number of pictures in the pyramid.
	Scales = 5
	// MaxWindow is the largest side of the c-values' window.
	MaxWindow = 65
	// MaxValue is the largest value of a texel: rounding to 10 bits can reach 1024.
	MaxValue = 1024

	// A texel holds a value, and in its top bit the spatial mask.
	flat      = 0x8000
	valueBits = 0x7fff
)

// Pyramid describes the first half.
type Pyramid struct {
	Format        frame.Format
	Reference     bool // look at the reference, not the distorted picture
	Width, Height int  // the size to which the picture is resampled first
	AntiDither    bool
	Halve         bool // start the pyramid at half that size
	CPU           cpu.Set
}

// Contrast is a step in value that may be banding, and the values from which it is visible.
type Contrast struct{ Lowest, Highest, Weight int32 }

// Config describes both halves.
type Config struct {
	Pyramid
	Window    int        // odd
	Contrasts []Contrast // for steps of 1, 2, ...
	TopK      float64    // the share of the c-values that is pooled
}

// Sums holds each scale's sum of its top c-values, in Q24. That is exact,
// since a c-value is a float32 that is 0 or at least 1/2.
type Sums [Scales]uint64

// Size is a scale's size.
func (p Pyramid) Size(scale int) (width, height int) {
	if p.Halve {
		scale++
	}
	return (p.Width-1)>>scale + 1, (p.Height-1)>>scale + 1
}

// offset is the number of texels before a scale's.
func (p Pyramid) offset(scale int) (texels int) {
	for s := range scale {
		width, height := p.Size(s)
		texels += width * height
	}
	return texels
}

// Count is the number of c-values in a scale's sum.
func (c Config) Count(scale int) int {
	width, height := c.Size(scale)
	return min(max(int(c.TopK*float64(width*height)), 1), width*height)
}

// maskThreshold is the most flat samples of 49 that leave a place unmasked.
func (p Pyramid) maskThreshold() int {
	tiles := max((p.Width>>6)*(p.Height>>6), 1)
	return (48 + 3*(bits.Len(uint(tiles-1))-11)) >> 1
}

// nearest lists the source index of each resampled one. libvmaf steps in float32, and so drifts.
func nearest(size, resampled int) []int32 {
	indices, ratio := make([]int32, resampled), float32(size)/float32(resampled)
	position := ratio/2 - 0.5
	for i := range indices {
		indices[i] = min(int32(float64(position)+0.5), int32(size-1))
		position += ratio
	}
	return indices
}

func (p Pyramid) pass(key string, size int) kernels.Pass {
	if p.Reference {
		return kernels.Pass{Key: key, ResultSize: size, Memory: 2 * p.offset(Scales), Ref: frame.Luma}
	}
	return kernels.Pass{Key: key, ResultSize: size, Memory: 2 * p.offset(Scales), Dis: frame.Luma}
}

// NewPyramidPass returns a pass whose result is the pyramid, for a Pooler.
func NewPyramidPass(p Pyramid) kernels.Pass {
	result := p.pass(fmt.Sprint("cambi pyramid", p), 2*p.offset(Scales))
	result.NewCPU = func() kernels.CPUFunc {
		builder := newBuilder(p)
		return func(in *kernels.Input, result []byte) { builder.build(frame.As[uint16](result), in) }
	}
	result.GPU = func() (program kernels.Program) {
		p.addLaunches(&program, true)
		return program
	}
	return result
}

// NewPass returns a pass whose result is the Sums.
func NewPass(c Config) kernels.Pass {
	result := c.pass(fmt.Sprint("cambi", c), kernels.SizeOf[Sums]())
	result.NewCPU = func() kernels.CPUFunc {
		builder, pooler, pyramid := newBuilder(c.Pyramid), NewPooler(c), cpu.Make[uint16](c.offset(Scales))
		return func(in *kernels.Input, result []byte) {
			builder.build(pyramid, in)
			*kernels.Result[Sums](result) = pooler.Pool(pyramid, nil)
		}
	}
	result.GPU = c.program
	return result
}
