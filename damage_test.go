package vmafpipe_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// FFmpeg reads the first frames while it probes a file, and tells only then of a cut among them.
func TestACutAmongTheFirstFramesIsReported(t *testing.T) {
	good := testkit.Y4M(t, small, 30, false)
	data := read(t, testkit.FFmpeg(t, good, "-c:v libx264 -qp 10", "v.mkv"))
	eachDecoder(t, func(t *testing.T, decoder string) {
		for percent := 10; percent <= 25; percent += 5 {
			o := pair(good, write(t, filepath.Join(t.TempDir(), "cut.mkv"), data[:len(data)*percent/100]), "psnr")
			o.Decoder, o.Shortest = decoder, true
			try(t, o).mustFail(t, vmafpipe.ErrInput, "cut.mkv", "ended prematurely")
		}
	})
}

func TestDamageIsFoundWithAnyNumberOfThreads(t *testing.T) {
	if vmafpipe.FFmpegVersion() == "" {
		t.Skip("needs the build tag libav")
	}
	good := testkit.FFmpeg(t, testkit.Y4M(t, format(320, 240, 8, frame.YUV420), 24, false), "-c:v libx264 -qp 20 -movflags +faststart", "v.mp4")
	r, found := rand.New(rand.NewPCG(0, 0)), 0
	for range 20 {
		data := slices.Clone(read(t, good))
		at := len(data)/4 + r.IntN(len(data)*3/4-20)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data[at:][:20])
		o := pair(good, write(t, filepath.Join(t.TempDir(), "damaged.mp4"), data), "psnr")
		o.Threads = 1
		want := try(t, o)
		o.Threads = 16
		if got := try(t, o); (got.err == nil) != (want.err == nil) {
			t.Errorf("damage at byte %d gives %v, but on one thread %v", at, got.err, want.err)
		} else if got.err != nil {
			found++
		}
	}
	if found < 10 { // the rest happens to decode
		t.Errorf("only %d were found", found)
	}
}
