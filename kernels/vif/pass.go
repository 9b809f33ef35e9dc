// Package vif holds the pixel work of fixed-point Visual Information Fidelity.
package vif

import (
	"fmt"
	"math"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Scales is the number of scales, each half the size of the one before.
const Scales = 4

// MinSide is the smallest side whose every scale can be mirrored for its filter.
const MinSide = 16

// Config selects a pass.
type Config struct {
	Format    frame.Format
	GainLimit float64
	// SecondLimit, unless 0, adds a second Result with that gain limit. The two share their filters.
	SecondLimit float64
	SkipScale0  bool
	CPU         cpu.Set
}

// Sums are one scale's totals. A pixel is flat where the reference varies less than the visual noise.
type Sums struct {
	NumLog, DenLog int64 // information in the other pixels, as log2 in Q11
	FlatVariance   int64 // the distorted picture's variance at flat pixels, Q16
	FlatCount      int64
}

// Result is the result of the pass.
type Result [Scales]Sums

// limits lists the gain limit of each Result.
func (c Config) limits() []float64 {
	return []float64{c.GainLimit, c.SecondLimit}[:1+kernels.Flag(c.SecondLimit != 0)]
}

// NewPass returns the pass.
func NewPass(c Config) kernels.Pass {
	return kernels.Pass{
		Key: fmt.Sprint("vif", c), Ref: frame.Luma, Dis: frame.Luma,
		ResultSize: len(c.limits()) * kernels.SizeOf[Result](), NewCPU: c.newCPU, GPU: c.program,
		Memory: c.Format.Width * c.Format.Height * 3 / 2, Config: c, Join: c.join,
	}
}

func (c Config) join(other kernels.Pass) (kernels.Pass, bool) {
	theirs, _ := other.Config.(Config)
	both := c
	both.SecondLimit, theirs.GainLimit = theirs.GainLimit, c.GainLimit
	return NewPass(both), theirs == c && c.SecondLimit == 0
}

// logTable holds log2 of 32768 to 65535 in Q11. libvmaf rounds the logarithm to float32 first.
var logTable = sync.OnceValue(func() *[32768]uint16 {
	var table [32768]uint16
	for i := range table {
		table[i] = uint16(math.Round(float64(float32(math.Log2(float64(32768+i)))) * 2048))
	}
	return &table
})

type params struct {
	GainLimit, SecondLimit               float64
	Source, Next                         uint64
	Width, Height, Depth, Measure, Scale int32
}

func (c Config) program() kernels.Program {
	const tileWidth, tileHeight = 240, 8
	var program kernels.Program
	kernels.AddTable(&program, logTable()[:])
	p := params{GainLimit: c.GainLimit, SecondLimit: c.SecondLimit, Depth: int32(c.Format.BitDepth)}
	for scale := range Scales {
		width, height := c.Format.Width>>scale, c.Format.Height>>scale
		p.Width, p.Height, p.Measure = int32(width), int32(height), kernels.Flag(scale > 0 || !c.SkipScale0)
		p.Scale = int32(scale)
		p.Source, p.Next = p.Next, program.Scratch.Reserve(4*(width/2)*(height/2))
		kernel := fmt.Sprint("vif_scale", scale)
		if scale == 0 {
			kernel += kernels.ByDepth(c.Format.BitDepth, "_8", "_16")
		}
		program.Add(kernel, kernels.Blocks(width, tileWidth), kernels.Blocks(height, tileHeight), p)
	}
	return program
}
