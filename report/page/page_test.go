package page_test

import (
	"encoding/base64"
	"errors"
	"flag"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/report/page"
	"github.com/vmaf-pipe/vmaf-pipe/report/still"
)

var samples = flag.String("samples", "", "a folder for the pages that testdata/browser opens")

func TestSamplesReadWithoutScripts(t *testing.T) {
	markup := regexp.MustCompile(`(?s)<script.*?</script>|<style>.*?</style>|<[^>]*>`)
	for name, sample := range map[string]struct {
		html string
		says []string
	}{
		"ladder": {render(t, ladder(t)), []string{
			"3 renditions against master.mov 2 of 3 gates failed 1 warning vmaf.min&gt;=50 failed for high.mp4 , low.mp4",
			"high.mp4 1280x720 h264, 200,000 frames 1 failed 6.00 Mb/s 98.01 12.50 107.73",
			"vmaf.min&gt;=50 failed by 37.50 12.50 1 frame, in 1 stretch 1:22:18.240 to 1:22:18.280 frame 123456, mean 12.50, detail",
			"6,000 frames, in 2,000 stretches",
			"warning the display aspects differ low.mp4 note decoding in software",
			"Back end cpu",
		}},
		"single": {render(t, single()), []string{
			"vmaf.min&gt;=60 failed : it is 20.00. The limit is missed by 44 frames, in 2 stretches.",
			"1:08.000 to 1:09.240 frames 1700 to 1730, mean 20.00, detail 1:24.000 to 1:24.520 frames 2100 to 2112",
		}},
		"batch": {renderBatch(t, batch(t)), []string{
			"401 videos 1 could not be scored 4 failed a gate 396 passed vmaf.min&gt;=50 failed for 4 videos.",
			"vmaf.p5 &lt;img src=x onerror=alert(1)&gt;.mp4 error",
			"no such file title0_x26_0.mp4 h264, 1280x720, 50 frames failed 400 kb/s 57.00 title0.mov x264 50.50",
			"against x264 mean of all references -50.00%",
		}},
		"awkward": {render(t, awkward(t)), []string{"was not scored to its end. Its figures cover 3 frames", "nothing was not scored to its end", "No pictures"}},
		"empty":   {render(t, page.Report{}), []string{"0 renditions"}},
	} {
		text := strings.Join(strings.Fields(markup.ReplaceAllString(sample.html, " ")), " ")
		for _, want := range sample.says {
			if !strings.Contains(text, want) {
				t.Errorf("%s: %q is missing from\n%.2500s", name, want, text)
			}
		}
		if strings.Contains(sample.html, "<img src=x") || strings.Contains(sample.html, "<!--") || strings.Contains(sample.html, "ZgotmplZ") {
			t.Errorf("%s: markup has got into the page, or the template has refused a value", name)
		}
		if *samples != "" {
			testkit.Must(t, os.WriteFile(filepath.Join(*samples, name+".html"), []byte(sample.html), 0o666))
		}
	}
}

// Noise is the most that pictures can take. Their size does not grow with the frames' beyond those here.
func TestLongAndNoisyVideosStayLight(t *testing.T) {
	reference, distorted := picture(t, 512, 288, 100, 1, false), picture(t, 512, 288, 100, 2, false)
	for renditions, most := range map[int]int{1: 2e6, 5: 5e6} {
		var r page.Report
		for i := range renditions {
			rung := rendition("a.mp4", 2*3600*24, time.Second*1001/24000, float64(50+i), 1e6)
			for range 3 + 1/renditions {
				rung.Moments = append(rung.Moments, page.Moment{Study: still.NewReference(reference).Study(distorted, false)})
			}
			r.Renditions = append(r.Renditions, rung)
		}
		if size := len(render(t, r)); size > most {
			t.Errorf("the page of %d renditions has %d bytes", renditions, size)
		}
	}
}

func TestCropsAreExactAndSharedOnesAreStoredOnce(t *testing.T) {
	reference := still.NewReference(picture(t, 640, 360, 9, 1, false))
	r := page.Report{Renditions: make([]page.Rendition, 3)}
	for i := range r.Renditions {
		r.Renditions[i].Moments = []page.Moment{{Study: reference.Study(picture(t, 640, 360, 9, uint64(2+i), true), false)}}
	}
	html := render(t, r)
	if stored, copies := strings.Count(html, `src="data:image`), strings.Count(html, `data-same="`); stored != 2+3*3 || copies != 2*2 {
		t.Errorf("%d pictures are stored, and %d copied", stored, copies)
	}
	data := regexp.MustCompile(`alt="Distorted[^>]*png;base64,([^"]*)`).FindStringSubmatch(html)[1]
	shown, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	testkit.Must(t, err)
	if string(shown.(*image.RGBA).Pix) != string(r.Renditions[0].Moments[0].Study.Crops[1].Pix) {
		t.Error("the crop has changed")
	}
}

func TestThePageSaysWhatIsToneMapped(t *testing.T) {
	for transfer, want := range map[string]string{frame.PQ: "HDR (PQ)", frame.HLG: "HDR (HLG)", "bt709": ""} {
		html := render(t, page.Report{Renditions: []page.Rendition{{Transfer: transfer, Moments: make([]page.Moment, 1)}}})
		if got := regexp.MustCompile(`HDR \(\w*\)`).FindString(html); got != want {
			t.Errorf("%s: the page says %q", transfer, got)
		}
	}
}

func TestErrors(t *testing.T) {
	r := awkward(t)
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
	r := ladder(b)
	for b.Loop() {
		b.SetBytes(int64(len(render(b, r))))
	}
}
