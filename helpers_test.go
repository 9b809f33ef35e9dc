package vmafpipe_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"go.uber.org/goleak"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

const smallModel = "path=testdata/small.json"

var small = frame.Format{Width: 96, Height: 64, BitDepth: 8, Chroma: frame.YUV420}

func TestMain(m *testing.M) {
	_ = os.Setenv("VMAF_MODEL_URL", "") // no test may reach the network
	goleak.VerifyTestMain(m)
}

// pair returns options that score two files on the CPU.
func pair(ref, dis string, features ...string) vmafpipe.Options {
	return vmafpipe.Options{
		Reference: vmafpipe.Input{Path: ref}, Distorted: vmafpipe.Input{Path: dis},
		Features: features, NoPrediction: true, Backend: "cpu",
	}
}

// generated is pair for two generated videos.
func generated(t *testing.T, f frame.Format, frames int, features ...string) vmafpipe.Options {
	t.Helper()
	return pair(testkit.Y4M(t, f, frames, false), testkit.Y4M(t, f, frames, true), features...)
}

type result struct {
	*vmafpipe.Summary
	frames []vmafpipe.Frame
	err    error
}

func (r *result) collect(frames []vmafpipe.Frame) error {
	r.frames = append(r.frames, frames...)
	return nil
}

func try(t *testing.T, o vmafpipe.Options) (r result) {
	o.OnFrames = r.collect
	r.Summary, r.err = vmafpipe.Score(t.Context(), o)
	return r
}

func score(t *testing.T, o vmafpipe.Options) result {
	t.Helper()
	r := try(t, o)
	testkit.Must(t, r.err)
	return r
}

// mustEqual compares every bit of every value.
func (r result) mustEqual(t *testing.T, want result, what ...any) {
	t.Helper()
	if len(r.frames) != len(want.frames) || len(r.frames) == 0 {
		t.Fatalf("%v: %d frames, want %d", what, len(r.frames), len(want.frames))
	}
	sameBits := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
	for i, f := range r.frames {
		if w := want.frames[i]; f.Index != w.Index || f.RefIndex != w.RefIndex || f.DisIndex != w.DisIndex || !slices.EqualFunc(f.Values, w.Values, sameBits) {
			t.Fatalf("%v: %v\n got %v\nwant %v", what, r.Keys, f, w)
		}
	}
}

// decoders lists the values of Options.Decoder that this build has.
func decoders() []string {
	if vmafpipe.FFmpegVersion() == "" {
		return []string{"ffmpeg"}
	}
	return []string{"libav", "ffmpeg"}
}

func eachDecoder(t *testing.T, test func(t *testing.T, decoder string)) {
	for _, decoder := range decoders() {
		t.Run(decoder, func(t *testing.T) { test(t, decoder) })
	}
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	testkit.Must(t, os.WriteFile(path, data, 0o666))
	return path
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	return data
}
