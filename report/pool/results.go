package pool

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// Pooled is what libvmaf gives of one metric over all frames.
type Pooled struct {
	Min, Max, Mean, HarmonicMean float64
}

// Pool is one metric, pooled in one way.
type Pool struct {
	Value float64
	// Where is the place of a minimum, a maximum or a worst stretch, and else nil.
	Where *Stretch
}

// Gate is how a gate went.
type Gate struct {
	// Rule is the gate as it was written, and Metric the key in it.
	Rule, Metric string
	Passed       bool
	Value, Limit float64
	// Margin is the value's distance from the limit, negative on the wrong side.
	Margin float64
	// Where is the place of the value, if it has one, and else the worst second.
	Where Stretch
	// Text says all that in a sentence.
	Text string
}

// Stretch is some consecutive frames of the distorted video.
type Stretch struct {
	// First and Last are as Frame.DisIndex, and Start and End as Frame.Time.
	First, Last int
	Start, End  time.Duration
	// Mean is that of the metric over the stretch.
	Mean float64
}

// Flaw is a stretch that misses a gate or, where none is missed, one of the worst.
type Flaw struct {
	// Metric is the key of which Where has the mean. Rule is the gate that it misses, or "".
	Metric, Rule string
	// Cause is what fell most: "detail", "banding", "chroma" or "freeze". It is "" if the run's features do not tell.
	Cause string
	Where Stretch
}

func (f Flaw) String() string {
	text := fmt.Sprintf("%v: mean %s %.3f", f.Where, fault.Name(f.Metric), f.Where.Mean)
	if f.Rule != "" {
		text += ", misses " + fault.Name(f.Rule)
	}
	if f.Cause != "" {
		text += " (" + f.Cause + ")"
	}
	return text
}

func (s Stretch) String() string {
	if s.First == s.Last {
		return fmt.Sprintf("frame %d (%s)", s.First, Clock(s.Start))
	}
	return fmt.Sprintf("frames %d to %d (%s to %s)", s.First, s.Last, Clock(s.Start), Clock(s.End))
}

// Clock writes a time as --start and FFmpeg's -ss take it.
func Clock(t time.Duration) string {
	ms := t.Round(time.Millisecond).Milliseconds()
	return fmt.Sprintf("%d:%02d:%02d.%03d", ms/3600000, ms/60000%60, ms/1000%60, ms%1000)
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
