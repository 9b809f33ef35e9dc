package convert

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// The tiles of copy.kernel and scale.kernel.
const (
	tileWidth   = 64
	tileHeight  = 64
	maxTileRows = 112 // of the input
)

// GPU describes a conversion to a device.
type GPU struct {
	*Converter
	// Table is the constants, which are to be uploaded once.
	Table   []byte
	filters [3]filterParams
}

// planeParams is Planes in planes.inc.
type planeParams struct {
	From, To                         gpu.Ptr
	Right, Down, FromWide, FromShift int32
	Pitch, ToWide, Width, Height     int32
}

type copyParams struct {
	Planes  planeParams
	Bits, _ int32
}

type scaleParams struct {
	Planes planeParams
	Filter filterParams
}

type filterParams struct {
	X, Y                       uint64 // in the table: an axis's first samples, and then its weights tap by tap
	TapsX, TapsY, TileHeight   int32
	RowShift, ColumnShift, Top int32
	Levels                     levels
}

// NewGPU returns the conversion as kernel launches.
func (c *Converter) NewGPU() *GPU {
	g := &GPU{Converter: c}
	var table kernels.Program
	for index := range c.planes {
		if p := &c.planes[index]; p.filtered() {
			g.filters[index] = filterParams{
				kernels.AddTable(&table, p.x.byTap()), kernels.AddTable(&table, p.y.byTap()),
				int32(p.x.taps), int32(p.y.taps), int32(p.y.outputsPerTile()),
				int32(p.rowShift()), int32(p.columnShift()), 1<<p.to - 1, p.levels,
			}
		}
	}
	g.Table = table.Table
	return g
}

func (a *axis) byTap() []int32 {
	table := append([]int32(nil), a.first...)
	for tap := range a.taps {
		for i := range a.first {
			table = append(table, int32(a.of(i)[tap]))
		}
	}
	return table
}

// outputsPerTile is the most consecutive outputs whose inputs always fit a tile.
func (a *axis) outputsPerTile() int {
	outputs := tileHeight
	for i := range a.first {
		for int(a.first[min(i+outputs, len(a.first))-1]-a.first[i])+a.taps > maxTileRows {
			outputs--
		}
	}
	return outputs
}

// Launch converts one plane. Its Params, which it appends to args, are the kernel's whole argument.
// table is where Table was uploaded. to is planar, with its values in the low bits.
func (g *GPU) Launch(args []byte, table gpu.Ptr, to, from frame.DevicePlane, index int) kernels.Launch {
	p, size := &g.planes[index], g.From.SampleSize()
	first, right, down := p.walk(size*int(from.Step), int(from.Pitch))
	planes := planeParams{
		from.Data + gpu.Ptr(first), to.Data, int32(right), int32(down), int32(size - 1), int32(from.Shift),
		to.Pitch, int32(g.To.SampleSize() - 1), int32(p.size.X), int32(p.size.Y),
	}
	args = append(args, frame.BytesOf([]kernels.Header{{Table: table}})...)
	columns := kernels.Blocks(p.size.X, tileWidth)
	if !p.filtered() {
		args = append(args, frame.BytesOf([]copyParams{{Planes: planes, Bits: int32(p.to - p.from)}})...)
		return kernels.Launch{Kernel: "convert_copy", X: columns, Y: kernels.Blocks(p.size.Y, tileHeight), Params: args}
	}
	filter := g.filters[index]
	args = append(args, frame.BytesOf([]scaleParams{{planes, filter}})...)
	return kernels.Launch{Kernel: "convert_scale", X: columns, Y: kernels.Blocks(p.size.Y, int(filter.TileHeight)), Params: args}
}
