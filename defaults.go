package vmafpipe

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
)

const (
	maxBatch  = 256
	unlimited = 1<<31 - 1
)

// complete checks the options and fills in the defaults.
func (o *Options) complete() error {
	choices := []struct {
		flag    string
		value   *string
		allowed []string // the first is the default
	}{
		{"--backend", &o.Backend, backend.Names},
		{"--decoder", &o.Decoder, []string{"auto", "libav", "ffmpeg"}},
		{"--hwaccel", &o.HWAccel, []string{"auto", "none", "cuda"}},
		{"--pair", &o.Pair, []string{"auto", "time", "index"}},
		{"--cambi-residual", &o.CAMBIResidual, []string{"device", "host"}},
	}
	for _, c := range choices {
		if *c.value = cmp.Or(*c.value, c.allowed[0]); !slices.Contains(c.allowed, *c.value) {
			return fault.Usage("%s is %q, but must be one of %s", c.flag, *c.value, strings.Join(c.allowed, ", "))
		}
	}
	numbers := []struct {
		flag                 string
		value                *int
		initial, least, most int
	}{
		{"--batch", &o.Batch, 8, 1, maxBatch},
		{"--threads", &o.Threads, runtime.GOMAXPROCS(0), 1, 1024},
		{"--subsample", &o.Subsample, 1, 1, unlimited},
		{"--score-depth", &o.BitDepth, 8, 8, 16},
		{"--device", &o.Device, 0, 0, unlimited},
		{"--decoders", &o.Decoders, 0, 0, 64},
		{"--offset", new(o.offset()), 0, -unlimited, unlimited},
		{"--frame_cnt", &o.FrameCount, 0, 0, unlimited},
	}
	for _, n := range numbers {
		if *n.value = cmp.Or(*n.value, n.initial); *n.value < n.least || *n.value > n.most {
			return fault.Usage("%s is %d, but must be from %d to %d", n.flag, *n.value, n.least, n.most)
		}
	}
	if len(o.Models) == 0 && !o.NoPrediction {
		o.Models = []string{model.Default}
	}
	return cmp.Or(o.checkCombinations(), o.checkShard())
}

func (o *Options) checkCombinations() error {
	libav := decode.LibavVersion() != ""
	switch {
	case o.Spool < 0:
		return fault.Usage("--spool is %d, but cannot be negative", o.Spool)
	case o.AutoOffset && o.Offset != nil:
		return fault.Usage("an offset is either given or found, not both")
	case o.Decoder == "libav" && !libav:
		return fault.Usage("--decoder libav needs a build with FFmpeg's libraries, which `make` gives")
	case o.HWAccel == "cuda" && (o.Decoder == "ffmpeg" || !libav):
		return fault.Usage("--hwaccel cuda needs --decoder libav")
	case o.Vulkan != nil && o.Backend != backend.Auto && o.Backend != backend.Vulkan:
		return fault.Usage("a Vulkan device is given, but the back end is %s", o.Backend)
	case o.HWAccel == "cuda" && (o.Vulkan != nil || o.Backend != backend.Auto && o.Backend != backend.CUDA):
		return fault.Usage("--hwaccel cuda needs --backend cuda")
	case o.HWAccel == "cuda":
		o.Backend = backend.CUDA
	}
	return nil
}
