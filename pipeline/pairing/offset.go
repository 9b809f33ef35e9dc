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
	// searchFrames is how far into each file FindOffset looks.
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
	const unlike = 25 // five steps in each cell
	ref, dis := thumbnails[Ref], thumbnails[Dis]
	for i, still := max(scaled(-offset, 1/ratio), 0), 0; i < len(dis) && pairs < evidence; i++ {
		j := max(scaled(i, ratio)+offset, 0)
		if j >= len(ref) {
			break
		}
		// Long still stretches are only sampled.
		if still++; moves[Ref][j] || moves[Dis][i] || still%16 == 0 {
			if e := distance(dis[i], ref[j]); moves[Ref][j] || e > unlike {
				cost, pairs = cost+math.Log(e), pairs+1
			}
		}
	}
	return cost / float64(max(pairs, 1)), pairs
}

// bestOffset returns how many reference frames precede the first distorted one, and whether
// the pictures leave no doubt of it. Of offsets that fit about as well it takes the smallest,
// so still, black and looping pictures give 0.
func bestOffset(thumbnails [2][]*thumbnail.Thumbnail, ratio float64) (offset int, certain bool) {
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
		return 0, false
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
				const near, sharp = 4, 5 // a distance, and a ratio of them
				beside := min(cost(k-3), cost(k+3))
				return k, cost(k) < math.Log(near) && beside > cost(k)+math.Log(sharp) && !math.IsInf(beside, 1)
			}
		}
	}
	return 0, false
}

// FindOffset decodes the start of both videos, which uses them up, and returns the value for Config.Start.
func FindOffset(ctx context.Context, c Config) (int, error) {
	var counts [2]Count
	streams, stop := c.startStreams(ctx, &counts)
	defer stop()
	var thumbnails [2][]*thumbnail.Thumbnail
	for frames := 64; ; frames = min(2*frames, searchFrames) {
		for side, s := range streams {
			for len(thumbnails[side]) < frames && s.at(0) != nil {
				thumbnails[side] = append(thumbnails[side], s.look(s.at(0)))
				s.drop(1)
			}
		}
		// Damage is left for the run to report, with the frames before it.
		offset, certain := bestOffset(thumbnails, c.Ratio)
		err := cmp.Or(context.Cause(ctx), streams[Ref].probeErr, streams[Dis].probeErr)
		if certain || err != nil || frames == searchFrames || streams[Ref].ended && streams[Dis].ended {
			return offset, err
		}
	}
}
