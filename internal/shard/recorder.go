package shard

import (
	"hash/crc32"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

const (
	// margin is how many pairs beyond its own a shard decodes, for motion and for the check of the pairing.
	margin = max(pairing.Margin, 2*extractors.Reach)
	// seamPairs is how many pairs two neighbours compare.
	seamPairs = 32
)

// Recorder fills in a Part as its pairs go by.
type Recorder struct {
	Part
	// Expected is an estimate of Pairs.
	Expected int
}

// NewRecorder starts a part of a run of about so many pairs. The last part takes whatever there is.
func NewRecorder(s report.Shard, pairs, subsample int, aggregating []string) *Recorder {
	p := Part{FormatVersion: FormatVersion, Index: s.Index, Count: s.Count, Subsample: subsample, Aggregating: aggregating}
	if p.First, p.End = pairs*(s.Index-1)/s.Count, pairs*s.Index/s.Count; s.Index == s.Count {
		p.End = -1
	}
	return &Recorder{Part: p, Expected: pairs*s.Index/s.Count - p.First}
}

// Needs returns the values of pairing.Config's From and Until that the part needs.
func (r *Recorder) Needs() (from, until int) {
	if r.End >= 0 {
		until = r.End + margin
	}
	return max(r.First-margin, 0), until
}

// Owns reports whether a pair is the part's.
func (r *Recorder) Owns(pair int) bool { return pair >= r.First && (r.End < 0 || pair < r.End) }

// Enter takes each pair that the part needs, in order.
func (r *Recorder) Enter(pair int, thumbnails *[2]thumbnail.Thumbnail, summands []float64) {
	for i, seam := range []int{r.First, r.End} {
		if after := pair - seam; seam >= 0 && after >= 0 && after < seamPairs {
			r.Seams[i] = crc32.Update(r.Seams[i], crc32.IEEETable, frame.BytesOf(thumbnails[:]))
		}
	}
	if r.Owns(pair) {
		r.Pairs, r.Summands = r.Pairs+1, report.Pack(r.Summands, summands)
	}
}

// Logged takes the frames that go into the log.
func (r *Recorder) Logged(frames []report.Frame) {
	for _, f := range frames {
		r.Checksum = addToChecksum(r.Checksum, f)
	}
}

// Finish takes the record of the pairing's check, and returns the value of report.Ending.Part.
func (r *Recorder) Finish(sightings []byte) func(precision int) any {
	r.Sightings = sightings
	r.RecordChecksum = new(r.recordChecksum())
	return func(precision int) any {
		part := r.Part
		part.Precision = precision
		return &part
	}
}
