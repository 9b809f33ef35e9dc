package vmafpipe_test

import (
	"bytes"
	"errors"
	"image"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func (r result) mustFail(t *testing.T, kind error, parts ...string) {
	t.Helper()
	if !errors.Is(r.err, kind) {
		t.Errorf("got %v, want %v with %q", r.err, kind, parts)
		return
	}
	for _, part := range parts {
		if !strings.Contains(r.err.Error(), part) {
			t.Errorf("%q lacks %q", r.err, part)
		}
	}
}

// The inputs do not exist, so these errors come before any work.
func TestWrongOptionsAreUsageErrors(t *testing.T) {
	features := map[string]string{
		"psnr_x":                                  `no feature "psnr_x"`,
		"psnr=enable_mes=true":                    "enable_mse",
		"psnr=enable_mse":                         "option=value",
		"psnr=enable_mse=yes":                     "true or false",
		"vif=vif_enhn_gain_limit=0.5":             "from 1 to 100",
		"vif=vif_enhn_gain_limit=nan":             "from 1 to 100",
		"cambi=window_size=20.5":                  "whole number",
		"cambi=eotf=hlg":                          "bt1886, pq",
		"speed_chroma=speed_kernelscale=1.01":     "one of",
		"adm=adm_norm_view_dist=2":                "at least 3240",
		"adm=adm_csf_mode=2:adm_norm_view_dist=4": "is defined for",
		"psnr psnr=enable_chroma=false":           "both as true and as false",
		"":                                        "nothing to compute",
	}
	for feature, message := range features {
		try(t, pair("no.mp4", "no.mp4", strings.Fields(feature)...)).mustFail(t, vmafpipe.ErrUsage, message)
	}
	models := map[string]string{
		"version=vmaf_v9":                                "vmaf-pipe models",
		"name=a":                                         "either version= or path=",
		smallModel + ":clip=false":                       "disable_clip",
		smallModel + ":viff.debug=true":                  `no feature "viff"`,
		smallModel + ":cambi.enc_widht=1280":             "enc_width",
		smallModel + ":name=a " + smallModel + ":name=a": "own name=",
	}
	for model, message := range models {
		o := pair("no.mp4", "no.mp4")
		o.Models = strings.Fields(model)
		try(t, o).mustFail(t, vmafpipe.ErrUsage, message)
	}
}

func TestAWrongCropOrFrameRate(t *testing.T) {
	o := generated(t, small, 2, "psnr")
	o.Reference.Crop = image.Rect(2, 2, small.Width+2, 40)
	try(t, o).mustFail(t, vmafpipe.ErrUsage, "AsStored")
	o.AsStored = true
	try(t, o).mustFail(t, vmafpipe.ErrInput, "ref.y4m", "reaches outside")
	o.FrameRate = -25
	try(t, o).mustFail(t, vmafpipe.ErrUsage, "FrameRate")
}

func TestBackendSuffixesNameThePlainFeature(t *testing.T) {
	o := generated(t, format(216, 40, 8, frame.YUV420), 2, "cambi", "motion", "float_ssim")
	want := score(t, o)
	o.Features = []string{"cambi_cuda", "motion_vulkan", "float_ssim_hip", "motion_cuda"}
	score(t, o).mustEqual(t, want)
}

func TestPicturesTooSmallForAMetric(t *testing.T) {
	for feature, f := range map[string]frame.Format{
		"adm": format(32, 200, 8, frame.YUV420), "vif": format(200, 15, 8, frame.YUV420), "motion": format(2, 9, 8, frame.YUV444),
		"cambi": format(215, 215, 8, frame.YUV420), "speed_chroma": format(158, 400, 8, frame.YUV420),
		"float_ssim=scale=4": format(42, 90, 8, frame.YUV420), "psnr": format(1, 8, 8, frame.YUV420),
	} {
		name, _, _ := strings.Cut(feature, "=")
		try(t, generated(t, f, 1, feature)).mustFail(t, vmafpipe.ErrInput, "ref.y4m", name, "too small")
	}
	try(t, generated(t, format(400, 400, 8, frame.Gray), 1, "speed_chroma")).mustFail(t, vmafpipe.ErrInput, "no chroma")
}

func TestBadInputsAreNamed(t *testing.T) {
	good := testkit.Y4M(t, small, 30, false)
	folder := t.TempDir()
	file := func(name string, data []byte) string { return write(t, filepath.Join(folder, name), data) }
	half := func(path string) string {
		data := read(t, path)
		return file("half"+filepath.Ext(path), data[:len(data)/2])
	}
	inputs := map[string]string{
		filepath.Join(folder, "missing.mp4"): "no such file",
		folder:                               "folder",
		file("empty.mp4", nil):               "empty",
		file("text.mp4", bytes.Repeat([]byte("not a video\n"), 99)):                       "",
		file("raw.yuv", make([]byte, 999)):                                                "-w, -h, -p and -b",
		file("header.y4m", []byte("YUV4MPEG2 W96 H64\n")):                                 "no frames",
		file("huge.y4m", []byte("YUV4MPEG2 W16385 H64\nFRAME\n")):                         "16384",
		file("long.y4m", append([]byte("YUV4MPEG2 "), make([]byte, 9999)...)):             "limit",
		file("cut.y4m", []byte("YUV4MPEG2 W96")):                                          "within its Y4M header",
		half(good):                                                                        "truncated",
		half(testkit.FFmpeg(t, good, "-c:v libx264 -qp 0 -movflags +faststart", "v.mp4")): "truncated",
		half(testkit.FFmpeg(t, good, "-c:v libx264 -qp 0", "v.mkv")):                      "truncated",
		testkit.FFmpeg(t, "sine=d=1", "-f lavfi INPUT", "sound.m4a"):                      "no video",
	}
	eachDecoder(t, func(t *testing.T, decoder string) {
		for path, message := range inputs {
			o := pair(good, path, "psnr")
			o.Decoder, o.Shortest = decoder, true
			try(t, o).mustFail(t, vmafpipe.ErrInput, path, message)
		}
	})
}

func TestAWrongRawDepthIsCaught(t *testing.T) {
	deep := format(96, 64, 12, frame.YUV420)
	fine := write(t, filepath.Join(t.TempDir(), "fine.yuv"), synth.Picture(format(96, 64, 10, frame.YUV420), 0, false))
	o := pair(fine, write(t, filepath.Join(t.TempDir(), "deep.yuv"), synth.Picture(deep, 0, false)), "adm", "vif")
	raw := &vmafpipe.Format{Width: 96, Height: 64, BitDepth: 10, Chroma: "420"}
	o.Reference.Raw, o.Distorted.Raw = raw, raw
	check := func(t *testing.T, backend string) {
		o.Backend = backend
		try(t, o).mustFail(t, vmafpipe.ErrInput, "deep.yuv", "too large for its bit depth")
	}
	check(t, "cpu")
	testkit.EachDevice(t, check)
}

func TestUnequalLengths(t *testing.T) {
	o := pair(testkit.Y4M(t, small, 12, false), testkit.Y4M(t, small, 9, true), "psnr")
	r := try(t, o)
	if r.mustFail(t, vmafpipe.ErrInput, "dis.y4m ends after 9 frames", "--shortest"); r.Frames != 9 || r.Complete {
		t.Errorf("got %+v", r.Summary)
	}
	o.Shortest = true
	if r = score(t, o); r.ReferenceFrames != (vmafpipe.FrameCounts{Read: 12, Paired: 9, LeftOver: 3}) {
		t.Errorf("got %+v", r.ReferenceFrames)
	}
	o.Shortest, o.Distorted.Path = false, testkit.Y4M(t, small, 10, true)
	score(t, o) // two frames over are tolerated
}

func TestAFailedRunLeavesAnEarlierLog(t *testing.T) {
	folder := t.TempDir()
	log := write(t, filepath.Join(folder, "log.xml"), []byte("earlier"))
	o := pair(testkit.Y4M(t, small, 1, false), "missing.y4m", "psnr")
	o.Logs = []vmafpipe.Log{{Path: log}}
	try(t, o).mustFail(t, vmafpipe.ErrInput, "missing.y4m")
	if entries, _ := os.ReadDir(folder); len(entries) != 1 || string(read(t, log)) != "earlier" {
		t.Errorf("the folder holds %v", entries)
	}
	o.Logs[0].Path = o.Reference.Path
	try(t, o).mustFail(t, vmafpipe.ErrUsage, "overwrite an input")
	o.Logs[0].Path = filepath.Join(log, "log.xml")
	try(t, o).mustFail(t, syscall.ENOTDIR, "cannot write the log", o.Logs[0].Path)
}

func TestASessionOpensItsDeviceBeforeACall(t *testing.T) {
	var session vmafpipe.Session
	o := generated(t, small, 2, "psnr")
	if err := session.Open(vmafpipe.Options{Backend: "abacus"}); !errors.Is(err, vmafpipe.ErrUsage) {
		t.Errorf("for an unknown back end, got %v", err)
	}
	if err := session.Open(vmafpipe.Options{Device: 99}); err == nil || !strings.Contains(err.Error(), "device 99") {
		t.Errorf("for a missing device, got %v", err)
	}
	testkit.Must(t, session.Open(o))
	if summary, err := session.Score(t.Context(), o); err != nil || summary.Frames != 2 {
		t.Errorf("got %v, %v", summary, err)
	}
	testkit.Must(t, session.Close())
}
