// Package xpsnr holds the extractor of XPSNR (Helmrich et al., ICASSP 2020): PSNR in which
// each block's error counts for less the more the reference has of texture and motion there.
// Where the paper leaves a choice, it follows FFmpeg's xpsnr filter.
package xpsnr

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/xpsnr"
)

var keys = []string{"xpsnr_y", "xpsnr_cb", "xpsnr_cr"}

// Definition is XPSNR of each plane.
var Definition = extractors.Definition{
	Name: "xpsnr", Provides: extractors.SelfNamed(keys...),
	Features: func(_ extractors.Options, planes int) (all []extractors.Feature) {
		for _, key := range keys[:planes] {
			all = append(all, extractors.Feature{Key: key}, extractors.Feature{})
		}
		return all
	},
	New: newExtractor,
}

// The places of a plane's features.
const (
	decibels   = iota
	distortion // the root of the weighted squared error
	perPlane
)

const (
	// Blocks and the mean activity are stated for pictures of uhdArea, and scaled from there.
	uhdArea = 3840 * 2160
	// minArea is where a block comes to 4 samples a side.
	minArea = uhdArea / 64 / 64
	// Up to smoothedArea the weights are smoothed, and above coarseArea activity is measured at half the resolution.
	smoothedArea, coarseArea = 640 * 480, 2048 * 1152
	// highRate is the frames a second from which the temporal difference is of second order.
	highRate     = 32
	temporalGain = 2
)

func newExtractor(_ extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	f, area := s.Format, s.Format.Width*s.Format.Height
	if area < minArea {
		return nil, extractors.Unfit("%dx%d is too small: a picture must have at least %d pixels", f.Width, f.Height, minArea)
	}
	side := math.Sqrt(float64(area) / uhdArea)
	c := kernel.Config{Format: f, Block: 4 * int(math.Round(32*side)), Cell: 1, Order: 1, CPU: s.CPU}
	if area > coarseArea {
		c.Cell = 2
	}
	if s.Rate >= highRate {
		c.Order = 2
	}
	if f.Width <= c.Block {
		return nil, extractors.Unfit("%dx%d is too small: the width must be more than one block of %d", f.Width, f.Height, c.Block)
	}
	meanActivity := math.Sqrt(math.Ldexp(16, 2*f.BitDepth-9) / side)

	var total [3]float64
	frames := 0.0
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewActivityPass(c), kernel.NewErrorPass(c)},
		NewResidual: func() extractors.Residual {
			var weights []float64
			return func(_ int, results [][]byte, values []float64) error {
				weights = appendWeights(weights[:0], c, results[0])
				for plane := range f.Planes() {
					sum := 0.0
					for i, squares := range c.Sums(results[1], plane) {
						sum += float64(float64(squares) * weights[i])
					}
					v := values[plane*perPlane:]
					v[distortion] = math.Sqrt(math.Round(sum * meanActivity))
					v[decibels] = toDecibels(f, plane, v[distortion])
				}
				return nil
			}
		},
		Temporal: func(index int, at extractors.Neighbours) {
			frames++
			for plane := range f.Planes() {
				total[plane] += at(index)[plane*perPlane+distortion]
			}
		},
		Aggregates: func() (aggregates []extractors.Aggregate) {
			for plane, key := range keys[:f.Planes()] {
				aggregates = append(aggregates, extractors.Aggregate{Key: key, Value: toDecibels(f, plane, total[plane]/max(frames, 1))})
			}
			return aggregates
		},
	}, nil
}

// toDecibels takes no distortion for the least that there can be, since logs hold only finite numbers.
func toDecibels(f frame.Format, plane int, distortion float64) float64 {
	width, height := f.StoredSize(plane)
	ratio := float64(int(1)<<f.BitDepth-1) / max(distortion, 1)
	return 10 * math.Log10(float64(width*height)*ratio*ratio)
}

// appendWeights gives each block the reciprocal of its activity.
func appendWeights(weights []float64, c kernel.Config, result []byte) []float64 {
	// FFmpeg takes the spatial activity of a coarse block as 0 unless its measured part ends after this column.
	const narrow = 12
	f, spatial, temporal := c.Format, c.Sums(result, kernel.Spatial), c.Sums(result, kernel.Temporal)
	least := math.Ldexp(1, f.BitDepth-6)
	for y := 0; y < f.Height; y += c.Block {
		height, top, bottom := extent(c, y, f.Height)
		for x := 0; x < f.Width; x += c.Block {
			width, left, right := extent(c, x, f.Width)
			i, activity := len(weights), 1.0
			if right > left && bottom > top {
				if activity = temporalGain * float64(temporal[i]) / float64(width*height); c.Cell == 1 || right > narrow {
					activity += float64(spatial[i]) / float64((right-left)*(bottom-top))
				}
				activity = max(activity, least)
			}
			weights = append(weights, 1/activity)
		}
	}
	if columns, _ := c.Grid(); f.Width*f.Height <= smoothedArea {
		smooth(weights, columns)
	}
	return weights
}

// extent returns the length of the block that starts at a place, and the part of it that is clear of the picture's edges.
func extent(c kernel.Config, start, size int) (length, from, to int) {
	return min(c.Block, size-start), max(c.Cell-start, 0), min(c.Block, size-c.Cell-start)
}

// smooth holds each weight, in reading order, to the largest of those to its left, its right and above it.
func smooth(weights []float64, columns int) {
	for i := range weights {
		limit := 0.0
		if i%columns > 0 {
			limit = weights[i-1]
		}
		if i%columns < columns-1 {
			limit = max(limit, weights[i+1])
		}
		if i >= columns {
			limit = max(limit, weights[i-columns])
		}
		if i < len(weights)-1 || len(weights) > columns { // FFmpeg leaves the end of an only row alone
			weights[i] = min(weights[i], limit)
		}
	}
}
