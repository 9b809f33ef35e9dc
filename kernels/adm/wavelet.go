package adm

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// bands are the horizontal, vertical and diagonal details at one place.
type bands [3]int32

// daubechies returns the low and high pass of the four-tap wavelet, in Q15.
func daubechies(a, b, c, d int64) (low, high int64) {
	return 15826*a + 27411*b + 7345*c - 4240*d, -4240*a - 7345*b + 27411*c - 15826*d
}

// lowPassGain is the sum of the low-pass taps.
const lowPassGain = 46342

// transformColumns filters the four source rows around band row y into low
// and high, which have one place of padding before and two after. Samples are
// centred on zero on the way; the approximations of later scales already are.
func transformColumns[T uint8 | uint16 | int32](low, high []int32, source frame.Plane, y int, s *scale, samples bool) {
	width, shift := int(s.SourceWidth), s.VerticalShift&63
	row := func(k int) []T {
		return frame.As[T](source.Data[sample.Lopsided(2*y+k, int(s.SourceHeight))*source.Stride:])[:width]
	}
	a, b, c, d := row(-1), row(0), row(1), row(2)
	half := int64(1) << shift >> 1
	lowBias := half
	if samples {
		lowBias -= lowPassGain * half
	}
	l, h := low[1:][:width], high[1:][:width]
	for x := range a {
		lo, hi := daubechies(int64(a[x]), int64(b[x]), int64(c[x]), int64(d[x]))
		l[x], h[x] = int32((lo+lowBias)>>shift), int32((hi+half)>>shift)
	}
	pad(low, width)
	pad(high, width)
}

// pad reflects a line's columns into its one place before them and two after.
func pad[T int16 | int32](line []T, width int) {
	line[0], line[width+1], line[width+2] = line[2], line[width], line[width-1]
}

// approximateRow makes a row of the next scale's source.
func approximateRow(out, low []int32, shift int32) {
	shift &= 63
	half := int64(1) << shift >> 1
	for x := range out {
		v := low[2*x:][:4]
		lo, _ := daubechies(int64(v[0]), int64(v[1]), int64(v[2]), int64(v[3]))
		out[x] = int32((lo + half) >> shift)
	}
}

// detailRow makes the details of as many places as out holds; low and high start at the first.
func detailRow(out []bands, low, high []int32, shift int32) {
	shift &= 63
	half := int64(1) << shift >> 1
	for x := range out {
		l, h := low[2*x:][:4], high[2*x:][:4]
		_, vertical := daubechies(int64(l[0]), int64(l[1]), int64(l[2]), int64(l[3]))
		horizontal, diagonal := daubechies(int64(h[0]), int64(h[1]), int64(h[2]), int64(h[3]))
		out[x] = bands{int32((horizontal + half) >> shift), int32((vertical + half) >> shift), int32((diagonal + half) >> shift)}
	}
}
