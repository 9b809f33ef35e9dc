package run

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/convert"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/page"
	"github.com/vmaf-pipe/vmaf-pipe/report/still"
)

// sitting is a moment of a rendition that is yet to get its pictures.
type sitting struct {
	*job
	rendition *page.Rendition
	moment    *page.Moment
}

// illustrate gives some moments their pictures, or their renditions a note of why not. The jobs read the reference alike,
// so each of its frames is decoded once for all. Only one pair is in memory at a time.
func illustrate(ctx context.Context, sittings []sitting) {
	slices.SortStableFunc(sittings, func(a, b sitting) int { return cmp.Compare(a.moment.RefFrame, b.moment.RefFrame) })
	references, renditions := &picker{job: sittings[0].job, side: ref}, map[*job]*picker{}
	defer references.close()
	var reference *still.Reference
	shown := -1
	for _, s := range sittings {
		if renditions[s.job] == nil {
			renditions[s.job] = &picker{job: s.job, side: dis}
			defer renditions[s.job].close()
		}
		if s.call.Alone {
			reference = still.NewReference(nil)
		} else if s.moment.RefFrame != shown {
			picture := s.pick(ctx, references)
			if picture == nil {
				continue
			}
			reference, shown = still.NewReference(picture), s.moment.RefFrame
		}
		if picture := s.pick(ctx, renditions[s.job]); picture != nil {
			s.moment.Study = reference.Study(picture, strings.HasPrefix(s.moment.Key, "cambi"))
		}
	}
}

// pick returns the moment's frame of a picker's side. It returns nil, and notes why, if that cannot be had.
func (s sitting) pick(ctx context.Context, from *picker) (picture *still.Still) {
	var err error
	if s.holds()[from.side] {
		held, _ := s.ledger.shortlist.Of(s.moment.Pair)
		picture, err = s.stillOf(held[from.side], from.side)
	} else {
		picture, err = from.pick(ctx, [2]int{s.moment.RefFrame, s.moment.Frame}[from.side])
	}
	if err == nil {
		return picture
	}
	if note := report.Note("pictures of %s are missing: %v", fault.Name(s.sources[from.side].Title), err); !slices.Contains(s.rendition.Notices, note) {
		s.rendition.Notices = append(s.rendition.Notices, note)
	}
	return nil
}

// picker decodes some frames of one input again, since a frame's score is known only when the frame is gone.
type picker struct {
	*job
	side  int
	video *feeding // nil until the first frame is wanted
	next  int      // the frame that the video gives next
	err   error    // it is not tried again
}

// pick returns a frame as it was scored.
func (p *picker) pick(ctx context.Context, index int) (picture *still.Still, _ error) {
	if p.err == nil {
		p.err = p.approach(ctx, index)
	}
	if p.err != nil {
		return nil, p.err
	}
	p.err = pairing.Pick(ctx, p.video.Video, p.next, []int{index}, func(_ int, f *frame.Frame) (err error) {
		picture, err = p.stillOf(f, p.side)
		return err
	})
	p.next = index + 1
	return picture, p.err
}

// approach opens the video anew, unless reading on is as quick a way to a frame.
func (p *picker) approach(ctx context.Context, index int) error {
	if p.sources[p.side].tape != nil {
		return errReadOnce
	}
	video, err := p.sources[p.side].take(ctx, p.terms.asYUV[p.side])
	if err != nil {
		return err
	}
	landing, err := video.Seek(decode.Position{Frame: index})
	if err != nil || p.video != nil && landing.Frame <= p.next && p.next <= index {
		video.close()
		return err
	}
	p.close()
	p.video, p.next = video, landing.Frame
	return video.Start(decode.Settings{Threads: decoderThreads(p.call.Threads)})
}

func (p *picker) close() { p.video.close() }

// stillOf copies a frame that a side's decoder has delivered as YUV.
func (j *job) stillOf(f *frame.Frame, side int) (_ *still.Still, err error) {
	if r := j.terms.asYUV[side]; r.inPipeline {
		if f, err = convert.Frame(f, r.conversion); err != nil {
			return nil, err
		}
		defer f.Release()
	}
	color := j.terms.color
	color.RGB = false
	return still.New(f, color)
}

// holds reports, for each side, whether the page needs its worst frames to be kept as the run goes.
func (j *job) holds() (sides [2]bool) {
	for side, in := range j.sources {
		sides[side] = j.record.Paged && in.tape != nil && !in.saved && !j.terms.readings[side].conversion.KeepRGB && (side == dis || !j.call.Alone)
	}
	return sides
}

// review offers a pair to the shortlist. columns has the place in its row of each key.
func (l *leg) review(s pipeline.Scored, columns []int, fetch pipeline.Fetch) error {
	f := report.Frame{Index: l.outcome.First + s.Index, Time: s.Time, Values: make([]float64, len(columns))}
	for i, column := range columns {
		f.Values[i] = s.Row[column]
	}
	return l.ledger.shortlist.Offer(f, func() (pair [2]*frame.Frame, err error) {
		for side, held := range l.holds() {
			if held && err == nil {
				pair[side], err = fetch(side)
			}
		}
		return pair, err
	})
}
