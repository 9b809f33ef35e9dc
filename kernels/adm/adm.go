package adm

import (
	"math/bits"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// The two parts into which decoupling splits a distorted detail.
const (
	restored = iota
	additive
)

// part is one of them at one place, after contrast sensitivity.
type part struct {
	magnitude bands
	// What the part adds to the masking threshold of its eight neighbours
	// (1/30 of its weighted magnitudes) and of its own place (1/15).
	spread, own int32
}

// partRows is the last three rows' parts.
type partRows [3][][2]part

// plain works through a scale row by row, keeping the three rows that masking needs.
type plain struct {
	scales    [Scales]scale
	sources   [Scales][2]frame.Plane // reference and distorted
	low, high []int32
	details   [2][]bands
	parts     []partRows // for each gain limit
}

type columnFunc func(low, high []int32, source frame.Plane, y int, s *scale, samples bool)

func (c Config) newCPU() kernels.CPUFunc {
	if l := versions.Best(c.CPU); l != nil {
		return c.newSIMD(l)
	}
	k := &plain{scales: c.scales(), low: make([]int32, c.Format.Width+3), high: make([]int32, c.Format.Width+3)}
	width := k.scales[0].Width
	k.details = [2][]bands{make([]bands, width), make([]bands, width)}
	for range c.limits() {
		k.parts = append(k.parts, partRows{make([][2]part, width), make([][2]part, width), make([][2]part, width)})
	}
	for i := 1; i < Scales; i++ {
		stride := 4 * int(k.scales[i].SourceWidth)
		for picture := range 2 {
			k.sources[i][picture] = frame.Plane{Data: make([]byte, stride*int(k.scales[i].SourceHeight)), Stride: stride}
		}
	}
	first := kernels.ByDepth[columnFunc](c.Format.BitDepth, transformColumns[uint8], transformColumns[uint16])
	return func(in *kernels.Input, result []byte) {
		results := frame.As[Result](result)
		k.sources[0] = [2]frame.Plane{in.Ref[0], in.Dis[0]}
		k.runScale(0, first, results)
		for i := 1; i < Scales; i++ {
			k.runScale(i, transformColumns[int32], results)
		}
	}
}

func (k *plain) runScale(index int, transformColumns columnFunc, results []Result) {
	s, first := &k.scales[index], index == 0
	width, height, left, measured := int(s.Width), int(s.Height), int(s.Left), s.measures
	from, to := s.needed()
	for y := range height {
		needed := measured(y-1) || measured(y) || measured(y+1)
		for picture, source := range k.sources[index] {
			transformColumns(k.low, k.high, source, y, s, first)
			if index+1 < Scales {
				next := k.sources[index+1][picture]
				approximateRow(frame.As[int32](next.Data[y*next.Stride:])[:width], k.low, s.HorizontalShift)
			}
			if needed {
				detailRow(k.details[picture][from:to], k.low[2*from:], k.high[2*from:], s.HorizontalShift)
			}
		}
		for i := range k.parts {
			parts, sums := &k.parts[i], &results[i][index]
			if needed {
				decoupleRow(parts[y%3][from:to], k.details[0][from:to], k.details[1][from:to], s, s.GainLimits[i], first)
			}
			if measured(y) {
				addReferenceRow(&sums.Den, k.details[0][left:width-left], s, first)
			}
			if measured(y - 1) {
				parts.maskRow(sums, y-1, s, first)
			}
			if y == height-1 && measured(y) {
				parts.maskRow(sums, y, s, first)
			}
		}
	}
}

func roundOff[T int64 | uint64](value T, shift int32) T {
	return (value + T(1)<<(shift&63)>>1) >> (shift & 63)
}

func abs(v int32) int32 { return max(v, -v) }

// aligned reports whether two details point within one degree of each other.
// libvmaf rounds the three products to float32 first.
func aligned(ref, dis *bands) bool {
	const cosSquared = float64(float32(0.9996954135095479))
	dot := func(a, b *bands) float64 {
		return float64(float32(int64(a[0])*int64(b[0]) + int64(a[1])*int64(b[1])))
	}
	d := dot(ref, dis)
	return d >= 0 && d*d >= cosSquared*dot(ref, ref)*dot(dis, dis)
}

// restore returns the share of a distorted detail that is the reference's own, attenuated.
// Where the two are aligned, contrast enhancement counts as restored, up to the gain limit.
func restore(table *[32769]int32, ref, dis int32, aligned bool, gainLimit float64) int32 {
	magnitude, along := uint32(abs(ref)), int64(dis)
	if ref < 0 {
		along = -along
	}
	excess := int32(max(bits.Len32(magnitude)-15, 0))
	reciprocal := int64(table[roundOff(uint64(magnitude), excess)])
	ratio := min(max(roundOff(reciprocal*along, 15+excess), 0), 1<<15) // Q15
	value := int32(roundOff(ratio*int64(ref), 15))
	if !aligned || ratio == 0 {
		return value
	}
	if gained := float64(value) * gainLimit; ref > 0 && gained < float64(dis) || ref < 0 && gained > float64(dis) {
		return int32(gained)
	}
	return dis
}

func decoupleRow(out [][2]part, ref, dis []bands, s *scale, gainLimit float64, first bool) {
	table := reciprocals()
	for x := range out {
		r, d := &ref[x], &dis[x]
		same := aligned(r, d)
		var values [2]bands
		for band := range r {
			values[restored][band] = restore(table, r[band], d[band], same, gainLimit)
			values[additive][band] = d[band] - values[restored][band]
		}
		for i := range values {
			if first {
				out[x][i].setFirst(&values[i], &s.Weight)
			} else {
				out[x][i].setLater(&values[i], &s.Weight)
			}
		}
	}
}

// setFirst weighs details of scale 0, where libvmaf keeps 16 bits of each step, overflow and all.
func (p *part) setFirst(values *bands, weight *[3]uint32) {
	var spread, own int32
	for band, value := range values {
		product := value * int32(weight[band])
		weighted := (product + 16384) >> 15
		if band == 2 {
			weighted = (product + 65535) >> 17
		}
		weighted = abs(int32(int16(weighted)))
		p.magnitude[band] = abs(product)
		spread += int32(int16((4369*weighted + 2048) >> 12))
		own += int32(int16((8738*weighted + 2048) >> 12))
	}
	p.spread, p.own = spread, own
}

// setLater weighs details of scales 1 to 3, where libvmaf's rounding constant is negative.
func (p *part) setLater(values *bands, weight *[3]uint32) {
	var spread, own int32
	for band, value := range values {
		p.magnitude[band] = abs(int32(roundOff(int64(value)*int64(weight[band]), 28)))
		spread += int32((int64(p.magnitude[band])*143165577 - 1<<31) >> 32)
		own += int32((int64(p.magnitude[band])*286331153 - 1<<31) >> 32)
	}
	p.spread, p.own = spread, own
}

func addReferenceRow(sums *[3]uint64, details []bands, s *scale, first bool) {
	for band := range sums {
		var row uint64
		for i := range details {
			x := uint64(abs(details[i][band]))
			if first {
				row += x * x * x
			} else {
				// libvmaf rounds the square with a whole unit, not a half.
				row += roundOff((x*x>>(s.DenSquareShift&63)+1)*x, s.DenCubeShift)
			}
		}
		sums[band] += roundOff(row, s.DenRowShift)
	}
}

// maskRow adds the cubes of what stands above the other part's threshold in row y.
func (rows *partRows) maskRow(sums *Sums, y int, s *scale, first bool) {
	width, height := int(s.Width), int(s.Height)
	above, here, below := rows[sample.Lopsided(y-1, height)%3], rows[y%3], rows[sample.Lopsided(y+1, height)%3]
	thresholdShift, squareShift := bands{}, bands{30, 30, 30}
	if first {
		thresholdShift, squareShift = bands{10, 10, 12}, bands{29, 29, 30}
	}
	totals := [2]*[3]int64{restored: &sums.Num, additive: &sums.AIM}
	for masked, total := range totals[:1+s.AIM] {
		masker := (1 - masked) & 1
		column := func(x int) int32 { return above[x][masker].spread + here[x][masker].spread + below[x][masker].spread }
		var row [3]int64
		left := int(s.Left)
		before, centre := column(sample.Lopsided(left-1, width)), column(left)
		for x := left; x < width-left; x++ {
			after := column(min(x+1, width-1))
			threshold := before + centre + after - here[x][masker].spread + here[x][masker].own
			before, centre = centre, after
			for band, magnitude := range &here[x][masked].magnitude {
				if excess := int64(magnitude - threshold<<(thresholdShift[band]&31)); excess > 0 {
					square := int32(roundOff(excess*excess, squareShift[band]))
					row[band] += roundOff(int64(square)*excess, s.CubeShift[band])
				}
			}
		}
		for band := range row {
			total[band] += roundOff(row[band], s.RowShift)
		}
	}
}
