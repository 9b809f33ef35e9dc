package cambi

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
)

// runPooler is Pooler in assembly. Masked texels are flat, and so come in runs
// of one value. It works on whole runs, and skips all between them.
type runPooler struct {
	Config
	*loops
	// counts has a row for each bin: how often its value is in the window of each
	// column, from a radius before the first. Bin 0 is the value first.
	counts      []uint16
	first, bins int
	steps       []uint32   // as measure takes them
	edgeRows    [][]uint16 // the bounds of the runs in each of the window's rows
	found       []float32
}

func newRunPooler(c Config, l *loops) *runPooler {
	lowest, highest := c.visibleRange()
	width, height := c.Size(0)
	diffs := len(c.Contrasts)
	p := &runPooler{
		Config: c, loops: l, first: int(lowest) - diffs, bins: max(int(highest-lowest)+1, 0) + 2*diffs,
		edgeRows: make([][]uint16, c.Window), found: cpu.Make[float32](width*height + cpu.VectorBytes/4),
	}
	p.counts = cpu.Make[uint16](p.bins * p.pitch(width))
	for i := range p.edgeRows {
		p.edgeRows[i] = cpu.Make[uint16](width + 1)
	}
	for _, contrast := range c.Contrasts {
		visible := max(contrast.Highest-contrast.Lowest+1, 0)
		p.steps = append(p.steps, uint32(contrast.Lowest-lowest), uint32(visible), math.Float32bits(float32(contrast.Weight)))
	}
	return p
}

// pitch is the length of a row of counts: an odd number of cache lines, so that bins do not evict each other.
func (p *runPooler) pitch(width int) int { return cpu.RoundUp(width+p.Window+16, 64) + 32 }

func (p *runPooler) pool(pyramid []uint16) (sums Sums) {
	radius, diffs, table := p.Window/2, len(p.Contrasts), reciprocals()[:]
	for scale := range Scales {
		width, height := p.Size(scale)
		texels, pitch, found := pyramid[p.offset(scale):], p.pitch(width), 0
		for y := -radius; y < height+radius+1; y++ { // ends with the counts empty again
			if old := y - radius - 1; old >= 0 {
				p.slide(p.counts, texels[old*width:], p.edgeRows[old%p.Window], flat+p.first, p.bins, 2*pitch, p.Window, -1)
			}
			if next := y + radius; next < height {
				row, edges := texels[next*width:][:width], &p.edgeRows[next%p.Window]
				*edges = p.findEdges(*edges, row)
				p.slide(p.counts, row, *edges, flat+p.first, p.bins, 2*pitch, p.Window, 1)
			}
			if y >= 0 && y < height {
				found += p.measure(p.found[found:], p.counts[diffs*pitch+radius:], texels[y*width:], p.edgeRows[y%p.Window],
					flat+p.first+diffs, p.bins-2*diffs, 2*pitch, p.steps, table)
			}
		}
		sums[scale] = sumTop(p.found[:found], p.Count(scale))
	}
	return sums
}

// findEdges lists the columns where a run starts, and the end of the row. What has no bin is one run.
func (p *runPooler) findEdges(edges, row []uint16) []uint16 {
	first, bins, whole := uint16(flat+p.first), uint16(p.bins), (len(row)-1)&^31
	if edges = append(edges[:0], 0); whole > 0 {
		edges = edges[:1+p.edges(edges[1:2], row, whole, first, bins)]
	}
	for x := whole + 1; x < len(row); x++ {
		if min(row[x]-first, bins) != min(row[x-1]-first, bins) {
			edges = append(edges, uint16(x))
		}
	}
	return append(edges, uint16(len(row)))
}
