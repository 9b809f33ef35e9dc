package search

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

func TestRanges(t *testing.T) {
	for text, want := range map[string]string{
		"crf=18..21": "18 19 20 21", "-crf=3..1": "1 2 3", "crf=1.0..1.3": "1.0 1.1 1.2 1.3",
		"q:v=1..2/0.25": "1.00 1.25 1.50 1.75 2.00", "b:v=500k..750k/100k": "500k 600k 700k",
	} {
		if r, err := Parse(text); err != nil || !slices.Equal(r.Values, strings.Fields(want)) {
			t.Errorf("%s gives %v, %v", text, r, err)
		}
	}
	for _, text := range []string{"", "crf", "crf=18", "crf=18..18", "crf=1..9/0", "crf=1..9/-1", "b:v=1k..2M", "crf=0..1000000"} {
		if _, err := Parse(text); !errors.Is(err, fault.ErrUsage) {
			t.Errorf("%q gives %v", text, err)
		}
	}
	r, _ := Parse("crf=18..21")
	for args, want := range map[string]string{"-c:v x": "-c:v x -crf 19", "-x265-params crf={crf}:aq=1": "-x265-params crf=19:aq=1"} {
		if got := r.Apply(strings.Fields(args), 1); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s gives %q", args, got)
		}
	}
}

// The samples are easier or harder than the whole by any amount, and fall up to 1.5 times as fast or as slowly.
func TestTheSearchEndsWithinAStepOfTheBest(t *testing.T) {
	wholes, searches := 0, 0
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 1))
		n, sampled, reversed := 2+r.IntN(120), seed%2 == 0, r.IntN(2) == 0
		bend, limit, bias, slope := 1+2*r.Float64(), 45+60*r.Float64(), 4*r.NormFloat64(), math.Pow(1.5, 2*r.Float64()-1)
		placeOf := func(index int) int { return map[bool]int{false: index, true: n - 1 - index}[reversed] }
		outcome := func(index int, whole bool) Outcome {
			x := float64(placeOf(index)) / float64(n)
			score := 100 - 50*math.Pow(x, bend)
			if !whole {
				score = limit + bias + slope*(score-limit)
			}
			return Outcome{BitRate: math.Exp(-3 * x), Passed: score >= limit, Margins: []float64{score - limit, 200 - x}}
		}
		var made []int
		err := Find(n, sampled, func(indexes []int, whole bool) (outcomes []Outcome, _ error) {
			for _, index := range indexes {
				if outcomes = append(outcomes, outcome(index, whole)); whole {
					made = append(made, index)
				}
			}
			return outcomes, nil
		})
		best := 0
		for index := range n {
			if outcome(index, true).Passed {
				best = max(best, placeOf(index))
			}
		}
		got := slices.MinFunc(made, func(a, b int) int { return Compare(outcome(a, true), outcome(b, true)) })
		short := best - placeOf(got)
		if err != nil || short < 0 || short > 1 || short == 1 && !sampled || len(made) > 16 {
			t.Fatalf("seed %d: %d steps short after the whole encodes %v, %v", seed, short, made, err)
		}
		if sampled {
			wholes, searches = wholes+len(made), searches+1
		}
	}
	if wholes > 3*searches {
		t.Errorf("%d whole encodes in %d searches", wholes, searches)
	}
}

func TestAnOptionWithoutEffect(t *testing.T) {
	err := Find(20, true, func(indexes []int, _ bool) ([]Outcome, error) {
		return slices.Repeat([]Outcome{{1, true, []float64{1}}}, len(indexes)), nil
	})
	if !errors.Is(err, ErrNoEffect) {
		t.Error(err)
	}
}
