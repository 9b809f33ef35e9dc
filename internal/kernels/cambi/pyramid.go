package cambi

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

const maskRadius = 3

// builder makes pyramids on the CPU.
type builder struct {
	Pyramid
	columns, rows []int32
	// picture is the resampled picture with its last column and row repeated,
	// which gives the filters libvmaf's edge cases.
	picture []uint16
	counts  []uint8 // flat samples in each column of the mask's window, with zeros either side
	across  [3][]uint16
}

func newBuilder(p Pyramid) *builder {
	b := &builder{
		Pyramid: p, columns: nearest(p.Format.Width, p.Width), rows: nearest(p.Format.Height, p.Height),
		picture: make([]uint16, (p.Width+1)*(p.Height+1)), counts: make([]uint8, p.Width+2*maskRadius+1),
	}
	for i := range b.across {
		b.across[i] = make([]uint16, p.Width)
	}
	return b
}

func (b *builder) row(y int) []uint16 { return b.picture[y*(b.Width+1):][:b.Width+1] }

func (b *builder) build(pyramid []uint16, in *pass.Input) {
	source := in.Dis[0]
	if b.Reference {
		source = in.Ref[0]
	}
	pass.ByDepth(b.Format.Depth, resample[uint8], resample[uint16])(b, source)
	if b.AntiDither {
		b.antiDither()
	}
	b.mask()

	from, stride, step := b.picture, b.Width+1, 1+int(pass.Flag(b.Halve))
	for scale := range Scales {
		width, height := b.Size(scale)
		out := pyramid[b.offset(scale):][:width*height]
		for y := range height {
			row := from[y*step*stride:]
			for x := range width {
				out[y*width+x] = row[x*step]
			}
		}
		b.filterMode(out, width, height)
		from, stride, step = out, width, 2
	}
}

func resample[T frame.Sample](b *builder, source frame.Plane) {
	up, down := max(10-b.Format.Depth, 0)&15, max(b.Format.Depth-10, 0)&15
	half := uint32(1) << down >> 1
	for y, sourceRow := range b.rows {
		in, out := frame.Row[T](source, int(sourceRow), b.Format.Width), b.row(y)
		for x, column := range b.columns {
			out[x] = uint16(min((uint32(in[column])<<up+half)>>down, MaxValue))
		}
		out[b.Width] = out[b.Width-1]
	}
	copy(b.row(b.Height), b.row(b.Height-1))
}

func (b *builder) antiDither() {
	for y := range b.Height {
		row, below := b.row(y), b.row(y+1)
		for x := range b.Width {
			row[x] = (row[x] + row[x+1] + below[x] + below[x+1]) >> 2
		}
		row[b.Width] = row[b.Width-1]
	}
	copy(b.row(b.Height), b.row(b.Height-1))
}

// mask sets the top bit of the samples whose 7x7 window, padded with zeros, is mostly flat.
func (b *builder) mask() {
	clear(b.counts)
	counts, threshold := b.counts[maskRadius:][:b.Width], uint8(b.maskThreshold())
	count := func(y int, change uint8) {
		if y < 0 || y >= b.Height {
			return
		}
		row, below := b.row(y), b.row(y+1)
		for x := range counts {
			differs := uint32((row[x]^row[x+1])|(row[x]^below[x])) & valueBits
			counts[x] += change & uint8(int32(differs-1)>>31)
		}
	}
	for y := range maskRadius {
		count(y, 1)
	}
	for y := range b.Height {
		count(y+maskRadius, 1)
		count(y-maskRadius-1, 255)
		row, sum := b.row(y), uint8(0)
		for _, n := range b.counts[:2*maskRadius] {
			sum += n
		}
		for x := range b.Width {
			sum += b.counts[x+2*maskRadius]
			row[x] |= uint16(int16(threshold)-int16(sum)) & flat
			sum -= b.counts[x]
		}
	}
}

func mode3(a, b, c uint16) uint16 {
	mode := min(a, b, c)
	if b == c {
		mode = b
	}
	if a == b || a == c {
		mode = a
	}
	return mode
}

// filterMode filters the values in place, and leaves the first and last row alone.
func (b *builder) filterMode(texels []uint16, width, height int) {
	for y := range height {
		row, across := texels[y*width:][:width], b.across[y%3][:width]
		across[0], across[width-1] = row[0]&valueBits, row[width-1]&valueBits
		for x := 1; x < width-1; x++ {
			across[x] = mode3(row[x-1]&valueBits, row[x]&valueBits, row[x+1]&valueBits)
		}
		if y < 2 {
			continue
		}
		out, r0, r1, r2 := texels[(y-1)*width:][:width], b.across[0][:width], b.across[1][:width], b.across[2][:width]
		for x := range out {
			out[x] = out[x]&flat | mode3(r0[x], r1[x], r2[x])
		}
	}
}
