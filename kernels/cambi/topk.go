package cambi

import "math"

func q24(value float32) uint64 { return uint64(int64(value * (1 << 24))) }

// sumTop returns the sum, in Q24, of the k largest of some values, none negative, and
// any number of zeros. It selects by radix, and overwrites values.
func sumTop(values []float32, k int) (sum uint64) {
	for shift := 21; k < len(values) && shift >= 0; shift -= 7 {
		// Neighbours often share a digit, and would wait for each other on one count.
		var histogram [2048][4]int32
		digit := func(value float32) uint32 { return math.Float32bits(value) >> (shift & 31) % 2048 }
		for i, value := range values {
			histogram[digit(value)][i&3]++
		}
		count := func(d uint32) int { return int(histogram[d][0] + histogram[d][1] + histogram[d][2] + histogram[d][3]) }
		boundary := uint32(len(histogram) - 1)
		for ; count(boundary) < k; boundary-- {
			k -= count(boundary)
		}
		undecided := values[:0]
		for _, value := range values {
			if d := digit(value); d > boundary {
				sum += q24(value)
			} else if d == boundary {
				undecided = append(undecided, value)
			}
		}
		values = undecided
	}
	for _, value := range values[:min(k, len(values))] {
		sum += q24(value)
	}
	return sum
}
