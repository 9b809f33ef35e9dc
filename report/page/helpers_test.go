package page_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/page"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
	"github.com/vmaf-pipe/vmaf-pipe/report/still"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
)

const (
	hostile  = `="'><img src=x onerror=alert(1)></script><!--<script>&amp;{{.}}`
	minGate  = "vmaf.min>=50"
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

func renderBatch(t testing.TB, b page.Batch) string {
	var text bytes.Buffer
	testkit.Must(t, page.WriteBatch(&text, b))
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

// picture is grey, with noise of some strength. A damaged one has a brighter square near its right edge.
func picture(t testing.TB, width, height, noise int, seed uint64, damaged bool) *still.Still {
	format, random := frame.Format{Width: width, Height: height, BitDepth: 8, Chroma: frame.YUV444}, rand.New(rand.NewPCG(seed, 1))
	data := make([]byte, format.Bytes())
	for i := range data {
		data[i] = byte(128 + random.IntN(2*noise+1) - noise)
		if x, y := i%width, i/width; damaged && x >= width-100 && x < width-36 && y >= 100 && y < min(164, height) {
			data[i] += 60
		}
	}
	s, err := still.New(&frame.Frame{Format: format, Planes: frame.Packed(format, data)}, frame.Color{})
	testkit.Must(t, err)
	return s
}

func limits(t testing.TB, gates ...string) []pool.Limit {
	rules, err := pool.Parse(nil, gates)
	testkit.Must(t, err)
	return rules.Limits()
}

// failed is a gate on vmaf that the stretches of some first and last frames miss.
func failed(rule string, value, limit float64, interval time.Duration, stretches ...[2]int) page.Gate {
	g := page.Gate{Gate: pool.Gate{Rule: rule, Metric: "vmaf", Value: value, Limit: limit}}
	for _, s := range stretches {
		where := pool.Stretch{First: s[0], Last: s[1], Start: time.Duration(s[0]) * interval, End: time.Duration(s[1]+1) * interval, Mean: value}
		g.Missed, g.Flaws = g.Missed+s[1]-s[0]+1, append(g.Flaws, pool.Flaw{Metric: "vmaf", Rule: rule, Cause: "detail", Where: where})
	}
	return g
}

// row is a rendition under the gate vmaf.min>=50.
func row(name, reference, group string, bitRate int64, mean, least float64) table.Row {
	return table.Row{
		Name: name, Reference: reference, Group: group, Codec: "h264", Width: 1280, Height: 720, Frames: 50, BitRate: bitRate,
		Metrics: []string{"vmaf"}, Values: map[string]pool.Number{"vmaf": pool.Number(mean), "vmaf.p5": pool.Number(least + 1)},
		Gates: map[string]bool{minGate: least >= 50}, GateValues: map[string]pool.Number{minGate: pool.Number(least)},
		Result: map[bool]string{true: table.Passed, false: table.FailedGate}[least >= 50],
	}
}

// ladder has three renditions of 8000 s, one of them at half the rate. The best passes 100, and dips once; the worst has 2,000 bad stretches.
func ladder(t testing.TB) page.Report {
	const frames, interval = 200_000, 40 * time.Millisecond
	r := page.Report{
		Reference: "/films/master.mov", Facts: []page.Fact{{Name: "Back end", Value: "cpu"}}, Limits: limits(t, minGate),
		Renditions: []page.Rendition{
			rendition("/out/high.mp4", frames, interval, 98, 6e6),
			rendition("/out/low.mp4", frames/2, 2*interval, 60, 4e5),
			rendition("/out/middle_1280x720_main_profile.mp4", frames, interval, 84, 1.5e6),
		},
		Table: table.New([]table.Row{row("high", "", "", 6e6, 98, dipScore), row("low", "", "", 4e5, 60, 49), row("middle", "", "", 1.5e6, 84, 74)}),
	}
	var many [][2]int
	for i := range 2000 {
		many = append(many, [2]int{10 * i, 10*i + 2})
	}
	high, low, dip := &r.Renditions[0], &r.Renditions[1], dipFrame*interval
	passed := page.Gate{Gate: pool.Gate{Rule: minGate, Metric: "vmaf", Value: 74, Limit: 50, Passed: true}}
	high.Gates = []page.Gate{failed(minGate, dipScore, 50, interval, [2]int{dipFrame, dipFrame})}
	low.Gates, r.Renditions[2].Gates = []page.Gate{failed(minGate, 49, 50, 2*interval, many...)}, []page.Gate{passed}
	reference, distorted := still.NewReference(picture(t, 960, 540, 0, 1, false)), picture(t, 960, 540, 0, 1, true)
	high.Moments = []page.Moment{{Frame: dipFrame, Time: dip, Key: "vmaf", Value: dipScore, Rules: []string{minGate}, Study: reference.Study(distorted, false)}}
	low.Moments = []page.Moment{{Frame: dipFrame / 2, Time: dip, Key: "vmaf", Value: 55, Study: reference.Study(distorted, false)}}
	for i := range r.Renditions {
		r.Renditions[i].Notices = []report.Notice{{Kind: "note", Text: "decoding in software"}}
	}
	low.Notices = append(low.Notices, report.Notice{Kind: "warning", Text: "the display aspects differ"})
	return r
}

// single is an excerpt from 60 s to 90 s that scores 100, but for frames 200 to 230 and 600 to 612 of it.
func single() page.Report {
	const interval, first = 40 * time.Millisecond, 1500
	r, scores := rendition("one.mp4", 750, interval, 0, 1e6), slices.Repeat([]float64{100}, 750)
	for i := range scores {
		if r.Frames[i], r.Times[i] = first+i, r.Times[i]+first*interval; i >= 200 && i <= 230 || i >= 600 && i <= 612 {
			scores[i] = 20
		}
	}
	r.Metrics = []page.Metric{metric("vmaf", scores)}
	r.Gates = []page.Gate{failed("vmaf.min>=60", 20, 60, interval, [2]int{first + 200, first + 230}, [2]int{first + 600, first + 612})}
	return page.Report{Reference: "ref.mp4", Renditions: []page.Rendition{r}}
}

// batch has 50 references with two groups of four renditions each, of which av1 takes half the bits. Its last video cannot be read.
func batch(t testing.TB) page.Batch {
	var rows []table.Row
	for title := range 50 {
		for half, group := range []string{"x264", "av1" + hostile} {
			for rung := range 4 {
				name, mean := fmt.Sprintf("/out/title%d_%s_%d.mp4", title, group[:3], rung), float64(90-100/(rung+3))+float64(title)/4
				rows = append(rows, row(name, fmt.Sprintf("/films/title%d.mov", title), group, 400_000<<rung>>half, mean, mean-7.5))
			}
		}
	}
	rows = append(rows, table.Row{Name: "<img src=x onerror=alert(1)>.mp4", Reference: "<b>.mov", Result: table.Failed, Error: hostile + "\nno such file"})
	return page.Batch{Table: table.New(rows), Limits: limits(t, minGate), Facts: []page.Fact{{Name: hostile, Value: hostile}}}
}

// awkward has markup in every string, and every kind of number.
func awkward(t testing.TB) page.Report {
	nan, inf := math.NaN(), math.Inf(1)
	r := page.Rendition{
		Name: hostile, Description: hostile, BitRate: nan, Error: hostile,
		Frames: []int{0, 1, 2}, Times: []time.Duration{0, time.Second, 2 * time.Second},
		Metrics: []page.Metric{
			metric(hostile, []float64{1, nan, 3}), metric("infinite", []float64{inf, -inf, inf}), metric("even", []float64{100, 100, 100}),
			metric("zero", []float64{0, 0, 0}), metric("vast", []float64{-1e30, 1e-30, 1e300}), metric("close", []float64{1, 1.0000001, 1}),
		},
		Gates:   []page.Gate{{Gate: pool.Gate{Rule: hostile, Metric: hostile, Value: nan, Limit: inf, Where: pool.Stretch{End: time.Second}}}},
		Moments: []page.Moment{{Key: hostile, Value: -inf, Rules: []string{hostile}, Study: still.NewReference(nil).Study(picture(t, 3, 5, 0, 1, false), false)}, {Key: hostile}},
		Notices: []report.Notice{{Kind: hostile, Text: hostile}},
	}
	r.Metrics[0].Pooled[1].Name = hostile
	lone := rendition("one\xff\x00frame", 1, time.Second, 50, 1e6)
	return page.Report{Reference: hostile, Facts: []page.Fact{{Name: hostile, Value: hostile}}, Renditions: []page.Rendition{r, lone, {Name: "nothing"}}}
}
