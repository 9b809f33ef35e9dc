package speed

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// NewTemporalPass returns the pass over each picture's change since the frame
// before. Its result is two planes. With fromReference, the distorted
// picture's change is measured up to the reference's present frame.
func NewTemporalPass(c Config, fromReference bool) kernels.Pass {
	width, height := c.Size()
	newCPU := func() kernels.CPUFunc {
		f, subtract := c.filters(), kernels.ByDepth(c.Format.BitDepth, subtract[uint8], subtract[uint16])
		change, small := make([]float32, c.Format.Width*c.Format.Height), make([]float32, width*height)
		unit := f.unit
		f.unit = 1
		decimate := newPlainDecimator[float32](c, &f)
		subtractMean := newSubtractMean(width, height, f.localMean)
		return func(in *kernels.Input, result []byte) {
			pairs := [2][2]frame.Plane{{in.PastRef[0], in.Ref[0]}, {in.PastDis[0], in.Dis[0]}}
			if fromReference {
				pairs[1][1] = in.Ref[0]
			}
			for i, pair := range pairs {
				subtract(change, pair[0], pair[1], c.Format, unit)
				decimate(small, frame.Plane{Data: frame.BytesOf(change), Stride: 4 * c.Format.Width})
				subtractMean(frame.As[float32](result)[i*len(small):], small)
			}
		}
	}
	return kernels.Pass{
		Key: fmt.Sprint("temporal speed", c, fromReference), Ref: frame.Luma, Dis: frame.Luma, Lag: 1, EveryFrame: true,
		ResultSize: 2 * 4 * width * height, NewCPU: newCPU, GPU: func() kernels.Program { return c.program(2, fromReference) },
		Memory: 4 * c.Format.Width * c.Format.Height,
	}
}

// subtract gives differences in the 8-bit range and around 128, as samples are. All of it is exact.
func subtract[T frame.Sample](out []float32, before, now frame.Plane, f frame.Format, unit float32) {
	for y := range f.Height {
		row, later := out[y*f.Width:][:f.Width], frame.Row[T](now, y, f.Width)
		for x, v := range frame.Row[T](before, y, f.Width) {
			row[x] = float32(int32(v)-int32(later[x]))*unit + 128
		}
	}
}
