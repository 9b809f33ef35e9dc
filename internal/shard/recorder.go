package shard

import (
	"hash/crc32"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

const (
	// margin is how many pairs beyond its own a shard decodes, for motion and for the check of the pairing.
	margin = max(pairing.Margin, 2*extractors.Reach)
	// seamPairs is how many pairs two neighbours compare.
	seamPairs = 32
)

// Recorder fills in a Part as its pairs go by. Its indices count from the first pair that is fed.
type Recorder struct {
	Part
	// Expected is an estimate of Pairs.
	Expected int

	from  int
	check *pairing.Check
}

// NewRecorder starts a part of a run of about so many pairs. The last part takes whatever there is.
func NewRecorder(index, count, pairs, subsample int) *Recorder {
	p := Part{FormatVersion: FormatVersion, Index: index, Count: count, Subsample: subsample}
	if p.First, p.End = pairs*(index-1)/count, pairs*index/count; index == count {
		p.End = -1
	}
	return &Recorder{Part: p, Expected: pairs*index/count - p.First}
}

// Needs returns the values of pairing.Config's From and Until that the part needs. Wider ones do no harm.
func (r *Recorder) Needs() (from, until int) {
	if r.End >= 0 {
		until = r.End + margin
	}
	return max(r.First-margin, 0), until
}

func (r *Recorder) owns(index int) bool {
	return r.from+index >= r.First && (r.End < 0 || r.from+index < r.End)
}

// Sampled reports whether a pair is the part's to score.
func (r *Recorder) Sampled(index int) bool { return r.owns(index) && (r.from+index)%r.Subsample == 0 }

// Watch starts an attempt at the run, which is fed from a pair on.
func (r *Recorder) Watch(p *plan.Plan, check *pairing.Check, from int) {
	r.from, r.check, r.Pairs, r.Seams, r.Summands = from, check, 0, [2]uint32{}, nil
	check.Judges = r.owns
	check.Watch = func(index int, thumbnails []byte) {
		for i, seam := range []int{r.First, r.End} {
			if after := from + index - seam; seam >= 0 && after >= 0 && after < seamPairs {
				r.Seams[i] = crc32.Update(r.Seams[i], crc32.IEEETable, thumbnails)
			}
		}
	}
	var places []int
	r.Aggregating, places = p.Aggregating()
	p.Watch = func(index int, row []float64) {
		if !r.owns(index) {
			return
		}
		r.Pairs++
		for _, place := range places {
			r.Summands = report.Pack(r.Summands, row[place:place+1])
		}
	}
}

// Logged takes the frames that go into the log.
func (r *Recorder) Logged(frames []report.Frame) {
	for _, f := range frames {
		r.Checksum = addToChecksum(r.Checksum, f)
	}
}

// Finish returns the part, once the check has given its verdict.
func (r *Recorder) Finish() Part {
	if r.check != nil {
		r.Sightings = r.check.Record
	}
	return r.Part
}
