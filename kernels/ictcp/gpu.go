package ictcp

import (
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// The tiles of both kernels.
const tileWidth, tileHeight = 64, 16

// GPU describes a conversion to a device, as two launches: Mix and then Fit.
// Their Params, which they append to args, are the kernel's whole argument. table is where Table was uploaded.
type GPU struct {
	*Converter
	// Table is the constants, which are to be uploaded once.
	Table []byte
	// MixedPlanes are those that pass through a frame of the format Mixed.
	MixedPlanes frame.PlaneSet

	mix mixParams
	fit fitParams
}

// filterParams is Filter in filter.inc.
type filterParams struct {
	From, To                 gpu.Ptr
	X, Y                     uint64 // in the table: an axis's first inputs, and then its weights
	Right, Down, Wide, Shift int32
	TapsX, TapsY             int32
	PitchX, PitchY           int32
	Width, Height, ToPitch   int32
	Top                      float32
}

type mixParams struct {
	Planes        [3]filterParams
	ToLight, ToPQ uint64
	Matrices      [3]matrix
	Zeros         [2][3]float32
	_             int32
}

type fitParams struct {
	Planes [3]filterParams
	// These are the rows of tiles of a plane, or 0 if it is direct.
	LumaTiles, ChromaTiles int32
}

// NewGPU returns the conversion as kernel launches.
func (c *Converter) NewGPU() *GPU {
	var table kernels.Program
	g := &GPU{Converter: c, mix: mixParams{ToLight: kernels.AddTable(&table, c.toLight), ToPQ: kernels.AddTable(&table, c.toPQ), Matrices: c.matrices, Zeros: c.zeros}}
	describe := func(f *filter, depth int) filterParams {
		add := func(a *axis) uint64 {
			return kernels.AddTable(&table, slices.Concat(frame.BytesOf(a.first), frame.BytesOf(a.weights)))
		}
		return filterParams{
			X: add(&f.x), Y: add(&f.y), Wide: kernels.Flag(depth > 8), TapsX: int32(f.x.taps), TapsY: int32(f.y.taps),
			PitchX: int32(len(f.x.first)), PitchY: int32(len(f.y.first)), Width: int32(f.x.outputs), Height: int32(f.y.outputs), Top: f.top,
		}
	}
	for plane := range c.in {
		g.mix.Planes[plane], g.fit.Planes[plane] = describe(&c.in[plane], c.From.BitDepth), describe(&c.out[plane], Depth)
		if plane >= c.From.Planes() {
			g.mix.Planes[plane].TapsX = 0
		}
		if tiles := int32(kernels.Blocks(c.out[plane].y.outputs, tileHeight)); !c.direct(plane) {
			if g.MixedPlanes |= 1 << plane; plane == 0 {
				g.fit.LumaTiles = tiles
			} else {
				g.fit.ChromaTiles = tiles
			}
		}
	}
	g.Table = table.Table
	return g
}

func (p *filterParams) connect(to, from frame.DevicePlane) {
	p.From, p.Right, p.Down, p.Shift = from.Data, int32(from.Step)<<p.Wide, from.Pitch, int32(from.Shift)
	p.To, p.ToPitch = to.Data, to.Pitch
}

func arguments[T any](args []byte, table gpu.Ptr, params T) []byte {
	return append(append(args, frame.BytesOf([]kernels.Header{{Table: table}})...), frame.BytesOf([]T{params})...)
}

// Mix fills the MixedPlanes of mixed, and the other planes of to.
func (g *GPU) Mix(args []byte, table gpu.Ptr, to, mixed, from [3]frame.DevicePlane) kernels.Launch {
	params := g.mix
	for plane := range to {
		if g.MixedPlanes.Has(plane) {
			to[plane] = mixed[plane]
		}
		params.Planes[plane].connect(to[plane], from[plane])
	}
	return kernels.Launch{
		Kernel: "ictcp_mix", X: kernels.Blocks(g.Mixed.Width, tileWidth), Y: kernels.Blocks(g.Mixed.Height, tileHeight), Params: arguments(args, table, params),
	}
}

// Fit fills the rest of to. Chroma is never direct, since it is sited elsewhere than luma.
func (g *GPU) Fit(args []byte, table gpu.Ptr, to, mixed [3]frame.DevicePlane) kernels.Launch {
	params := g.fit
	for plane := range to {
		params.Planes[plane].connect(to[plane], mixed[plane])
	}
	return kernels.Launch{
		Kernel: "ictcp_fit", X: kernels.Blocks(g.To.Width, tileWidth), Y: int(params.LumaTiles + 2*params.ChromaTiles), Params: arguments(args, table, params),
	}
}
