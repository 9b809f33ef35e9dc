package pairing

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
)

const (
	// shiftReach is the largest shift, in pairs, that the check can name.
	shiftReach = 48
	// shiftRun is how many frames must point to a shift, with none against it.
	shiftRun = 8

	// motionLag is over how many pairs the two videos' motion is compared.
	motionLag = 4

	// Margin is how many pairs the check must see to either side of one that it judges.
	Margin = shiftReach
)

// Thumbnails returns an extractor that shows each pair's thumbnails to see, in order. Its features are their bytes.
func Thumbnails(f frame.Format, sets cpu.Set, see func(*[2]thumbnail.Thumbnail)) *extractors.Extractor {
	return &extractors.Extractor{
		Features: make([]extractors.Feature, kernels.SizeOf[[2]thumbnail.Thumbnail]()/8),
		Passes:   []kernels.Pass{thumbnail.NewPass(f, true, sets)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			pair := frame.As[thumbnail.Thumbnail](frame.BytesOf(values))
			pair[Ref].Set(results[0], Ref, f)
			pair[Dis].Set(results[0], Dis, f)
		}),
		Temporal: func(index int, at extractors.Neighbours) {
			see(kernels.Result[[2]thumbnail.Thumbnail](frame.BytesOf(at(index))))
		},
	}
}

// Check watches consecutive pairs go by, and judges from their thumbnails whether they belong together.
// It counts them from the first that it is given.
type Check struct {
	// Judges, if not nil, chooses some consecutive pairs. Their sightings are then kept in Record.
	Judges func(pair int) bool
	Record []byte
	Evidence

	recent     [2*shiftReach + 2 + tailFrames][2]thumbnail.Thumbnail
	seen, tail int // pairs, and the reference frames after the last
	buffer     [hintedSize]byte
}

// Add takes the next pair.
func (c *Check) Add(pair *[2]thumbnail.Thumbnail) {
	c.recent[c.seen%len(c.recent)] = *pair
	if c.seen++; c.seen > shiftReach {
		c.judge(c.seen - 1 - shiftReach)
	}
}

// End judges the last pairs. tail is Outcome.Tail.
func (c *Check) End(tail []thumbnail.Thumbnail) {
	for _, picture := range tail {
		*c.at(Ref, c.seen+c.tail) = picture
		c.tail++
	}
	for pair := max(c.seen-shiftReach, 0); pair < c.seen; pair++ {
		c.judge(pair)
	}
}

func (c *Check) at(side, pair int) *thumbnail.Thumbnail { return &c.recent[pair%len(c.recent)][side] }

func (c *Check) judge(pair int) {
	if c.Judges != nil && !c.Judges(pair) {
		return
	}
	s := c.sight(pair)
	if c.add(s); c.Judges != nil {
		c.Record = append(c.Record, s...)
	}
}

// contrast is the variance of a picture.
func contrast(picture *thumbnail.Thumbnail) float64 { return distance(picture, &thumbnail.Thumbnail{}) }

// change is how far a video's picture has moved over some pairs. The first is all new.
func (c *Check) change(side, pair, lag int) float64 {
	if pair < lag {
		return math.Inf(1)
	}
	return distance(c.at(side, pair), c.at(side, pair-lag))
}

// sight compares a distorted frame with the references around its partner.
func (c *Check) sight(pair int) sighting {
	clear(c.buffer[:])
	s, ref, dis := sighting(c.buffer[:]), c.at(Ref, pair), c.at(Dis, pair)
	to := func(shift int) float64 {
		if pair+shift < 0 || pair+shift >= c.seen+c.tail {
			return math.Inf(1)
		}
		return distance(dis, c.at(Ref, pair+shift))
	}
	own, moved := to(0), c.change(Dis, pair, 1)
	s.set(differs, *dis != *ref)
	// An encode that is blank or stands still is bad, but shows no other video.
	s.set(idle, contrast(dis) < nearDistance || moved < max(8*noiseFloor, own/1000))
	s.set(frozen, pair > 0 && c.change(Ref, pair, 1) > max(16*moved, 2*samePicture))

	// The usual case: the partner is like the frame, and clearly more so than its neighbours.
	s.set(confirmed, min(to(-1), to(1)) > clearlyNearer*own && own < (contrast(ref)+contrast(dis))/100)
	// Only the first shift is named, and whoever adds up more sightings than these finds one no later.
	if s[0]&confirmed != 0 || own < 2*noiseFloor || c.shift != nil {
		return s[:1]
	}

	var distances [shifts]float64
	nearest := shiftReach
	for i := range distances {
		distances[i] = to(i - shiftReach)
	}
	for i, e := range distances {
		if e < distances[nearest] {
			nearest = i
		}
	}
	least := distances[nearest]
	for i, e := range distances {
		switch {
		case math.IsInf(e, 1):
		case e > 1.5*least:
			s.setHint(i, against)
		case 2*e < own && moved > max(least/8, 2*noiseFloor):
			s.setHint(i, towards)
		}
	}
	s[0] |= hinted | c.likeness(pair, nearest-shiftReach)
	return s
}

// likeness returns unlike, unsure or 0 for a pair that is not confirmed. shift leads to the reference in reach that fits best.
func (c *Check) likeness(pair, shift int) byte {
	ref, dis, nearest := c.at(Ref, pair), c.at(Dis, pair), c.at(Ref, pair+shift)
	least := distance(dis, nearest)
	if least < nearDistance {
		return 0
	}
	// Less than half correlated, two pictures show different things.
	ours, theirs := contrast(dis), contrast(nearest)
	if least > unlikeDistance && (ours+theirs-least < math.Sqrt(ours*theirs) || theirs < ours/16) {
		return unlike
	}
	for _, mirrored := range ref.Mirrored() {
		if 2*distance(dis, &mirrored) < least {
			return unlike
		}
	}
	// The worst encodes lag a little, and their artefacts drown their motion. At another time, little would favour this place.
	if -2*motionLag <= shift && shift <= motionLag {
		return unsure
	}
	// One scene at two times looks alike, but does not move alike. Motion, unlike grain, grows with time.
	changes := [2]float64{c.change(Ref, pair, motionLag), c.change(Dis, pair, motionLag)}
	for side, change := range changes {
		if math.IsInf(change, 1) || change < max(nearDistance, 2*c.change(side, pair, 1)) {
			return unsure
		}
	}
	refBefore, disBefore := c.at(Ref, pair-motionLag), c.at(Dis, pair-motionLag)
	covariance := (distance(dis, refBefore) + distance(disBefore, ref) - distance(dis, ref) - distance(disBefore, refBefore)) / 2
	if covariance < 0.3*math.Sqrt(changes[Ref]*changes[Dis]) {
		return unlike
	}
	return 0
}
