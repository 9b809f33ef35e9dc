package report

import (
	"encoding/json"
	"math"
)

// FormatVersion is the version of what logs hold beyond libvmaf's keys.
const FormatVersion = 1

// Run is what logs hold beyond libvmaf's keys.
type Run struct {
	FormatVersion int      `json:"format_version" xml:"format_version,attr"`
	Complete      bool     `json:"complete" xml:"complete,attr"`
	Error         string   `json:"error,omitempty" xml:"error,attr,omitempty"`
	Part          string   `json:"part,omitempty" xml:"part,attr,omitempty"` // "K/N", of a shard
	Backend       string   `json:"backend" xml:"backend,attr"`
	Offset        int      `json:"offset" xml:"offset,attr"`
	Dropped       int      `json:"frames_dropped" xml:"frames_dropped,attr"`
	Repeated      int      `json:"frames_repeated" xml:"frames_repeated,attr"`
	Reference     Input    `json:"reference" xml:"reference"`
	Distorted     Input    `json:"distorted" xml:"distorted"`
	Pools         []Pool   `json:"pools,omitempty" xml:"pool"`
	Gates         []Gate   `json:"gates,omitempty" xml:"gate"`
	Notices       []Notice `json:"notices" xml:"notice"`
	// Shard is what merging needs.
	Shard any `json:"shard,omitempty" xml:"-"`
}

// Input is what became of one input.
type Input struct {
	Path     string `json:"path" xml:"path,attr"`
	Read     int    `json:"frames_read" xml:"frames_read,attr"`
	Paired   int    `json:"frames_paired" xml:"frames_paired,attr"`
	LeftOver int    `json:"frames_left_over" xml:"frames_left_over,attr"`
	BitRate  int64  `json:"bit_rate,omitempty" xml:"bit_rate,attr,omitempty"`
}

// Notice is a note or a warning.
type Notice struct {
	Kind string `json:"kind" xml:"kind,attr"`
	Text string `json:"text" xml:",chardata"`
}

// Pool is a pooled value.
type Pool struct {
	Name  string   `json:"name" xml:"name,attr"`
	Value Number   `json:"value" xml:"value,attr"`
	Where *Stretch `json:"where,omitempty" xml:"where"`
}

// Gate is how a gate went.
type Gate struct {
	Rule   string  `json:"rule" xml:"rule,attr"`
	Passed bool    `json:"passed" xml:"passed,attr"`
	Value  Number  `json:"value" xml:"value,attr"`
	Margin Number  `json:"margin" xml:"margin,attr"`
	Where  Stretch `json:"where" xml:"where"`
}

// Stretch is a place in the distorted video. Its times are in seconds.
type Stretch struct {
	First int     `json:"first_frame" xml:"first_frame,attr"`
	Last  int     `json:"last_frame" xml:"last_frame,attr"`
	Start float64 `json:"start" xml:"start,attr"`
	End   float64 `json:"end" xml:"end,attr"`
	Mean  Number  `json:"mean" xml:"mean,attr"`
}

// Number is null in JSON unless it is finite.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}
