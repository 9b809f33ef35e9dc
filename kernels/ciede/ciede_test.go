package ciede_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ciede"
)

func Test422EqualsItsChromaRepeated(t *testing.T) {
	for _, width := range []int{64, 65, 301} {
		r, narrow := rand.New(rand.NewPCG(0, 0)), frame.Format{Width: width, Height: 9, BitDepth: 8, Chroma: frame.YUV422}
		full := narrow
		full.Chroma = frame.YUV444
		repeated := func(planes [3]frame.Plane) [3]frame.Plane {
			out := frame.Packed(full, make([]byte, full.Bytes()))
			out[0] = planes[0]
			for plane := 1; plane < 3; plane++ {
				for i := range out[plane].Data {
					out[plane].Data[i] = planes[plane].Data[i/width*planes[plane].Stride+i%width/2]
				}
			}
			return out
		}
		ref, dis, got, want := testkit.Noise(r, narrow).Planes, testkit.Noise(r, narrow).Planes, make([]byte, 8), make([]byte, 8)
		ciede.NewPass(narrow, 0).NewCPU()(&kernels.Input{Ref: ref, Dis: dis}, got)
		ciede.NewPass(full, 0).NewCPU()(&kernels.Input{Ref: repeated(ref), Dis: repeated(dis)}, want)
		if !bytes.Equal(got, want) {
			t.Errorf("at the width %d the sum is %x, not %x", width, got, want)
		}
	}
}
