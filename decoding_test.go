package vmafpipe_test

import (
	"slices"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestDecodersGiveTheSamplesOfEveryFormat(t *testing.T) {
	formats := []frame.Format{
		format(97, 65, 8, frame.YUV420), format(96, 64, 10, frame.YUV422), format(96, 64, 12, frame.YUV444),
		format(96, 64, 16, frame.YUV420), format(96, 64, 9, frame.YUV420), format(96, 64, 14, frame.YUV444),
		format(97, 65, 8, frame.Gray), format(96, 64, 16, frame.Gray),
	}
	for _, f := range formats {
		t.Run(decode.PixelFormat(f), func(t *testing.T) {
			o := generated(t, f, 3, "psnr=enable_mse=true", "float_moment", "motion")
			want := score(t, o)
			o.Reference.Path = testkit.FFmpeg(t, o.Reference.Path, "-c:v ffv1", "ref.mkv")
			o.Distorted.Path = testkit.FFmpeg(t, o.Distorted.Path, "-c:v ffv1", "dis.mkv")
			for _, o.Decoder = range decoders() {
				got := score(t, o)
				if got.mustEqual(t, want, o.Decoder); got.Reference.Decoder != o.Decoder || got.Format != want.Format {
					t.Errorf("%s decoded %v", got.Reference.Decoder, got.Format)
				}
			}
		})
	}
}

// The ffmpeg program always decodes every plane.
func TestAMastersChromaIsDecodedForWhateverReadsIt(t *testing.T) {
	if vmafpipe.FFmpegVersion() == "" {
		t.Skip("needs FFmpeg's libraries")
	}
	clips := generated(t, format(192, 128, 10, frame.YUV422), 3)
	master := testkit.FFmpeg(t, clips.Reference.Path, "-vf setparams=colorspace=bt709 -c:v prores", "master.mov")
	for name, c := range map[string]struct{ feature, matrix, filter string }{
		"luma alone":        {"vif", "bt709", ""},
		"a metric":          {"psnr", "bt709", ""},
		"a derived picture": {"ssimulacra2", "bt709", ""},
		"another matrix":    {"vif", "bt470bg", ""},
		"a filter":          {"vif", "bt709", "format=gbrp10le,lutrgb=r=0,format=yuv422p10le"},
	} {
		o := pair(master, testkit.FFmpeg(t, clips.Distorted.Path, "-vf setparams=colorspace="+c.matrix+" -c:v ffv1", "dis.mkv"), c.feature)
		o.Reference.Filter, o.Decoder = c.filter, "ffmpeg"
		want := score(t, o)
		o.Decoder = "libav"
		for _, o.Decoders = range []int{1, 2} {
			score(t, o).mustEqual(t, want, name, o.Decoders)
		}
	}
}

// encodings pairs FFmpeg's arguments for the reference and for the distorted video.
// serial marks those that cannot be proved safe to split, and that must then say so.
var encodings = map[string]struct {
	ref, dis, suffix string
	cut              string // arguments of a stream copy of both
	serial           bool
}{
	"aligned":         {ref: "-c:v libx264 -g 25 -bf 3", dis: "-c:v libx264 -g 25 -crf 35", suffix: ".mp4"},
	"unaligned":       {ref: "-c:v libx264 -g 13 -crf 10", dis: "-c:v libx264 -g 31 -crf 35 -bf 0", suffix: ".mkv"},
	"intra":           {ref: "-c:v libx264 -g 1", dis: "-c:v libx264 -g 7 -crf 35", suffix: ".mp4"},
	"one long GOP":    {ref: "-c:v libx264 -g 20 -crf 10", dis: "-c:v libx264 -g 999 -crf 35", suffix: ".mp4"},
	"open H.264":      {ref: "-c:v libx264 -g 20 -x264-params open-gop=1:b-adapt=0", dis: "-c:v libx264 -g 20 -crf 35", suffix: ".mp4"},
	"open HEVC":       {ref: "-c:v libx265 -x265-params keyint=14:bframes=4:b-adapt=0:log-level=0", dis: "-c:v libx265 -x265-params keyint=27:log-level=0 -crf 35", suffix: ".mp4"},
	"edit list":       {ref: "-c:v libx264 -g 25", dis: "-c:v libx264 -g 18 -crf 35", suffix: ".mp4", cut: "-ss 0.4 INPUT -c copy"},
	"transport":       {ref: "-c:v libx264 -g 25", dis: "-c:v libx264 -g 25 -crf 35", suffix: ".ts"},
	"VP9":             {ref: "-c:v libvpx-vp9 -g 25 -cpu-used 8", dis: "-c:v libvpx-vp9 -g 30 -crf 50 -cpu-used 8", suffix: ".webm"},
	"raw stream":      {ref: "-c:v libx264 -g 25", dis: "-c:v libx264 -g 25 -crf 35", suffix: ".h264"},
	"no timestamps":   {ref: "-c:v libx264 -g 25", dis: "-c:v libx264 -g 25 -crf 35", suffix: ".avi", serial: true},
	"headers in-band": {ref: "-c:v libx264 -g 25 -x264-params repeat-headers=1", dis: "-c:v libx264 -g 25 -crf 35", suffix: ".mp4"},
}

func fellBack(r result) bool {
	return slices.ContainsFunc(r.Notices, func(n vmafpipe.Notice) bool { return strings.Contains(n.Text, "serially") })
}

func checkParallelDecoding(t *testing.T, f frame.Format, only string, adjust func(*vmafpipe.Options)) {
	if vmafpipe.FFmpegVersion() == "" {
		t.Skip("needs the build tag libav")
	}
	original := testkit.Y4M(t, f, 130, false)
	for name, e := range encodings {
		if !strings.Contains(e.ref, only) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			encode := func(arguments string) string {
				path := testkit.FFmpeg(t, original, arguments, "video"+e.suffix)
				if e.cut != "" {
					path = testkit.FFmpeg(t, path, e.cut, "cut"+e.suffix)
				}
				return path
			}
			o := pair(encode(e.ref), encode(e.dis), "psnr", "motion", "motion=motion_five_frame_window=true:motion_moving_average=true")
			for _, v := range []struct{ skip, count, subsample int }{{0, 0, 1}, {29, 51, 1}, {3, 0, 4}} {
				o.Reference.Skip, o.Distorted.Skip, o.FrameCount, o.Subsample, o.Decoders = v.skip, v.skip, v.count, v.subsample, 1
				want, parallel := score(t, o), o
				parallel.Decoders = 3
				adjust(&parallel)
				got := score(t, parallel)
				got.mustEqual(t, want, v)
				if fellBack(got) != e.serial || got.ReferenceFrames != want.ReferenceFrames || got.DistortedFrames != want.DistortedFrames {
					t.Errorf("%v: notices %v, counts %v and %v, want %v and %v", v, got.Notices,
						got.ReferenceFrames, got.DistortedFrames, want.ReferenceFrames, want.DistortedFrames)
				}
			}
		})
	}
}

func TestConcurrentDecodingEqualsSerial(t *testing.T) {
	checkParallelDecoding(t, small, "", func(*vmafpipe.Options) {})
}

func TestTheCardDecodesAsSoftwareDoes(t *testing.T) {
	testkit.NeedGPU(t)
	checkParallelDecoding(t, format(322, 182, 8, frame.YUV420), "libx264", func(o *vmafpipe.Options) { o.Backend, o.HWAccel = "cuda", "cuda" })
}

// A fault that shows only after frames were emitted must not repeat or lose any.
func TestDamageMidwayEndsParallelDecodingAsSerial(t *testing.T) {
	if vmafpipe.FFmpegVersion() == "" {
		t.Skip("needs the build tag libav")
	}
	whole := testkit.FFmpeg(t, testkit.Y4M(t, small, 400, false), "-c:v libx264 -g 25 -movflags +faststart", "whole.mp4")
	data := read(t, whole)
	o := pair(whole, write(t, whole+".cut.mp4", data[:len(data)*9/10]), "psnr", "motion")
	o.Decoders = 1
	want := try(t, o)
	o.Decoders = 2
	got := try(t, o)
	if got.mustEqual(t, want); got.err == nil || got.err.Error() != want.err.Error() || !fellBack(got) {
		t.Errorf("got %v and %v, want %v", got.err, got.Notices, want.err)
	}
}
