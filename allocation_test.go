package vmafpipe_test

import (
	"io"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// What a consumer may keep is allocated for a batch at a time.
func TestNothingIsAllocatedForAFrame(t *testing.T) {
	const few, many = 128, 640
	o := generated(t, small, many, "psnr", "float_ssim")
	o.Models, o.NoPrediction, o.Batch, o.Threads = []string{smallModel}, false, 256, 1
	o.Logs = []vmafpipe.Log{{Writer: io.Discard, Format: "json"}, {Writer: io.Discard, Format: "xml"}}
	allocations := func(frames int) float64 {
		o.FrameCount = frames
		return testing.AllocsPerRun(1, func() {
			_, err := vmafpipe.Score(t.Context(), o)
			testkit.Must(t, err)
		})
	}
	if each := (allocations(many) - allocations(few)) / (many - few); each > 0.5 {
		t.Errorf("%.2f allocations for each frame", each)
	}
}
