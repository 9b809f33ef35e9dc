// Package ciede holds the pixel work of the CIEDE2000 colour difference.
package ciede

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Result is the sum of all pixels' differences, in 1/Unit.
type Result uint64

// Unit is as fine as leaves room for the largest picture.
const Unit = 1 << 26

// layout says where a pixel's chroma is. In 4:2:0 of an odd width it keeps a quirk of libvmaf: the last
// column reads the zeros that pad libvmaf's rows, or else the next row. In 4:2:2 libvmaf halves the
// rows in place of the columns, which makes its value meaningless, so that is not kept.
type layout struct {
	Width, Height, Wide       int32
	ShiftX, ShiftY            int32
	ChromaWidth, Rows, Padded int32
}

func newLayout(f frame.Format) layout {
	width, height := f.ScoredSize(1)
	if f.Chroma == frame.YUV422 {
		width, height = f.StoredSize(1)
	}
	return layout{
		int32(f.Width), int32(f.Height), kernels.Flag(f.BitDepth > 8), kernels.Flag(f.Chroma != frame.YUV444), kernels.Flag(f.Chroma == frame.YUV420),
		int32(width), int32(height), int32(width+31) &^ 31,
	}
}

// run is how many pixels of a row are worked on together. They stay in the first cache beside the tables.
const run = 128

// pixels holds a run of luma, of Cb and of Cr.
type pixels [3 * run]int32

// newSum returns a function that adds up the differences of the first n pixels. The others are equal.
func (k *constants) newSum(l *loops) func(ref, dis *pixels, n int) Result {
	c := tables()
	if l == nil {
		return func(ref, dis *pixels, n int) (sum Result) {
			for i := range n {
				p, q := k.toLab(ref[i], ref[run+i], ref[2*run+i], c), k.toLab(dis[i], dis[run+i], dis[2*run+i], c)
				sum += Result(k.difference(p, q, c) * Unit)
			}
			return sum
		}
	}
	colours, constants, tables := cpu.Make[float64](6*run), kernels.Flat[float64](k), kernels.Flat[float64](c)
	return func(ref, dis *pixels, n int) Result {
		l.toLab(colours, ref[:], constants, tables, n)
		l.toLab(colours[3*run:], dis[:], constants, tables, n)
		l.toPolar(colours, constants, tables, n)
		return Result(l.sum(colours, constants, tables, n))
	}
}

// NewPass returns the pass. The pictures have colour, and sides of at least 2.
func NewPass(f frame.Format, sets cpu.Set) kernels.Pass {
	l, k := newLayout(f), newConstants(f.BitDepth)
	newCPU := func() kernels.CPUFunc {
		ref, dis, sum := new(pixels), new(pixels), k.newSum(versions.Best(sets))
		read := kernels.ByDepth(f.BitDepth, read[uint8], read[uint16])
		return func(in *kernels.Input, result []byte) {
			for y := range f.Height {
				for x := 0; x < f.Width; x += run {
					read(ref, &in.Ref, &l, x, y)
					read(dis, &in.Dis, &l, x, y)
					*kernels.Result[Result](result) += sum(ref, dis, min(run, f.Width-x))
				}
			}
		}
	}
	describe := func() (program kernels.Program) {
		const tileHeight = 16
		kernels.AddTable(&program, []curves{*tables()})
		program.Add("ciede_sum", kernels.Blocks(f.Width, gpu.BlockSize), kernels.Blocks(f.Height, tileHeight), struct {
			layout
			constants
		}{l, k})
		return program
	}
	return kernels.Pass{
		Key: fmt.Sprint("ciede", f), Ref: frame.AllPlanes, Dis: frame.AllPlanes,
		ResultSize: kernels.SizeOf[Result](), NewCPU: newCPU, GPU: describe,
	}
}

func read[T frame.Sample](out *pixels, planes *[3]frame.Plane, l *layout, left, y int) {
	*out = pixels{}
	luma := frame.Row[T](planes[0], y, int(l.Width))[left:min(left+run, int(l.Width))]
	for i, v := range luma {
		out[i] = int32(v)
	}
	shift, padded, width := uint(l.ShiftX&1), int(l.Padded), int(l.ChromaWidth)
	for done := 0; done < len(luma); {
		along := (left + done) >> shift
		column, row := along%padded, min(y>>l.ShiftY+along/padded, int(l.Rows)-1) // libvmaf reads past the last row
		count := min(len(luma)-done, (padded-column)<<shift)
		for plane := 1; plane < 3 && column < width; plane++ {
			from, to := frame.Row[T](planes[plane], row, width)[column:], out[plane*run+done:][:min(count, (width-column)<<shift)]
			for i := range to {
				to[i] = int32(from[i>>shift])
			}
		}
		done += count
	}
}
