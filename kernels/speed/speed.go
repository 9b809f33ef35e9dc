package speed

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/resample"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// Products are converted before they are added, which stops the compiler from fusing them.

func (c Config) newCPU() kernels.CPUFunc {
	f := c.filters()
	width, height := c.Size()
	small := make([]float32, width*height)
	var decimate func(out []float32, p frame.Plane)
	if l := versions.Best(c.CPU); l != nil && f.scalerTaps == 0 {
		decimate = c.newDecimator(l, &f)
	} else {
		decimate = kernels.ByDepth(c.Format.BitDepth, newPlainDecimator[uint8], newPlainDecimator[uint16])(c, &f)
	}
	subtractMean := newSubtractMean(width, height, f.localMean)
	return func(in *kernels.Input, result []byte) {
		out := frame.As[float32](result)
		for i, plane := range [Planes]frame.Plane{in.Ref[1], in.Ref[2], in.Dis[1], in.Dis[2]} {
			decimate(small, plane)
			subtractMean(out[i*len(small):], small)
		}
	}
}

func dot(taps, values []float32) (sum float32) {
	for i, tap := range taps {
		sum += float32(tap * values[i])
	}
	return sum
}

// newPlainDecimator returns a function that rescales and filters only around the samples that it keeps.
func newPlainDecimator[T frame.Sample | float32](c Config, f *filters) func(out []float32, p frame.Plane) {
	width, height := c.Size()
	scaledWidth, scaledHeight := c.scaledSize()
	side, n := len(f.antialias), max(f.scalerTaps, 1)
	tapsOf := func(all []resample.Tap, i, size int) []resample.Tap {
		if i = sample.Mirror(i-side/2, size); f.scalerTaps == 0 {
			return []resample.Tap{{Index: int32(i), Weight: 1}}
		}
		return all[i*n:][:n]
	}
	// across[k] holds tap k of every column that is needed.
	across, down := make([][]resample.Tap, n), make([][]resample.Tap, height*side)
	for i := range width * side {
		for k, tap := range tapsOf(f.columns, i/side*Decimation+i%side, scaledWidth) {
			across[k] = append(across[k], tap)
		}
	}
	for i := range down {
		down[i] = tapsOf(f.rows, i/side*Decimation+i%side, scaledHeight)
	}
	columns, scaled := make([]float32, width*side), make([]weighed, width*side)
	normalize := f.scalerTaps > 0 && c.Scaler == resample.Lanczos4
	return func(out []float32, p frame.Plane) {
		for y := range height {
			clear(columns)
			for j, tap := range f.antialias {
				clear(scaled)
				for _, row := range down[y*side+j] {
					for _, taps := range across {
						addSamples(scaled, frame.As[T](p.Data[int(row.Index)*p.Stride:]), taps, row.Weight, f.unit)
					}
				}
				for i, s := range scaled {
					if normalize {
						s.sum /= s.weights
					}
					columns[i] += float32(tap * s.sum)
				}
			}
			for x := range width {
				out[y*width+x] = dot(f.antialias, columns[x*side:])
			}
		}
	}
}

type weighed struct{ sum, weights float32 }

// addSamples is one step of resample.At for many columns, whose sums then do not wait for each other.
func addSamples[T frame.Sample | float32](out []weighed, row []T, taps []resample.Tap, down, unit float32) {
	for i, tap := range taps[:len(out)] {
		weight := float32(tap.Weight * down)
		out[i].sum += float32((float32(row[tap.Index])*unit - 128) * weight)
		out[i].weights += weight
	}
}

// newSubtractMean returns a function that takes the local mean off a plane. It filters the columns first.
func newSubtractMean(width, height int, taps []float32) func(out, plane []float32) {
	radius := len(taps) / 2
	padded := make([]float32, width+2*radius)
	columns := padded[radius:][:width]
	return func(out, plane []float32) {
		for y := range height {
			clear(columns)
			for j, tap := range taps {
				for x, value := range plane[sample.Mirror(y-radius+j, height)*width:][:width] {
					columns[x] += float32(tap * value)
				}
			}
			sample.PadMirrored(padded, radius)
			for x := range width {
				out[y*width+x] = plane[y*width+x] - dot(taps, padded[x:])
			}
		}
	}
}
