package sample

// Mirror reflects an index about the first and last of size samples.
func Mirror(i, size int) int {
	return min(max(i, -i), 2*size-2-i)
}

// PadMirrored fills the pad values at each end of row by reflecting those between.
func PadMirrored[T any](row []T, pad int) {
	last := len(row) - 1 - pad
	for k := 1; k <= pad; k++ {
		row[pad-k], row[last+k] = row[pad+k], row[last-k]
	}
}

// Lopsided reflects an index about the first sample, but repeats the last, as ADM and ANSNR do.
func Lopsided(i, size int) int { return min(max(i, -i), 2*size-1-i) }
