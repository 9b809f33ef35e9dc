package vmafpipe_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

var smallDeep = frame.Format{Width: 96, Height: 96, BitDepth: 10, Chroma: frame.YUV420}

// smallHDRModel is smallModel for a display of 72 lines.
func smallHDRModel(t *testing.T) string {
	const target = `"model_dict": {"conversion_target": {"pixel_format": "420", "bit_depth": 16, "resolution": {"display": 72},
		"colorspace": {"range": "limited", "primaries": "bt2020", "trc": "smpte2084", "matrix": "ictcp"}},`
	text := strings.Replace(string(read(t, "testdata/small.json")), `"model_dict": {`, target, 1)
	return "path=" + write(t, filepath.Join(t.TempDir(), "hdr.json"), []byte(text))
}

// tagged encodes a video without loss, and states BT.2020 and a transfer function.
func tagged(t *testing.T, path, transfer, arguments string) string {
	return testkit.FFmpeg(t, path, "-c:v ffv1 -g 1 -vf setparams=range=tv:colorspace=bt2020nc:color_primaries=bt2020:color_trc="+transfer+" "+arguments, "video.mkv")
}

func (r result) says(text string) bool {
	return slices.ContainsFunc(r.Notices, func(n vmafpipe.Notice) bool { return strings.Contains(n.Text, text) })
}

func TestTheModelFollowsTheTransferFunction(t *testing.T) {
	hdr, _ := model.Lookup("hdr")
	if _, err := model.DefaultStore().Get(t.Context(), hdr); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs the published models")
	}
	for _, c := range []struct{ given, transfer, want, notice string }{
		{"", "", "vmaf_v0.6.1", ""},
		{"", "pq", "hdr_vmaf_v1.1.8_3d0h", "the model is hdr_vmaf_v1.1.8_3d0h"},
		{"auto", "hlg", "hdr_vmaf_v1.1.8_3d0h", "the model is hdr_vmaf_v1.1.8_3d0h"},
		{"auto", "", "vmaf_v1.0.16_3d0h", "the model is vmaf_v1.0.16_3d0h"},
		{"version=vmaf_v0.6.1", "pq", "vmaf_v0.6.1", "trained on SDR"},
	} {
		o := generated(t, frame.Format{Width: 256, Height: 256, BitDepth: 10, Chroma: frame.YUV420}, 1)
		o.NoPrediction, o.Models, o.ColorTransfer, o.Gates = false, strings.Fields(c.given), c.transfer, []string{"vmaf.mean>=0"}
		r := score(t, o)
		if len(r.Models) != 1 || r.Models[0].Key != "vmaf" || r.Models[0].Source != c.want || c.notice != "" && !r.says(c.notice) {
			t.Errorf("%+v: %v, with %v", c, r.Models, r.Notices)
		}
	}
}

func TestFlagsStateTheColoursThatAFileDoesNot(t *testing.T) {
	o := generated(t, smallDeep, 2)
	o.NoPrediction, o.Models = false, []string{smallHDRModel(t)}
	try(t, o).mustFail(t, vmafpipe.ErrInput, "--color-transfer")
	o.ColorTransfer = "gamma"
	try(t, o).mustFail(t, vmafpipe.ErrUsage, "--color-transfer", "hlg")

	var means []float64
	for flag, transfer := range map[string]string{"pq": frame.PQ, "hlg": frame.HLG} {
		o.ColorTransfer = flag
		want, stating := score(t, o), o
		stating.Reference.Path, stating.Distorted.Path = tagged(t, o.Reference.Path, transfer, ""), tagged(t, o.Distorted.Path, transfer, "")
		for _, stating.Decoder = range decoders() {
			stating.ColorTransfer = "bt709"
			score(t, stating).mustEqual(t, want, flag, stating.Decoder)
		}
		means = append(means, want.Pooled["vmaf"].Mean)
	}
	if means[0] == means[1] {
		t.Errorf("PQ and HLG both score %v", means[0])
	}
}

func TestDerivedPicturesServeShardsAndLadders(t *testing.T) {
	ref, dis := testkit.Y4M(t, smallDeep, 80, false), testkit.Y4M(t, smallDeep, 80, true)
	o := pair(tagged(t, ref, frame.PQ, "-r 50"), tagged(t, dis, frame.PQ, "-r 50"), "psnr", "xpsnr", "ssimulacra2")
	o.NoPrediction, o.Models = false, []string{smallHDRModel(t), smallModel + ":name=sdr"}
	o.FrameCount = 80
	if got := mustMergeAsOne(t, o, 2); len(got.Aggregates) != 3 || got.Pooled["vmaf"] == got.Pooled["sdr"] {
		t.Errorf("the aggregates are %v, and the pools %v", got.Aggregates, got.Pooled)
	}
	o.FrameCount = 6
	for _, r := range mustClimbAsAlone(t, o, o.Distorted.Path, tagged(t, dis, frame.PQ, "-r 50 -s 64x64"), tagged(t, dis, frame.PQ, "-r 50 -pix_fmt yuv444p12le")) {
		testkit.Must(t, r.err)
	}
}

func TestRGBReachesSSIMULACRA2AsItIs(t *testing.T) {
	still := func(distorted bool) string {
		return testkit.FFmpeg(t, testkit.Y4M(t, small, 1, distorted), "-sws_flags bicubic+accurate_rnd+bitexact+full_chroma_int -pix_fmt rgb24", "still.png")
	}
	o := pair(still(false), still(true), "ssimulacra2")
	eachDecoder(t, func(t *testing.T, decoder string) {
		// This is the score of libjxl 0.11.2's ssimulacra2 program.
		const want = 85.78112106
		o.Decoder = decoder
		if got := score(t, o).Pooled["ssimulacra2"].Mean; got < want-0.02 || got > want+0.02 {
			t.Errorf("got %v, want %v", got, want)
		}
	})
	o.Features = append(o.Features, "psnr")
	try(t, o).mustFail(t, vmafpipe.ErrUsage, "still.png", "a run of its own")
}
