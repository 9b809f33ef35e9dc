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
			picture := s.pick(ctx, references, s.moment.RefFrame)
			if picture == nil {
				continue
			}
			reference, shown = still.NewReference(picture), s.moment.RefFrame
		}
		if picture := s.pick(ctx, renditions[s.job], s.moment.Frame); picture != nil {
			s.moment.Study = reference.Study(picture, strings.HasPrefix(s.moment.Key, "cambi"))
		}
	}
}

// pick returns nil, and notes why, if the frame cannot be had.
func (s sitting) pick(ctx context.Context, from *picker, index int) *still.Still {
	picture, err := from.pick(ctx, index)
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
	color := p.terms.color
	color.RGB = false // it is read as YUV
	p.err = pairing.Pick(ctx, p.video.Video, p.next, []int{index}, func(_ int, f *frame.Frame) (err error) {
		picture, err = stillOf(f, p.terms.asYUV[p.side], color)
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

// stillOf copies a frame that a decoder has delivered for some reading.
func stillOf(f *frame.Frame, r reading, color frame.Color) (_ *still.Still, err error) {
	if r.inPipeline {
		if f, err = convert.Frame(f, r.conversion); err != nil {
			return nil, err
		}
		defer f.Release()
	}
	return still.New(f, color)
}
