package ictcp

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
)

// lanes is what the rows of tables and of working memory are a multiple of, for the assembly.
const lanes = 8

// shape is a filter's weight at a distance that is less than its reach.
type shape struct {
	reach  float64
	weight func(distance float64) float64
}

var (
	tent       = shape{1, func(d float64) float64 { return 1 - d }}
	catmullRom = shape{2, func(d float64) float64 {
		if d < 1 {
			return (1.5*d-2.5)*d*d + 1
		}
		return (2 - d) * (2 - d) * (1 - d) / 2
	}}
	lanczos = shape{3, func(d float64) float64 {
		if d *= math.Pi; d == 0 {
			return 1
		}
		return 3 * math.Sin(d) * math.Sin(d/3) / (d * d)
	}}
)

// filter resamples a plane in both directions.
type filter struct {
	x, y axis
	// top, unless it is 0, is the largest of the integers to which each direction's outputs are rounded.
	top float32
}

// axis gives each output the weights of some consecutive inputs.
type axis struct {
	inputs, outputs, taps int
	same                  bool // the outputs are the inputs
	first                 []int32
	weights               []float32 // tap by tap, len(first) apart
}

// grid is where a plane's samples lie in one direction. The picture spans extent samples, from origin on.
type grid struct {
	samples        int
	origin, extent float64
}

// grids takes subsampled chroma to lie on the left luma sample and between two rows, as zimg does unless told.
func grids(f frame.Format, plane int) (x, y grid) {
	width, height := f.StoredSize(plane)
	halfWide, halfHigh := f.Subsampling(plane)
	return grid{width, float64(halfWide) / 4, float64(f.Width) / float64(1+halfWide)}, grid{height, 0, float64(f.Height) / float64(1+halfHigh)}
}

func newFilter(s shape, from, to frame.Format, plane, top int) filter {
	fromX, fromY := grids(from, plane)
	toX, toY := grids(to, plane)
	return filter{newAxis(s, fromX, toX, top > 0), newAxis(s, fromY, toY, top > 0), float32(top)}
}

// newAxis mirrors the inputs at their ends. integer rounds the weights to 14 bits.
func newAxis(s shape, from, to grid, integer bool) axis {
	step := from.extent / to.extent
	stretch := max(step, 1)
	reach := int(math.Ceil(s.reach * stretch))
	a := axis{inputs: from.samples, outputs: to.samples, taps: min(2*reach, from.samples), same: from == to}
	if a.same {
		a.taps = 1
	}
	a.first = cpu.Make[int32](cpu.RoundUp(a.outputs, lanes))
	a.weights = cpu.Make[float32](a.taps * len(a.first))
	weights := make([]float64, a.taps)
	for i := range a.outputs {
		if a.same {
			a.first[i], a.weights[i] = int32(i), 1
			continue
		}
		centre := from.origin + float64((float64(i)+0.5-to.origin)*step) - 0.5
		left := int(math.Floor(centre)) + 1 - reach
		first, total := min(max(left, 0), a.inputs-a.taps), 0.0
		clear(weights)
		for at := left; at < left+2*reach; at++ {
			if distance := math.Abs(float64(at)-centre) / stretch; distance < s.reach {
				mirrored := min(max(at, -1-at), 2*a.inputs-1-at)
				weights[min(max(mirrored-first, 0), a.taps-1)] += s.weight(distance)
				total += s.weight(distance)
			}
		}
		// Rounding the running sum makes the weights add up to 1.
		sum, given := 0.0, 0.0
		for tap, weight := range weights {
			sum += weight / total
			upTo := sum
			if integer {
				upTo = math.Round(sum*(1<<14)) / (1 << 14)
			}
			a.first[i], a.weights[tap*len(a.first)+i], given = int32(first), float32(upTo-given), upTo
		}
	}
	return a
}

func filterColumns[T frame.Sample](out []float32, rows [][]byte, weights []float32) {
	clear(out)
	for tap, weight := range weights {
		for x, v := range frame.As[T](rows[tap])[:len(out)] {
			out[x] += float32(weight * float32(v))
		}
	}
}

func filterRow(out, in []float32, first []int32, weights []float32) {
	for x, at := range first {
		var sum float32
		for i := x; i < len(weights); i, at = i+len(first), at+1 {
			sum += float32(weights[i] * in[at])
		}
		out[x] = sum
	}
}

// nearest is the integer from 0 to top that is nearest to a value.
func nearest(v, top float32) int32 {
	if v += 0.5; v > top {
		return int32(top)
	} else if v < 0 {
		return 0
	}
	return int32(v)
}

func roundRow(row []float32, top float32) {
	for x, v := range row {
		row[x] = float32(nearest(v, top))
	}
}

func storeRow(out []uint16, in []float32) {
	for x := range out {
		out[x] = uint16(nearest(in[x], math.MaxUint16))
	}
}
