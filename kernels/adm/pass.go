// Package adm holds the pixel work of the fixed-point detail loss metric and
// its additive impairment measure.
package adm

import (
	"fmt"
	"math"
	"math/bits"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Scales is the number of wavelet levels.
const Scales = 4

// MinSide is the smallest side that leaves three coefficients at the last
// scale; below it libvmaf reads outside its buffers.
const MinSide = 33

// Config selects a pass. Bands are ordered horizontal, vertical, diagonal.
type Config struct {
	Format    frame.Format
	GainLimit float64
	// SecondLimit, unless 0, adds a second Result with that gain limit. The two share their wavelet transform.
	SecondLimit float64
	// Weights is the contrast sensitivity: 16 bits of Q21 (diagonal: Q23) at scale 0, and Q32 after.
	Weights    [Scales][3]uint32
	SkipScale0 bool
	SkipAIM    bool
	CPU        cpu.Set
}

// Sums are one scale's sums of cubes for each band. Layout gives their units.
type Sums struct {
	Den [3]uint64 // the reference, not yet weighted
	Num [3]int64  // the restored detail, masked by the additive impairment
	AIM [3]int64  // the additive impairment, masked by the restored detail
}

// Result is the result of the pass.
type Result [Scales]Sums

// Layout says how to read a scale's Sums.
type Layout struct {
	Area    int    // coefficients in each sum
	DenBits int    // fractional bits of Den
	NumBits [3]int // fractional bits of Num and AIM
}

// Layouts returns the layout of each scale.
func (c Config) Layouts() (layouts [Scales]Layout) {
	for i, s := range c.scales() {
		l := &layouts[i]
		l.Area = int(s.Width-2*s.Left) * int(s.Height-2*s.Top)
		l.DenBits = [Scales]int{18, 32, 27, 23}[i] - int(s.DenCubeShift+s.DenRowShift)
		for band := range l.NumBits {
			l.NumBits[band] = [Scales]int{52, 45, 39, 36}[i] - int(s.CubeShift[band]+s.RowShift)
		}
	}
	layouts[0].NumBits[2] += 5
	return layouts
}

// NewPass returns the pass.
func NewPass(c Config) kernels.Pass {
	return kernels.Pass{
		Key: fmt.Sprint("adm", c), Ref: frame.Luma, Dis: frame.Luma,
		ResultSize: len(c.limits()) * kernels.SizeOf[Result](), NewCPU: c.newCPU, GPU: c.program,
		Memory: 3 * c.Format.Width * c.Format.Height * int(kernels.Flag(versions.Best(c.CPU) == nil)), Config: c, Join: c.join,
	}
}

// limits lists the gain limit of each Result.
func (c Config) limits() []float64 {
	return []float64{c.GainLimit, c.SecondLimit}[:1+kernels.Flag(c.SecondLimit != 0)]
}

func (c Config) join(other kernels.Pass) (kernels.Pass, bool) {
	theirs, _ := other.Config.(Config)
	both := c
	both.SecondLimit, theirs.GainLimit = theirs.GainLimit, c.GainLimit
	return NewPass(both), theirs == c && c.SecondLimit == 0
}

// scale holds the geometry and the shifts of one scale, for every back end.
type scale struct {
	GainLimits         [2]float64
	Source, Next, Rows uint64 // offsets in device memory

	SourceWidth, SourceHeight int32
	Width, Height             int32 // of a band
	Left, Top                 int32 // the border that is not measured, on either side
	Measure, AIM              int32 // booleans

	VerticalShift, HorizontalShift int32
	Weight                         [3]uint32
	CubeShift                      [3]int32
	DenSquareShift, DenCubeShift   int32
	DenRowShift, RowShift          int32
}

// needed spans the measured columns and their neighbours.
func (s *scale) needed() (from, to int) {
	return int(max(s.Left-1, 0)), int(min(s.Width-s.Left+1, s.Width))
}

func (s *scale) measures(y int) bool {
	return s.Measure != 0 && y >= int(s.Top) && y < int(s.Height-s.Top)
}

func ceilLog2(n int32) int32 { return int32(bits.Len32(uint32(n - 1))) }

func border(size int32) int32 { return int32(float64(float64(size)*0.1) - 0.5) }

func (c Config) scales() (scales [Scales]scale) {
	width, height := int32(c.Format.Width), int32(c.Format.Height)
	for i := range scales {
		s := &scales[i]
		s.SourceWidth, s.SourceHeight = width, height
		width, height = (width+1)/2, (height+1)/2
		s.Width, s.Height, s.Left, s.Top = width, height, border(width), border(height)
		s.GainLimits, s.Weight = [2]float64{c.GainLimit, c.SecondLimit}, c.Weights[i]
		s.Measure, s.AIM = kernels.Flag(i > 0 || !c.SkipScale0), kernels.Flag(!c.SkipAIM)
		s.VerticalShift = [Scales]int32{int32(c.Format.BitDepth), 0, 16, 16}[i]
		s.HorizontalShift = [Scales]int32{16, 15, 16, 15}[i]
		s.RowShift = ceilLog2(height)
		columns, rows, cube := width-2*s.Left, height-2*s.Top, ceilLog2(width)
		if i == 0 {
			s.CubeShift = [3]int32{cube - 4, cube - 4, cube - 3}
			s.DenRowShift = max(ceilLog2(columns*rows)-20, 0)
			continue
		}
		s.CubeShift = [3]int32{cube, cube, cube}
		s.DenSquareShift = [Scales]int32{0, 31, 30, 31}[i]
		s.DenCubeShift, s.DenRowShift = ceilLog2(columns), ceilLog2(rows)
	}
	return scales
}

// reciprocals holds 2^30/i, truncated, which float division does not reproduce. The entry for 0 is 0.
var reciprocals = sync.OnceValue(func() *[32769]int32 {
	var table [32769]int32
	for i := int32(1); i <= 32768; i++ {
		table[i] = 1 << 30 / i
	}
	return &table
})

func (c Config) program() kernels.Program {
	const tileWidth, tileHeight = 60, 14
	var program kernels.Program
	kernels.AddTable(&program, reciprocals()[:])
	scales, limits := c.scales(), len(c.limits())
	for i := range scales {
		s := &scales[i]
		kernel := kernels.ByDepth(c.Format.BitDepth, "adm_first_8", "adm_first_16")
		if i > 0 {
			kernel, s.Source = "adm_next", scales[i-1].Next
		}
		if limits > 1 {
			kernel += "_twice"
		}
		s.Next = math.MaxUint64 // the last scale has no use for its approximation band
		if i+1 < Scales {
			s.Next = program.Scratch.Reserve(2 * 4 * int(s.Width) * int(s.Height))
		}
		s.Rows = program.Zeroed.Reserve(limits * kernels.SizeOf[Sums]() * int(s.Height))
		program.Add(kernel, kernels.Blocks(int(s.Width), tileWidth), kernels.Blocks(int(s.Height), tileHeight), s)
	}
	program.Add("adm_sum_rows", Scales, limits, scales)
	return program
}
