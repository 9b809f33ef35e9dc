package run

import (
	"cmp"
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// A session is opened ahead for each long GOP that the videos have at least, up to mostWarm.
const longGOP, mostWarm = 250, 4

// warmer returns a function that starts to open the reference's first sessions on the card. They open in turn, and
// the driver would otherwise idle during the survey and the reading of the first stretches. It may run beside the survey.
func (p *prepared) warmer(inputs *sources) func(*machine) {
	// A batch has sessions left from earlier pairs, and the length of an excerpt is not known yet.
	early := p.memory == nil && !p.isShard() && p.Excerpt.Length == pairing.Position{}
	videos, frames := []*feeding{inputs.reference.waiting}, cmp.Or(p.Limit, math.MaxInt)
	for _, in := range inputs.renditions {
		videos = append(videos, in.waiting)
	}
	for _, video := range videos {
		if early = early && video != nil; early {
			frames = min(frames, cmp.Or(video.Info().Frames, frames))
		}
	}
	if !early {
		return func(*machine) {}
	}
	w := workload{Hardware: p.Hardware, videos: streamsOf(videos), serial: p.Alone}
	w.pixels = float64(frames) * w.videos[ref].pixels()
	reference, ok := videos[ref].Source.(decode.Warmer)
	return func(m *machine) {
		// The attempt meets any error again.
		if ok && m.attempts.Load() == 0 && w.use(m) == nil {
			reference.Warm(w.card, w.warmSessions(frames))
		}
	}
}

// warmSessions is how many of the reference's sessions a video of so many frames is sure to use.
func (w workload) warmSessions(frames int) (sessions int) {
	d, err := chooseDecoders(w)
	if err != nil {
		return 0
	} else if d.lanes == nil {
		d.lanes = d.all()
	}
	for _, lane := range d.lanes[:min(len(d.lanes), max(frames/longGOP, 1), mostWarm)] {
		if lane.Decoders[ref].CUDA != nil {
			sessions++
		}
	}
	return sessions
}
