package convert

import "slices"

// The fractional bits of the filters' weights, which add up to 1.
const (
	horizontalBits = 14
	verticalBits   = 12
)

// axis is a filter along one direction. Output i is the sum of taps samples from first[i] on, all inside the picture.
type axis struct {
	taps    int
	first   []int32
	weights []int16 // taps for each output
}

func (a *axis) of(output int) []int16 { return a.weights[output*a.taps:][:a.taps] }

// window is the unrounded weights of one output. It may reach past the picture.
type window struct {
	first   int
	weights []int64
}

func newAxis(from, to, bits int) axis {
	windows, taps := newWindows(from, to)
	a := axis{taps: taps, first: make([]int32, to), weights: make([]int16, to*taps)}
	inside := make([]int64, taps)
	for i, w := range windows {
		// The edge's sample stands for those beyond it.
		first := min(max(w.first, 0), from-taps)
		clear(inside)
		for j, weight := range w.weights[:min(taps, len(w.weights))] {
			inside[min(max(w.first+j, 0), from-1)-first] += weight
		}
		a.first[i] = int32(first)
		quantize(a.of(i), inside, bits)
	}
	return a
}

// newWindows samples the cubic around each output's centre, widened by the ratio if that reduces.
// It returns how many weights of each window count.
func newWindows(from, to int) (windows []window, taps int) {
	// Places are in 2^-17 samples, and the pitch of the outputs is rounded to an even number of those.
	const one = 1 << 17
	pitch := (int64(from)<<16 + int64(to/2)) / int64(to) * 2
	windows = make([]window, to)
	if max(pitch-one, one-pitch) < 20 { // FFmpeg does not filter at ratios this close to 1
		for i := range windows {
			windows[i] = window{i, []int64{1 << 30}}
		}
		return windows, 1
	}
	reach, divisor := 5, int64(1)
	if from > to {
		reach = 1 + (4*from+to-1)/to
	}
	for ratio := from / to; ratio > 1; ratio /= 2 {
		divisor *= 2 // keeps a window's sum within 63 bits
	}
	reach = max(min(reach, from-2), 1)
	negligible := 0.002 * float64(cubicUnit/divisor)

	all, next := make([]int64, to*reach), from+reach
	for i := to - 1; i >= 0; i-- {
		centre := int64(i)*pitch + (pitch-one)/2
		w := window{int((centre - int64(reach-2)*one/2) / one), all[i*reach:][:reach]}
		for j := range w.weights {
			distance := abs(int64(w.first+j)*one-centre) << 13
			if from > to {
				distance = distance * int64(to) / int64(from)
			}
			w.weights[j] = cubic(distance) / divisor
		}
		// A negligible start is dropped, as far as the windows stay in order. A negligible end is
		// dropped only where no other window is as long.
		skip := max(min(leadingWithin(w.weights, negligible), next-w.first), 0)
		w.first, w.weights = w.first+skip, w.weights[skip:]
		slices.Reverse(w.weights)
		taps = max(taps, len(w.weights)-leadingWithin(w.weights, negligible), 1)
		slices.Reverse(w.weights)
		windows[i], next = w, w.first
	}
	return windows, taps
}

// leadingWithin counts the first weights whose magnitudes add up to no more than a limit.
func leadingWithin(weights []int64, limit float64) int {
	var sum int64
	for i, weight := range weights {
		if sum += abs(weight); float64(sum) > limit {
			return i
		}
	}
	return len(weights)
}

const cubicUnit int64 = 1 << 54

// cubic is six times Keys' kernel with a = -0.6, in cubicUnit, at a distance in 2^-30 samples.
func cubic(x int64) int64 {
	const one, unit, a = 1 << 30, 1 << 24, -(6 << 24) / 10
	square := x * x >> 30
	cube := square * x >> 30
	switch {
	case x < one:
		return 6 * ((a+2*unit)*cube - (a+3*unit)*square + unit*one)
	case x < 2*one:
		return 6 * a * (cube - 5*square + 8*x - 4*one)
	}
	return 0
}

// quantize scales weights to a sum of 1<<bits, and hands each one's rounding error on to the next.
func quantize(out []int16, weights []int64, bits int) {
	var sum, carried int64
	for _, weight := range weights {
		sum += weight
	}
	step := (sum + 1<<(bits-1)) / (1 << bits)
	if step == 0 {
		step = 1
	}
	for i, weight := range weights {
		carried += weight
		steps := (abs(carried) + step>>1) / step
		if carried < 0 {
			steps = -steps
		}
		out[i], carried = int16(steps), carried-steps*step
	}
}

func abs(v int64) int64 { return max(v, -v) }
