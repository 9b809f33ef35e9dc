package pool

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// tally pools values at four frames a second, as frames 10 and up.
func tally(t *testing.T, key string, values []float64, pools, gates []string) *Tally {
	t.Helper()
	rules, err := Parse(pools, gates)
	if err != nil {
		t.Fatal(err)
	}
	tally, err := NewTally(rules, []string{"other", key}, nil, key)
	if err != nil {
		t.Fatal(err)
	}
	for i, value := range values {
		tally.Add(Place{i, 10 + i, time.Duration(i) * time.Second / 4}, []float64{0, value})
	}
	return tally
}

var eight = []float64{9, 4, 2, 4, 7, 5, 4, 5}

func TestPools(t *testing.T) {
	for name, want := range map[string]float64{
		"mean": 5, "min": 2, "max": 9, "median": 4.5, "stddev": 2, "p0": 2, "p100": 9, "p10": 3.4, "p87.5": 7.25,
		"harmonic_mean": 8/(1.0/10+3.0/5+1.0/3+1.0/8+2.0/6) - 1,
		"worst1s":       4.25, "worst0.5s": 3, "worst3f": 10.0 / 3, "worst1f": 2, "worst0.001s": 2, "worst99s": 5,
	} {
		const key = "v0.6.1 <p5>"
		if got := tally(t, key, eight, []string{key + "." + name}, nil).Pools()[key+"."+name].Value; math.Abs(got-want) > 1e-12 {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	if got := tally(t, "cambi", eight, []string{"cambi.worst2f"}, nil).Pools()["cambi.worst2f"]; *got.Where != (Stretch{10, 11, 0, time.Second / 2, 6.5}) {
		t.Errorf("CAMBI is worst at %+v", got.Where)
	}
}

func TestGatesSayByHowMuchAndWhere(t *testing.T) {
	for rule, want := range map[string]string{
		"m.mean>=5":      "m.mean>=5 passed by 0: it is 5.000000",
		"m.mean > 5":     "failed by 0: it is 5.000000; 6 of 8 frames miss the limit; the worst second has 4.250000, at frames 11 to 14 (0:00:00.250 to 0:00:01.250)",
		"m.min>=2.5":     "failed by 0.5: it is 2.000000 at frame 12 (0:00:00.500)",
		"m.max<1e1":      "passed by 1: it is 9.000000 at frame 10 ",
		"m.worst2f>=-1":  "passed by 4: it is 3.000000 at frames 11 to 12 ",
		"m.worst2f<=6":   "failed by 0.5: it is 6.500000 at frames 10 to 11 ",
		"m.stddev<=1.25": "failed by 0.75: it is 2.000000; the worst second has 4.250000",
	} {
		v := tally(t, "m", eight, nil, []string{rule}).Gates()[0]
		if !strings.Contains(v.Text, want) || v.Passed != strings.Contains(want, "passed") || v.Passed && v.Margin < 0 || !v.Passed && v.Margin > 0 {
			t.Errorf("%s gives %+v", rule, v)
		}
	}
}

func TestAValueThatIsNoNumberFailsEveryGate(t *testing.T) {
	for _, name := range []string{"mean", "harmonic_mean", "min", "max", "median", "p99", "stddev", "worst1f"} {
		for _, v := range tally(t, "m", []float64{1, math.NaN(), 3}, nil, []string{"m." + name + ">-9", "m." + name + "<9"}).Gates() {
			if v.Passed {
				t.Error(v.Text)
			}
		}
	}
}

func TestWrongRules(t *testing.T) {
	for rule, want := range map[string]string{
		"vmaf>=80": "METRIC.POOL", "vmaf.p5": "quoted", "vmaf.p5=80": ">=", "vmaf.p5=>80": "METRIC.POOL", "vmaf.p5>=": "not a number",
		"vmaf.p5>=80,5": "not a number", "vmaf.p5>=nan": "not a number", "vmaf.p101>1": "0 to 100", "vmaf.worst0s>1": "longer than 0",
		"vmaf.worst2>1": "worst2s", "vmaf.average>1": "harmonic_mean", "psnr_y.mean>1": "psnr_y is not computed",
	} {
		rules, err := Parse(nil, []string{rule})
		if err == nil {
			err = rules.Check([]string{"vmaf"})
		}
		if !errors.Is(err, fault.ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", rule, err)
		}
	}
}

func TestATimelineGivesBackEveryPlace(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 4))
		var line timeline
		var want []Place
		place, step, jumps := Place{r.IntN(9), r.IntN(9), 0}, 1+r.IntN(3), 0
		for range r.IntN(60) {
			if r.IntN(8) == 0 {
				place.Index, place.Number, jumps = place.Index+r.IntN(3), place.Number+r.IntN(3), jumps+1
			}
			place = Place{place.Index + step, place.Number + step, place.Time + time.Duration(r.IntN(1e8))}
			line.add(place)
			want = append(want, place)
		}
		for i, place := range want {
			if got := line.Place(i); got != place {
				t.Fatalf("seed %d: frame %d is at %+v, want %+v", seed, i, got, place)
			}
		}
		if line.Len() != len(want) || len(line.strides) > 1+2*jumps {
			t.Errorf("seed %d: %d frames of %d, in %d strides for %d jumps", seed, line.Len(), len(want), len(line.strides), jumps)
		}
	}
}

func TestTheWorstStretchIsThatOfAFullSearch(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 3))
		var line timeline
		var values []float64
		step, at := 1+r.IntN(3), time.Duration(0)
		for i := range 1 + r.IntN(40) {
			line.add(Place{Index: i * step, Time: at})
			values, at = append(values, 100*r.Float64()), at+time.Duration(10+r.IntN(90))*time.Millisecond
		}
		l := length{time: time.Duration(1+r.IntN(100)) * 10 * time.Millisecond}
		if seed%2 == 0 {
			l = length{frames: 1 + r.IntN(30)}
		}
		want := math.Inf(1)
		for first := range values {
			for end := first + 1; end <= len(values); end++ {
				if (end-first)*step >= l.frames && line.after(end-1).Time-line.times[first] >= l.time-time.Millisecond {
					want = min(want, mean(values[first:end]))
					break
				}
			}
		}
		if math.IsInf(want, 1) {
			want = mean(values)
		}
		if got := line.worst(values, l, false); mean(values[got.first:got.end]) != want {
			t.Errorf("seed %d: got %+v, want %v", seed, got, want)
		}
	}
}

func BenchmarkAMillionFrames(b *testing.B) {
	rules, _ := Parse(nil, []string{"vmaf.worst10s>1"})
	for b.Loop() {
		t, _ := NewTally(rules, []string{"vmaf"}, []string{"vmaf"}, "vmaf")
		for i := range 1_000_000 {
			t.Add(Place{i, i, time.Duration(i) * 40 * time.Millisecond}, []float64{float64(i * 7919 % 100)})
		}
		_ = fmt.Sprint(t.Pools(), t.Gates())
	}
}
