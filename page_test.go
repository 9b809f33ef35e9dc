package vmafpipe_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

var pagePicture = regexp.MustCompile(`alt="(\w+, frame \d+)"[^>]*base64,([^"]*)"`)

// picturesOf returns a page's crops, which in a small video are whole frames.
func picturesOf(t *testing.T, page string) map[string]image.Image {
	pictures := map[string]image.Image{}
	for _, m := range pagePicture.FindAllStringSubmatch(string(read(t, page)), -1) {
		picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(m[2])))
		testkit.Must(t, err)
		pictures[m[1]] = picture
	}
	return pictures
}

// mustShow compares a picture with FFmpeg's of a frame. The two differ by rounding alone.
func mustShow(t *testing.T, got image.Image, video string, index int) {
	t.Helper()
	filters := fmt.Sprintf(`-vf select=eq(n\,%d),scale=flags=neighbor+accurate_rnd+full_chroma_int -frames:v 1 -pix_fmt rgb24`, index)
	want, err := png.Decode(bytes.NewReader(read(t, testkit.FFmpeg(t, video, filters, "frame.png"))))
	if testkit.Must(t, err); got == nil || got.Bounds() != want.Bounds() {
		t.Fatalf("the page lacks frame %d of %s", index, video)
	}
	for y := range want.Bounds().Dy() {
		for x := range want.Bounds().Dx() {
			r, g, b, _ := got.At(x, y).RGBA()
			wantR, wantG, wantB, _ := want.At(x, y).RGBA()
			for _, d := range []uint32{r - wantR, g - wantG, b - wantB} {
				if d+257 > 2*257 {
					t.Fatalf("frame %d of %s has %v at %d,%d, want %v", index, video, got.At(x, y), x, y, want.At(x, y))
				}
			}
		}
	}
}

func TestThePageShowsTheWorstFrames(t *testing.T) {
	x264, ref := encoder(t, 50)
	dis := x264(`-g 17 -crf 15 -vf select=gte(n\,4),setpts=N/25/TB,boxblur=3:enable='eq(n,43)'`)
	o := pair(ref, dis, "psnr")
	o.Offset, o.Gates, o.HTML = new(4), []string{"psnr_y.min>35"}, filepath.Join(t.TempDir(), "page.html")
	for _, o.Decoder = range decoders() {
		try(t, o).mustFail(t, vmafpipe.ErrGate)
		pictures := picturesOf(t, o.HTML)
		mustShow(t, pictures["Reference, frame 43"], ref, 47)
		if mustShow(t, pictures["Distorted, frame 43"], dis, 43); len(pictures) != 2 || !bytes.Contains(read(t, o.HTML), []byte("psnr_y.min&gt;35")) {
			t.Errorf("the page has %d pictures, or lacks the gate", len(pictures))
		}
	}

	for _, piped := range [][2]bool{{false, true}, {true, false}, {true, true}} {
		o.Reference, o.Distorted = inputOf(t, ref, piped[0]), inputOf(t, dis, piped[1])
		try(t, o).mustFail(t, vmafpipe.ErrGate)
		pictures := picturesOf(t, o.HTML)
		mustShow(t, pictures["Reference, frame 43"], ref, 47)
		mustShow(t, pictures["Distorted, frame 43"], dis, 43)
	}
}

func inputOf(t *testing.T, path string, piped bool) vmafpipe.Input {
	if piped {
		return vmafpipe.Input{Reader: bytes.NewReader(read(t, path))}
	}
	return vmafpipe.Input{Path: path}
}

func TestThePageOfABatch(t *testing.T) {
	x264, ref := encoder(t, 4)
	o := pair("", "", "psnr")
	o.Gates, o.HTML = []string{"psnr_y.min>35"}, filepath.Join(t.TempDir(), "page.html")
	pairs := []vmafpipe.Pair{{Reference: ref, Distorted: x264("-crf 5")}, {Reference: ref, Distorted: x264("-crf 45")}, {Reference: ref, Distorted: "<b>.mp4"}}
	session := &vmafpipe.Session{}
	defer session.Close()
	var pages [2]string
	for i, journal := 0, filepath.Join(t.TempDir(), "journal"); i < len(pages); i++ {
		if _, err := session.ScoreBatch(t.Context(), o, vmafpipe.Batch{Pairs: slices.Values(pairs), Journal: journal}); !errors.Is(err, vmafpipe.ErrInput) {
			t.Fatal(err)
		}
		pages[i] = string(read(t, o.HTML))
	}
	if !regexp.MustCompile(`(?s)&lt;b&gt;\.mp4.*>error<.*>failed<.*>passed<.*"limit":35.*"values":\[\d`).MatchString(pages[0]) || pages[1] != pages[0] {
		t.Error("the page lacks the failures first or the gate's values, or differs when the rows come from the journal")
	}
}

func TestThePagesOfALadderAndOfAMerge(t *testing.T) {
	x264, ref := encoder(t, 6)
	o := pair(ref, x264("-s 96x72"), "psnr")
	parts, err := shards(t, o, 2)
	testkit.Must(t, err)
	o.HTML = filepath.Join(t.TempDir(), "page.html")
	mustHave := func(parts ...string) {
		t.Helper()
		for _, part := range append(parts, "scaled from 96x72 to 192x144") {
			if !bytes.Contains(read(t, o.HTML), []byte(part)) {
				t.Errorf("the page lacks %q", part)
			}
		}
	}
	_, _, _ = climb(t, o, []string{"missing.mp4", o.Distorted.Path}, nil)
	mustHave("missing.mp4: no such file", `width="192" height="144"`)
	testkit.Must(t, merged(t, vmafpipe.MergeOptions{Parts: parts, HTML: o.HTML}).err)
	mustHave("merging does not read the videos")

	o.Reference.Path, o.HTML = "no.mp4", filepath.Join(o.HTML, "page.html")
	if err := try(t, o).err; err == nil || !strings.Contains(err.Error(), "cannot write the page") {
		t.Errorf("got %v", err)
	}
}
