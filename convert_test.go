package vmafpipe_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

const (
	lossless = " -c:v ffv1"
	exactly  = "flags=" + decode.ExactScaling
)

func (r result) mustSay(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.notices(), part) {
			t.Errorf("the notices %v lack %q", r.Notices, part)
		}
	}
}

// Each distorted video is made by make. Converting it back with undo must give what the run scores.
func TestConversionsAreFFmpegsExactOnes(t *testing.T) {
	original := testkit.Y4M(t, format(128, 72, 8, frame.YUV420), 4, false)
	for name, c := range map[string]struct{ ref, make, undo, says string }{
		"size":   {"", "-vf scale=85:49", "-vf scale=128:72:" + exactly, "scaled from 85x49 to 128x72 (bicubic"},
		"chroma": {"-pix_fmt yuv444p10le", "", "-vf scale=" + exactly + ",format=yuv444p10le", "4:2:0 to 4:4:4; raised from 8 to 10 bits"},
		"range": {
			"-color_range tv", "-vf scale=out_range=pc -color_range pc",
			"-vf scale=in_range=pc:out_range=tv:" + exactly + " -color_range tv", "from full to limited range",
		},
		"matrix": {
			"-colorspace bt709", "-vf setparams=colorspace=smpte170m",
			"-vf scale=in_color_matrix=bt601:out_color_matrix=bt709:" + exactly + " -colorspace bt709", "from bt601 to bt709",
		},
	} {
		t.Run(name, func(t *testing.T) {
			ref := testkit.FFmpeg(t, original, c.ref+lossless, "ref.mkv")
			dis := testkit.FFmpeg(t, original, c.make+lossless, "dis.mkv")
			undone := pair(ref, testkit.FFmpeg(t, dis, c.undo+lossless, "undone.mkv"), "psnr=enable_mse=true")
			want := score(t, undone)
			if len(want.Notices) > 0 {
				t.Errorf("a clean pair draws %v", want.Notices)
			}
			for _, decoder := range decoders() {
				o := pair(ref, dis, "psnr=enable_mse=true")
				o.Decoder = decoder
				got := score(t, o)
				got.mustSay(t, dis, c.says)
				// FFmpeg 7.1 changed the rounding of ranges, and the libraries are version 8.
				if version, _ := exec.Command("ffmpeg", "-version").Output(); decoder == "ffmpeg" || name != "range" || strings.Contains(string(version), "libavcodec     62.") {
					got.mustEqual(t, want, decoder)
				}
			}
		})
	}
}

func TestUncompressedInputsAreConvertedAlike(t *testing.T) {
	ref, dis := testkit.Y4M(t, format(256, 180, 8, frame.YUV420), 4, false), testkit.Y4M(t, format(272, 152, 8, frame.YUV420), 4, true)
	eachDecoder(t, func(t *testing.T, decoder string) {
		o := pair(ref, dis, "psnr", "cambi")
		o.Decoder, o.Reference.Filter, o.Scale = decoder, "crop=256:144:0:18", vmafpipe.Size{Width: 320, Height: 180}
		o.AsStored = true
		got := score(t, o)
		by := func(path, filter string) string {
			return testkit.FFmpeg(t, path, "-vf "+filter+"scale=320:180:"+exactly, "video.y4m")
		}
		got.mustEqual(t, score(t, pair(by(ref, o.Reference.Filter+","), by(dis, ""), "psnr", "cambi=enc_width=272:enc_height=152")))

		data := read(t, dis)
		o.Distorted.Path = write(t, dis+".cut.y4m", data[:len(data)-9])
		try(t, o).mustFail(t, vmafpipe.ErrInput, "cut.y4m", "truncated")
		o.Distorted.Path, o.Reference.Filter = dis, "no_such_filter"
		try(t, o).mustFail(t, vmafpipe.ErrUsage, "no_such_filter")
	})
}

func TestLayoutsThatNeedUnpacking(t *testing.T) {
	original := testkit.Y4M(t, format(97, 65, 8, frame.YUV420), 3, false)
	as := func(path, arguments, name string) string { return testkit.FFmpeg(t, path, arguments, name) }
	planar422, rgb := as(original, "-s 96x64 -pix_fmt yuv422p"+lossless, "422.mkv"), as(original, "-pix_fmt rgb24", "%03d.png")
	turned := as(original, "-s 96x64 -c:v libx264 -qp 0", "plain.mp4")
	cases := [][2]string{
		{original, as(original, "-pix_fmt nv12 -c:v rawvideo", "nv12.nut")},
		{planar422, as(planar422, "-pix_fmt uyvy422 -c:v rawvideo", "packed.nut")},
		{rgb, as(rgb, "-pix_fmt bgr0"+lossless, "rgb.mkv")},
	}
	for _, degrees := range []int{90, 180, 270} {
		tagged := withRotation(t, turned, degrees)
		cases = append(cases, [2]string{tagged, as(tagged, lossless, "upright.mkv")})
	}
	eachDecoder(t, func(t *testing.T, decoder string) {
		for _, c := range cases {
			o := pair(c[0], c[1], "psnr")
			o.Decoder = decoder
			if r := score(t, o); r.Frames != 3 || r.Pooled["psnr_y"].Min != 60 || r.Pooled["psnr_cr"].Min != 60 {
				t.Errorf("%s: %v", c, r.Pooled)
			}
		}
	})
}

// withRotation writes a rotation into an MP4's track header, as a phone does.
func withRotation(t *testing.T, path string, degrees int) string {
	const one, minusOne, zero = "\x00\x01\x00\x00", "\xff\xff\x00\x00", "\x00\x00\x00\x00"
	data := read(t, path)
	copy(data[strings.LastIndex(string(data), "tkhd")+44:], map[int]string{
		90: zero + one + zero + minusOne + zero, 180: minusOne + zero + zero + zero + minusOne, 270: zero + minusOne + zero + one + zero,
	}[degrees])
	return write(t, filepath.Join(t.TempDir(), "turned.mp4"), data)
}

func TestASizeChangeMidwayKeepsOneRun(t *testing.T) {
	original := testkit.Y4M(t, format(128, 96, 8, frame.YUV420), 12, false)
	part := func(filter string) string {
		return testkit.FFmpeg(t, original, "-vf "+filter+" -c:v libx264 -qp 0", "part.h264")
	}
	for _, sizes := range [][2]string{{"128:96", "64:48"}, {"64:48", "128:96"}} {
		first, second := part("trim=end_frame=6,scale="+sizes[0]), part("trim=start_frame=6,setpts=PTS-STARTPTS,scale="+sizes[1])
		o := pair(original, write(t, first+".h264", slices.Concat(read(t, first), read(t, second))), "psnr")
		var results []result
		for _, o.Decoder = range decoders() {
			r := score(t, o)
			r.mustSay(t, "changes midway")
			// The frames that have the reference's size are not scaled on the way.
			if results = append(results, r); r.Frames != 12 || r.Pooled["psnr_y"].Max != 60 || r.Pooled["psnr_y"].Min < 25 {
				t.Errorf("%s: %d frames, %v", o.Decoder, r.Frames, r.Pooled["psnr_y"])
			}
			r.mustEqual(t, results[0], o.Decoder)
		}
	}
}

func TestStreamsCanBeChosen(t *testing.T) {
	ref, dis := testkit.Y4M(t, small, 3, false), testkit.Y4M(t, small, 3, true)
	both := testkit.FFmpeg(t, dis, "-i "+ref+" -map 0 -map 1"+lossless, "both.mkv")
	eachDecoder(t, func(t *testing.T, decoder string) {
		o := pair(both, both, "psnr")
		o.Decoder, o.Reference.Stream = decoder, new(1)
		score(t, o).mustEqual(t, score(t, pair(ref, dis, "psnr")))
		o.Reference.Stream = new(2)
		try(t, o).mustFail(t, vmafpipe.ErrInput, "both.mkv", "no video stream 2")
	})
}

func TestFilmGrainCanBeLeftOut(t *testing.T) {
	original := testkit.Y4M(t, small, 3, false)
	grainy := testkit.FFmpeg(t, original, "-c:v libaom-av1 -cpu-used 8 -crf 10 -aom-params film-grain-test=1", "grainy.mkv")
	eachDecoder(t, func(t *testing.T, decoder string) {
		o := pair(original, grainy, "psnr")
		o.Decoder = decoder
		with := score(t, o).Pooled["psnr_y"].Mean
		if o.NoFilmGrain = true; score(t, o).Pooled["psnr_y"].Mean < with+1 {
			t.Errorf("leaving the grain out does not raise PSNR from %v", with)
		}
	})
}

func TestMisleadingPairsDrawOneWarning(t *testing.T) {
	original := testkit.Y4M(t, small, 4, false)
	as := func(arguments string) string {
		return testkit.FFmpeg(t, original, arguments+" -c:v libx264", "video.mp4")
	}
	good := as("-crf 8")
	published := func(o *vmafpipe.Options) { o.Models, o.NoPrediction, o.FrameCount = []string{"v0"}, false, 1 }
	for says, c := range map[string]struct {
		ref, dis string
		adjust   func(*vmafpipe.Options)
	}{
		"may be swapped":     {as("-s 48x32"), good, nil},
		"much smaller":       {as("-crf 33"), as("-crf 2"), nil},
		"different pictures": {good, as("-vf vflip,hflip -crf 8"), func(o *vmafpipe.Options) { o.Offset = new(0) }},
		"even --subsample":   {good, good, func(o *vmafpipe.Options) { o.Subsample = 2 }},
		"look identical":     {good, good, func(o *vmafpipe.Options) { o.Models, o.NoPrediction = []string{smallModel}, false }},
		"trained on SDR":     {as("-vf setparams=color_trc=smpte2084 -crf 8"), as("-vf setparams=color_trc=smpte2084 -crf 20"), published},
		"a model for 1080p":  {as("-s 3840x2160 -frames:v 1 -preset ultrafast"), as("-s 3840x2160 -frames:v 1 -preset ultrafast -crf 24"), published},
	} {
		t.Run(says, func(t *testing.T) {
			o := pair(c.ref, c.dis, "psnr")
			if c.adjust != nil {
				c.adjust(&o)
			}
			if slices.Contains(o.Models, "v0") && vmafpipe.PublishedModels()[0].Location == "" {
				t.Skip("needs Netflix's models")
			}
			for _, o.Decoder = range decoders() {
				r := score(t, o)
				if r.mustSay(t, says); strings.Count(r.notices(), "{warning") != 1 {
					t.Errorf("%s: %v", o.Decoder, r.Notices)
				}
			}
		})
	}
}

func TestOnlyAnExplicitURLOpensTheNetwork(t *testing.T) {
	original := testkit.Y4M(t, small, 4, false)
	segment := testkit.FFmpeg(t, original, "-c:v libx264 -qp 0", "segment.ts")
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.ServeFile(w, r, segment)
	}))
	defer server.Close()
	url, folder := server.URL+"/segment.ts", t.TempDir()
	lists := map[string]string{
		"list.m3u8":     "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n%s\n#EXT-X-ENDLIST\n",
		"list.ffconcat": "ffconcat version 1.0\nfile '%s'\n",
	}
	eachDecoder(t, func(t *testing.T, decoder string) {
		requests.Store(0)
		o := pair(original, url, "psnr")
		o.Decoder = decoder
		for name, text := range lists {
			o.Distorted.Path = write(t, filepath.Join(folder, name), fmt.Appendf(nil, text, url))
			if try(t, o).mustFail(t, vmafpipe.ErrInput, name); requests.Load() != 0 {
				t.Errorf("%s made a request", name)
			}
		}
		if o.Distorted.Path = url; score(t, o).Pooled["psnr_y"].Min != 60 || requests.Load() == 0 {
			t.Error("the URL was not read")
		}
	})
}

func TestFileNamesAreJustNames(t *testing.T) {
	original := testkit.Y4M(t, small, 2, false)
	data := read(t, testkit.FFmpeg(t, original, "-c:v libx264 -qp 0", "video.mp4"))
	t.Chdir(t.TempDir())
	eachDecoder(t, func(t *testing.T, decoder string) {
		for _, name := range []string{"-y.mp4", "concat:a|b.mp4", "pipe:1", "it's \"a\" [b] 100%d.mp4", "two\n[error] lines.mp4"} {
			o := pair(original, write(t, name, data), "psnr")
			o.Decoder = decoder
			if r := try(t, o); r.err != nil || r.Pooled["psnr_y"].Min != 60 {
				t.Errorf("%q: %v", name, r.err)
			}
			testkit.Must(t, os.Remove(name))
		}
	})
}
