package speed

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/resample"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/sample"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// Products are converted before they are added, which stops the compiler from fusing them.

func (c Config) newCPU() pass.CPUFunc {
	f := c.filters()
	width, height := c.Size()
	small, sums := make([]float32, width*height), make([]float32, len(f.antialias))
	plain := pass.ByDepth(c.Format.Depth, decimate[uint8], decimate[uint16])
	decimate := func(out []float32, p frame.Plane) { plain(out, p, c, &f, sums) }
	if l := versions.Best(c.CPU); l != nil && f.scalerTaps == 0 {
		decimate = c.newDecimator(l, &f)
	}
	return func(in *pass.Input, result []byte) {
		out := frame.As[float32](result)
		for i, plane := range [Planes]frame.Plane{in.Ref[1], in.Ref[2], in.Dis[1], in.Dis[2]} {
			decimate(small, plane)
			subtractMean(out[i*len(small):], small, width, height, f.localMean)
		}
	}
}

func dot(taps, values []float32) (sum float32) {
	for i, tap := range taps {
		sum += float32(tap * values[i])
	}
	return sum
}

// decimate filters only around the samples that it keeps. columns is working memory.
func decimate[T frame.Sample | float32](out []float32, p frame.Plane, c Config, f *filters, columns []float32) {
	width, height := c.Size()
	scaledWidth, scaledHeight := c.scaledSize()
	radius := len(f.antialias) / 2
	for y := range height {
		for x := range width {
			clear(columns)
			for j, tap := range f.antialias {
				v := sample.Mirror(Decimation*y-radius+j, scaledHeight)
				if f.scalerTaps == 0 {
					row := frame.Row[T](p, v, scaledWidth)
					for i := range columns {
						columns[i] += float32(tap * (float32(row[sample.Mirror(Decimation*x-radius+i, scaledWidth)])*f.unit - 128))
					}
					continue
				}
				n := f.scalerTaps
				for i := range columns {
					u := sample.Mirror(Decimation*x-radius+i, scaledWidth)
					columns[i] += float32(tap * resample.At[T](p, f.columns[u*n:][:n], f.rows[v*n:][:n], f.unit, c.Scaler == resample.Lanczos4))
				}
			}
			out[y*width+x] = dot(f.antialias, columns)
		}
	}
}

func subtractMean(out, plane []float32, width, height int, taps []float32) {
	radius := len(taps) / 2
	for y := range height {
		for x := range width {
			var mean float32
			for i, across := range taps {
				var column float32
				u := sample.Mirror(x-radius+i, width)
				for j, down := range taps {
					column += float32(down * plane[sample.Mirror(y-radius+j, height)*width+u])
				}
				mean += float32(across * column)
			}
			out[y*width+x] = plane[y*width+x] - mean
		}
	}
}
