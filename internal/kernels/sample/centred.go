package sample

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// Centred describes a plane as the float metrics see it: in the 8-bit range, less 128.
// It is also a kernel parameter.
type Centred struct {
	Width, Height, Wide int32
	Unit                float32
}

// CentredOf describes a plane.
func CentredOf(f frame.Format, plane int) Centred {
	width, height := f.ScoredSize(plane)
	return Centred{int32(width), int32(height), pass.Flag(f.Depth > 8), 1 / float32(int(1)<<(f.Depth-8))}
}

// Row converts a row to the start of out.
func (c Centred) Row(out []float32, p frame.Plane, y int) {
	if out = out[:c.Width]; c.Wide != 0 {
		centre[uint16](out, p, y, c.Unit)
	} else {
		centre[uint8](out, p, y, c.Unit)
	}
}

func centre[T frame.Sample](out []float32, p frame.Plane, y int, unit float32) {
	for x, v := range frame.Row[T](p, y, len(out)) {
		out[x] = float32(v)*unit - 128 // exact, fused or not
	}
}

// RowBlocks is the height of the grid of a kernel that includes rowsums.inc.
func (c Centred) RowBlocks() int {
	const rowsPerBlock = 8
	return pass.Blocks(int(c.Height), rowsPerBlock)
}
