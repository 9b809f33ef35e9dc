package floatadm

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/linear"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// The taps of Daubechies' four-tap wavelet.
var (
	lowPass  = [4]float32{0.482962913144690, 0.836516303737469, 0.224143868041857, -0.129409522550921}
	highPass = [4]float32{-0.129409522550921, -0.224143868041857, 0.836516303737469, -0.482962913144690}
)

// input is a plane that a wavelet reads.
type input struct {
	width, height int
	// split writes the even and the odd columns of a row.
	split func(even, odd []float32, y int)
}

func splitRow[T frame.Sample | float32](even, odd []float32, row []T, unit, offset float32) {
	odd = odd[:len(row)/2]
	even[(len(row)-1)/2] = float32(row[len(row)-1])*unit - offset
	for x := range odd {
		pair := row[2*x : 2*x+2 : 2*x+2]
		even[x], odd[x] = float32(pair[0])*unit-offset, float32(pair[1])*unit-offset // exact, fused or not
	}
}

// samples reads whichever picture is at p, on a scale of 8 bits and centred on zero.
func samples[T frame.Sample](p *frame.Plane, f frame.Format) input {
	unit := sample.CentredOf(f, 0).Unit
	return input{f.Width, f.Height, func(even, odd []float32, y int) {
		splitRow(even, odd, frame.Row[T](*p, y, f.Width), unit, 128)
	}}
}

// wavelet takes one level of the transform, from top to bottom.
//
// A source row is kept as two lines: columns -1, 1, 3 ... and columns 0, 2, 4 ...
// Filtering and halving across is then, like down, a weighted sum of whole lines.
type wavelet struct {
	linear.Funcs
	source        input
	width, height int // of a band
	line          int
	pairs         [2][]float32 // rows 2y-1 and 2y of the source, then the two below
	columns       []float32
	plane         []float32 // the approximation band, in rows of one line
	details       [3][]float32
}

func newWavelet(source input, loops linear.Funcs) *wavelet {
	w := &wavelet{Funcs: loops, source: source, width: (source.width + 1) / 2, height: (source.height + 1) / 2}
	w.line = cpu.RoundUp(w.width+1, linear.RowUnit)
	w.pairs = [2][]float32{cpu.Make[float32](4 * w.line), cpu.Make[float32](4 * w.line)}
	w.columns, w.plane = cpu.Make[float32](2*w.line+1), cpu.Make[float32](w.height*w.line)
	for band := range w.details {
		w.details[band] = cpu.Make[float32](w.line)
	}
	return w
}

// approximation is the source of the next level.
func (w *wavelet) approximation() input {
	return input{w.width, w.height, func(even, odd []float32, y int) {
		splitRow(even, odd, w.plane[y*w.line:][:w.width], 1, 0)
	}}
}

// fetch slides the source rows down, so that they end with rows y and y+1.
func (w *wavelet) fetch(y int) {
	w.pairs[0], w.pairs[1] = w.pairs[1], w.pairs[0]
	width := w.source.width
	for i := range 2 {
		row := w.pairs[1][2*i*w.line:]
		w.source.split(row[w.line:], row[1:], sample.Lopsided(y+i, w.source.height))
		place := func(x int) int { return (x+1)%2*w.line + (x+1)/2 }
		for _, x := range [...]int{-1, width, 2 * w.width} {
			row[place(x)] = row[place(sample.Lopsided(x, width))]
		}
	}
}

// filter writes the sum over four lines: two in first and two in second, each stride apart.
func (w *wavelet) filter(out []float32, taps *[4]float32, first, second []float32, stride int) {
	clear(out)
	w.AddRows(out, taps[:2], first, stride)
	w.AddRows(out, taps[2:], second, stride)
}

// transform makes row y of the approximation band and, if asked, of the details. Rows must come in order.
func (w *wavelet) transform(y int, details bool) {
	if y == 0 {
		w.fetch(-1)
	}
	w.fetch(2*y + 1)
	down := func(taps *[4]float32) { w.filter(w.columns[:2*w.line], taps, w.pairs[0], w.pairs[1], 2*w.line) }
	across := func(out []float32, taps *[4]float32) { w.filter(out[:w.line], taps, w.columns, w.columns[1:], w.line) }
	down(&lowPass)
	across(w.plane[y*w.line:], &lowPass)
	if details {
		across(w.details[1], &highPass)
		down(&highPass)
		across(w.details[0], &lowPass)
		across(w.details[2], &highPass)
	}
}
