package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/interp"

	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// point is a rendition's bit rate and score. Higher scores are better.
type point struct{ rate, score float64 }

func pointOf(row *Row, key string) point {
	p := point{float64(row.BitRate), float64(row.Values[key])}
	if pool.HigherIsWorse(key) {
		p.score = -p.score
	}
	return p
}

// markHull marks the renditions that no other, and no mix of two others, beats at the same bit rate.
func markHull(rows []*Row) {
	if len(rows) < 2 {
		return
	}
	key, rows := rows[0].Metrics[0], slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(a.BitRate, b.BitRate), cmp.Compare(pointOf(b, key).score, pointOf(a, key).score))
	})
	var hull []*Row
	for _, row := range rows {
		p := pointOf(row, key)
		if math.IsNaN(p.score) || len(hull) > 0 && p.score <= pointOf(hull[len(hull)-1], key).score {
			continue
		}
		for ; len(hull) > 1; hull = hull[:len(hull)-1] {
			a, b := pointOf(hull[len(hull)-2], key), pointOf(hull[len(hull)-1], key)
			if (b.score-a.score)*(p.rate-a.rate) >= (p.score-a.score)*(b.rate-a.rate) {
				break
			}
		}
		hull = append(hull, row)
	}
	for _, row := range hull {
		row.OnHull = true
	}
}

// compare sets each group of one reference's renditions against the first.
func compare(rows []*Row, groups []string) (comparisons []Comparison) {
	curve := func(group, key string) (points []point) {
		for _, row := range rows {
			if _, has := row.Values[key]; has && row.Group == group {
				points = append(points, pointOf(row, key))
			}
		}
		return points
	}
	for i := 1; i < len(groups); i++ {
		for _, key := range rows[0].Metrics {
			c := Comparison{Reference: rows[0].Reference, Anchor: groups[0], Group: groups[i], Metric: key}
			if percent, err := deltaRate([2][]point{curve(c.Anchor, key), curve(c.Group, key)}, [2]string{c.Anchor, c.Group}); err != nil {
				c.Note = err.Error()
			} else {
				c.Percent = &percent
			}
			comparisons = append(comparisons, c)
		}
	}
	return comparisons
}

// deltaRate is the Bjøntegaard delta rate of the second curve against the first, in percent: the mean difference
// of their log rates over the scores that both reach. As in the test conditions of AOM and JVET, each curve
// is a piecewise cubic that keeps its points' order.
func deltaRate(curves [2][]point, names [2]string) (float64, error) {
	var fits [2]interp.Predictor
	var knots []float64
	from, to := math.Inf(-1), math.Inf(1)
	for i, points := range curves {
		if len(points) < 2 {
			return 0, fmt.Errorf("%s has fewer than two renditions", names[i])
		}
		slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.rate, b.rate) })
		var scores, logRates []float64
		for k, p := range points {
			if math.IsNaN(p.score) || math.IsInf(p.score, 0) || k > 0 && (p.score <= points[k-1].score || p.rate == points[k-1].rate) {
				return 0, fmt.Errorf("the score of %s does not improve steadily with its bit rate", names[i])
			}
			scores, logRates = append(scores, p.score), append(logRates, math.Log(p.rate))
		}
		fit := &interp.FritschButland{}
		_ = fit.Fit(scores, logRates) // it fails only for what has been ruled out
		fits[i], knots, from, to = fit, append(knots, scores...), max(from, scores[0]), min(to, scores[len(scores)-1])
	}
	if from >= to {
		return 0, errors.New("the two groups' scores do not overlap")
	}
	slices.Sort(knots)
	var area float64
	for k := 1; k < len(knots); k++ {
		if a, b := max(knots[k-1], from), min(knots[k], to); a < b {
			// Two of Gauss's points integrate a cubic exactly.
			area += quad.Fixed(func(score float64) float64 { return fits[1].Predict(score) - fits[0].Predict(score) }, a, b, 2, quad.Legendre{}, 0)
		}
	}
	return 100 * math.Expm1(area/(to-from)), nil
}

// means averages each comparison over the references that have a number.
func means(each []Comparison) (all []Comparison) {
	sums, counts := map[Comparison]float64{}, map[Comparison][2]int{}
	for _, c := range each {
		key := Comparison{Anchor: c.Anchor, Group: c.Group, Metric: c.Metric}
		count, known := counts[key]
		if count[1]++; !known {
			all = append(all, key)
		}
		if c.Percent != nil {
			sums[key], count[0] = sums[key]+*c.Percent, count[0]+1
		}
		counts[key] = count
	}
	for i, key := range all {
		if count := counts[key]; count[0] > 0 {
			all[i].Percent = new(sums[key] / float64(count[0]))
		}
		if count := counts[key]; count[0] < count[1] {
			all[i].Note = fmt.Sprintf("only %d of %d references have a number", count[0], count[1])
		}
	}
	return all
}
