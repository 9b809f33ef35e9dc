package run

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// attempt runs tasks of one way, which share a decoding of the reference. It returns a result for each.
func attempt(ctx context.Context, tasks []task) []result {
	results, first := make([]result, len(tasks)), tasks[0]
	reference, refErr := first.sources[ref].take(ctx, first.reference)
	var legs []*leg
	for i, t := range tasks {
		distorted, err := reference, refErr
		if refErr == nil && !t.call.Alone {
			distorted, err = t.sources[dis].take(ctx, t.terms.readings[dis])
		}
		if results[i].err = err; err == nil {
			legs = append(legs, &leg{task: t, result: &results[i], videos: [2]*feeding{reference, distorted}})
		}
	}
	if len(legs) > 0 {
		if err := runLegs(ctx, legs); err != nil {
			for _, l := range legs {
				l.err = err
			}
		}
	}
	for _, l := range legs {
		l.ledger.bitRates = [2]int64{reference.BitRate(), l.videos[dis].BitRate()}
		l.ledger.segments = l.videos[dis].Segments()
		if !l.call.Alone {
			l.sources[dis].putBack(l.videos[dis])
		}
	}
	first.sources[ref].putBack(reference)
	return results
}

// putBack keeps a pipe that is to be read on, and closes any other video. It accepts nil.
func (s *source) putBack(f *feeding) {
	if f != nil && f.resumed {
		f.resumed, s.waiting = false, f
	} else {
		f.close()
	}
}

// runLegs returns what fails them all before they start.
func runLegs(ctx context.Context, legs []*leg) error {
	w, err := workloadOf(legs)
	if err != nil {
		return err
	}
	d, err := chooseDecoders(w)
	if err != nil {
		return err
	}
	explainSoftware(legs, d)
	feeds, runs := make([]pairing.Config, len(legs)), make([]pipeline.Config, len(legs))
	for i, l := range legs {
		feeds[i] = l.feed(d.lanes != nil)
		if runs[i], err = l.pipeline(feeds[i], len(legs)); err != nil {
			return err
		}
		defer func() { l.err = errors.Join(l.err, runs[i].Plan.Close()) }()
	}
	// The distorted video is decoded whole, since a viewer would see damage to its chroma.
	lumaOnly := !legs[0].call.Alone && !slices.ContainsFunc(runs, func(c pipeline.Config) bool { return c.ReadsChroma(ref) })
	for _, lane := range d.all() {
		lane.Decoders[ref].LumaOnly = lumaOnly
	}
	// A pipe could not go back if a seek turned out wrong.
	if !legs[0].unsought && !slices.ContainsFunc(legs, (*leg).hasPipe) {
		if err := pairing.Seek(feeds); err != nil {
			return err
		}
	}
	var errs []error
	if d.lanes != nil {
		errs = runInPieces(ctx, legs, runs, feeds, d.lanes)
	} else {
		errs = runSerially(ctx, runs, feeds, d.serial)
	}
	for i, l := range legs {
		l.err = l.conclude(errs[i])
	}
	return nil
}

func (l *leg) hasPipe() bool { return l.sources[ref].tape != nil || l.sources[dis].tape != nil }

func videosOf(legs []*leg) []*feeding {
	videos := []*feeding{legs[0].videos[ref]}
	for _, l := range legs {
		videos = append(videos, l.videos[dis])
	}
	return videos
}

func workloadOf(legs []*leg) (w workload, err error) {
	first := legs[0]
	w = workload{Hardware: first.call.Hardware, videos: streamsOf(videosOf(legs)), serial: first.serial || first.call.Alone}
	for _, l := range legs {
		pairs, format := float64(l.expectedPairs()/len(l.terms.excerpts)), w.videos[ref].Format
		if l.facts.pairs == 0 && pairs == 0 {
			pairs = math.Inf(1)
		}
		w.pixels = max(w.pixels, pairs*float64(format.Width*format.Height))
		w.serial = w.serial || l.ledger.shortlist != nil || l.terms.rule.Method == pairing.ByPicture && !l.mayGuess()
		w.passes = w.passes || l.needed() > 0 || l.terms.excerpts[l.excerpt].Start != pairing.Position{}
	}
	if err = w.use(first.machine); w.card.CUDA != nil {
		attempts := first.machine.attempts.Add(1)
		// A session's first attempt is usually its only one. Decoders that close while others still work do not delay the exit.
		w.card.Last = attempts == 1 && len(first.terms.excerpts) == 1
	}
	return w, err
}

// explainSoftware posts why the card does not decode a video, now or when its decoder finds that out.
func explainSoftware(legs []*leg, d decoding) {
	for place, video := range videosOf(legs) {
		concerned := legs
		if place > 0 {
			concerned = legs[place-1 : place]
		}
		tell := func(reason string) {
			for _, l := range concerned {
				l.record.Post(report.Note("%s: decoding in software, because %s", fault.Name(video.Name), reason))
			}
		}
		if d.whyNotCard[place] != "" {
			tell(d.whyNotCard[place])
		}
		for _, lane := range d.all() {
			lane.Decoders[place].Software = tell
		}
	}
}

func runInPieces(ctx context.Context, legs []*leg, runs []pipeline.Config, feeds []pairing.Config, lanes []pairing.Lane) []error {
	pieces := pairing.NewParallel(feeds, lanes, hostMemory(len(legs))+packetMemory)
	defer pieces.Close()
	errs := pipeline.RunTogether(ctx, runs, pieces.Feed)
	if !slices.ContainsFunc(errs, func(err error) bool { return errors.Is(err, decode.ErrSerial) }) {
		return errs
	}
	pasts, err := pieces.Resume()
	if err != nil {
		return slices.Repeat([]error{err}, len(errs))
	}
	for place, video := range videosOf(legs) {
		video.past, video.resumed = pasts[place], pasts[place] != nil
	}
	return errs
}

func runSerially(ctx context.Context, runs []pipeline.Config, feeds []pairing.Config, lane pairing.Lane) []error {
	start := func(video *decode.Video, place int) error {
		if err := video.Start(lane.Decoders[place]); err != nil {
			return fault.InFile(video.Name, err)
		}
		return nil
	}
	reference, errs := feeds[0].Videos[ref], make([]error, len(runs))
	alone := reference == feeds[0].Videos[dis]
	refErr := start(reference, 0)
	if refErr == nil && (len(runs) > 1 || alone) {
		taps, wait := pairing.Tee(reference, feeds[0].Past[ref].Frames, max(len(runs), 2))
		defer wait()
		for i := range feeds {
			feeds[i].Taps[ref] = taps[i]
		}
		if alone {
			feeds[0].Taps[dis] = taps[1]
		}
	}
	var running sync.WaitGroup
	for i, c := range feeds {
		running.Go(func() {
			defer c.Leave() // so that its pipe is emptied for the others' sake
			if errs[i] = refErr; refErr == nil && !alone {
				errs[i] = start(c.Videos[dis], 1+i)
			}
			if errs[i] == nil {
				errs[i] = pipeline.Run(ctx, runs[i], pairing.Serial(c))
			}
		})
	}
	running.Wait()
	return errs
}

// feed describes the leg's pairs. inPieces says that pairing.Parallel will make them.
func (l *leg) feed(inPieces bool) pairing.Config {
	c := pairing.Config{
		Rule: l.terms.rule, Excerpt: l.terms.excerpts[l.excerpt], From: l.needed(), Anchor: l.task.anchor, Needed: l.needed, Yields: l.yields,
		Views:  [2]frame.View{l.terms.readings[ref].forPipeline().View, l.terms.readings[dis].forPipeline().View},
		Device: l.machine.Device, CPU: l.call.CPU, Outcome: &l.outcome,
	}
	for side, video := range l.videos {
		c.Videos[side], c.Past[side] = video.Video, *cmp.Or(video.past, &pairing.Past{})
	}
	if l.ledger.shard != nil {
		_, c.Until = l.ledger.shard.Needs()
	}
	if c.Method == pairing.ByPicture && inPieces {
		c.Anchor = cmp.Or(c.Anchor, &pairing.Anchor{Frames: c.WithOffset(*c.Found).Skip, Slips: pairing.Slips{Offset: *c.Found}})
		l.verifier, l.result.anchor = pairing.NewVerifier(c), c.Anchor
		c.Method = pairing.ByIndex
	}
	return c
}
