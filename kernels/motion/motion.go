// Package motion holds the pixel work of the motion feature: the difference
// of two reference frames is blurred, and its absolute values are summed.
package motion

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// MinSide is the smallest side that can be mirrored for the blur.
const MinSide = radius + 1

const radius = 2

// Config selects a pass.
type Config struct {
	Format frame.Format
	Lag    int
	CPU    cpu.Set
}

// Result is the sum, in Q8 of an 8-bit sample.
type Result uint64

// NewPass returns the pass.
func NewPass(c Config) kernels.Pass {
	return kernels.Pass{
		Key: fmt.Sprint("motion", c), Ref: frame.Luma, Lag: c.Lag, EveryFrame: true,
		ResultSize: kernels.SizeOf[Result](), NewCPU: c.newCPU, GPU: c.program,
	}
}

type params struct{ Width, Height, Depth, Lag int32 }

func (c Config) program() (program kernels.Program) {
	const tileWidth, tileHeight = 252, 16
	f := c.Format
	program.Add(kernels.ByDepth(f.BitDepth, "motion_sad_8", "motion_sad_16"),
		kernels.Blocks(f.Width, tileWidth), kernels.Blocks(f.Height, tileHeight),
		params{int32(f.Width), int32(f.Height), int32(f.BitDepth), int32(c.Lag)})
	return program
}

func (c Config) newCPU() kernels.CPUFunc {
	if l := versions.Best(c.CPU); l != nil && c.Format.Width >= l.vectorBytes/2 {
		return c.newSIMD(l)
	}
	row := make([]int32, c.Format.Width+2*radius)
	blurColumns := kernels.ByDepth(c.Format.BitDepth, blurColumns[uint8], blurColumns[uint16])
	return func(in *kernels.Input, result []byte) {
		var sum uint64
		for y := range c.Format.Height {
			blurColumns(row[radius:][:c.Format.Width], in.PastRef[0], in.Ref[0], y, c.Format)
			sample.PadMirrored(row, radius)
			sum += sumRow(row)
		}
		*kernels.Result[Result](result) = Result(sum)
	}
}

// blur applies the five-tap Gaussian, in Q16, to values that are folded about its centre.
func blur(outer, inner, centre int32, shift int) int32 {
	return int32((3571*int64(outer) + 16004*int64(inner) + 26386*int64(centre) + 1<<((shift-1)&63)) >> (shift & 63))
}

func blurColumns[T frame.Sample](out []int32, past, now frame.Plane, y int, f frame.Format) {
	rows := func(k int) ([]T, []T) {
		source := sample.Mirror(y+k, f.Height)
		return frame.Row[T](past, source, len(out)), frame.Row[T](now, source, len(out))
	}
	a0, b0 := rows(-2)
	a1, b1 := rows(-1)
	a2, b2 := rows(0)
	a3, b3 := rows(1)
	a4, b4 := rows(2)
	for x := range out {
		out[x] = blur(
			int32(a0[x])-int32(b0[x])+int32(a4[x])-int32(b4[x]),
			int32(a1[x])-int32(b1[x])+int32(a3[x])-int32(b3[x]),
			int32(a2[x])-int32(b2[x]), f.BitDepth)
	}
}

func sumRow(row []int32) (sum uint64) {
	for x := 4; x < len(row); x++ {
		v := blur(row[x-4]+row[x], row[x-3]+row[x-1], row[x-2], 16)
		sum += uint64(max(v, -v))
	}
	return sum
}
