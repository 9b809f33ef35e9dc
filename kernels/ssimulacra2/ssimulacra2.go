// Package ssimulacra2 holds the pixel work of SSIMULACRA2: a pyramid in linear RGB, each level in
// XYB, and for some channels the sums of three error maps and of their fourth powers.
//
// The metric's recursive blur is noisy in float32, and that noise is part of the published scores:
// an exact blur is up to 0.08 higher, and one changed bit in each sample moves a score by 0.03.
// So up to the error maps, every rounding here is that of Cloudinary's scorer on x86 with FMA.
package ssimulacra2

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

const (
	// MinSide is the least side of a picture, and of a level that is halved again.
	MinSide   = 8
	maxScales = 6
)

// The channels of XYB, and their number.
const (
	X = iota
	Y
	B
	Channels
)

// Terms is the number of a map's sums: of dissimilarity, added edges and lost edges, and then of their fourth powers.
const Terms = 6

// Picture says how to read one side.
type Picture struct {
	Format frame.Format
	// ToRGB is that of frame.Color.
	ToRGB [3][4]float64
	// SRGB says that R'G'B' has sRGB's curve, and not BT.1886's power of 2.4.
	SRGB bool
}

// Map is a channel of a level.
type Map struct{ Scale, Channel int }

// Config selects the pass.
type Config struct {
	// Pictures have the same size.
	Pictures [2]Picture
	// Maps are those that are measured, in the order of their scales. There is at least one.
	Maps []Map
	CPU  cpu.Set
}

// Scales returns the number of levels of a picture that has at least MinSide.
func Scales(f frame.Format) int {
	n := 1
	for n < maxScales && halved(min(f.Width, f.Height), n-1) >= MinSide {
		n++
	}
	return n
}

func halved(length, times int) int { return kernels.Blocks(length, 1<<times) }

func (c Config) size(scale int) (width, height int) {
	return halved(c.Pictures[0].Format.Width, scale), halved(c.Pictures[0].Format.Height, scale)
}

// levels is the number of scales up to the last that is measured.
func (c Config) levels() int { return c.Maps[len(c.Maps)-1].Scale + 1 }

// strip is how many columns share a set of sums. Each column is added from the top, and then the strip from the left.
const strip = 256

type stripSums [Terms]float32

// firstStrip is where the sums of a map start, counted in strips.
func (c Config) firstStrip(place int) (first int) {
	for _, m := range c.Maps[:place] {
		width, _ := c.size(m.Scale)
		first += kernels.Blocks(width, strip)
	}
	return first
}

// Means returns the means of the terms of the map at a place in Maps.
func (c Config) Means(result []byte, place int) (means [Terms]float64) {
	width, height := c.size(c.Maps[place].Scale)
	for _, sums := range frame.As[stripSums](result)[c.firstStrip(place):c.firstStrip(place+1)] {
		for i, sum := range sums {
			means[i] += float64(sum) / float64(width*height)
		}
	}
	return means
}

// NewPass returns the pass.
func NewPass(c Config) kernels.Pass {
	return kernels.Pass{
		Key: fmt.Sprint("ssimulacra2", c), Ref: frame.AllPlanes, Dis: frame.AllPlanes,
		ResultSize: c.firstStrip(len(c.Maps)) * kernels.SizeOf[stripSums](),
		Memory:     c.memory(),
		NewCPU:     func() kernels.CPUFunc { return newPyramid(c).run },
		GPU:        c.program,
	}
}
