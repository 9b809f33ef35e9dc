package ictcp

import (
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// CPU converts frames on one goroutine. It keeps only the mixed rows that the last filters have yet to read.
type CPU struct {
	*Converter
	simd *loops // nil for plain Go
	// spread is the matrices and the zeros, with a vector for each number.
	spread []float32

	mixing         [3][]float32
	columns, ready []float32
	rings          [3]frame.Plane
	rows           [][]byte
	weights        []float32
}

// NewCPU returns a CPU that may use some instruction sets.
func (c *Converter) NewCPU(sets cpu.Set) *CPU {
	newRow := func(width int) []float32 { return cpu.Make[float32](cpu.RoundUp(width, lanes)) }
	w := &CPU{Converter: c, columns: newRow(c.From.Width), ready: newRow(c.To.Width)}
	if narrowest := min(c.From.Width, c.To.Width) / 2; narrowest >= lanes {
		w.simd = versions.Best(sets)
	}
	for plane := range w.mixing {
		w.mixing[plane] = newRow(c.Mixed.Width)
		w.rings[plane] = frame.Plane{Data: cpu.Make[byte](c.out[plane].y.taps * c.To.RowBytes(plane)), Stride: c.To.RowBytes(plane)}
	}
	for _, number := range slices.Concat(kernels.Flat[float32](&c.matrices), kernels.Flat[float32](&c.zeros)) {
		w.spread = append(w.spread, slices.Repeat([]float32{number}, lanes)...)
	}
	return w
}

// Convert fills the planes of one picture from those of another.
func (c *CPU) Convert(to, from [3]frame.Plane) {
	var done [3]int // rows of each converted plane
	for y := range c.Mixed.Height {
		for plane := range c.From.Planes() {
			f, row := &c.in[plane], c.mixing[plane]
			if !f.x.same {
				row = c.columns
			}
			c.downColumns(row[:f.x.inputs], &f.y, from[plane], f.y.inputs, c.From.BitDepth, y)
			if c.round(row[:f.x.inputs], f.top); !f.x.same {
				c.alongRow(c.mixing[plane], &f.x, row)
				c.round(c.mixing[plane], f.top)
			}
		}
		for _, row := range c.mixing[c.From.Planes():] {
			clear(row)
		}
		if c.simd != nil {
			c.simd.mixRow(c.mixing[0], c.mixing[1], c.mixing[2], c.spread, c.toLight, c.toPQ)
		} else {
			c.mixRow(&c.mixing)
		}
		for plane, row := range c.mixing {
			f, next := &c.out[plane], &done[plane]
			if c.direct(plane) {
				c.store(frame.Row[uint16](to[plane], y, f.x.outputs), row)
				continue
			}
			c.round(row, f.top)
			c.alongRow(c.ready, &f.x, row)
			c.store(frame.Row[uint16](c.rings[plane], y%f.y.taps, f.x.outputs), c.ready)
			for ; *next < f.y.outputs && int(f.y.first[*next])+f.y.taps <= y+1; *next++ {
				c.downColumns(c.ready[:f.x.outputs], &f.y, c.rings[plane], f.y.taps, Depth, *next)
				c.store(frame.Row[uint16](to[plane], *next, f.x.outputs), c.ready)
			}
		}
	}
}

// downColumns makes one row from a plane that keeps so many of its rows.
func (c *CPU) downColumns(out []float32, a *axis, from frame.Plane, kept, depth, y int) {
	c.rows, c.weights = c.rows[:0], c.weights[:0]
	for tap := range a.taps {
		row := (int(a.first[y]) + tap) % kept
		c.rows, c.weights = append(c.rows, from.Data[row*from.Stride:]), append(c.weights, a.weights[tap*len(a.first)+y])
	}
	switch {
	case c.simd != nil && depth == 8:
		c.simd.filterColumns8(out, c.rows, c.weights)
	case c.simd != nil:
		c.simd.filterColumns16(out, c.rows, c.weights)
	case depth == 8:
		filterColumns[uint8](out, c.rows, c.weights)
	default:
		filterColumns[uint16](out, c.rows, c.weights)
	}
}

func (c *CPU) alongRow(out []float32, a *axis, in []float32) {
	if c.simd != nil {
		c.simd.filterRow(out[:len(a.first)], in, a.first, a.weights)
	} else {
		filterRow(out, in, a.first, a.weights)
	}
}

func (c *CPU) round(row []float32, top float32) {
	if top > 0 && c.simd != nil {
		c.simd.roundRow(row, top)
	} else if top > 0 {
		roundRow(row, top)
	}
}

func (c *CPU) store(out []uint16, in []float32) {
	if c.simd != nil {
		c.simd.storeRow(out, in)
	} else {
		storeRow(out, in)
	}
}
