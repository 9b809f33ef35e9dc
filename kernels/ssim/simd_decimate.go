package ssim

import (
	"math/bits"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// decimate is decimateRow. A box's sum is exact in float64, so its order is free.
func (k *simd) decimate(out []float32, p frame.Plane, y int) {
	f, scale, plain := k.Format, k.Scale, kernels.ByDepth(k.Format.BitDepth, decimateRow[uint8], decimateRow[uint16])
	from, to := min(scale-1, 1), min((f.Width+scale/2)/scale, len(out)) // the boxes within the picture
	if to-from < k.vectorBytes/4 {
		plain(out, p, 0, y, k.Config)
		return
	}
	plain(out[:from], p, 0, y, k.Config)
	plain(out[to:], p, to, y, k.Config)

	for i := range k.sources {
		k.sources[i] = symmetric(y*scale-scale/2+i, f.Height) * p.Stride
	}
	inner, samples, weight := out[from:to], p.Data[(from*scale-scale/2)*f.SampleSize():], k.unit()/float32(scale*scale)
	type boxes = [4]func([]float32, []byte, []int, int, float32)
	// With a weight that is a power of two, nothing is rounded.
	if log := bits.Len(uint(scale)) - 1; scale == 1<<log && log < len(boxes{}) {
		kernels.ByDepth(f.BitDepth,
			boxes{k.boxes8Of1, k.boxes8Of2, k.boxes8Of4, k.boxes8Of8},
			boxes{k.boxes16Of1, k.boxes16Of2, k.boxes16Of4, k.boxes16Of8})[log](inner, samples, k.sources, scale*p.Stride, weight)
		return
	}
	kernels.ByDepth(f.BitDepth, k.columns8, k.columns16)(k.columns[:len(inner)*scale], samples, k.sources, weight)
	for x := range inner {
		var sum float64
		for _, column := range k.columns[x*scale:][:scale] {
			sum += column
		}
		inner[x] = float32(sum)
	}
}
