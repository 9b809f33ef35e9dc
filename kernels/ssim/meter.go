package ssim

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// meter measures a pair of pictures that arrive a row at a time.
type meter interface {
	// line is where the next row of the reference (0) or the distorted picture (1) goes. It has room for whole vectors.
	line(picture int) []float32
	// read fills the lines with decimated row y of the frames.
	read(in *pass.Input, y int)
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

func (c Config) newCPU() pass.CPUFunc {
	m := c.newMeter()
	_, height := c.Size()
	return func(in *pass.Input, result []byte) {
		for y := range height {
			m.read(in, y)
			m.add(y)
		}
		*pass.Result[Sums](result) = m.total()
	}
}
