package adm

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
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

// simd is plain in assembly. Its rows start at the first column that masking needs.
type simd struct {
	*loops
	wavelet
	scales   [Scales]scale
	records  []byte
	weighed  [2][]byte     // of the last rows
	spreads  [3][2][]int32 // of the last rows and each part, after a margin
	measured [Scales][]int32
	weights  [Scales][3]uint32
	row      [3]uint64
}

func (c Config) newSIMD(l *loops) pass.CPUFunc {
	k := &simd{loops: l, scales: c.scales(), weights: c.Weights}
	k.wavelet = newWavelet(l, &k.scales)
	places := cpu.RoundUp(int(k.scales[0].Width), margin)
	k.records = cpu.Make[byte](places * 4 * recordVectors)
	for i := range k.weighed {
		k.weighed[i] = cpu.Make[byte](places * 4 * 2 * partVectors)
	}
	for i := range k.spreads {
		k.spreads[i] = [2][]int32{cpu.Make[int32](places + 2*margin), cpu.Make[int32](places + 2*margin)}
	}
	for i, s := range k.scales {
		from, _ := s.needed()
		k.measured[i] = cpu.Make[int32](places)
		for x := int(s.Left); x < int(s.Width-s.Left); x++ {
			k.measured[i][x-from] = -1
		}
	}
	for band := range 3 {
		k.weights[0][band] *= 1<<16 + 1
	}
	return func(in *pass.Input, result []byte) {
		k.sources[0] = [2]frame.Plane{in.Ref[0], in.Dis[0]}
		for i := range Scales {
			k.runScale(i, &pass.Result[Result](result)[i])
		}
	}
}

func (k *simd) runScale(index int, sums *Sums) {
	s := &k.scales[index]
	for y := range int(s.Height) {
		var records []byte
		if s.measures(y-1) || s.measures(y) || s.measures(y+1) {
			records = k.records
		}
		if k.transform(records, index, s, y); records != nil {
			k.decouple(index, y)
		}
		if s.measures(y) {
			k.addReference(&sums.Den, index)
		}
		if s.measures(y - 1) {
			k.mask(sums, index, y-1)
		}
	}
	if last := int(s.Height) - 1; s.measures(last) {
		k.mask(sums, index, last)
	}
}

func (k *simd) decouple(index, y int) {
	s, spreads, weigh := &k.scales[index], &k.spreads[y%3], k.weighLater
	from, to := s.needed()
	n := to - from
	if index == 0 {
		weigh = k.weighFirst
		gain := uint16(s.GainLimit)
		if k.restoreFirst(k.records, n, gain, math.MaxInt16/gain, -uint16(pass.Flag(float64(gain) != s.GainLimit))) {
			resolve(frame.As[int16](k.records), k.vectorBytes/2, n, s.GainLimit)
		}
	} else if k.restoreLater(k.records, n, s.GainLimit) {
		resolve(frame.As[int32](k.records), k.vectorBytes/4, n, s.GainLimit)
	}
	weigh(k.weighed[y%2], spreads[restored][margin:], spreads[additive][margin:], k.records, k.weights[index][:], n)
	for _, row := range spreads { // for a scale without a border
		row[margin-1], row[margin+n] = row[margin+1], row[margin+n-1]
	}
}

// resolve restores the details that are in doubt, among the first n places.
func resolve[T int16 | int32](records []T, lanes, n int, gainLimit float64) {
	table := reciprocals()
	for block := range pass.Blocks(n, lanes) {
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

func (k *simd) addReference(sums *[3]uint64, index int) {
	s, cubes := &k.scales[index], k.cubesLater
	if index == 0 {
		cubes = k.cubesFirst
	}
	from, to := s.needed()
	cubes(k.row[:], k.records, k.measured[index], to-from, int(s.DenSquareShift), int(s.DenCubeShift), 1<<s.DenCubeShift>>1)
	for band, sum := range k.row {
		sums[band] += roundOff(sum, s.DenRowShift)
	}
}

func (k *simd) mask(sums *Sums, index, y int) {
	// AVX2 cannot shift signed qwords, so cubes are made positive first.
	const offset = uint64(1) << 62
	s, mask := &k.scales[index], k.maskLater
	if index == 0 {
		mask = k.maskFirst
	}
	from, to := s.needed()
	height, weighed, shifts := int(s.Height), k.weighed[y%2], &s.CubeShift
	above, here, below := &k.spreads[reflect(y-1, height)%3], &k.spreads[y%3], &k.spreads[reflect(y+1, height)%3]
	totals := [2]*[3]int64{restored: &sums.Num, additive: &sums.AIM}
	for masked, total := range totals[:1+s.AIM] {
		masker := 1 - masked
		count := mask(k.row[:], weighed[masked*partVectors*k.vectorBytes:], weighed[(masker*partVectors+3)*k.vectorBytes:],
			above[masker][margin:], here[masker][margin:], below[masker][margin:], k.measured[index],
			to-from, int(shifts[0]), int(shifts[2]), offset+1<<shifts[0]>>1, offset+1<<shifts[2]>>1)
		for band, sum := range k.row {
			total[band] += roundOff(int64(sum-uint64(count)*(offset>>shifts[band])), s.RowShift)
		}
	}
}
