package main

// term is some words and their weight.
type term struct {
	values func() vec
	weight int
}

// held keeps pairs of weights in registers. A loop that has some to spare fills it beforehand.
type held map[[2]int]vec

func hold(lists ...[]term) held {
	h := held{}
	for _, terms := range lists {
		for i := 0; i < len(terms); i += 2 {
			h[[2]int{terms[i].weight, terms[i+1].weight}] = h.pair(terms[i:])
		}
	}
	return h
}

func (h held) pair(terms []term) vec {
	if v := h[[2]int{terms[0].weight, terms[1].weight}]; v != nil {
		return v
	}
	return load(words(terms[0].weight, terms[1].weight))
}

// weighWords sums terms, of which there is an even number, into two vectors of dwords.
func (h held) weighWords(terms []term) (sum vec) {
	for i := 0; i < len(terms); i += 2 {
		if pairs, weights := zipW(terms[i].values(), terms[i+1].values()), h.pair(terms[i:]); i == 0 {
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

// filterWords filters lines horizontally at every other word, from each of some centres on, into dwords.
func filterWords(taps []int, centres ...pointer) (sums vec) {
	radius := len(taps) - 1
	pair := func(k, first, second int) {
		weights := load(words(first, second))
		for i, centre := range centres {
			if len(sums) == i {
				sums = join(sums, dotW(centre.at(2*k), weights))
			} else {
				dotInto(sums.one(i), centre.at(2*k), weights)
			}
		}
	}
	if taps[0] >= 1<<15 {
		pair(-1, taps[1], taps[0]/2)
		pair(0, taps[0]/2, taps[1])
		return sums
	}
	for k := -radius; k <= radius; k += 2 {
		pair(k, tapAt(taps, k), tapAt(taps, k+1))
	}
	return sums
}

// filterFour returns first plus a filter's outputs at 0 to 3. Each input is loaded once.
func filterFour(taps []int, first vec, input func(i int) vec) vec {
	loaded := map[int]vec{}
	at := func(i int) vec {
		if loaded[i] == nil {
			loaded[i] = load(input(i))
		}
		return loaded[i]
	}
	sums := clone(join(first, first, first, first))
	for k, weight := range taps {
		tap := load(doubles(float64(weight)))
		for i := range sums {
			value := at(i + k)
			if k > 0 {
				value = addF(value, at(i-k))
			}
			fuse(sums.one(i), value, tap)
		}
	}
	return sums
}
