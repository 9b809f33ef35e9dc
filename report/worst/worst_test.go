package worst_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
	"github.com/vmaf-pipe/vmaf-pipe/report/worst"
)

// view is a picture of some scene, seen from some place and with some contrast.
func view(scene int, place, contrast float64) *thumbnail.Thumbnail {
	var t thumbnail.Thumbnail
	for i := range t {
		t[i] = uint16(thumbnail.Level * (100 + contrast*math.Sin((float64(i%32)+place)*0.3+float64(i/32*scene)*0.7)))
	}
	return &t
}

func TestScenes(t *testing.T) {
	for name, c := range map[string]struct {
		picture func(pair int) *thumbnail.Thumbnail
		want    []int // at pairs 0, 9, 10, 20 and 39
	}{
		"cuts":          {func(i int) *thumbnail.Thumbnail { return view(i/10, float64(i)/4, 50) }, []int{0, 0, 1, 2, 3}},
		"dark cuts":     {func(i int) *thumbnail.Thumbnail { return view(i/10, 0, 5) }, []int{0, 0, 1, 2, 3}},
		"a dialogue":    {func(i int) *thumbnail.Thumbnail { return view(i/10%2, 0, 50) }, []int{0, 0, 1, 0, 1}},
		"a quick pan":   {func(i int) *thumbnail.Thumbnail { return view(1, float64(i*i)/10, 50) }, []int{0, 0, 0, 0, 0}},
		"a fade":        {func(i int) *thumbnail.Thumbnail { return view(1, 0, float64(2*i)) }, []int{0, 0, 0, 0, 0}},
		"noise on grey": {func(i int) *thumbnail.Thumbnail { return view(i/10, 0, 0.5) }, []int{0, 0, 0, 0, 0}},
	} {
		var scenes worst.Scenes
		for pair := range 40 {
			scenes.Add(pair, c.picture(pair))
		}
		if got := []int{scenes.Of(0), scenes.Of(9), scenes.Of(10), scenes.Of(20), scenes.Of(39)}; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// run is a video at 25 frames a second, with the metrics vmaf and cambi.
type run struct {
	frames, sceneLength int
	gates               []string
	scores              func(frame int) []float64
}

// choose also shows each frame to see, if that is not nil, as it is scored.
func (r run) choose(t *testing.T, how worst.Choice, see func(*report.Record, report.Frame)) []worst.Frame {
	rules, err := pool.Parse(nil, r.gates)
	testkit.Must(t, err)
	record := &report.Record{Paged: true}
	testkit.Must(t, record.Begin(report.Header{Info: report.Info{Keys: []string{"vmaf", "cambi"}}}, rules))
	for i := range r.frames {
		f := report.Frame{Index: i, RefIndex: i, DisIndex: i, Time: time.Duration(i) * 40 * time.Millisecond, Values: r.scores(i)}
		if how.Scenes.Add(i, view(i/r.sceneLength, 0, 50)); see != nil {
			see(record, f)
		}
		testkit.Must(t, record.Add([]report.Frame{f}))
	}
	summary, _ := record.Summarise(report.Ending{}) // a gate may fail
	return how.Frames(record.Tally(), summary)
}

// dips gives some frames a vmaf, and frame 700 a cambi of 9.
func dips(scores map[int]float64) func(int) []float64 {
	return func(i int) []float64 {
		vmaf, given := scores[i]
		return []float64{map[bool]float64{true: vmaf, false: 95}[given], map[bool]float64{true: 9}[i == 700]}
	}
}

func TestChoice(t *testing.T) {
	scattered := dips(map[int]float64{10: 30, 60: 20, 90: 25, 150: 80, 250: 70, 350: 85, 600: 40})
	for name, c := range map[string]struct {
		run
		most int
		want string
	}{
		"one of each scene":      {run{500, 100, nil, scattered}, 3, "[{60 vmaf []} {250 vmaf []} {150 vmaf []}]"},
		"one long scene":         {run{750, 750, nil, scattered}, 4, "[{60 vmaf []} {600 vmaf []}]"},
		"one frame":              {run{1, 1, nil, scattered}, 4, "[{0 vmaf []}]"},
		"a gate's stretches":     {run{750, 750, []string{"vmaf.min>=28"}, scattered}, 4, "[{60 vmaf [vmaf.min>=28]} {90 vmaf [vmaf.min>=28]}]"},
		"gates go past the most": {run{750, 750, []string{"cambi.max<5", "vmaf.mean>1"}, scattered}, 1, "[{60 vmaf []} {700 cambi [cambi.max<5]}]"},
		"a stretch's own place":  {run{750, 750, []string{"vmaf.worst2f>60"}, dips(map[int]float64{5: 30, 500: 45, 501: 44})}, 2, "[{5 vmaf [vmaf.worst2f>60]} {501 vmaf [vmaf.worst2f>60]}]"},
		"not a number":           {run{50, 50, nil, dips(map[int]float64{5: 30, 7: math.NaN()})}, 1, "[{7 vmaf []}]"},
	} {
		if got := fmt.Sprint(c.choose(t, worst.Choice{Scenes: &worst.Scenes{}, Most: c.most}, nil)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// Whatever the scores, a run that can be read only once shows the same scenes, and the worst frame by each failed gate.
func TestTheShortlistHasWhatWouldBeChosen(t *testing.T) {
	for seed := range uint64(20) {
		random, scores := rand.New(rand.NewPCG(seed, 0)), make([][]float64, 600)
		for i := range scores {
			scores[i] = []float64{100*random.Float64() - float64(i*int(seed%2)), 10 * random.Float64()}
		}
		r := run{len(scores), 75 + random.IntN(100), []string{"cambi.max<9.9", "vmaf.stddev<1000"}, func(i int) []float64 { return scores[i] }}
		var list *worst.Shortlist[int]
		scenes, copies := &worst.Scenes{}, 0
		got := r.choose(t, worst.Choice{Scenes: scenes, Most: 3, Has: func(pair int) bool { return list.Has(pair) }}, func(record *report.Record, f report.Frame) {
			if list == nil {
				list = worst.NewShortlist[int](record.Info(), record.Tally().Limits(), scenes)
			}
			testkit.Must(t, list.Offer(f, func() (int, error) { copies++; return f.Index, nil }))
		})
		if want := r.choose(t, worst.Choice{Scenes: &worst.Scenes{}, Most: 3}, nil); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
		kept := 0
		for pair := range scores {
			if item, ok := list.Of(pair); ok && item == pair {
				kept++
			}
		}
		if kept < len(got) || kept > worst.MostKept(2) || copies > len(scores)/4 {
			t.Errorf("seed %d: %d frames are kept, after %d copies", seed, kept, copies)
		}
	}
}
