package page_test

import (
	"encoding/base64"
	"errors"
	"image"
	"image/png"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/report/page"
)

func TestReadsWithoutScripts(t *testing.T) {
	text := regexp.MustCompile(`(?s)<script.*?</script>|<style>.*?</style>|<[^>]*>`).ReplaceAllString(render(t, ladder()), " ")
	text = strings.Join(strings.Fields(text), " ")
	for _, want := range []string{
		"3 renditions against master.mov 1 of 2 gates failed 1 warning",
		"high.mp4 1280x720 h264, 200,000 frames 6.00 Mb/s 98.01 12.50 107.73 1 failed",
		"vmaf.min&gt;=50 failed by 37.50 12.50 1:22:18.240 to 1:22:18.280",
		"warning the display aspects differ low.mp4 note decoding in software Worst moments",
		"Back end cpu",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from\n%s", want, text)
		}
	}
	if text := render(t, awkward()); strings.Contains(text, "<img src=x") || strings.Contains(text, "<!--") || strings.Count(text, "was not scored to its end") != 2 {
		t.Error("markup has got into the page, or an incomplete rendition is not marked")
	}
}

func TestPicturesAreExactUntilTheyAreTooMany(t *testing.T) {
	with := func(picture image.Image) string {
		return render(t, page.Report{Renditions: []page.Rendition{{Moments: []page.Moment{{Reference: picture}}}}})
	}
	picture := image.NewGray(image.Rect(0, 0, 16, 16))
	for i := range picture.Pix {
		picture.Pix[i] = byte(i * 97)
	}
	_, data, _ := strings.Cut(with(picture), "data:image/png;base64,")
	data, _, _ = strings.Cut(data, `"`)
	shown, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if gray, ok := shown.(*image.Gray); err != nil || !ok || string(gray.Pix) != string(picture.Pix) {
		t.Errorf("the picture has changed: %v", err)
	}
	if text := with(image.NewGray(image.Rect(0, 0, 4096, 3072))); !strings.Contains(text, "data:image/jpeg") || !strings.Contains(text, "they are JPEG") {
		t.Error("a large picture should be JPEG, and the page should say so")
	}
}

func TestErrors(t *testing.T) {
	r := awkward()
	reader, closed := io.Pipe()
	_ = reader.Close()
	if err := page.Write(closed, r); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a closed pipe gives %v", err)
	}
	r.Renditions[0].Metrics[1].Values = nil
	if err := page.Write(io.Discard, r); err == nil {
		t.Error("a metric without its values is accepted")
	}
}

func BenchmarkLadderOf200000Frames(b *testing.B) {
	r := ladder()
	for b.Loop() {
		b.SetBytes(int64(len(render(b, r))))
	}
}
