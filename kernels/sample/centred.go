package sample

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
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
	return Centred{int32(width), int32(height), kernels.Flag(f.BitDepth > 8), 1 / float32(int(1)<<(f.BitDepth-8))}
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
	return kernels.Blocks(int(c.Height), rowsPerBlock)
}

// Ring keeps the converted rows of a plane that a filter is passing over.
type Ring struct {
	Centred
	plane  frame.Plane
	rows   [][]float32
	held   []int // which row each is
	margin int
}

// NewRing returns a ring of some rows, each with a margin before it, and length long in all.
func (c Centred) NewRing(rows, margin, length int) *Ring {
	r := &Ring{Centred: c, held: make([]int, rows), margin: margin}
	for range rows {
		r.rows = append(r.rows, make([]float32, length))
	}
	return r
}

// Start turns to another plane.
func (r *Ring) Start(p frame.Plane) {
	r.plane = p
	for i := range r.held {
		r.held[i] = -1
	}
}

// At returns a row with its margin, which the caller may fill.
func (r *Ring) At(y int) []float32 {
	i := y % len(r.rows)
	if r.held[i] != y {
		r.Row(r.rows[i][r.margin:], r.plane, y)
		r.held[i] = y
	}
	return r.rows[i]
}
