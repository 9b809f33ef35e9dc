package ssimulacra2

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// The pictures pass through all levels two rows at a time, so that no whole plane is kept.
// Rows are worked on in whole vectors, and have room for that.

// pyramid is the working memory of one goroutine.
type pyramid struct {
	Config
	simd    *loops // nil for plain Go
	readers [2]reader
	levels  []*level
	// bank is that of this package, with each run twice, for two rows in a vector.
	bank [resonators][run + 2][2][run]float32
	// inputs are those of measureRow, for each row of a tile.
	inputs [tileRows * measureInputs][]float32
}

// reader brings one side's rows to linear RGB.
type reader struct {
	Picture
	mixes [3]mix
	// planes are a row of each at full size, and narrow one of chroma that has a column before it and two after.
	planes  [3][]int32
	narrow  []int32
	rows    [4][]byte
	weights [4]int32
}

// level is a scale of the pyramid.
type level struct {
	width, height, padded int
	// rgb has two rows of each side, and xyb the last xybRows.
	rgb  [2][2][3][]float32
	xyb  [2][xybRows][Channels][]float32
	maps []*errorMap
	// stride parts the quantities in feeds and in the blurred rows.
	stride int
	feeds  [2][]float32
	zeros  []float32
}

const (
	// margin is the zeros on either side of a row of XYB.
	margin = 3 * lanes
	// The blur down the columns takes tiles of so many rows and groups of lanes, whose state stays in the first cache.
	tileRows, tileGroups = 8, 8
	// xybRows and blurredRows reach from the last row of a tile back to what its first one needs.
	xybRows, blurredRows = ahead + tileRows, ahead + behind + tileRows
)

type errorMap struct {
	place, channel int
	// blurred are the last rows after the blur along them. Their columns start at lanes.
	blurred [blurredRows][]float32
	echoes  []echoes
	sums    []columnSums
}

// memory is about the size of a pyramid. Its levels together are twice as wide as the first.
func (c Config) memory() int {
	floats := 2 * c.Pictures[0].Format.Width * (2*(2+xybRows)*Channels + 3*quantities)
	for _, m := range c.Maps {
		width, _ := c.size(m.Scale)
		floats += width * ((blurredRows+2*resonators)*quantities + Terms)
	}
	return 4 * floats
}

func newPyramid(c Config) *pyramid {
	p := &pyramid{Config: c, simd: versions.Best(c.CPU)}
	for i, r := range bank {
		for j, weights := range append(r.Inputs[:], r.Before, r.Last) {
			p.bank[i][j] = [2][run]float32{weights, weights}
		}
	}
	for side, picture := range c.Pictures {
		r, width := &p.readers[side], cpu.RoundUp(picture.Format.Width, 2*lanes)
		r.Picture, r.mixes, r.narrow = picture, picture.mixes(), cpu.Make[int32](width/2+3)
		for plane := range r.planes {
			r.planes[plane] = cpu.Make[int32](width)
		}
	}
	for scale := range c.levels() {
		p.levels = append(p.levels, newLevel(c, scale))
	}
	return p
}

func newLevel(c Config, scale int) *level {
	l := &level{}
	l.width, l.height = c.size(scale)
	l.padded = cpu.RoundUp(l.width, 2*lanes)
	l.stride = l.padded + 2*lanes
	newRow := func() []float32 { return cpu.Make[float32](quantities * l.stride) }
	l.feeds, l.zeros = [2][]float32{newRow(), newRow()}, newRow()
	needsB := false
	for place, m := range c.Maps {
		if groups := l.padded / lanes; m.Scale == scale {
			e := &errorMap{place: place, channel: m.Channel, sums: cpu.Make[columnSums](groups), echoes: cpu.Make[echoes](groups)}
			for i := range e.blurred {
				e.blurred[i] = newRow()
			}
			l.maps, needsB = append(l.maps, e), needsB || m.Channel == B
		}
	}
	for side := range l.rgb {
		for channel := range Channels {
			for row := range l.rgb[side] {
				l.rgb[side][row][channel] = cpu.Make[float32](l.padded + 2*lanes)[:l.padded]
			}
			for row := 0; row < xybRows && (channel != B || needsB); row++ {
				l.xyb[side][row][channel] = cpu.Make[float32](l.padded + 2*margin)
			}
		}
	}
	return l
}

func (p *pyramid) run(in *kernels.Input, result []byte) {
	for y := range p.levels[0].height {
		for side, planes := range [2]*[3]frame.Plane{&in.Ref, &in.Dis} {
			p.readers[side].read(&p.levels[0].rgb[side][y%2], planes, y, p.simd)
		}
		p.took(0, y)
	}
	for _, l := range p.levels {
		for _, m := range l.maps {
			p.measure(l, m, l.height, l.height+ahead-1)
			strips := frame.As[stripSums](result)[p.firstStrip(m.place):]
			for x := range l.width {
				for term := range Terms {
					strips[x/strip][term] += m.sums[x/lanes][term][x%lanes]
				}
			}
			clear(m.echoes)
		}
	}
}

func (r *reader) read(rgb *[3][]float32, planes *[3]frame.Plane, y int, simd *loops) {
	f := r.Format
	for plane := range f.Planes() {
		width, height := f.StoredSize(plane)
		halfWide, halfHigh := f.Subsampling(plane)
		out, first, step, unit := r.planes[plane], y, 0, int32(rowUnit)
		if r.weights = [4]int32{rowUnit}; halfHigh == 1 {
			r.weights, first, step = rowWeights[y%2], (y+1)/2-2, 1
		}
		switch {
		case plane == 0:
			r.weights[0], unit = 1, 0
		case halfWide == 1:
			out = r.narrow[1:]
		default:
			r.weights[0], unit = chromaUnit, chromaUnit
		}
		for i := range r.rows {
			r.rows[i] = frame.Row[byte](planes[plane], min(max(first+i*step, 0), height-1), f.RowBytes(plane))
		}
		switch offset := -unit << (f.BitDepth - 1); {
		case simd != nil && width >= lanes && f.BitDepth == 8:
			simd.weighRows8(out[:width], r.rows[:], r.weights[:], offset)
		case simd != nil && width >= lanes:
			simd.weighRows16(out[:width], r.rows[:], r.weights[:], offset)
		case f.BitDepth == 8:
			weighRows[uint8](out[:width], &r.rows, &r.weights, offset)
		default:
			weighRows[uint16](out[:width], &r.rows, &r.weights, offset)
		}
		if halfWide == 1 {
			if r.narrow[0], out[width], out[width+1] = out[0], out[width-1], out[width-1]; simd != nil {
				simd.doubleRow(r.planes[plane], r.narrow)
			} else {
				doubleRow(r.planes[plane], r.narrow)
			}
		}
	}
	for channel, out := range rgb {
		switch m := &r.mixes[channel]; {
		case simd == nil:
			linearRow(out, r.planes[0], r.planes[1], r.planes[2], m, r.SRGB)
		case r.SRGB:
			simd.sRGBRow(out, r.planes[0], r.planes[1], r.planes[2], m[:])
		default:
			simd.powerRow(out, r.planes[0], r.planes[1], r.planes[2], m[:])
		}
	}
}

// took goes on from a level's new row of RGB, once it has a second one or is the last.
func (p *pyramid) took(scale, y int) {
	l := p.levels[scale]
	if y%2 == 0 && y < l.height-1 {
		return
	}
	if len(l.maps) > 0 {
		for row := y &^ 1; row <= y; row++ {
			p.toXYB(l, row)
		}
	}
	for _, m := range l.maps {
		if p.blur(l, m, y&^1, y); y%tileRows == tileRows-1 || y == l.height-1 {
			p.measure(l, m, y-y%tileRows, y)
		}
	}
	if scale+1 == len(p.levels) {
		return
	}
	for side := range l.rgb {
		for channel, out := range p.levels[scale+1].rgb[side][y/2%2] {
			upper, lower := l.rgb[side][0][channel][:l.padded+2*lanes], l.rgb[side][y%2][channel][:l.padded+2*lanes]
			if upper[l.width], lower[l.width] = upper[l.width-1], lower[l.width-1]; p.simd != nil {
				p.simd.halveRow(out, upper, lower)
			} else {
				halveRow(out, upper, lower)
			}
		}
	}
	p.took(scale+1, y/2)
}

func (p *pyramid) toXYB(l *level, y int) {
	for side := range l.rgb {
		var xyb [Channels][]float32
		for channel, row := range l.xyb[side][y%xybRows] {
			if row != nil {
				xyb[channel] = row[margin:][:l.padded]
			}
		}
		switch rgb := &l.rgb[side][y%2]; {
		case p.simd == nil:
			xybRow(&xyb, rgb)
		case xyb[B] == nil:
			p.simd.xyRow(xyb[X], xyb[Y], nil, rgb[0], rgb[1], rgb[2])
		default:
			p.simd.xybRow(xyb[X], xyb[Y], xyb[B], rgb[0], rgb[1], rgb[2])
		}
		for _, row := range xyb {
			clear(row[min(l.width, len(row)):])
		}
	}
}

// blur blurs along two rows, which may be the same one.
func (p *pyramid) blur(l *level, m *errorMap, upper, lower int) {
	var out [2][]float32
	for i, y := range [2]int{upper, lower} {
		const start = margin - ahead - behind
		a, b := l.xyb[0][y%xybRows][m.channel][start:], l.xyb[1][y%xybRows][m.channel][start:]
		if out[i] = m.blurred[y%blurredRows][lanes-ahead:]; p.simd != nil {
			p.simd.feedRow(l.feeds[i], l.stride, a, b)
		} else {
			feedRow(l.feeds[i], l.stride, a, b)
		}
	}
	head := ahead + min(firstRun, l.width)
	runs := max(l.width-firstRun-ahead, 0) / run
	for at := 0; at < quantities*l.stride; at += l.stride {
		if p.simd != nil {
			p.simd.blurRows(out[0][at:], out[1][at:], l.feeds[0][at:], l.feeds[1][at:], kernels.Flat[float32](&p.bank), head, runs, ahead+l.width-head-run*runs)
		} else {
			blurRow(out[0][at:], l.feeds[0][at:], l.width)
			blurRow(out[1][at:], l.feeds[1][at:], l.width)
		}
	}
}

// measure lets the rows from upper to lower enter the blur down the columns, and measures the rows that this completes.
func (p *pyramid) measure(l *level, m *errorMap, upper, lower int) {
	row := func(y int) []float32 {
		if y < 0 || y >= l.height {
			return l.zeros[lanes:]
		}
		return m.blurred[y%blurredRows][lanes:]
	}
	if upper < ahead && ahead <= lower {
		p.measure(l, m, upper, ahead-1)
		upper = ahead
	}
	if upper == ahead {
		clear(m.sums) // of the rows above the picture
	}
	inputs, bank := p.inputs[:0], kernels.Flat[float32](&p.bank)
	for y := upper - ahead; y <= lower-ahead; y++ {
		at := max(y, 0) % xybRows
		inputs = append(inputs, row(y-behind), row(y+ahead), l.xyb[0][at][m.channel][margin:], l.xyb[1][at][m.channel][margin:])
	}
	for first := 0; first < len(m.sums); first += tileGroups {
		end := min(first+tileGroups, len(m.sums))
		sums, state := m.sums[first:end], m.echoes[first:end]
		for rest := inputs; len(rest) > 0; rest = rest[measureInputs:] {
			switch {
			case p.simd == nil:
				measureRow(sums, state, rest, l.stride)
			case len(rest) == measureInputs:
				p.simd.measureRow(floats(sums), floats(state), rest, l.stride, bank)
			default:
				p.simd.measureRows(floats(sums), floats(state), rest, l.stride, bank)
				rest = rest[measureInputs:]
			}
		}
		for i := range inputs {
			inputs[i] = inputs[i][(end-first)*lanes:]
		}
	}
}

func floats[T any](values []T) []float32 { return frame.As[float32](frame.BytesOf(values)) }
