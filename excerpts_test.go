package vmafpipe_test

import (
	"math"
	"slices"
	"testing"
	"time"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
)

func TestAnExcerptEqualsThatPartOfTheWhole(t *testing.T) {
	o := lossyPair(t, span(0, 150), span(0, 150))
	whole := score(t, o)
	eachDecoder(t, func(t *testing.T, decoder string) {
		for _, c := range []struct {
			start, length vmafpipe.Position
			first, end    int
		}{
			{vmafpipe.Position{Frames: 107}, vmafpipe.Position{Frames: 11}, 107, 118},
			{vmafpipe.Position{Time: 4 * time.Second}, vmafpipe.Position{Time: time.Second}, 100, 125},
			{vmafpipe.Position{Frames: 141}, vmafpipe.Position{}, 141, 150},
			{vmafpipe.Position{}, vmafpipe.Position{Frames: 3}, 0, 3},
		} {
			o.Decoder, o.Start, o.Duration = decoder, c.start, c.length
			score(t, o).mustEqual(t, result{frames: whole.frames[c.first:c.end]}, c)
		}
		o.Start = vmafpipe.Position{Time: time.Minute}
		try(t, o).mustFail(t, vmafpipe.ErrInput, "beyond the end")
	})

	o = lossyPair(t, span(0, 150), span(0, 100))
	o.Duration = vmafpipe.Position{Frames: 10}
	try(t, o).mustFail(t, vmafpipe.ErrInput, "lengths differ")
}

func TestSamplesAreAnEstimateWithAMargin(t *testing.T) {
	o := lossyPair(t, span(0, 150), span(0, 150))
	whole := score(t, o)
	o.Samples, o.Duration = 5, vmafpipe.Position{Frames: 6}
	got, want := score(t, o), result{}
	for _, first := range []int{12, 42, 72, 102, 132} {
		want.frames = append(want.frames, whole.frames[first:first+6]...)
	}
	got.mustEqual(t, want)
	if miss := math.Abs(got.Pooled["psnr_y"].Mean - whole.Pooled["psnr_y"].Mean); miss > got.Margins["psnr_y"] || got.Margins["psnr_y"] > 3 || whole.Margins != nil {
		t.Errorf("the estimate is %v off, with the margins %v", miss, got.Margins)
	}
}

func TestAPartIsFoundInItsTitle(t *testing.T) {
	ref, dis := span(0, 150), span(100, 130)
	o := lossyPair(t, ref, dis)
	o.Shortest, o.OffsetTime = true, 4*time.Second
	score(t, o).mustPair(t, ref, dis, 0)
	o.OffsetTime, o.AutoOffset = 0, true
	score(t, o).mustPair(t, ref, dis, 0)
}

func TestThreeDamagedStretchesAreListed(t *testing.T) {
	ref := cut(t, 25, span(0, 150))
	frozen := cut(t, 25, slices.Concat(span(0, 70), slices.Repeat([]int{69}, 10), span(80, 150)))
	o := pair(ref, edited(t, frozen, `-vf noise=alls=2:allf=t:enable=not(between(n\,69\,79)),boxblur=3:cr=0:enable=between(n\,20\,29),drawbox=t=fill:c=gray@0.3:enable=between(n\,120\,134)`, "dis.mp4"), "psnr")
	for _, gates := range [][]string{nil, {"psnr_y.min>=35"}} {
		o.Gates = gates
		var got [][2]int
		r := try(t, o)
		for _, f := range r.Flaws {
			got = append(got, [2]int{f.Where.First, f.Where.Last})
		}
		if !slices.Equal(got, [][2]int{{20, 29}, {70, 79}, {120, 134}}) || r.Flaws[0].Cause != "detail" || r.Flaws[1].Cause != "freeze" {
			t.Errorf("with the gates %v: %v, %v", gates, r.Flaws, r.err)
		}
	}
}
