package page

import (
	"encoding/base64"
	"encoding/binary"
	"html/template"
	"math"
	"time"
)

// What the scripts read; data.js has the same types. Series are little-endian
// arrays in base64, which load far faster than JSON and can hold NaN.

type scriptRendition struct {
	Label   string         `json:"label"`
	BitRate *float64       `json:"bitRate"`
	Metrics []scriptMetric `json:"metrics"`
	Gates   []scriptGate   `json:"gates"`
}

type scriptMetric struct {
	Key    string   `json:"key"`
	Pool   string   `json:"pool"`
	Pooled *float64 `json:"pooled"`
}

type scriptGate struct {
	Text   string   `json:"text"`
	Key    string   `json:"key"`
	Limit  *float64 `json:"limit"`
	Passed bool     `json:"passed"`
	Start  float64  `json:"start"`
	End    float64  `json:"end"`
}

func finite(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}

// Data describes the renditions to the scripts.
func (v *view) Data() []scriptRendition {
	data := []scriptRendition{}
	for _, row := range v.Rows {
		r := scriptRendition{row.Label, finite(row.BitRate), []scriptMetric{}, []scriptGate{}}
		for _, m := range row.Metrics {
			metric := scriptMetric{Key: m.Key}
			if len(m.Pooled) > 0 {
				metric.Pool, metric.Pooled = m.Pooled[0].Name, finite(m.Pooled[0].Value)
			}
			r.Metrics = append(r.Metrics, metric)
		}
		for _, g := range row.Gates {
			r.Gates = append(r.Gates, scriptGate{g.Rule, g.Metric, finite(g.Limit), g.Passed, g.Where.Start.Seconds(), g.Where.End.Seconds()})
		}
		data = append(data, r)
	}
	return data
}

func pack[From any, To int32 | float32 | float64](values []From, convert func(From) To) (template.HTML, error) {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	data, err := binary.Append(nil, binary.LittleEndian, converted)
	return template.HTML(base64.StdEncoding.EncodeToString(data)), err
}

func (r row) PackedFrames() (template.HTML, error) {
	return pack(r.Frames, func(n int) int32 { return int32(n) })
}

func (r row) PackedTimes() (template.HTML, error) { return pack(r.Times, time.Duration.Seconds) }

// PackedValues keeps seven digits, which is more than the page shows.
func (r row) PackedValues(metric int) (template.HTML, error) {
	return pack(r.Metrics[metric].Values, func(value float64) float32 { return float32(value) })
}
