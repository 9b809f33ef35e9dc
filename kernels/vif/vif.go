package vif

import (
	"math/bits"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// taps are each scale's Gaussian from the centre outwards, in Q16.
var taps = [Scales][]uint64{
	{7784, 7455, 6547, 5274, 3896, 2640, 1640, 935, 489},
	{14692, 12590, 7925, 3663, 1244},
	{26386, 16004, 3571},
	{43728, 10904},
}

const (
	maxRadius = 8
	noise     = 2 << 16 // variance of the visual noise, Q16
)

// moments are the local sums of one pixel. means packs the reference's in its
// low half and the distorted picture's in its high half; neither passes 32 bits.
type moments struct{ means, refRef, disDis, refDis uint64 }

// level is a pair of pictures at one scale.
type level struct {
	ref, dis             frame.Plane
	width, height, depth int
}

type plain struct {
	Config
	levels [Scales]level
	row    []moments
	packed []uint64
	limits []float64
}

// newLevels allocates the scales after the first. Assembly may write a vector past the end of a row.
func (c Config) newLevels() (levels [Scales]level) {
	levels[0] = level{width: c.Format.Width, height: c.Format.Height, depth: c.Format.BitDepth}
	for scale := 1; scale < Scales; scale++ {
		width, height := c.Format.Width>>scale, c.Format.Height>>scale
		stride := cpu.RoundUp(2*width+1, cpu.VectorBytes)
		plane := func() frame.Plane { return frame.Plane{Data: cpu.Make[byte](stride * height), Stride: stride} }
		levels[scale] = level{plane(), plane(), width, height, 16}
	}
	return levels
}

func (c Config) newCPU() kernels.CPUFunc {
	if l := versions.Best(c.CPU); l != nil {
		return c.newSIMD(l)
	}
	k := &plain{
		Config: c, limits: c.limits(),
		levels: c.newLevels(),
		row:    make([]moments, c.Format.Width+2*maxRadius),
		packed: make([]uint64, c.Format.Width+2*maxRadius),
	}
	first := kernels.ByDepth(c.Format.BitDepth, runScale[uint8], runScale[uint16])
	return func(in *kernels.Input, result []byte) {
		results := frame.As[Result](result)
		k.levels[0].ref, k.levels[0].dis = in.Ref[0], in.Dis[0]
		first(k, 0, results)
		for scale := 1; scale < Scales; scale++ {
			runScale[uint16](k, scale, results)
		}
	}
}

func runScale[T frame.Sample](k *plain, scale int, results []Result) {
	l := &k.levels[scale]
	if scale > 0 || !k.SkipScale0 {
		radius := len(taps[scale]) - 1
		row := k.row[:l.width+2*radius]
		for y := range l.height {
			filterColumns[T](row[radius:][:l.width], l, y, taps[scale])
			sample.PadMirrored(row, radius)
			measureRow(results, scale, row, k.limits)
		}
	}
	if scale+1 < Scales {
		downsample[T](&k.levels[scale+1], l, taps[scale+1], k.packed)
	}
}

// filterColumns leaves row y's vertically filtered means in Q8 and products in Q16 of an 8-bit sample.
func filterColumns[T frame.Sample](out []moments, l *level, y int, taps []uint64) {
	n := len(out)
	ref, dis := frame.Row[T](l.ref, y, n), frame.Row[T](l.dis, y, n)
	for x := range out {
		r, d, tap := uint64(ref[x]), uint64(dis[x]), taps[0]
		out[x] = moments{tap * (r | d<<32), tap * r * r, tap * d * d, tap * r * d}
	}
	for k := 1; k < len(taps); k++ {
		above, below, tap := sample.Mirror(y-k, l.height), sample.Mirror(y+k, l.height), taps[k]
		ref0, dis0 := frame.Row[T](l.ref, above, n), frame.Row[T](l.dis, above, n)
		ref1, dis1 := frame.Row[T](l.ref, below, n), frame.Row[T](l.dis, below, n)
		for x := range out {
			r0, d0, r1, d1 := uint64(ref0[x]), uint64(dis0[x]), uint64(ref1[x]), uint64(dis1[x])
			m := &out[x]
			m.means += tap * (r0 + r1 + (d0+d1)<<32)
			m.refRef += tap * (r0*r0 + r1*r1)
			m.disDis += tap * (d0*d0 + d1*d1)
			m.refDis += tap * (r0*d0 + r1*d1)
		}
	}
	shift := uint(2*(l.depth-8)) & 63
	half := uint64(1) << shift >> 1
	for x := range out {
		m := &out[x]
		*m = moments{roundPair(m.means, l.depth), (m.refRef + half) >> shift, (m.disDis + half) >> shift, (m.refDis + half) >> shift}
	}
}

// roundPair rounds shift bits off both halves of a packed pair, which leaves 16 in each.
func roundPair(pair uint64, shift int) uint64 {
	const both = 1<<32 | 1
	return (pair + both<<((shift-1)&63)) >> (shift & 63) & (0xffff * both)
}

// measureRow filters a padded row horizontally and adds each pixel's statistic.
func measureRow(results []Result, scale int, row []moments, limits []float64) {
	taps := taps[scale]
	table, radius := logTable(), len(taps)-1
	for x := radius; x < len(row)-radius; x++ {
		c, tap := &row[x], taps[0]
		means, refRef, disDis, refDis := tap*c.means, tap*c.refRef, tap*c.disDis, tap*c.refDis
		for k := 1; k < len(taps); k++ {
			a, b, tap := &row[x-k], &row[x+k], taps[k]
			means += tap * (a.means + b.means)
			refRef += tap * (a.refRef + b.refRef)
			disDis += tap * (a.disDis + b.disDis)
			refDis += tap * (a.refDis + b.refDis)
		}
		meanRef, meanDis := means&0xffffffff, means>>32
		varRef, varDis := centralMoment(refRef, meanRef, meanRef), centralMoment(disDis, meanDis, meanDis)
		for i, limit := range limits {
			results[i][scale].add(table, limit, varRef, varDis, centralMoment(refDis, meanRef, meanDis))
		}
	}
}

// centralMoment takes a product in Q32 and two means in Q24, and returns Q16.
func centralMoment(product, meanA, meanB uint64) int32 {
	return int32((product+1<<15)>>16 - (meanA*meanB+1<<31)>>32)
}

func (s *Sums) add(table *[32768]uint16, gainLimit float64, varRef, varDis, covariance int32) {
	varDis = max(varDis, 0)
	if varRef < noise {
		s.FlatVariance += int64(varDis)
		s.FlatCount++
		return
	}
	s.DenLog += log2Q11(table, uint64(varRef)+noise) - 17*2048
	if covariance <= 0 || varDis == 0 {
		return
	}
	gain := float64(covariance) / (float64(varRef) + 65536*1.0e-10)
	totalNoise := int64(noise)
	if rest := float64(varDis) - float64(gain*float64(covariance)); rest > 0 {
		totalNoise += int64(rest)
	}
	if gain > gainLimit {
		gain = gainLimit
	}
	signal := int64(gain * gain * float64(varRef))
	s.NumLog += log2Q11(table, uint64(signal+totalNoise)) - log2Q11(table, uint64(totalNoise))
}

// log2Q11 takes a value of at least 2^16, of which the top 16 bits count.
func log2Q11(table *[32768]uint16, value uint64) int64 {
	excess := (bits.Len64(value) - 16) & 63
	return int64(table[value>>excess&32767]) + 2048*int64(excess)
}

// downsample filters from and keeps its even rows and columns, in Q8 of an 8-bit sample.
func downsample[T frame.Sample](to, from *level, taps []uint64, buffer []uint64) {
	radius := len(taps) - 1
	padded := buffer[:from.width+2*radius]
	row := padded[radius:][:from.width]
	for y := range to.height {
		clear(row)
		for k := -radius; k <= radius; k++ {
			source, tap := sample.Mirror(2*y+k, from.height), taps[max(k, -k)]
			ref, dis := frame.Row[T](from.ref, source, len(row)), frame.Row[T](from.dis, source, len(row))
			for x := range row {
				row[x] += tap * (uint64(ref[x]) | uint64(dis[x])<<32)
			}
		}
		for x := range row {
			row[x] = roundPair(row[x], from.depth)
		}
		sample.PadMirrored(padded, radius)
		ref, dis := frame.Row[uint16](to.ref, y, to.width), frame.Row[uint16](to.dis, y, to.width)
		for x := range ref {
			centre := 2*x + radius
			sum := taps[0] * padded[centre]
			for k := 1; k < len(taps); k++ {
				sum += taps[k] * (padded[centre-k] + padded[centre+k])
			}
			sum = roundPair(sum, 16)
			ref[x], dis[x] = uint16(sum), uint16(sum>>32)
		}
	}
}
