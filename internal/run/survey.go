package run

import (
	"cmp"
	"context"
	"image"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
	looking "github.com/vmaf-pipe/vmaf-pipe/internal/survey"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// facts is all that Negotiate knows of one rendition and its reference.
type facts struct {
	names [2]string
	// infos describe the videos after the filters that were found.
	infos [2]decode.Info
	// skips count the frames that the inputs' Skip and a given offset leave out. skipped says that the user chose to skip some.
	skips   [2]int
	skipped bool
	offset  int // as given, in frames
	sizes   [2]int64
	looking.Findings
	cropsGiven bool // by the inputs, and not found
	// pairs estimates their number; 0 if it is unknown. It is counted if a shard or samples need it.
	pairs        int
	fingerprints [2]string // for a shard
}

// surveyed is the facts, or why a rendition cannot be scored.
type surveyed struct {
	facts
	err error
}

// survey finds out what takes a reading of its own.
func survey(ctx context.Context, p *prepared, inputs *sources) []surveyed {
	all, reference := make([]surveyed, len(inputs.renditions)), inputs.reference.shown(ctx)
	var surveying errgroup.Group
	surveying.SetLimit(max(p.Threads/2, 1))
	for i, rendition := range inputs.renditions {
		surveying.Go(func() error {
			if all[i].err = cmp.Or(inputs.reference.err, rendition.err); all[i].err == nil {
				s := surveyor{&p.Call, [2]*source{inputs.reference, rendition}, [2]looking.Video{reference, rendition.shown(ctx)}}
				all[i].facts, all[i].err = s.run(ctx)
			}
			if all[i].err != nil {
				inputs.release(i)
			}
			return nil
		})
	}
	_ = surveying.Wait()
	return all
}

// shownInfo describes a video's pictures as a player shows them.
func shownInfo(info decode.Info) decode.Info {
	if info.Format = info.View.Of(info.Format); info.View.Transpose && info.PixelAspect > 0 {
		info.PixelAspect = 1 / info.PixelAspect
	}
	return info
}

func (s *source) shown(ctx context.Context) looking.Video {
	video := looking.Video{Name: s.Title, Info: shownInfo(s.info), Spec: s.spec(""), Pipe: s.tape != nil}
	if s.waiting != nil && s.info.View == (frame.View{}) { // it leaves its view to the pipeline
		video.Opened, _ = s.waiting.Source.(decode.Peeker)
	}
	return video.Ready(ctx)
}

type surveyor struct {
	*Call
	sources [2]*source
	videos  [2]looking.Video
}

func (s *surveyor) run(ctx context.Context) (f facts, err error) {
	for side, in := range s.sources {
		f.names[side], f.infos[side], f.skips[side] = in.Title, in.info, in.Skip+in.start
		if stat, err := osfile.Stat(in.Name); err == nil && in.tape == nil {
			f.sizes[side] = stat.Size()
		}
		if f.skipped = f.skipped || in.Skip > 0; s.isShard() {
			if f.fingerprints[side], err = decode.Fingerprint(ctx, in.Name); err != nil {
				return f, fault.InFile(in.Title, err)
			}
		}
	}
	if f.offset, err = s.givenOffset(ctx); err != nil {
		return f, err
	}
	f.skips = ruleOf(s.Call, f).WithOffset(f.offset).Skip
	subject := looking.Subject{Videos: s.videos, Rule: ruleOf(s.Call, f), CPU: s.CPU, Threads: decoderThreads(s.Threads)}
	if f.Findings, err = looking.Look(ctx, subject, s.AsStored || s.Alone); err != nil {
		return f, err
	}
	for side, in := range s.sources {
		if shown := s.videos[side].Info.Format; !in.Crop.In(image.Rect(0, 0, shown.Width, shown.Height)) {
			return f, fault.Input("%s: the crop %v reaches outside its pictures of %dx%d", fault.Name(in.Title), in.Crop, shown.Width, shown.Height)
		} else if !in.Crop.Empty() {
			f.Crops[side], f.cropsGiven = in.Crop, true
		}
	}
	for side, filter := range f.Filters {
		if filter != "" {
			if f, err = s.afterFilter(ctx, f, side); err != nil {
				return f, err
			}
		}
	}
	if f.pairs = estimatePairs(ruleOf(s.Call, f), f.infos); f.pairs == 0 && (s.isShard() || s.Samples > 0) {
		if f.pairs, err = s.countPairs(ctx, f); err != nil {
			return f, err
		}
	}
	return f, s.checkEnds(ctx, f)
}

func decoderThreads(threads int) int { return min(threads, 16) }

// aside opens one of the videos once more, for use. Errors name it.
func (s *surveyor) aside(ctx context.Context, side int, filter string, use func(*decode.Video) error) error {
	video, err := decode.Open(ctx, s.sources[side].spec(filter))
	if err != nil {
		return err
	}
	defer video.Close()
	return use(video)
}

// givenOffset turns an offset into frames of the reference.
func (s *surveyor) givenOffset(ctx context.Context) (offset int, err error) {
	if s.Offset == nil || s.Offset.Time == 0 {
		return cmp.Or(s.Offset, &pairing.Position{}).Frames, nil
	}
	reference := s.sources[ref]
	if reference.info.Rate == 0 {
		return 0, fault.Input("%s states no frame rate, so --offset needs a number of frames", fault.Name(reference.Title))
	} else if s.Offset.Time < 0 || reference.tape != nil {
		return int(math.Round(s.Offset.Time.Seconds() * reference.info.Rate)), nil
	}
	err = s.aside(ctx, ref, "", func(video *decode.Video) (err error) {
		offset, _, err = pairing.Locate(video, *s.Offset, decoderThreads(s.Threads))
		return err
	})
	return offset, err
}

// afterFilter returns the facts of a video that is deinterlaced, and so may have another rate.
func (s *surveyor) afterFilter(ctx context.Context, f facts, side int) (facts, error) {
	err := s.aside(ctx, side, f.Filters[side], func(video *decode.Video) error {
		before, after := f.infos[side], video.Info()
		scale := cmp.Or(pairing.FrameRatio([2]float64{after.Rate, before.Rate}), 1)
		scaled := func(frames int) int { return int(math.Round(float64(frames) * scale)) }
		after.Frames, after.Color = scaled(before.Frames), after.Color.Or(s.Color)
		if f.infos[side], f.skips[side] = after, scaled(f.skips[side]); side == ref && f.Offset != nil {
			f.Offset = new(scaled(*f.Offset))
		}
		return nil
	})
	return f, err
}

// countPairs decodes the distorted video. Damage is left for the part that has it.
func (s *surveyor) countPairs(ctx context.Context, f facts) (frames int, err error) {
	err = s.aside(ctx, dis, f.Filters[dis], func(video *decode.Video) (err error) {
		frames, _, err = pairing.Locate(video, pairing.Position{Frames: math.MaxInt32}, decoderThreads(s.Threads))
		return err
	})
	return max(frames-f.skips[dis], 0), cmp.Or(context.Cause(ctx), err)
}

// checkEnds compares the videos' lengths for a run of excerpts, which may never see their ends.
// A distorted video with an offset may be an excerpt itself.
func (s *surveyor) checkEnds(ctx context.Context, f facts) error {
	rule := ruleOf(s.Call, f)
	if s.Excerpt.Length == (pairing.Position{}) || s.Shortest || s.Alone || s.AutoOffset || f.offset != 0 || s.sources[ref].excerpted ||
		s.sources[ref].tape != nil || s.sources[dis].tape != nil || rule.StatedAlike(f.infos) {
		return nil
	}
	return s.aside(ctx, ref, f.Filters[ref], func(reference *decode.Video) error {
		return s.aside(ctx, dis, f.Filters[dis], func(distorted *decode.Video) error {
			c := pairing.Config{Rule: rule, Videos: [2]*decode.Video{reference, distorted}, CPU: s.CPU}
			return pairing.CheckEnds(ctx, c, f.pairs, decoderThreads(s.Threads))
		})
	})
}
