// Package ciede holds the pixel work of the CIEDE2000 colour difference.
package ciede

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// Result is the sum of all pixels' differences, in 1/Unit.
type Result uint64

// Unit is as fine as leaves room for the largest picture.
const Unit = 1 << 26

// layout says where a pixel's chroma is. To give libvmaf's numbers, it halves
// the rows of 4:2:2 rather than the columns, and so reads on through the
// zeros that pad libvmaf's rows, and into the next.
type layout struct {
	Width, Height, Wide       int32
	ShiftX, ShiftY            int32
	ChromaWidth, Rows, Padded int32
}

func newLayout(f frame.Format) layout {
	width, height := f.ScoredSize(1)
	return layout{
		int32(f.Width), int32(f.Height), pass.Flag(f.Depth > 8), pass.Flag(f.Chroma == frame.YUV420), pass.Flag(f.Chroma != frame.YUV444),
		int32(width), int32(height), int32(width+31) &^ 31,
	}
}

// NewPass returns the pass. The pictures have colour, and sides of at least 2.
func NewPass(f frame.Format) pass.Pass {
	l, k := newLayout(f), newConstants(f.Depth)
	newCPU := func() pass.CPUFunc {
		const run = 128 // pixels that stay in the first cache beside the tables
		ref, dis, c := make([]triple, run), make([]triple, run), tables()
		read := pass.ByDepth(f.Depth, read[uint8], read[uint16])
		return func(in *pass.Input, result []byte) {
			var sum Result
			for y := range f.Height {
				for x := 0; x < f.Width; x += run {
					ref, dis := ref[:min(run, f.Width-x)], dis[:min(run, f.Width-x)]
					read(ref, &in.Ref, &l, x, y)
					read(dis, &in.Dis, &l, x, y)
					k.toLab(ref, c)
					k.toLab(dis, c)
					toPolar(ref, dis, c)
					for i := range ref {
						sum += Result(int64(k.difference(&ref[i], &dis[i], c) * Unit))
					}
				}
			}
			*pass.Result[Result](result) = sum
		}
	}
	describe := func() (program pass.Program) {
		const tileHeight = 16
		pass.AddTable(&program, []curves{*tables()})
		program.Add("ciede_sum", pass.Blocks(f.Width, gpu.BlockSize), pass.Blocks(f.Height, tileHeight), struct {
			layout
			constants
		}{l, k})
		return program
	}
	return pass.Pass{
		Key: fmt.Sprint("ciede", f), Ref: frame.AllPlanes, Dis: frame.AllPlanes,
		ResultSize: pass.SizeOf[Result](), NewCPU: newCPU, GPU: describe,
	}
}

func read[T frame.Sample](out []triple, planes *[3]frame.Plane, l *layout, left, y int) {
	luma := frame.Row[T](planes[0], y, int(l.Width))[left:]
	var u, v []T
	row, start := y>>l.ShiftY-1, -int(l.Padded) // of the chroma at hand
	for i := range out {
		column := (left + i) >> (l.ShiftX & 1)
		for column-start >= int(l.Padded) {
			row, start = row+1, start+int(l.Padded)
			at := min(row, int(l.Rows)-1) // libvmaf reads past the plane here
			u, v = frame.Row[T](planes[1], at, int(l.ChromaWidth)), frame.Row[T](planes[2], at, int(l.ChromaWidth))
		}
		p := &out[i]
		if p[0], p[1], p[2] = float64(luma[i]), 0, 0; column-start < len(u) {
			p[1], p[2] = float64(u[column-start]), float64(v[column-start])
		}
	}
}
