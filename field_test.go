package vmafpipe_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func edited(t *testing.T, source, arguments, name string) string {
	return testkit.FFmpeg(t, source, arguments+" -c:v libx264 -preset ultrafast -qp 0", name)
}

// A lossless encode of a deliberate edit has no error, once that edit is undone.
func TestDeliberateEditsAreUndone(t *testing.T) {
	plain := cut(t, 25, span(0, 30))
	barred := edited(t, plain, "-vf pad=192:192:0:24", "barred.mp4")
	woven := edited(t, cut(t, 50, span(0, 48)), "-vf interlace=lowpass=0 -flags +ildct", "woven.mp4")
	wovenBottom := testkit.FFmpeg(t, cut(t, 50, span(0, 48)), "-vf interlace=scan=bff:lowpass=0", "woven.y4m")
	film := cut(t, 24, span(0, 32))
	for _, c := range []struct{ name, ref, dis, note string }{
		{"bars cropped", barred, plain, "cropped to 192x144 at 0,24"},
		{"bars added", plain, edited(t, plain, "-vf pad=256:144:32:0", "dis.mp4"), "cropped to 192x144 at 32,0"},
		{"padding", plain, edited(t, plain, "-vf pad=192:146:0:0,fillborders=bottom=2:mode=smear", "dis.mp4"), "cropped to 192x144 at 0,0"},
		{"a crop", plain, edited(t, plain, "-vf crop=144:144:24:0", "dis.mp4"), "cropped to 144x144 at 24,0"},
		{"frame rate", woven, edited(t, woven, "-vf yadif", "dis.mp4"), "yadif=mode=send_frame:parity=tff"},
		{"field rate", woven, edited(t, woven, "-vf bwdif", "dis.mp4"), "bwdif=mode=send_field:parity=tff"},
		{"bottom field", wovenBottom, edited(t, wovenBottom, "-vf bwdif=mode=send_frame", "dis.mp4"), "parity=bff"},
		{"telecine", edited(t, film, "-vf telecine", "ref.mp4"), edited(t, film, "", "dis.mp4"), "fieldmatch=order=tff,decimate"},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachDecoder(t, func(t *testing.T, decoder string) {
				o := pair(c.ref, c.dis, "psnr")
				o.Decoder = decoder
				r := score(t, o)
				if r.mustSay(t, c.note); r.Pooled["psnr_y"].Min != 60 {
					t.Errorf("PSNR is %+v after %v", r.Pooled["psnr_y"], r.Notices)
				}
			})
		})
	}
}

func TestFullRangeMeetsUntaggedVideo(t *testing.T) {
	plain := edited(t, cut(t, 25, span(0, 8)), "", "ref.mp4")
	full := edited(t, plain, "-vf scale=in_range=tv:out_range=pc -color_range pc", "full.mp4")
	untagged := strings.Replace(string(read(t, testkit.FFmpeg(t, full, "-strict -1", "full.y4m"))), " XCOLORRANGE=FULL", "", 1)
	for _, o := range []vmafpipe.Options{pair(plain, full, "psnr"), pair(full, write(t, t.TempDir()+"/lost.y4m", []byte(untagged)), "psnr")} {
		if r := score(t, o); r.Pooled["psnr_y"].Min < 55 {
			t.Errorf("%s: PSNR is %+v after %v", o.Distorted.Path, r.Pooled["psnr_y"], r.Notices)
		}
	}
}

func TestMissingFramesAreScoredAgainstThePictureOnScreen(t *testing.T) {
	ref := cut(t, 25, span(0, 40))
	frozen := score(t, pair(ref, cut(t, 25, slices.Concat(span(0, 10), slices.Repeat([]int{9}, 12), span(22, 40))), "psnr"))
	eachDecoder(t, func(t *testing.T, decoder string) {
		o := pair(ref, edited(t, ref, `-vf select=not(between(n\,10\,21)) -fps_mode passthrough`, "gaps.mkv"), "psnr")
		o.Decoder = decoder
		if r := score(t, o); r.Missing != 12 || r.Pooled["psnr_y"] != frozen.Pooled["psnr_y"] {
			t.Errorf("%d missing and %+v, want 12 and %+v", r.Missing, r.Pooled["psnr_y"], frozen.Pooled["psnr_y"])
		}
	})
	slides := cut(t, 25, slices.Concat(slices.Repeat([]int{0}, 12), slices.Repeat([]int{30}, 9), slices.Repeat([]int{60}, 15)))
	r := score(t, pair(slides, edited(t, slides, "-vf mpdecimate -fps_mode vfr", "slides.mkv"), "psnr"))
	if r.Pooled["psnr_y"].Min != 60 {
		t.Errorf("an encode without its repeats has the PSNR %+v", r.Pooled["psnr_y"])
	}
}

func TestUnlikeVideosAreRefused(t *testing.T) {
	ref := cut(t, 25, span(0, 40))
	short := pair(ref, cut(t, 25, span(0, 20)), "psnr")
	short.FrameCount = 30
	hdr := "-vf setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc"
	for want, o := range map[string]vmafpipe.Options{
		"different pictures": pair(ref, edited(t, ref, "-vf hflip", "mirrored.mp4"), "psnr"),
		"--offset 2":         pair(ref, cut(t, 25, span(2, 42)), "psnr"),
		"loses sync":         pair(ref, cut(t, 25, slices.Delete(span(0, 40), 35, 36)), "psnr"),
		"--pair index":       pair(encode(t, ref, 12, ".mp4"), encode(t, cut(t, 30, span(0, 40)), 20, ".mp4"), "psnr"),
		"HDR (PQ)":           pair(edited(t, ref, hdr, "hdr.mp4"), edited(t, ref, "", "sdr.mp4"), "psnr"),
		"display aspects":    pair(ref, edited(t, ref, "-vf transpose", "turned.mp4"), "psnr"),
		"lengths differ":     short,
	} {
		t.Run(want, func(t *testing.T) { try(t, o).mustFail(t, vmafpipe.ErrInput, want) })
	}
}

// However bad an honest encode is, it is scored, and just as it is.
func TestHonestEncodesAreNeitherRefusedNorAltered(t *testing.T) {
	moving := cut(t, 25, span(0, 50))
	contents := []string{
		"null", "noise=alls=60:allf=t", "fade=in:0:25", "fade=out:10:25", "fps=1,fps=25", "drawbox=t=fill:color=black", "pad=192:192:0:24",
		"scale=384:288,crop=192:144:3*n:n", "eq=contrast=0.1", "reverse", "lutyuv=y=255*gt(val\\,110)", "drawgrid=w=192:h=2:color=white",
	}
	for seed := range 2 * len(contents) {
		r := rand.New(rand.NewPCG(uint64(seed), 14))
		content, crf := contents[seed/2], [2]int{r.IntN(40), 51 - r.IntN(3)}[seed%2]
		arguments := fmt.Sprintf("-vf scale=iw/%s:-2 -c:v libx264 -preset %s -crf %d", pick(r, "1", "1", "1.5", "3"), pick(r, "ultrafast", "medium"), crf)
		t.Run(content+" "+arguments, func(t *testing.T) {
			ref := edited(t, moving, "-vf "+content, "ref.mp4")
			o := pair(ref, testkit.FFmpeg(t, ref, arguments, pick(r, "dis.mp4", "dis.mkv", "dis.ts")), "psnr")
			got := score(t, o)
			o.AsStored, o.Pair = true, "index"
			got.mustEqual(t, score(t, o), got.Notices)
		})
	}
}
