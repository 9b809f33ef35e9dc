package cambi

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

const (
	maskRadius = 3
	maskSide   = 2*maskRadius + 1
)

// builder makes pyramids on the CPU, in one sweep down the picture. It keeps the
// last few rows of each step. Rows of values repeat their last column, and the
// last row stands for the one below it, which gives the filters libvmaf's edge cases.
type builder struct {
	Pyramid
	simd          *loops
	columns, rows []int32
	gathered      []uint16 // samples of either size, if the width changes
	resampled     [2][]uint16
	values        [maskRadius + 2][]uint16
	flats         [maskSide][]uint16
	counts        []uint16 // flat samples in each column of the mask's window, with zeros either side
	masked        []uint16
	across        [Scales][3][]uint16
}

func newBuilder(p Pyramid) *builder {
	b := &builder{Pyramid: p, simd: versions.Best(p.CPU), columns: nearest(p.Format.Width, p.Width), rows: nearest(p.Format.Height, p.Height)}
	newRow := func() []uint16 { return cpu.Make[uint16](p.Width + cpu.VectorBytes) }
	b.gathered, b.counts, b.masked = newRow(), newRow(), newRow()
	rings := [][][]uint16{b.resampled[:], b.values[:], b.flats[:]}
	for scale := range b.across {
		rings = append(rings, b.across[scale][:])
	}
	for _, ring := range rings {
		for i := range ring {
			ring[i] = newRow()
		}
	}
	return b
}

// loopsFor returns the fastest loops that can make a row of a width.
func (b *builder) loopsFor(width int) *loops {
	if b.simd != nil && width >= b.simd.vectorBytes/2 {
		return b.simd
	}
	return &plainLoops
}

func (b *builder) valueRow(y int) []uint16 { return b.values[min(y, b.Height-1)%len(b.values)] }

func (b *builder) build(pyramid []uint16, in *kernels.Input) {
	source := in.Dis[0]
	if b.Reference {
		source = in.Ref[0]
	}
	clear(b.counts)
	for _, row := range b.flats {
		clear(row)
	}
	l, counts, threshold := b.loopsFor(b.Width), b.counts[maskRadius:][:b.Width], uint16(b.maskThreshold())
	b.makeValues(source, 0)
	for y := -maskRadius; y < b.Height; y++ {
		entering := y + maskRadius
		if entering+1 < b.Height {
			b.makeValues(source, entering+1)
		}
		if flats := b.flats[entering%maskSide]; entering < b.Height {
			l.countFlats(counts, flats, b.valueRow(entering), b.valueRow(entering+1))
		} else {
			for x := range counts { // the window is padded with zeros
				counts[x] += flats[x]
			}
		}
		switch {
		case y < 0:
		case !b.Halve:
			l.mask(b.texels(pyramid, 0, y), b.valueRow(y), b.counts, threshold)
			b.filterMode(pyramid, 0, y)
		case y%2 == 0:
			l.mask(b.masked[:b.Width], b.valueRow(y), b.counts, threshold)
			b.halve(pyramid, 0, y/2, b.masked)
		}
	}
}

// makeValues must see every row in order.
func (b *builder) makeValues(source frame.Plane, y int) {
	out := b.valueRow(y)
	if !b.AntiDither {
		b.resample(out, source, y)
		return
	}
	if y == 0 {
		b.resample(b.resampled[0], source, 0)
	}
	below := min(y+1, b.Height-1)
	b.resample(b.resampled[below%2], source, below)
	b.loopsFor(b.Width).antiDither(out[:b.Width], b.resampled[y%2], b.resampled[below%2])
	out[b.Width] = out[b.Width-1]
}

func (b *builder) resample(out []uint16, source frame.Plane, y int) {
	l, depth, row := b.loopsFor(b.Width), b.Format.BitDepth, source.Data[int(b.rows[y])*source.Stride:]
	if gathered := frame.BytesOf(b.gathered); b.Width != b.Format.Width {
		if depth == 8 {
			gather(gathered, row, b.columns)
		} else {
			gather(b.gathered, frame.As[uint16](row), b.columns)
		}
		row = gathered
	}
	if depth == 8 {
		l.raise(out[:b.Width], row)
	} else {
		l.round(out[:b.Width], frame.As[uint16](row), max(11-depth, 0), max(depth-11, 0))
	}
	out[b.Width] = out[b.Width-1]
}

func (b *builder) texels(pyramid []uint16, scale, y int) []uint16 {
	width, _ := b.Size(scale)
	return pyramid[b.offset(scale)+y*width:][:width]
}

// halve makes row y of a scale from a row of twice its size. A word of memory follows that row.
func (b *builder) halve(pyramid []uint16, scale, y int, row []uint16) {
	out := b.texels(pyramid, scale, y)
	b.loopsFor(len(out)).evens(out, row)
	b.filterMode(pyramid, scale, y)
}

// filterMode takes in the new row y, and so finishes the one above, in place.
// The first and last row are left alone. Finished even rows go on to the next scale.
func (b *builder) filterMode(pyramid []uint16, scale, y int) {
	width, height := b.Size(scale)
	row, ring, l := b.texels(pyramid, scale, y), &b.across[scale], b.loopsFor(width-2)
	across := ring[y%3]
	across[0], across[width-1] = row[0]&valueBits, row[width-1]&valueBits
	l.modeAcross(across[1:max(width-1, 1)], row)
	finish := func(y int) {
		if y%2 == 0 && scale+1 < Scales {
			b.halve(pyramid, scale+1, y/2, b.texels(pyramid, scale, y))
		}
	}
	if y >= 2 {
		l.modeDown(b.texels(pyramid, scale, y-1), ring[0], ring[1], ring[2])
		finish(y - 1)
	}
	if y == 0 || y == height-1 {
		finish(y)
	}
}
