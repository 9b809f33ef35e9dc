package psnrhvs

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// lanes is how many blocks are worked on side by side.
const lanes = 8

// batch holds a value for each place of an 8x8 block, in each lane.
type batch[T any] [64][lanes]T

// gather reads count blocks of a row, of which the first is at x, y.
func gather[T frame.Sample](blocks *batch[int32], p frame.Plane, x, y, count int) {
	for v := range Side {
		row := frame.Row[T](p, y+v, x+count*step+1)[x:]
		for lane := range count {
			for u, sample := range row[lane*step:][:Side] {
				blocks[v*Side+u][lane] = int32(sample)
			}
		}
	}
}

// analyse turns samples into coefficients, and gives how much each block masks:
// the root of its weighted energy, less so where an edge rather than texture causes that.
func analyse(blocks *batch[int32], w *weights, masks *[lanes]float32) {
	for lane := range lanes {
		var c [64]int32
		for i := range c {
			c[i] = blocks[i][lane]
		}
		texture := texture(&c, w)
		for i := range 8 {
			transform(c[i:], 8)
		}
		for i := range 8 {
			transform(c[8*i:], 1)
		}
		var energy float32
		for i, v := range &c {
			if blocks[i][lane] = v; i > 0 {
				energy += float32(float32(v*v) * w.Masking[i])
			}
		}
		masks[lane] = float32(math.Sqrt(float64(energy*texture))) / 32
	}
}

func quarter(i int) int { return i/32 + i%8/4*2 }

// texture is the share of a block's variance that lies within its quarters.
func texture(samples *[64]int32, w *weights) float32 {
	var sums [4]int32
	for i, v := range samples {
		sums[quarter(i)] += v
	}
	var whole, within float32
	var parts [4]float32
	for i, v := range samples {
		far, near := float32(v)-float32(sums[0]+sums[1]+sums[2]+sums[3])/64, float32(v)-float32(sums[quarter(i)])/16
		whole += float32(far * far)
		parts[quarter(i)] += float32(near * near)
	}
	for _, part := range parts {
		within += float32(part * w.UnbiasPart)
	}
	if whole == 0 {
		return 0
	}
	return within / (whole * w.UnbiasWhole)
}

// lift multiplies by a factor in 1/32768.
func lift(v, factor int32) int32 { return (v*factor + 16384) >> 15 }

// turn is a rotation in three lifting steps; sign gives its direction.
func turn(a, b, outer, inner, sign int32) (int32, int32) {
	a -= sign * lift(b, outer)
	b += sign * lift(a, inner)
	return a - sign*lift(b, outer), b
}

// transform is Daala's reversible DCT of the eight values that lie step apart.
// Butterflies give sums (s), differences (d), means (m) and half differences (h).
func transform(c []int32, step int) {
	at := func(i int) int32 { return c[i*step] }
	d07, s16, d25, s34 := at(0)-at(7), at(1)+at(6), at(2)-at(5), at(3)+at(4)
	m07, h16, m25, h34 := at(0)-d07/2, at(6)-s16/2, at(2)-d25/2, s34/2-at(4)

	outer, inner := m07+s34/2, s16/2-m25
	c[0], c[4*step] = turn(outer, inner-s16, 13573, 23170, 1)
	c[6*step], c[2*step] = turn(outer-s34, inner, 21895, 30274, 1)

	d25 += lift(h16, 19195)
	h16 += lift(d25, 23170)
	d25 -= lift(h16, 29956)
	outer, inner = h16/2-h34, d07/2-d25
	c[7*step], c[step] = turn(outer, d07-inner, 3227, 6393, -1)
	c[5*step], c[3*step] = turn(h16-outer, inner, 9940, 18205, -1)
}

// weigh gives the square of each coefficient's error, as far as the eye sees it through the masking.
func weigh(terms *batch[float32], ref, dis *batch[int32], w *weights, masks *[lanes]float32) {
	for i := range terms {
		for lane := range lanes {
			difference := ref[i][lane] - dis[i][lane]
			visible := float32(max(difference, -difference))
			if i > 0 {
				visible = max(visible-masks[lane]/w.Masking[i], 0)
			}
			seen := visible * w.Sensitivity[i]
			terms[i][lane] = seen * seen
		}
	}
}
