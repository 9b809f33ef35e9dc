// Package search finds the value of an encoder's option that gives the smallest encode that passes all gates.
// It knows nothing of video: its caller makes the encodes.
package search

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Outcome is how an encode went.
type Outcome struct {
	BitRate float64
	Passed  bool
	// Margins has each gate's distance from its limit, negative on the wrong side.
	Margins []float64
}

// Encoder makes encodes with some of a range's values, as many at once as it likes: of the whole video, or else of samples.
type Encoder func(indexes []int, whole bool) ([]Outcome, error)

// ErrNoEffect says that both ends of the range give encodes of one size.
var ErrNoEffect = errors.New("the option has no effect")

// Find searches n values, which are at least two. Whether they raise or lower the quality, it finds out itself.
// The result is the whole encode that Compare puts first. With sampled it starts on samples, and that may then be one step from the best.
func Find(n int, sampled bool, encode Encoder) error {
	s := &search{n: n, encode: encode, tried: map[bool]curve{false: {}, true: {}}}
	if err := s.narrow(!sampled); err != nil || !sampled {
		return err
	}
	return s.verify()
}

// Compare puts the outcome first that is the smaller of two that pass, or that comes nearer to passing.
func Compare(a, b Outcome) int {
	switch {
	case a.Passed && b.Passed:
		return cmp.Compare(a.BitRate, b.BitRate)
	case a.Passed:
		return -1
	case b.Passed:
		return 1
	}
	return cmp.Compare(slices.Min(b.Margins), slices.Min(a.Margins))
}

// search counts its places from the value that gives the largest encode.
type search struct {
	n        int
	encode   Encoder
	reversed bool
	tried    map[bool]curve // by whether the encodes are whole
}

func (s *search) indexOf(place int) int {
	if s.reversed {
		return s.n - 1 - place
	}
	return place
}

// try encodes at the places that are new.
func (s *search) try(whole bool, places ...int) error {
	var indexes []int
	for _, place := range places {
		if _, known := s.tried[whole][place]; !known && !slices.Contains(indexes, s.indexOf(place)) {
			indexes = append(indexes, s.indexOf(place))
		}
	}
	outcomes, err := s.encode(indexes, whole)
	for i, outcome := range outcomes {
		s.tried[whole][s.indexOf(indexes[i])] = outcome
	}
	return err
}

// orient makes the first encodes, and learns from their sizes which way the range runs.
func (s *search) orient(whole bool) error {
	c := s.tried[whole]
	for _, ends := range [][2]int{{(s.n - 1) / 3, s.n - 1 - (s.n-1)/3}, {0, s.n - 1}} {
		if err := s.try(whole, ends[:]...); err != nil {
			return err
		} else if c[ends[0]].BitRate == c[ends[1]].BitRate {
			continue
		}
		s.reversed, s.tried[whole] = c[ends[0]].BitRate < c[ends[1]].BitRate, curve{}
		for index, outcome := range c {
			s.tried[whole][s.indexOf(index)] = outcome
		}
		return nil
	}
	return ErrNoEffect
}

// narrow finds the last place that passes, by trying the two between which a gate's limit is expected.
func (s *search) narrow(whole bool) error {
	if err := s.orient(whole); err != nil {
		return err
	}
	c := s.tried[whole]
	for width := 4 * s.n; ; {
		pass, fail := c.bracket(s.n)
		if fail-pass == 1 {
			return nil
		}
		guess := lastPassing(pass, fail, c.at)
		places := []int{max(guess, pass+1), min(guess+1, fail-1)}
		if 2*(fail-pass) > width { // the guesses creep
			places = append(places, (pass+fail)/2)
		}
		if err := s.try(whole, places...); err != nil {
			return err
		}
		width = fail - pass
	}
}

// verify encodes the whole where the samples point, and corrects until no more than one step is in doubt.
func (s *search) verify() error {
	samples, whole := s.tried[false], s.tried[true]
	first, _ := samples.bracket(s.n)
	first = max(first, 0)
	for next, round := first, 0; ; round++ {
		if err := s.try(true, next); err != nil {
			return err
		}
		pass, fail := whole.bracket(s.n)
		if fail-pass == 1 || pass >= 0 && fail-pass == 2 {
			return nil
		}
		if round > 0 {
			next = max(lastPassing(pass, fail, whole.at), min(pass+2, fail-1))
			if round%3 == 0 { // the guesses creep
				next = (pass + fail) / 2
			}
			continue
		}
		// The whole is taken to lie as far from the samples at every value as it does here.
		guess := lastPassing(pass, fail, func(place int) []float64 {
			margins := samples.at(place)
			for gate, sampled := range samples.at(first) {
				margins[gate] += whole[first].Margins[gate] - sampled
			}
			return margins
		})
		if guess == first {
			return nil
		}
		next = max(guess, pass+1)
	}
}

// curve is outcomes by their places.
type curve map[int]Outcome

func (c curve) places() []int { return slices.Sorted(maps.Keys(c)) }

// bracket returns the last place that has passed, or -1, and the next that has failed, or n.
func (c curve) bracket(n int) (pass, fail int) {
	pass, fail = -1, n
	for _, place := range slices.Backward(c.places()) {
		if c[place].Passed {
			return place, fail
		}
		fail = place
	}
	return pass, fail
}

// at estimates the margins at a place, on the line through the two known ones around it or next to it.
func (c curve) at(place int) (margins []float64) {
	places := c.places()
	i, _ := slices.BinarySearch(places, place)
	i = min(max(i, 1), len(places)-1)
	a, b := places[i-1], places[i]
	for gate, from := range c[a].Margins {
		margins = append(margins, from+(c[b].Margins[gate]-from)*float64(place-a)/float64(b-a))
	}
	return margins
}

// lastPassing returns the last place between two at which all margins are expected to hold, or else pass.
func lastPassing(pass, fail int, margins func(place int) []float64) int {
	for place := fail - 1; place > pass; place-- {
		if slices.Min(margins(place)) >= 0 {
			return place
		}
	}
	return pass
}
