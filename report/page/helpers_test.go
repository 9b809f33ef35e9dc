package page_test

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/page"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

const (
	hostile  = `="'><img src=x onerror=alert(1)></script><!--<script>&amp;{{.}}`
	dipFrame = 123_456
	dipScore = 12.5
)

func render(t testing.TB, r page.Report) string {
	t.Helper()
	var text bytes.Buffer
	if err := page.Write(&text, r); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func metric(key string, values []float64) page.Metric {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return page.Metric{Key: key, Values: values, Pooled: []page.Pooled{
		{Name: "mean", Value: sum / float64(len(values))}, {Name: "min", Value: slices.Min(values)}, {Name: "max", Value: slices.Max(values)},
	}}
}

// rendition has scores that wander about a level.
func rendition(name string, frames int, interval time.Duration, level, bitRate float64) page.Rendition {
	r := page.Rendition{Name: name, Description: "1280x720 h264", BitRate: bitRate, Complete: true}
	random := rand.New(rand.NewPCG(1, uint64(level)))
	var scores, psnr []float64
	for i := range frames {
		at := time.Duration(i) * interval
		score := level + 4*math.Sin(at.Minutes()/3) + 2*math.Sin(at.Seconds()/7) + random.NormFloat64()
		r.Frames, r.Times, scores, psnr = append(r.Frames, i), append(r.Times, at), append(scores, score), append(psnr, score/2)
	}
	if frames > dipFrame {
		scores[dipFrame] = dipScore
	}
	r.Metrics = []page.Metric{metric("vmaf", scores), metric("psnr_y", psnr)}
	return r
}

func flat(width, height int, shade uint8) image.Image {
	return image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{color.Gray{shade}})
}

// ladder has three renditions of 8000 s, one of them at half the rate. The best passes 100.
func ladder() page.Report {
	const frames, interval = 200_000, 40 * time.Millisecond
	r := page.Report{
		Reference: "/films/master.mov", Facts: []page.Fact{{Name: "Back end", Value: "cpu"}},
		Renditions: []page.Rendition{
			rendition("/out/high.mp4", frames, interval, 98, 6e6),
			rendition("/out/low.mp4", frames/2, 2*interval, 60, 4e5),
			rendition("/out/middle.mp4", frames, interval, 84, 1.5e6),
		},
	}
	high, dip := &r.Renditions[0], dipFrame*interval
	high.Gates = []pool.Gate{
		{Rule: "vmaf.min>=50", Metric: "vmaf", Value: dipScore, Limit: 50, Where: pool.Stretch{Start: dip, End: dip + interval}},
		{Rule: "vmaf.mean>=90", Metric: "vmaf", Value: 98, Limit: 90, Passed: true},
	}
	high.Moments = []page.Moment{{Frame: dipFrame, Time: dip, Key: "vmaf", Value: dipScore, Reference: flat(320, 180, 200), Distorted: flat(320, 180, 90)}}
	for i := range r.Renditions {
		r.Renditions[i].Notices = []report.Notice{{Kind: "note", Text: "decoding in software"}}
	}
	r.Renditions[1].Notices = append(r.Renditions[1].Notices, report.Notice{Kind: "warning", Text: "the display aspects differ"})
	return r
}

// awkward has markup in every string, and every kind of number.
func awkward() page.Report {
	nan, inf := math.NaN(), math.Inf(1)
	r := page.Rendition{
		Name: hostile, Description: hostile, BitRate: nan, Error: hostile,
		Frames: []int{0, 1, 2}, Times: []time.Duration{0, time.Second, 2 * time.Second},
		Metrics: []page.Metric{
			metric(hostile, []float64{1, nan, 3}), metric("infinite", []float64{inf, -inf, inf}), metric("even", []float64{100, 100, 100}),
			metric("zero", []float64{0, 0, 0}), metric("vast", []float64{-1e30, 1e-30, 1e300}), metric("close", []float64{1, 1.0000001, 1}),
		},
		Gates:   []pool.Gate{{Rule: hostile, Metric: hostile, Value: nan, Limit: inf, Where: pool.Stretch{End: time.Second}}},
		Moments: []page.Moment{{Key: hostile, Value: -inf, Distorted: flat(3, 5, 0)}},
		Notices: []report.Notice{{Kind: hostile, Text: hostile}},
	}
	r.Metrics[0].Pooled[1].Name = hostile
	lone := rendition("one\xff\x00frame", 1, time.Second, 50, 1e6)
	return page.Report{Reference: hostile, Facts: []page.Fact{{Name: hostile, Value: hostile}}, Renditions: []page.Rendition{r, lone, {Name: "nothing"}}}
}
