package ssim

import (
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// meter measures a pair of pictures that arrive a row at a time.
type meter interface {
	// line is where the next row of the reference (0) or the distorted picture (1) goes. It has room for whole vectors.
	line(picture int) []float32
	// read fills the lines with decimated row y of the frames.
	read(in *kernels.Input, y int)
	add(y int)
	// total ends a picture.
	total() Sums
}

// newMeter returns a meter.
func (c Config) newMeter() meter {
	if l := versions.Best(c.CPU); l != nil {
		return c.newSIMD(l)
	}
	return c.newPlain()
}

func (c Config) newCPU() kernels.CPUFunc {
	m := c.newMeter()
	_, height := c.Size()
	return func(in *kernels.Input, result []byte) {
		for y := range height {
			m.read(in, y)
			m.add(y)
		}
		*kernels.Result[Sums](result) = m.total()
	}
}
