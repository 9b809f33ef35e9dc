package kernels_test

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/psnr"
)

// A pass reduces a pair of pictures to exact sums. This one gives each plane's squared error.
func Example() {
	f := frame.Format{Width: 2, Height: 2, BitDepth: 8, Chroma: frame.Gray}
	pass := psnr.NewPass(psnr.Config{Format: f, Planes: frame.Luma})

	in := kernels.Input{Ref: frame.Packed(f, []byte{10, 20, 30, 40}), Dis: frame.Packed(f, []byte{13, 20, 30, 36})}
	var sums [1]psnr.Result
	pass.NewCPU()(&in, frame.BytesOf(sums[:]))
	fmt.Println(sums[0][0])
	// Output: 25
}
