// Package thumbnail reduces pictures to a few hundred numbers that tell frames
// apart. Block means survive lossy coding far better than detail does, and move with any motion.
package thumbnail

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

const (
	columns, rows = 32, 18
	// Cells is the number of values in a thumbnail.
	Cells = columns * rows
	// Level is one step of 8-bit luma in a thumbnail's values.
	Level = 64
)

// Thumbnail holds the mean luma of each cell.
type Thumbnail [Cells]uint16

// sums is one picture's part of the pass's result.
type sums [Cells]uint32

// step is the distance between the rows that are read: a cell needs only about 16.
func step(f frame.Format) int { return max(f.Height/rows/16, 1) }

type params struct{ Width, Height, Step int32 }

// NewPass returns a pass over the reference and, if both is set, over the distorted picture too.
func NewPass(f frame.Format, both bool, sets cpu.Set) kernels.Pass {
	pictures := 1 + int(kernels.Flag(both))
	newCPU := func() kernels.CPUFunc {
		add := kernels.ByDepth(f.BitDepth, newAdder[uint8, uint16], newAdder[uint16, uint32])(f, versions.Best(sets))
		return func(in *kernels.Input, result []byte) {
			for i, plane := range []frame.Plane{in.Ref[0], in.Dis[0]}[:pictures] {
				add(&frame.As[sums](result)[i], plane)
			}
		}
	}
	describe := func() (program kernels.Program) {
		program.Add(kernels.ByDepth(f.BitDepth, "thumbnail_sums_8", "thumbnail_sums_16"), rows, pictures, params{int32(f.Width), int32(f.Height), int32(step(f))})
		return program
	}
	return kernels.Pass{
		Key: fmt.Sprint("thumbnail", f, both), Ref: frame.Luma, Dis: frame.PlaneSet(kernels.Flag(both)) * frame.Luma, EveryFrame: true,
		ResultSize: pictures * kernels.SizeOf[sums](), NewCPU: newCPU, GPU: describe,
	}
}

// Set takes one picture's thumbnail from the pass's result. Raising the pictures' depth does not change it.
func (t *Thumbnail) Set(result []byte, picture int, f frame.Format) {
	s := &frame.As[sums](result)[picture]
	for row := range rows {
		height := kernels.Blocks((row+1)*f.Height/rows-row*f.Height/rows, step(f))
		for column := range columns {
			count := max(height*((column+1)*f.Width/columns-column*f.Width/columns), 1)
			t[row*columns+column] = uint16(min(uint64(s[row*columns+column])*Level/uint64(count<<(f.BitDepth-8)), 256*Level-1))
		}
	}
}

// Distance is the variance of the difference, in squared 8-bit steps. A change of brightness alone is none.
func (t *Thumbnail) Distance(other *Thumbnail) float64 {
	var sum, squares int64
	for i, v := range t {
		d := int64(v) - int64(other[i])
		sum, squares = sum+d, squares+d*d
	}
	return float64(squares*Cells-sum*sum) / (Cells * Cells * Level * Level)
}
