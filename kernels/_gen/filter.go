package main

import . "github.com/mmcloughlin/avo/x86"

// term is some words and their weight.
type term struct {
	values func() vec
	weight int
}

// weighWords sums terms, of which there is an even number, into two vectors of dwords.
func weighWords(terms []term) (sum vec) {
	for i := 0; i < len(terms); i += 2 {
		if pairs, weights := zipW(terms[i].values(), terms[i+1].values()), load(words(terms[i].weight, terms[i+1].weight)); i == 0 {
			sum = dotW(pairs, weights)
		} else {
			dotInto(sum, pairs, weights)
		}
	}
	return sum
}

// tapAt is a symmetric filter's weight at any distance.
func tapAt(taps []int, k int) int {
	if k = max(k, -k); k < len(taps) {
		return taps[k]
	}
	return 0
}

// filterPairs filters vectors that hold pairs of neighbouring words, at the pairs' first place or at both.
// pairs gives those that lie k places on, for every other k from -reach. The sums are the dwords of each vector's
// first place and then those of its second; if they are nil, it starts them.
//
// Each load serves both places. That matters most along a row, where few loads are aligned.
func filterPairs(sums vec, taps []int, reach, places int, pairs func(k int) vec) vec {
	if taps[0] >= 1<<15 { // a word holds half of each tap, and all are even
		sums = filterPairs(nil, []int{taps[0] / 2, taps[1] / 2}, reach, places, pairs)
		accumulate(VPADDD, sums, sums)
		return sums
	}
	if sums == nil {
		sums = make(vec, places*len(pairs(0)))
	}
	for k := -reach; k < len(taps)+places-1; k += 2 {
		var weights vec
		for place := range places {
			weights = join(weights, load(words(tapAt(taps, k-place), tapAt(taps, k-place+1))))
		}
		values := pairs(k)
		for i := range values {
			v := values.one(i)
			if places > 1 {
				v = load(v)
			}
			for place := range places {
				if sum := sums.one(place*len(values) + i); sum[0] == nil {
					copy(sum, dotW(v, weights.one(place)))
				} else {
					dotInto(sum, v, weights.one(place))
				}
			}
		}
	}
	return sums
}
