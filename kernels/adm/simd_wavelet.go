package adm

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// sourceRing is the rows that a later scale keeps of its source.
const sourceRing = 4

// lines are the low and the high pass of a row's columns, after a margin.
type lines struct {
	words   [2][]int16
	doubles [2][]float64 // for the later scales. The odd columns lie pitch after the even ones.
	pitch   int
}

func newLines(scales *[Scales]scale) *lines {
	l := &lines{pitch: cpu.RoundUp(int(scales[1].Width), margin) + margin + 8}
	for i := range 2 {
		l.words[i] = cpu.Make[int16](int(scales[0].SourceWidth) + 3*margin)
		l.doubles[i] = cpu.Make[float64](margin + 2*l.pitch)
	}
	return l
}

func (k *simd) sourceRow(picture, y int) []byte {
	if y = sample.Lopsided(y, int(k.SourceHeight)); !k.first {
		y %= sourceRing
	}
	return k.sources[picture].Data[y*k.sources[picture].Stride:]
}

// transform makes row y of the next scale's sources and, if they are needed, of the details.
func (k *simd) transform(y int, needed bool) {
	for picture := range k.sources {
		var rows [4][]byte
		for i := range rows {
			rows[i] = k.sourceRow(picture, 2*y+i-1)
		}
		var next []int32
		if k.next != nil {
			next = frame.As[int32](k.next.sourceRow(picture, y))
		}
		var details []byte
		if needed {
			details = k.records[picture*disDetails*k.vectorBytes:]
		}
		if k.first {
			k.transformFirst(next, details, &rows, k.sourceRow(picture, 2*y+3), k.sourceRow(picture, 2*y+4))
		} else {
			k.transformLater(next, details, &rows)
		}
	}
}

func (k *simd) transformFirst(next []int32, details []byte, rows *[4][]byte, soon, after []byte) {
	width, depth, low, high := int(k.SourceWidth), int(k.VerticalShift), k.lines.words[0][margin-1:], k.lines.words[1][margin-1:]
	half := int32(1) << (depth - 1)
	columns, lowBias := kernels.ByDepth(depth, k.columns8, k.columns16), kernels.ByDepth(depth, half-lowPassGain*half, half)
	columns(low[1:], high[1:], rows[0], rows[1], rows[2], rows[3], soon, after, width, depth, lowBias, half, uint16(half))
	pad(low, width)
	pad(high, width)
	k.approximateFirst(next, low, int(k.Width))
	if from, to := k.needed(); details != nil {
		k.detailsFirst(details, low[2*from:], high[2*from:], to-from)
	}
}

func (k *simd) transformLater(next []int32, details []byte, rows *[4][]byte) {
	width, pitch, low, high := int(k.SourceWidth), k.lines.pitch, k.lines.doubles[0][margin:], k.lines.doubles[1][margin:]
	unit := 1 / float64(int(1)<<k.VerticalShift)
	columns := k.columnsLater
	if k.VerticalShift == 0 {
		columns = k.columnsSecond
	}
	columns(low, high, rows[0], rows[1], rows[2], rows[3], width, 8*pitch, unit*(1<<52), unit*(1<<52+1<<31))
	at := func(x int) int { return margin + x&1*pitch + x>>1 }
	for _, line := range k.lines.doubles {
		line[at(-1)], line[at(width)], line[at(width+1)] = line[at(1)], line[at(width-1)], line[at(width-2)]
	}
	if unit = 1 / float64(int(1)<<k.HorizontalShift); next != nil {
		k.approximateLater(next, low, int(k.Width), 8*pitch, unit)
	}
	if from, to := k.needed(); details != nil {
		k.detailsLater(details, low[from:], high[from:], to-from, 8*pitch, unit)
	}
}
