package speed

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// newDecimator is newPlainDecimator for planes that are not rescaled. It filters
// every column of the rows that it keeps, which costs less than picking them.
func (c Config) newDecimator(l *loops, f *filters) func(out []float32, p frame.Plane) {
	width, height := c.Size()
	sourceWidth, sourceHeight := c.scaledSize()
	radius, columns := len(f.antialias)/2, kernels.ByDepth(c.Format.BitDepth, l.columns8, l.columns16)
	line, rows := cpu.Make[float32](sourceWidth+2*radius), make([]int, len(f.antialias))
	return func(out []float32, p frame.Plane) {
		for y := range height {
			for j := range rows {
				rows[j] = sample.Mirror(Decimation*y-radius+j, sourceHeight) * p.Stride
			}
			columns(line[radius:][:sourceWidth], p.Data, rows, f.antialias, f.unit)
			sample.PadMirrored(line, radius)
			for x := range width {
				out[y*width+x] = dot(f.antialias, line[Decimation*x:])
			}
		}
	}
}
