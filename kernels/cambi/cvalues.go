package cambi

import (
	"encoding/binary"
	"math"
	"strconv"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

const maxDiffs = 32

// reciprocals holds 1/i. libvmaf's table was printed with nine digits, which moves some entries by a bit.
var reciprocals = sync.OnceValue(func() *[MaxWindow*MaxWindow + 1]float32 {
	var table [MaxWindow*MaxWindow + 1]float32
	for i := 1; i < len(table); i++ {
		value, _ := strconv.ParseFloat(strconv.FormatFloat(1/float64(i), 'g', 9, 64), 32)
		table[i] = float32(value)
	}
	return &table
})

// visibleRange spans the values that can have a c-value. It may be empty.
func (c Config) visibleRange() (lowest, highest int32) {
	lowest, highest = MaxValue, -1
	for _, contrast := range c.Contrasts {
		lowest, highest = min(lowest, max(contrast.Lowest, 0)), max(highest, contrast.Highest)
	}
	return lowest, highest
}

// Pooler turns pyramids into Sums on the CPU. One goroutine uses it at a time.
type Pooler struct {
	Config
	runs  *runPooler
	plain *plainPooler
}

// NewPooler returns a Pooler.
func NewPooler(c Config) *Pooler { return &Pooler{Config: c} }

// Pool returns a pyramid's sums. It shows every row of c-values, in order, to see, which may be nil.
func (p *Pooler) Pool(pyramid []uint16, see func(scale, y int, row []float32)) Sums {
	if l := versions.Best(p.CPU); l != nil && see == nil {
		if p.runs == nil {
			p.runs = newRunPooler(p.Config, l)
		}
		return p.runs.pool(pyramid)
	}
	if p.plain == nil {
		p.plain = newPlainPooler(p.Config)
	}
	return p.plain.pool(pyramid, see)
}

type plainPooler struct {
	Config
	lowest, highest int
	// histograms holds, for each column, the counts of the masked values in
	// the window's rows. Bin 0 is the value lowest-len(Contrasts).
	histograms []uint16
	bins       int
	row, found []float32
}

func newPlainPooler(c Config) *plainPooler {
	lowest, highest := c.visibleRange()
	width, height := c.Size(0)
	p := &plainPooler{Config: c, found: make([]float32, width*height), lowest: int(lowest), highest: int(highest), row: make([]float32, width)}
	p.bins = max(p.highest-p.lowest, 0) + 2*len(c.Contrasts) + 4 // bins are read in fours
	p.histograms = make([]uint16, (width+c.Window)*p.bins)
	return p
}

func (p *plainPooler) pool(pyramid []uint16, see func(scale, y int, row []float32)) (sums Sums) {
	radius := p.Window / 2
	for scale := range Scales {
		width, height := p.Size(scale)
		texels := pyramid[p.offset(scale):]
		slide := func(y int, change uint16) {
			if y >= 0 && y < height {
				p.slide(texels[y*width:][:width], change)
			}
		}
		p.found = p.found[:0]
		for y := -radius; y < height+radius+1; y++ { // ends with the histograms empty again
			slide(y+radius, 1)
			slide(y-radius-1, math.MaxUint16)
			if y < 0 || y >= height {
				continue
			}
			p.measureRow(p.row[:width], texels[y*width:][:width])
			if see != nil {
				see(scale, y, p.row[:width])
			}
		}
		sums[scale] = sumTop(p.found, p.Count(scale))
	}
	return sums
}

func (p *plainPooler) slide(texels []uint16, change uint16) {
	histograms, first := p.histograms[p.Window/2*p.bins:], p.lowest-len(p.Contrasts)
	for x, texel := range texels {
		if bin := int(texel^flat) - first; uint(bin) < uint(p.bins) {
			histograms[x*p.bins+bin] += change
		}
	}
}

// measureRow computes a row's c-values. The counts around a value are summed
// over the window four at a time, and slide on while the value repeats.
func (p *plainPooler) measureRow(out []float32, texels []uint16) {
	var words [(2*maxDiffs + 4) / 4]uint64
	diffs, table := len(p.Contrasts), reciprocals()
	sums, counts := words[:(2*diffs+4)/4], frame.As[uint16](frame.BytesOf(words[:]))
	histograms, stride := frame.BytesOf(p.histograms), 2*p.bins
	lastX, lastValue := -1, -1
	for x, texel := range texels {
		value := int(texel ^ flat)
		if value < p.lowest || value > p.highest {
			out[x] = 0
			continue
		}
		bins := histograms[2*(value-p.lowest):]
		from := x
		if value == lastValue && 2*(x-lastX) < p.Window {
			addColumns(sums, bins[lastX*stride:], stride, x-lastX, math.MaxUint64)
			from = lastX + p.Window
		} else {
			clear(sums)
		}
		addColumns(sums, bins[from*stride:], stride, x+p.Window-from, 1)
		lastX, lastValue = x, value

		own, best := int32(counts[diffs]), float32(0)
		for i, contrast := range p.Contrasts {
			if int32(value) >= contrast.Lowest && int32(value) <= contrast.Highest {
				other := int32(max(counts[diffs+i+1], counts[diffs-i-1]))
				if c := float32(contrast.Weight*own*other) * table[own+other]; c > best {
					best = c
				}
			}
		}
		if out[x] = best; best > 0 {
			p.found = append(p.found, best)
		}
	}
}

// addColumns adds, or with a sign of -1 subtracts, the leading bins of n histograms.
func addColumns(sums []uint64, bins []byte, stride, n int, sign uint64) {
	for i := range sums {
		var sum uint64
		for column := range n {
			sum += binary.LittleEndian.Uint64(bins[column*stride+8*i:])
		}
		sums[i] += sign * sum
	}
}
