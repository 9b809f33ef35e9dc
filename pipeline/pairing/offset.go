package pairing

import (
	"cmp"
	"context"
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
)

// noiseFloor is a distance that means nothing: a twentieth of a step in each cell.
const noiseFloor = 0.0025

// distance is never 0, so that ratios of it can be taken.
func distance(a, b *thumbnail.Thumbnail) float64 { return a.Distance(b) + noiseFloor }

const (
	// Frames within nearDistance show the same, and those beyond unlikeDistance may not: two and five steps in each cell.
	nearDistance, unlikeDistance = 4, 25
	// searchFrames is how many frames of each video FindOffset compares at once.
	searchFrames = 1000
	// evidence is the number of pairs with motion by which an offset is judged.
	evidence = 12
)

// scaled turns a count of distorted frames into one of reference frames.
func scaled(frames int, ratio float64) int { return int(math.Round(float64(frames) * ratio)) }

// moving marks the frames that differ from a neighbour.
func moving(video []*thumbnail.Thumbnail) []bool {
	moves := make([]bool, len(video))
	for i := 1; i < len(video); i++ {
		if distance(video[i], video[i-1]) > 8*noiseFloor {
			moves[i-1], moves[i] = true, true
		}
	}
	return moves
}

// offsetCost is the mean log distance of the first pairs at an offset that could
// tell it from another: those where the reference moves, or the pictures are unlike.
func offsetCost(thumbnails [2][]*thumbnail.Thumbnail, moves [2][]bool, ratio float64, offset int) (cost float64, pairs int) {
	ref, dis := thumbnails[Ref], thumbnails[Dis]
	for i, still := max(scaled(-offset, 1/ratio), 0), 0; i < len(dis) && pairs < evidence; i++ {
		j := max(scaled(i, ratio)+offset, 0)
		if j >= len(ref) {
			break
		}
		// Long still stretches are only sampled.
		if still++; moves[Ref][j] || moves[Dis][i] || still%16 == 0 {
			if e := distance(dis[i], ref[j]); moves[Ref][j] || e > unlikeDistance {
				cost, pairs = cost+math.Log(e), pairs+1
			}
		}
	}
	return cost / float64(max(pairs, 1)), pairs
}

// match is how many reference frames precede the first distorted one.
type match struct {
	offset int
	cost   float64 // -Inf if the pictures do not move, and so fit any offset
	// certain says that the pictures leave no doubt.
	certain bool
}

// bestOffset compares the starts of two videos. Of offsets that fit about as well it takes the smallest,
// so still, black and looping pictures give 0.
func bestOffset(thumbnails [2][]*thumbnail.Thumbnail, ratio float64) match {
	ref := thumbnails[Ref]
	moves := [2][]bool{moving(ref), moving(thumbnails[Dis])}
	costs, least := map[int]float64{}, math.Inf(1)
	reach := max(len(ref), scaled(len(thumbnails[Dis]), ratio))
	for k := -reach; k <= reach; k++ {
		if cost, pairs := offsetCost(thumbnails, moves, ratio, k); pairs >= min(evidence/2, (len(ref)+1)/2, (len(thumbnails[Dis])+1)/2) && pairs > 0 {
			costs[k], least = cost, min(least, cost)
		}
	}
	if _, judged := costs[0]; !judged {
		return match{cost: math.Inf(-1)}
	}
	cost := func(k int) float64 {
		if cost, judged := costs[k]; judged {
			return cost
		}
		return math.Inf(1)
	}
	for size := range reach + 1 {
		for _, k := range []int{size, -size} {
			// Coding noise alone can make one stretch fit three times as well as another that shows the same.
			if cost(k) < least+math.Log(3) && cost(k) < min(cost(k-1), cost(k+1))+math.Log(clearlyNearer) {
				const sharp = 5 // a ratio of distances
				beside := min(cost(k-3), cost(k+3))
				return match{k, cost(k), cost(k) < math.Log(nearDistance) && beside > cost(k)+math.Log(sharp) && !math.IsInf(beside, 1)}
			}
		}
	}
	return match{cost: least}
}

// FindOffset decodes the start of both videos, which uses them up, and returns the value for Rule.Found.
// If the distorted video's start is not in the reference's, it is looked for in all the rest.
func FindOffset(ctx context.Context, c Config) (offset int, err error) {
	streams, stop := c.startStreams(ctx)
	defer stop()
	var thumbnails [2][]*thumbnail.Thumbnail
	read := func(side, frames int) {
		for s := streams[side]; len(thumbnails[side]) < frames && s.at(0) != nil; s.forget(s.keep + 1) {
			thumbnails[side] = append(thumbnails[side], s.look(s.at(0)))
		}
	}
	// Damage is left for the run to report, with the frames before it.
	failure := func() error { return cmp.Or(context.Cause(ctx), streams[Ref].looker.err, streams[Dis].looker.err) }
	for frames := 16; ; frames = min(2*frames, searchFrames) {
		read(Ref, frames)
		read(Dis, frames)
		best := bestOffset(thumbnails, c.Ratio)
		// Among a few frames, something that swings could come near at the wrong time.
		if best.certain && (frames >= 64 || best.cost < math.Log(nearDistance/8.0)) || failure() != nil || streams[Ref].ended && streams[Dis].ended {
			return best.offset, failure()
		} else if frames < searchFrames {
			continue
		}
		// Windows of the reference overlap by half, and an offset is judged by the pairs in one.
		for passed := 0; best.cost > math.Log(nearDistance) && !streams[Ref].ended && failure() == nil; {
			passed, thumbnails[Ref] = passed+searchFrames/2, thumbnails[Ref][searchFrames/2:]
			read(Ref, searchFrames)
			if later := bestOffset(thumbnails, c.Ratio); later.offset >= 0 && !math.IsInf(later.cost, -1) && later.cost < best.cost-math.Log(3) {
				best = match{offset: later.offset + passed, cost: later.cost}
			}
		}
		return best.offset, failure()
	}
}
