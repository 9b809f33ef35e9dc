package model

import (
	"errors"
	"slices"
)

// transform is a polynomial, then a piecewise linear map, then a bound by the input.
type transform struct {
	Enabled    bool
	P0, P1, P2 *float64
	Knots      []numbers
	AtMost     any `json:"out_lte_in"`
	AtLeast    any `json:"out_gte_in"`
}

func (t *transform) check() error {
	if t == nil || t.Knots == nil {
		return nil
	}
	ordered := len(t.Knots) >= 2 && !slices.ContainsFunc(t.Knots, func(knot numbers) bool { return len(knot) != 2 })
	for i := 1; i < len(t.Knots); i++ {
		ordered = ordered && t.Knots[i-1][0] < t.Knots[i][0] && t.Knots[i-1][1] <= t.Knots[i][1]
	}
	if !ordered {
		return errors.New("the knots of score_transform must be two or more rising points")
	}
	return nil
}

func (t *transform) apply(in float64) float64 {
	out := in
	if t.P0 != nil || t.P1 != nil || t.P2 != nil {
		out = 0
		for power, coefficient := range [...]*float64{t.P0, t.P1, t.P2} {
			if coefficient != nil {
				term := *coefficient
				for range power {
					term = float64(term * in)
				}
				out += term
			}
		}
	}
	if t.Knots != nil {
		i := 1
		for i < len(t.Knots)-1 && out >= t.Knots[i][0] {
			i++
		}
		a, b := t.Knots[i-1], t.Knots[i]
		out = a[1] + float64((out-a[0])*((b[1]-a[1])/(b[0]-a[0])))
	}
	if t.AtMost == "true" || t.AtMost == true {
		out = min(out, in)
	}
	if t.AtLeast == "true" || t.AtLeast == true {
		out = max(out, in)
	}
	return out
}
