// Package ssim holds the pixel work of SSIM.
package ssim

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Window is the side of the Gaussian window, and so the least side after decimation.
const Window = 11

const tile = 32

// Config selects a pass.
type Config struct {
	Format frame.Format
	Scale  int // the side of the boxes that are averaged first
	CPU    cpu.Set
}

// Sums are totals over window positions. The result of the pass is a list of
// them; a back end chooses how it shares the positions out.
type Sums struct{ SSIM, Luminance, Contrast, Structure float64 }

func (s *Sums) include(t Sums) {
	*s = Sums{s.SSIM + t.SSIM, s.Luminance + t.Luminance, s.Contrast + t.Contrast, s.Structure + t.Structure}
}

// Size is the pictures' size after decimation. libvmaf adds one to an odd side whatever the scale.
func (c Config) Size() (width, height int) {
	if c.Scale == 1 {
		return c.Format.Width, c.Format.Height
	}
	return c.Format.Width/c.Scale + c.Format.Width%2, c.Format.Height/c.Scale + c.Format.Height%2
}

// Means returns the means over all window positions of a result.
func (c Config) Means(result []byte) Sums {
	var t Sums
	for _, s := range frame.As[Sums](result) {
		t.include(s)
	}
	width, height := c.Size()
	n := float64((width - Window + 1) * (height - Window + 1))
	return Sums{t.SSIM / n, t.Luminance / n, t.Contrast / n, t.Structure / n}
}

// unit takes a sample to the 8-bit range.
func (c Config) unit() float32 { return 1 / float32(int(1)<<(c.Format.BitDepth-8)) }

func (c Config) tiles() (x, y int) {
	width, height := c.Size()
	return kernels.Blocks(width-Window+1, tile), kernels.Blocks(height-Window+1, tile)
}

func (c Config) resultSize() int {
	x, y := c.tiles()
	return x * y * kernels.SizeOf[Sums]()
}

// NewPass returns the pass.
func NewPass(c Config) kernels.Pass {
	return kernels.Pass{
		Key: fmt.Sprint("ssim", c), Ref: frame.Luma, Dis: frame.Luma,
		ResultSize: c.resultSize(), Unordered: true, NewCPU: c.newCPU, GPU: c.program,
	}
}

type params struct {
	Scratch, Result                                 uint64
	SourceWidth, SourceHeight, Width, Height, Scale int32
	FromFrames                                      int32 // rather than from the scratch memory
	Unit                                            float32
}

func (c Config) params() params {
	width, height := c.Size()
	return params{0, 0, int32(c.Format.Width), int32(c.Format.Height), int32(width), int32(height), int32(c.Scale), kernels.Flag(c.Scale == 1), c.unit()}
}

func (c Config) program() (program kernels.Program) {
	if width, height := c.Size(); c.Scale > 1 {
		program.Scratch.Reserve(2 * 4 * width * height)
		program.Add(kernels.ByDepth(c.Format.BitDepth, "ssim_decimate_8", "ssim_decimate_16"), kernels.Blocks(width, gpu.BlockSize), height, c.params())
	}
	c.addMeasure(&program, c.params())
	return program
}

func (c Config) addMeasure(program *kernels.Program, p params) {
	x, y := c.tiles()
	program.Add(kernels.ByDepth(c.Format.BitDepth, "ssim_measure_8", "ssim_measure_16"), x, y, p)
}
