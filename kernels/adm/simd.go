package adm

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// The assembly works on blocks of places. A block's record has these vectors,
// of words at the first scale and of dwords after it.
const (
	refDetails      = 0 // three bands each
	disDetails      = 3
	restoredDetails = 6
	doubts          = 9 // not zero where the restored details must be worked out in Go
	recordVectors   = 10

	// After weighing, a vector of dwords has three magnitudes and own, for each part.
	partVectors = 4

	// margin is the elements either side of a row: one block at least, and a multiple of every vector.
	margin = cpu.VectorBytes
)

// simd is one scale of plain in assembly. Its rows start at the first column that
// masking needs. Each row goes on to the next scale at once, so that all stay in cache.
type simd struct {
	*loops
	scale
	first bool
	next  *simd // nil at the last scale

	sources [2]frame.Plane // reference and distorted: the pictures, or a ring of four rows
	lines   *lines
	records []byte // lines and records hold nothing between rows, and serve all scales

	maskings []masking
	measured []int32
	weights  [3]uint32
	row      [3]uint64

	done int // rows
}

// masking is what each gain limit has of its own.
type masking struct {
	gainLimit float64
	weighed   [2][]byte     // of the last rows
	spreads   [3][2][]int32 // of the last rows and each part, after a margin
	sums      *Sums
}

func (c Config) newSIMD(l *loops) kernels.CPUFunc {
	scales, all := c.scales(), new([Scales]simd)
	lines, records := newLines(&scales), cpu.Make[byte](cpu.RoundUp(int(scales[0].Width), margin)*4*recordVectors)
	for i := range all {
		all[i] = simd{loops: l, scale: scales[i], first: i == 0, lines: lines, records: records}
		if all[i].allocate(c.limits()); i > 0 {
			all[i-1].next = &all[i]
		}
	}
	return func(in *kernels.Input, result []byte) {
		for i := range all {
			all[i].done = 0
			for j := range all[i].maskings {
				all[i].maskings[j].sums = &frame.As[Result](result)[j][i]
			}
		}
		all[0].sources = [2]frame.Plane{in.Ref[0], in.Dis[0]}
		all[0].advance(c.Format.Height)
	}
}

func (k *simd) allocate(limits []float64) {
	places := cpu.RoundUp(int(k.Width), margin)
	for _, limit := range limits {
		m := masking{gainLimit: limit}
		for i := range m.weighed {
			m.weighed[i] = cpu.Make[byte](places * 4 * 2 * partVectors)
		}
		for i := range m.spreads {
			m.spreads[i] = [2][]int32{cpu.Make[int32](places + 2*margin), cpu.Make[int32](places + 2*margin)}
		}
		k.maskings = append(k.maskings, m)
	}
	from, _ := k.needed()
	k.measured, k.weights = cpu.Make[int32](places), k.Weight
	for x := int(k.Left); x < int(k.Width-k.Left); x++ {
		k.measured[x-from] = -1
	}
	if k.first {
		for band := range k.weights {
			k.weights[band] *= 1<<16 + 1
		}
		return
	}
	for i := range k.sources {
		stride := 4 * cpu.RoundUp(int(k.SourceWidth), k.vectorBytes/2)
		k.sources[i] = frame.Plane{Data: cpu.Make[byte](sourceRing * stride), Stride: stride}
	}
}

// advance works the rows that so many rows of the source allow.
func (k *simd) advance(sourceRows int) {
	for height := int(k.Height); k.done < height && min(2*k.done+3, int(k.SourceHeight)) <= sourceRows; {
		y := k.done
		needed := k.measures(y-1) || k.measures(y) || k.measures(y+1)
		if k.transform(y, needed); k.measures(y) {
			k.addReference()
		}
		for i := 0; i < len(k.maskings) && needed; i++ {
			m := &k.maskings[i]
			if k.decouple(m, y); k.measures(y - 1) {
				k.mask(m, y-1)
			}
			if y == height-1 && k.measures(y) {
				k.mask(m, y)
			}
		}
		if k.done++; k.next != nil {
			k.next.advance(k.done)
		}
	}
}

// restore fills in the restored details of the first n places of the records.
func (k *simd) restore(n int, gainLimit float64) {
	if k.first {
		gain := uint16(gainLimit)
		if k.restoreFirst(k.records, n, gain, math.MaxInt16/gain, -uint16(kernels.Flag(float64(gain) != gainLimit))) {
			resolve(frame.As[int16](k.records), k.vectorBytes/2, n, gainLimit)
		}
	} else if k.restoreLater(k.records, n, gainLimit) {
		resolve(frame.As[int32](k.records), k.vectorBytes/4, n, gainLimit)
	}
}

func (k *simd) decouple(m *masking, y int) {
	spreads, weigh := &m.spreads[y%3], k.weighLater
	if k.first {
		weigh = k.weighFirst
	}
	from, to := k.needed()
	n := to - from
	k.restore(n, m.gainLimit)
	weigh(m.weighed[y%2], spreads[restored][margin:], spreads[additive][margin:], k.records, k.weights[:], n)
	for _, row := range spreads { // for a scale without a border
		row[margin-1], row[margin+n] = row[margin+1], row[margin+n-1]
	}
}

// resolve restores the details that are in doubt, among the first n places.
func resolve[T int16 | int32](records []T, lanes, n int, gainLimit float64) {
	table := reciprocals()
	for block := range kernels.Blocks(n, lanes) {
		record := records[block*recordVectors*lanes:]
		for lane, doubt := range record[doubts*lanes:][:lanes] {
			if doubt == 0 {
				continue
			}
			var ref, dis bands
			for band := range ref {
				ref[band], dis[band] = int32(record[(refDetails+band)*lanes+lane]), int32(record[(disDetails+band)*lanes+lane])
			}
			same := aligned(&ref, &dis)
			for band := range ref {
				record[(restoredDetails+band)*lanes+lane] = T(restore(table, ref[band], dis[band], same, gainLimit))
			}
		}
	}
}

func (k *simd) addReference() {
	cubes := k.cubesLater
	if k.first {
		cubes = k.cubesFirst
	}
	from, to := k.needed()
	cubes(k.row[:], k.records, k.measured, to-from, int(k.DenSquareShift), int(k.DenCubeShift), 1<<k.DenCubeShift>>1)
	for band, sum := range k.row {
		for i := range k.maskings {
			k.maskings[i].sums.Den[band] += roundOff(sum, k.DenRowShift)
		}
	}
}

func (k *simd) mask(m *masking, y int) {
	// AVX2 cannot shift signed qwords, so cubes are made positive first.
	const offset = uint64(1) << 62
	mask := k.maskLater
	if k.first {
		mask = k.maskFirst
	}
	from, to := k.needed()
	height, weighed, shifts := int(k.Height), m.weighed[y%2], &k.CubeShift
	above, here, below := &m.spreads[sample.Lopsided(y-1, height)%3], &m.spreads[y%3], &m.spreads[sample.Lopsided(y+1, height)%3]
	totals := [2]*[3]int64{restored: &m.sums.Num, additive: &m.sums.AIM}
	for masked, total := range totals[:1+k.AIM] {
		masker := 1 - masked
		count := mask(k.row[:], weighed[masked*partVectors*k.vectorBytes:], weighed[(masker*partVectors+3)*k.vectorBytes:],
			above[masker][margin:], here[masker][margin:], below[masker][margin:], k.measured,
			to-from, int(shifts[0]), int(shifts[2]), offset+1<<shifts[0]>>1, offset+1<<shifts[2]>>1)
		for band, sum := range k.row {
			total[band] += roundOff(int64(sum-uint64(count)*(offset>>shifts[band])), k.RowShift)
		}
	}
}
