package vmafpipe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/shard"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// job is the scoring of one rendition. The fields of Rendition and output hide the ladder's of the same names.
type job struct {
	*ladder
	Rendition
	output
	err error

	videos [2]*decode.Video
	start  *int            // what survey found of the offset
	shard  *shard.Recorder // nil for a whole run

	// These are for the pictures of the page.
	conversions [2]frame.Conversion
	color       frame.Color
	fellBack    bool // from decoding in pieces

	// These are of the latest attempt.
	plan     *plan.Plan
	check    *pairing.Check
	from     int // the first pair that is fed
	outcome  pairing.Outcome
	bitRates [2]int64
}

func (j *job) pair() [2]*Input { return [2]*Input{&j.Reference, &j.Distorted} }

func (j *job) names() [2]string { return [2]string{j.Reference.Path, j.Distorted.Path} }

// bind sets an attempt up, whose feed starts at a pair. The reference has been converted.
func (j *job) bind(from int) error {
	if err := j.convert(); err != nil {
		return err
	}
	format := j.format()
	j.conversions, j.color = [2]frame.Conversion{j.conversion(pairing.Ref), j.conversion(pairing.Dis)}, j.shownColor()
	j.warnOfInputs(format)
	p, err := j.request.Bind(extractors.Setting{
		Format: format, Encode: j.videos[pairing.Dis].Original.Format, PoolOnHost: j.CAMBIResidual == "host",
		CPU: j.instructionSets(),
	})
	if unfit := (*extractors.UnfitError)(nil); errors.As(err, &unfit) {
		return fault.InFile(j.Reference.Path, err)
	} else if err != nil {
		return err
	}
	for _, video := range j.videos {
		if info := video.Info(); info.Decoder == decode.Native && info.Format.BitDepth > 8 {
			p.CheckRange(j.names())
			break
		}
	}
	j.plan, j.check, j.from, j.outcome = p, &pairing.Check{}, from, pairing.Outcome{}
	if p.Add(j.check.Extractor(p.Format, j.instructionSets())); j.shard != nil {
		j.shard.Watch(p, j.check, from)
	}
	if j.tally != nil {
		return nil // a second attempt only brings a new plan
	}
	if err := j.announce(); err != nil {
		return errors.Join(err, p.Close())
	}
	return nil
}

func (j *job) announce() error {
	info := Info{
		Format: j.plan.Format, Keys: j.plan.Keys, ExpectedFrames: j.expectedFrames(),
		Backend: j.backend.Name, Device: j.backend.DeviceName, Shard: j.Shard,
	}
	for side, to := range []*InputInfo{&info.Reference, &info.Distorted} {
		original := j.videos[side].Original
		*to = InputInfo{j.names()[side], original.Format, original.Rate, original.Codec, original.Decoder}
	}
	if j.backend.Device != nil {
		info.OnCPU = j.plan.WithoutKernel()
	}
	for _, m := range j.request.Models {
		info.Models = append(info.Models, Model{m.Name, m.Source})
	}
	header := report.Header{Exact: j.shard != nil}
	if len(j.jobs) > 1 {
		header.Rendition = j.Distorted.Path
	}
	if j.shard != nil {
		j.describePart(info)
	}
	j.emitting.Lock()
	defer j.emitting.Unlock()
	err := j.begin(info, header, j.rules)
	if err == nil && j.OnStart != nil {
		j.OnStart(info)
	}
	return err
}

// pipeline describes the job's run, as one of so many.
func (j *job) pipeline(runs int) pipeline.Config {
	c := pipeline.Config{
		Plan: j.plan, Device: j.backend.Device, Batch: j.Batch, Subsample: j.Subsample, Emit: j.emit,
		// Twice its share of the cores lets a run use those that the others leave.
		Threads: min(j.Threads, (2*j.Threads+runs-1)/runs),
	}
	if j.shard != nil {
		c.Sampled = j.shard.Sampled
	}
	return c
}

func (j *job) emit(batch []pipeline.Scored) error {
	width := len(j.plan.Columns)
	frames, values := make([]report.Frame, 0, len(batch)), make([]float64, 0, len(batch)*width)
	for _, s := range batch {
		if j.from+s.Index < j.next {
			continue
		}
		for _, column := range j.plan.Columns {
			values = append(values, s.Row[column])
		}
		frames = append(frames, report.Frame{
			Index: j.from + s.Index, RefIndex: s.RefIndex, DisIndex: s.DisIndex, Time: s.Time, Values: values[len(values)-width : len(values) : len(values)],
		})
	}
	if j.shard != nil {
		j.shard.Logged(frames)
	}
	j.emitting.Lock()
	defer j.emitting.Unlock()
	return j.write(frames)
}

// conclude judges an attempt that ended with err.
func (j *job) conclude(err error) error {
	for side, video := range j.videos {
		j.bitRates[side] = video.BitRate()
	}
	if o := &j.outcome; err == nil {
		if j.AutoOffset && (j.shard == nil || j.shard.End < 0) {
			j.notify("note", "--offset auto found the offset %d, %d dropped frames and %d repeated ones", o.Offset, o.Dropped, o.Repeated)
		}
		verdict, terms := j.check.Verdict(), j.terms()
		if j.shard != nil {
			verdict = j.partVerdict(verdict, terms)
		}
		// A shift explains unequal lengths, and damage explains both.
		err = cmp.Or(o.Damage, j.judge(verdict, terms), o.Lengths)
	} else if errors.Is(err, gpu.ErrOutOfMemory) {
		err = fmt.Errorf("%w; a smaller --batch, --hwaccel none or --backend cpu needs less", err)
	}
	return errors.Join(err, j.plan.Close())
}

func (j *job) terms() pairing.Terms {
	c := j.pairing()
	uncompressed := j.videos[pairing.Ref].Original.Decoder == decode.Native && j.videos[pairing.Dis].Original.Decoder == decode.Native
	return pairing.Terms{
		Ratio: c.Ratio, Skip: c.Skip[pairing.Dis], Offset: j.offset(), Tracked: j.AutoOffset,
		Chosen: uncompressed || j.AutoOffset || j.Offset != nil || j.Pair != "auto" || j.Reference.Skip+j.Distorted.Skip > 0,
	}
}

// finish closes the job's logs. A job that scored nothing leaves earlier ones as they
// were, unless it is an empty shard, or was stopped and must say so.
func (j *job) finish(ctx context.Context) (*Summary, error) {
	if j.scored == 0 && j.err != nil && ctx.Err() == nil {
		return nil, j.err
	}
	e := ending{elapsed: time.Since(j.started), Run: report.Run{
		Offset: j.offset() + j.outcome.Offset, Dropped: j.outcome.Dropped, Repeated: j.outcome.Repeated,
	}}
	for side, to := range []*report.Input{&e.Reference, &e.Distorted} {
		c := j.outcome.Counts[side]
		*to = report.Input{Path: j.names()[side], Read: c.Read, Paired: c.Paired, LeftOver: c.LeftOver, BitRate: j.bitRates[side]}
	}
	switch {
	case j.tally == nil:
	case j.shard != nil:
		e.part = new(j.shard.Finish())
		e.aggregates, _ = shard.Aggregates(*e.part) // it was made here
	default:
		e.aggregates = j.plan.Aggregates()
	}
	return j.end(e, j.err)
}
