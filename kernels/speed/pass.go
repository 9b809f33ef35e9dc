// Package speed holds the pixel work of SpEED: each plane is
// optionally rescaled, decimated by 16, and freed of its local mean.
package speed

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/resample"
)

// Decimation is the factor by which each side shrinks.
const Decimation = 16

// Planes is the number of planes in a result: U and V of the reference, then
// of the distorted picture, each as packed float32 rows of Config.Size.
const Planes = 4

// Config selects a pass.
type Config struct {
	Format      frame.Format
	Luma        bool // rather than chroma; for the temporal pass
	KernelScale float32
	Prescale    float64
	Scaler      resample.Scaler
	CPU         cpu.Set
}

func (c Config) sourceSize() (width, height int) {
	return c.Format.ScoredSize(int(kernels.Flag(!c.Luma)))
}

func (c Config) scaledSize() (width, height int) {
	width, height = c.sourceSize()
	return resample.Size(width, c.Prescale), resample.Size(height, c.Prescale)
}

// Size is the size of a plane of the result.
func (c Config) Size() (width, height int) {
	width, height = c.scaledSize()
	return width / Decimation, height / Decimation
}

// MinSide is the smallest side of a result that the local mean's filter can mirror.
func (c Config) MinSide() int { return resample.FilterSize(2, c.KernelScale)/2 + 1 }

// NewPass returns the pass.
func NewPass(c Config) kernels.Pass {
	width, height := c.Size()
	return kernels.Pass{
		Key: fmt.Sprint("speed", c), Ref: frame.ChromaPlanes, Dis: frame.ChromaPlanes,
		ResultSize: Planes * 4 * width * height, NewCPU: c.newCPU, GPU: func() kernels.Program { return c.program(Planes, false) },
	}
}

// filters are the tables that every back end works from.
type filters struct {
	antialias, localMean []float32
	columns, rows        []resample.Tap
	scalerTaps           int // for each scaled column and row; 0 when nothing is scaled
	unit                 float32
}

func (c Config) filters() filters {
	wide, narrow := resample.FilterSize(9, c.KernelScale), resample.FilterSize(2, c.KernelScale)
	f := filters{
		antialias: resample.Gaussian(wide, float32(2*float64(wide)/5)),
		localMean: resample.Gaussian(narrow, float32(narrow)/5),
		unit:      1 / float32(int(1)<<(c.Format.BitDepth-8)),
	}
	width, height := c.sourceSize()
	if scaledWidth, scaledHeight := c.scaledSize(); scaledWidth != width || scaledHeight != height {
		f.columns, f.rows = c.Scaler.Taps(width, scaledWidth), c.Scaler.Taps(height, scaledHeight)
		f.scalerTaps = len(f.columns) / scaledWidth
	}
	return f
}

type params struct {
	Columns, Rows, Antialias, LocalMean                 uint64
	ScaledWidth, ScaledHeight, Width, Height            int32
	ScalerTaps, Normalize, AntialiasTaps, LocalMeanTaps int32
	Unit                                                float32
	Temporal, FromReference                             int32
}

func (c Config) program(planes int, fromReference bool) (program kernels.Program) {
	f := c.filters()
	width, height := c.Size()
	scaledWidth, scaledHeight := c.scaledSize()
	p := params{
		Columns: kernels.AddTable(&program, f.columns), Rows: kernels.AddTable(&program, f.rows),
		Antialias: kernels.AddTable(&program, f.antialias), LocalMean: kernels.AddTable(&program, f.localMean),
		ScaledWidth: int32(scaledWidth), ScaledHeight: int32(scaledHeight), Width: int32(width), Height: int32(height),
		ScalerTaps: int32(f.scalerTaps), AntialiasTaps: int32(len(f.antialias)), LocalMeanTaps: int32(len(f.localMean)),
		Normalize: kernels.Flag(c.Scaler == resample.Lanczos4), Unit: f.unit,
		Temporal: kernels.Flag(c.Luma), FromReference: kernels.Flag(fromReference),
	}
	program.Scratch.Reserve(planes * 4 * width * height)
	blocks := kernels.Blocks(width*height, gpu.BlockSize)
	program.Add(kernels.ByDepth(c.Format.BitDepth, "speed_decimate_8", "speed_decimate_16"), blocks, planes, p)
	program.Add("speed_subtract_mean", blocks, planes, p)
	return program
}
