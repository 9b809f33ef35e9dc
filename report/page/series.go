package page

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"html/template"
	"math"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// What the scripts read; series.js has the same types.

type scriptRendition struct {
	Label   string         `json:"label"`
	Frames  series         `json:"frames"`
	Times   series         `json:"times"`
	Metrics []scriptMetric `json:"metrics"`
	Gates   []scriptGate   `json:"gates"`
}

type scriptMetric struct {
	Key     string `json:"key"`
	Highest bool   `json:"highest"`
	Values  series `json:"values"`
}

type scriptGate struct {
	Text   string   `json:"text"`
	Key    string   `json:"key"`
	Limit  *float64 `json:"limit"`
	Passed bool     `json:"passed"`
	// These have a number for each stretch that misses it.
	Starts series `json:"starts"`
	Ends   series `json:"ends"`
	Firsts series `json:"firsts"`
	Lasts  series `json:"lasts"`
	Means  series `json:"means"`
}

// series is a list of numbers among the packed bytes. Each is rounded to some decimals, and stored as a varint
// of its step from the one before, which is zigzagged and raised by 1. A 0 says that a float64 follows instead.
// Once deflated, times and frame numbers take next to nothing, and a score about a byte.
type series struct {
	At       int `json:"at"`
	Length   int `json:"length"`
	Decimals int `json:"decimals"`
}

type packer struct {
	data []byte
	// places has the start of each series so far, since renditions mostly share their times.
	places map[string]int
}

func (p *packer) add(values []float64, decimals int) series {
	var data []byte
	scale, last := math.Pow10(decimals), int64(0)
	for _, value := range values {
		units := math.Round(value * scale)
		if !(math.Abs(units) < 1<<48) || units == 0 && value != 0 {
			data = binary.LittleEndian.AppendUint64(append(data, 0), math.Float64bits(value))
			continue
		}
		step := int64(units) - last
		data, last = binary.AppendUvarint(data, uint64(step<<1^step>>63)+1), int64(units)
	}
	at, known := p.places[string(data)]
	if !known {
		at, p.data = len(p.data), append(p.data, data...)
		p.places[string(data)] = at
	}
	return series{at, len(values), decimals}
}

// scores keeps the decimals that the page shows, and more if the chart would else be a flight of steps.
func (p *packer) scores(values []float64) series {
	low, high := math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if !math.IsNaN(value - value) {
			low, high = min(low, value), max(high, value)
		}
	}
	decimals := 4
	if max(high, -low) >= 10 {
		decimals = 2
	}
	if (high-low)*math.Pow10(decimals) < 200 {
		decimals += 2
	}
	return p.add(values, decimals)
}

func (p *packer) times(times []time.Duration) series {
	return p.add(each(times, func(t time.Duration) float64 { return t.Round(time.Millisecond).Seconds() }), 3)
}

func (p *packer) frames(numbers []int) series {
	return p.add(each(numbers, func(n int) float64 { return float64(n) }), 0)
}

func (p *packer) gate(g Gate) scriptGate {
	return scriptGate{
		Text: g.Rule, Key: g.Metric, Limit: finite(g.Limit), Passed: g.Passed,
		Starts: p.times(each(g.Flaws, func(f pool.Flaw) time.Duration { return f.Where.Start })),
		Ends:   p.times(each(g.Flaws, func(f pool.Flaw) time.Duration { return f.Where.End })),
		Firsts: p.frames(each(g.Flaws, func(f pool.Flaw) int { return f.Where.First })),
		Lasts:  p.frames(each(g.Flaws, func(f pool.Flaw) int { return f.Where.Last })),
		Means:  p.scores(each(g.Flaws, func(f pool.Flaw) float64 { return f.Where.Mean })),
	}
}

func (v *view) packSeries() {
	p := &packer{places: map[string]int{}}
	metric := func(m Metric) scriptMetric { return scriptMetric{m.Key, pool.HigherIsWorse(m.Key), p.scores(m.Values)} }
	v.Data = each(v.Rows, func(r row) scriptRendition {
		return scriptRendition{r.Label, p.frames(r.Frames), p.times(r.Times), each(r.Metrics, metric), each(r.Gates, p.gate)}
	})
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	_, _ = w.Write(p.data) // a buffer cannot fail
	_ = w.Close()
	v.Series = template.HTML(base64.StdEncoding.EncodeToString(deflated.Bytes()))
}
