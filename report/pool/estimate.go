package pool

import "math"

// StartExcerpt says that the next frame does not follow the last one in the video.
func (t *Tally) StartExcerpt() {
	if n := len(t.starts); t.Len() == 0 || n > 0 && t.starts[n-1] == t.Len() {
		return
	}
	sums := make([]float64, len(t.keys))
	for i, r := range t.running {
		sums[i] = r.sum
	}
	t.starts, t.sums = append(t.starts, t.Len()), append(t.sums, sums)
}

// Margins returns, for each key, how far the whole video's mean may lie from that of the excerpts, at 95%
// confidence. The excerpts are taken for a random sample that covers a share of the video. There must be two.
func (t *Tally) Margins(share float64) map[string]float64 {
	margins := map[string]float64{}
	for i, key := range t.keys {
		var means []float64
		first, before := 0, 0.0
		for n := 0; first < t.Len(); n++ {
			_, end := t.excerpt(first)
			sum := t.running[i].sum
			if n < len(t.sums) {
				sum = t.sums[n][i]
			}
			means, first, before = append(means, (sum-before)/float64(end-first)), end, sum
		}
		freedom := float64(len(means) - 1)
		margins[key] = student(freedom) * deviation(means) * math.Sqrt(max(1-share, 0)/freedom)
	}
	return margins
}

// student is the 97.5% quantile of Student's t distribution, within 1%.
func student(freedom float64) float64 {
	if freedom < 2 {
		return 12.706
	}
	const normal = 1.96
	return normal + (2.372+(2.822+(2.556+1.59/freedom)/freedom)/freedom)/freedom
}
