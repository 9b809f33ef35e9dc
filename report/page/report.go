// Package page writes a run's report as one HTML page that needs no other file and no network.
package page

import (
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
	"github.com/vmaf-pipe/vmaf-pipe/report/still"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
)

// Report is all that the page shows. Every string is shown as text, and any number may be NaN or infinite.
type Report struct {
	// Reference is its file's name.
	Reference string
	// Facts describe the run, in their order: the reference's format, the models, the back end, the version.
	Facts []Fact
	// The page opens with the first metric of the first of these that has any.
	Renditions []Rendition
	// Table has a row for each rendition, or none. The rate-quality chart shows it, with the Limits of the gates.
	Table  table.Table
	Limits []pool.Limit
}

// Fact is a line of a description, such as {"Back end", "cuda"}.
type Fact struct{ Name, Value string }

// Rendition is one distorted video.
type Rendition struct {
	// Name is its file's. Description is a few words, such as "1280x720 h264".
	Name, Description string
	// BitRate is in bits a second; 0 if unknown.
	BitRate float64
	// Complete is false if the scores cover only a part of it. Error then says why.
	Complete bool
	Error    string

	// Frames and Times have the number and the time of each scored frame, in rising order. They may be empty.
	Frames  []int
	Times   []time.Duration
	Metrics []Metric

	Gates   []Gate
	Moments []Moment
	// Transfer is the transfer function of the moments' frames. The page says so if it is one of HDR.
	Transfer string
	Notices  []report.Notice
}

// Gate is how a gate went.
type Gate struct {
	pool.Gate
	// Missed counts the frames that miss a gate that has failed, and Flaws has their stretches in the order of time.
	Missed int
	Flaws  []pool.Flaw
}

// Metric is the scores of one key.
type Metric struct {
	Key string
	// Values has one for each of the rendition's frames.
	Values []float64
	// Pooled are shown in their order. Renditions are compared by the first, which should be the mean.
	Pooled []Pooled
}

// Pooled is a value over all frames, such as {"p5", 81.2}.
type Pooled struct {
	Name  string
	Value float64
}

// Moment is one of the worst frames.
type Moment struct {
	// Frame is its number in the distorted video, RefFrame its partner's, and Pair the index of the two.
	Frame, RefFrame, Pair int
	Time                  time.Duration
	Key                   string
	Value                 float64
	// Rules are the failed gates in whose stretches it lies.
	Rules []string
	// Study is nil if there are no pictures. A picture that several moments have is stored once.
	Study *still.Study
}
