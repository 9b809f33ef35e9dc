// Package floatvif holds the pixel work of Visual Information Fidelity in float32.
// Variances are small differences of large moments, so it keeps libvmaf's order of operations throughout.
package floatvif

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/linear"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/resample"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// Scales is the number of levels in the pyramid.
const Scales = 4

// Config selects a pass.
type Config struct {
	Format        frame.Format
	CPU           cpu.Set
	GainLimit     float32
	NoiseVariance float64
	KernelScale   float32
	Prescale      float64
	Scaler        resample.Scaler
	SkipScale0    bool
}

// Sums are the information in a scale of the distorted picture and of the reference, in bits.
type Sums struct{ Num, Den float32 }

// Result is the result of the pass.
type Result [Scales]Sums

// NewPass returns the pass.
func NewPass(c Config) kernels.Pass {
	program := c.program
	if c.NoiseVariance == 0 {
		program = nil // flat pixels then give the bits of a NaN, which differ between processors
	}
	return kernels.Pass{
		Key: fmt.Sprint("float vif", c), Ref: frame.Luma, Dis: frame.Luma,
		ResultSize: kernels.SizeOf[Result](), NewCPU: c.newCPU, GPU: program,
		Memory: 3 * resample.Size(c.Format.Width, c.Prescale) * resample.Size(c.Format.Height, c.Prescale),
	}
}

func (c Config) window(scale int) []float32 {
	size := resample.FilterSize(16>>scale+1, c.KernelScale)
	return resample.Gaussian(size, float32(size)/5)
}

// MinSide is the smallest side of a picture that every filter can mirror.
func (c Config) MinSide() int {
	side, scaled := 6, 0 // Lanczos4 reaches five samples past an edge
	for scale := range Scales {
		scaled = max(scaled, (len(c.window(scale))/2+1)<<scale)
	}
	for resample.Size(side, c.Prescale) < scaled {
		side++
	}
	return side
}

// moments is the number of lines in a row: the reference, the distorted
// picture, their squares and their product. They are filtered as one.
const moments = 5

// level is a level of the pyramid.
type level struct {
	width, height int
	window        []float32
	// fetch writes a row of the reference (0) or of the distorted picture (1).
	fetch  func(out []float32, side, y int)
	planes [2][]float32 // that the scale before fills
}

// worker is the state of one goroutine. A row in its buffers is lines of
// equal length, each with mirrored samples at both ends.
type worker struct {
	Config
	linear.Funcs
	in                      *kernels.Input
	scales                  [Scales]level
	ring, columns, filtered []float32
	information             *information
}

func (s *level) line() int {
	return cpu.RoundUp(s.width+len(s.window)-1, linear.RowUnit)
}

func (c Config) newCPU() kernels.CPUFunc {
	w := &worker{Config: c, Funcs: linear.For(c.CPU)}
	width, height := resample.Size(c.Format.Width, c.Prescale), resample.Size(c.Format.Height, c.Prescale)
	first := &w.scales[0]
	*first = level{width: width, height: height, window: c.window(0)}
	first.fetch = kernels.ByDepth(c.Format.BitDepth, samples[uint8], samples[uint16])(w)
	for i := 1; i < Scales; i++ {
		s := &w.scales[i]
		*s = level{width: width >> i, height: height >> i, window: c.window(i)}
		s.planes = [2][]float32{make([]float32, s.width*s.height), make([]float32, s.width*s.height)}
		s.fetch = func(out []float32, side, y int) { copy(out, s.planes[side][y*s.width:]) }
	}
	row, taps := moments*first.line(), len(first.window)
	w.ring, w.columns, w.filtered = cpu.Make[float32](taps*row), cpu.Make[float32](row+taps), cpu.Make[float32](row)
	w.information = c.newInformation(width)

	return func(in *kernels.Input, result []byte) {
		w.in = in
		for i := range Scales {
			kernels.Result[Result](result)[i] = w.run(i)
		}
	}
}

// samples returns the fetch of the first scale, which prescales the pictures and centres them on zero.
func samples[T frame.Sample](w *worker) func(out []float32, side, y int) {
	f, s, luma := w.Format, &w.scales[0], sample.CentredOf(w.Format, 0)
	plane := func(side int) frame.Plane { return [2]frame.Plane{w.in.Ref[0], w.in.Dis[0]}[side] }
	if s.width == f.Width && s.height == f.Height {
		return func(out []float32, side, y int) { luma.Row(out, plane(side), y) }
	}
	columns, rows := w.Scaler.Taps(f.Width, s.width), w.Scaler.Taps(f.Height, s.height)
	n, normalize := len(columns)/s.width, w.Scaler == resample.Lanczos4
	return func(out []float32, side, y int) {
		p, row := plane(side), rows[y*n:][:n]
		for x := range out {
			out[x] = resample.At[T](p, columns[x*n:][:n], row, luma.Unit, normalize)
		}
	}
}

// run measures a scale, and makes the next one's planes from the same rows.
func (w *worker) run(scale int) (sums Sums) {
	s, measure := &w.scales[scale], scale > 0 || !w.SkipScale0
	line, radius := s.line(), len(s.window)/2
	for y := -2 * radius; y < s.height; y++ {
		w.stage(s, y+radius, measure)
		if y < 0 {
			continue
		}
		if measure {
			row := w.information.row(w.filter(s, s.window, y, moments), line, s.width)
			sums.Num, sums.Den = sums.Num+row.Num, sums.Den+row.Den
		}
		if scale+1 == Scales || y%2 != 0 || y+1 == s.height {
			continue
		}
		next := &w.scales[scale+1]
		smooth := w.filter(s, next.window, y, 2)
		for side, plane := range next.planes {
			out, from := plane[y/2*next.width:][:next.width], smooth[side*line:]
			for x := range out {
				out[x] = from[2*x]
			}
		}
	}
	return sums
}

// slot is the place in the ring of row y, which may lie a radius outside the plane.
func (s *level) slot(y int) int { return (y + len(s.window)) % len(s.window) }

func (w *worker) stage(s *level, y int, products bool) {
	line, radius := s.line(), len(s.window)/2
	row, n := w.ring[s.slot(y)*moments*line:], s.width+2*radius
	for side := range 2 {
		padded := row[side*line:][:n]
		s.fetch(padded[radius:][:s.width], side, sample.Mirror(y, s.height))
		sample.PadMirrored(padded, radius)
	}
	if products {
		dis, refSquared, disSquared, product := row[line:][:n], row[2*line:][:n], row[3*line:][:n], row[4*line:][:n]
		for x, r := range row[:n] {
			d := dis[x]
			refSquared[x], disSquared[x], product[x] = r*r, d*d, r*d
		}
	}
}

// filter smooths the first few lines around row y, down and then across. The lines that it returns have no padding before them.
func (w *worker) filter(s *level, window []float32, y, lines int) []float32 {
	stride, size := moments*s.line(), lines*s.line()
	columns, out := w.columns[:size], w.filtered[:size]
	clear(columns)
	clear(out)
	first := s.slot(y - len(window)/2)
	beforeWrap := min(len(window), len(s.window)-first)
	w.AddRows(columns, window[:beforeWrap], w.ring[first*stride:], stride)
	w.AddRows(columns, window[beforeWrap:], w.ring, stride)
	w.AddRows(out, window, w.columns[(len(s.window)-len(window))/2:], 1)
	return out
}
