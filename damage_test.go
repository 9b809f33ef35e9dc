package vmafpipe_test

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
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

// overwritten returns a copy of a file with some random bytes in its last three quarters.
func overwritten(t *testing.T, path string, seed uint64) string {
	data := read(t, path)
	at := len(data)/4 + rand.New(rand.NewPCG(seed, 0)).IntN(len(data)*3/4-200)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data[at:][:20])
	return write(t, filepath.Join(t.TempDir(), "damaged"+filepath.Ext(path)), data)
}

// FFmpeg takes an HEVC slice that ends early for whole, and the rest of the picture is then whatever its buffer held.
func TestDamageIsFoundWithAnyNumberOfThreads(t *testing.T) {
	if vmafpipe.FFmpegVersion() == "" {
		t.Skip("needs the build tag libav")
	}
	for _, c := range []struct {
		clip, codec  string
		seeds, least uint64 // the rest happens to decode
	}{
		{"s=320x240:d=1.6", "libx264 -qp 20", 30, 15},
		{"s=322x242:d=0.8", "libx265 -preset ultrafast -x265-params log-level=none:qp=20", 20, 5},
	} {
		good := testkit.FFmpeg(t, "testsrc2="+c.clip, "-f lavfi INPUT -movflags +faststart -c:v "+c.codec, "v.mp4")
		var found uint64
		for seed := range c.seeds {
			o := pair(good, overwritten(t, good, seed), "psnr")
			o.Threads = 1
			want := try(t, o)
			o.Threads = 16
			if got := try(t, o); (got.err == nil) != (want.err == nil) {
				t.Errorf("%s, seed %d gives %v, but on one thread %v", c.codec, seed, got.err, want.err)
			} else if got.err == nil {
				got.mustEqual(t, want, c.codec, seed)
			} else {
				found++
			}
		}
		if found < c.least {
			t.Errorf("%s: only %d were found", c.codec, found)
		}
	}
}

func TestAWrongChecksumIsDamage(t *testing.T) {
	good := testkit.FFmpeg(t, testkit.Y4M(t, small, 10, false), "-c:v ffv1 -level 3", "v.mkv")
	eachDecoder(t, func(t *testing.T, decoder string) {
		o := pair(good, overwritten(t, good, 1), "psnr")
		for _, o.Threads = range []int{1, 4} {
			o.Decoder = decoder
			try(t, o).mustFail(t, vmafpipe.ErrInput, "damaged.mkv", "truncated or damaged")
		}
	})
}

func TestACaptureMayStartWithinAnOpenGOP(t *testing.T) {
	original := testkit.Y4M(t, small, 60, false)
	for _, encoder := range []string{"libx264 -x264-params open-gop=1", "libx265 -x265-params log-level=0", "mpeg2video -bf 2"} {
		const packet = 188
		whole := testkit.FFmpeg(t, original, "-g 18 -c:v "+encoder, "v.ts")
		data := read(t, whole)
		capture := write(t, whole+".cut.ts", data[len(data)/packet/6*packet:])
		eachDecoder(t, func(t *testing.T, decoder string) {
			o := pair(testkit.FFmpeg(t, capture, "-v quiet -fps_mode passthrough", "shown.y4m"), capture, "psnr")
			for _, o.Threads = range []int{1, 4} {
				o.Decoder = decoder
				if r := score(t, o); r.Frames < 20 || r.Pooled["psnr_y"].Min != 60 {
					t.Errorf("%s: %d frames, with a PSNR of %v", encoder, r.Frames, r.Pooled["psnr_y"])
				}
			}
		})
	}
}
