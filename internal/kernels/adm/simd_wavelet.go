package adm

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// wavelet transforms rows in assembly.
type wavelet struct {
	l       *loops
	sources [Scales][2]frame.Plane // reference and distorted
	// The low and the high pass of a row's columns, after a margin. At later
	// scales the odd columns lie pitch after the even ones.
	words   [2][]int16
	doubles [2][]float64
	pitch   int
}

func newWavelet(l *loops, scales *[Scales]scale) wavelet {
	w := wavelet{l: l, pitch: cpu.RoundUp(int(scales[1].Width), margin) + margin + 8}
	for i := range 2 {
		w.words[i] = cpu.Make[int16](int(scales[0].SourceWidth) + 3*margin)
		w.doubles[i] = cpu.Make[float64](margin + 2*w.pitch)
		for index := 1; index < Scales; index++ {
			stride := 4 * cpu.RoundUp(int(scales[index].SourceWidth), l.vectorBytes/2)
			w.sources[index][i] = frame.Plane{Data: cpu.Make[byte](stride * int(scales[index].SourceHeight)), Stride: stride}
		}
	}
	return w
}

// transform makes row y of the next scale's sources and, unless records is nil, of the needed details.
func (w *wavelet) transform(records []byte, index int, s *scale, y int) {
	for picture, source := range w.sources[index] {
		var rows [4][]byte
		for k := range rows {
			rows[k] = source.Data[reflect(2*y+k-1, int(s.SourceHeight))*source.Stride:]
		}
		var next []int32
		if index+1 < Scales {
			plane := w.sources[index+1][picture]
			next = frame.As[int32](plane.Data[y*plane.Stride:])
		}
		var details []byte
		if records != nil {
			details = records[picture*disDetails*w.l.vectorBytes:]
		}
		if index == 0 {
			w.first(next, details, &rows, s)
		} else {
			w.later(next, details, &rows, s)
		}
	}
}

func (w *wavelet) first(next []int32, details []byte, rows *[4][]byte, s *scale) {
	width, depth, low, high := int(s.SourceWidth), int(s.VerticalShift), w.words[0][margin-1:], w.words[1][margin-1:]
	half := int32(1) << (depth - 1)
	columns, lowBias := pass.ByDepth(depth, w.l.columns8, w.l.columns16), pass.ByDepth(depth, half-lowPassGain*half, half)
	columns(low[1:], high[1:], rows[0], rows[1], rows[2], rows[3], width, depth, lowBias, half, uint16(half))
	pad(low, width)
	pad(high, width)
	w.l.approximateFirst(next, low, int(s.Width))
	if from, to := s.needed(); details != nil {
		w.l.detailsFirst(details, low[2*from:], high[2*from:], to-from)
	}
}

func (w *wavelet) later(next []int32, details []byte, rows *[4][]byte, s *scale) {
	width, low, high := int(s.SourceWidth), w.doubles[0][margin:], w.doubles[1][margin:]
	unit := 1 / float64(int(1)<<s.VerticalShift)
	w.l.columnsLater(low, high, rows[0], rows[1], rows[2], rows[3], width, 8*w.pitch, unit*(1<<52), unit*(1<<52+1<<31))
	at := func(x int) int { return margin + x&1*w.pitch + x>>1 }
	for _, line := range w.doubles {
		line[at(-1)], line[at(width)], line[at(width+1)] = line[at(1)], line[at(width-1)], line[at(width-2)]
	}
	if unit = 1 / float64(int(1)<<s.HorizontalShift); next != nil {
		w.l.approximateLater(next, low, int(s.Width), 8*w.pitch, unit)
	}
	if from, to := s.needed(); details != nil {
		w.l.detailsLater(details, low[from:], high[from:], to-from, 8*w.pitch, unit)
	}
}
