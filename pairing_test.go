package vmafpipe_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

var pairingFormat = format(192, 144, 8, frame.YUV420)

const black = -1

var generatedPictures sync.Map

func generatedOnce(index int) []byte {
	picture, _ := generatedPictures.LoadOrStore(index, sync.OnceValue(func() []byte { return synth.Picture(pairingFormat, index, false) }))
	return picture.(func() []byte)()
}

// cut writes the given frames of the generated reference as Y4M.
func cut(t *testing.T, rate float64, indices []int) string {
	video := []byte(decode.Y4MHeader(decode.Info{Format: pairingFormat, Rate: rate, PixelAspect: 1}))
	for _, index := range indices {
		picture := bytes.Repeat([]byte{16}, pairingFormat.Bytes())
		if index != black {
			// Every fifth generated frame stands where the one before did, and would make the truth ambiguous.
			picture = generatedOnce(index + index/4)
		}
		video = append(append(video, "FRAME\n"...), picture...)
	}
	return write(t, filepath.Join(t.TempDir(), "cut.y4m"), video)
}

func span(from, to int) (indices []int) {
	for i := from; i < to; i++ {
		indices = append(indices, i)
	}
	return indices
}

func encode(t *testing.T, y4m string, crf int, suffix string) string {
	return testkit.FFmpeg(t, y4m, fmt.Sprintf("-c:v libx264 -preset veryfast -g 20 -crf %d", crf), "video"+suffix)
}

// lossyPair returns options for a good encode of some frames and a poor one of others.
func lossyPair(t *testing.T, ref, dis []int) vmafpipe.Options {
	return pair(encode(t, cut(t, 25, ref), 12, ".mp4"), encode(t, cut(t, 25, dis), 32, ".mkv"), "psnr")
}

// mustPair checks that the distorted frames from the first on were each paired with a reference frame that shows the same.
func (r result) mustPair(t *testing.T, ref, dis []int, first int) {
	t.Helper()
	var got []int
	for i, f := range r.frames {
		if got = append(got, ref[f.RefIndex]); f.DisIndex != first+i {
			t.Fatalf("pair %d has the distorted frame %d, want %d", i, f.DisIndex, first+i)
		}
	}
	if !slices.Equal(got, dis[first:]) {
		t.Errorf("the references show\n%v, want\n%v", got, dis[first:])
	}
}

func (r result) notices() string { return fmt.Sprint(r.Notices) }

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// scenario is a distorted video made from a reference with a random rate, offset, drops and repeats.
type scenario struct {
	options                  vmafpipe.Options
	ref, dis                 []int
	first, dropped, repeated int
}

func newScenario(t *testing.T, seed int, containers ...string) scenario {
	r := rand.New(rand.NewPCG(uint64(seed), 5))
	const lead = 40 // frames that the reference does not have
	s := scenario{ref: span(lead, lead+120)}
	refRate := pick(r, 24000.0/1001, 25, 30, 50, 60)
	disRate, offset, slips := refRate, 0, 0
	switch seed % 4 {
	case 1:
		disRate = pick(r, 24, refRate/2, 30, 2*refRate)
	case 2:
		offset = r.IntN(61) - 30
	case 3:
		offset, slips = r.IntN(61)-30, 1+r.IntN(3)
	}
	// Rate converters round down or to the nearest.
	rounding := pick(r, 0.001, 0.499)
	for i := 0; int(float64(i)*refRate/disRate+0.001)+offset < len(s.ref); i++ {
		s.dis = append(s.dis, lead+min(offset+int(float64(i)*refRate/disRate+rounding), len(s.ref)-1))
	}
	s.first = max(-offset, 0)
	for slip := range slips {
		at, n := s.first+55-20*slip+r.IntN(5), 1+r.IntN(6)
		if r.IntN(2) == 0 {
			s.dis, s.dropped = slices.Delete(s.dis, at, at+n), s.dropped+n
		} else {
			s.dis, s.repeated = slices.Insert(s.dis, at, slices.Repeat(s.dis[at:at+1], n)...), s.repeated+n
		}
	}
	container := func() string { return pick(r, containers...) }
	s.options = pair(encode(t, cut(t, refRate, s.ref), 12, container()), encode(t, cut(t, disRate, s.dis), 20+r.IntN(12), container()), "psnr", "motion")
	if s.options.AutoOffset = slips > 0 || offset != 0 && r.IntN(2) == 0; offset != 0 && !s.options.AutoOffset {
		s.options.Offset = &offset
	}
	return s
}

func TestTheTruePairsAreRecovered(t *testing.T) {
	for seed := range 24 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newScenario(t, seed, ".mp4", ".mkv", ".ts", ".mov", ".nut")
			o := s.options
			o.Decoders = 1
			want := score(t, o)
			if want.mustPair(t, s.ref, s.dis, s.first); want.Dropped != s.dropped || want.Repeated != s.repeated || strings.Contains(want.notices(), "warning") {
				t.Errorf("%v; want %d dropped and %d repeated", want.Notices, s.dropped, s.repeated)
			}
			o.Decoders = 3
			score(t, o).mustEqual(t, want, "parallel")
			o.Decoder = "ffmpeg"
			score(t, o).mustEqual(t, want, "the ffmpeg program")
		})
	}
}

func TestTheCardPairsAsSoftwareDoes(t *testing.T) {
	testkit.NeedGPU(t)
	for seed := range 24 {
		o := newScenario(t, seed, ".mp4", ".mkv", ".ts").options
		if o.Backend, o.HWAccel = "cuda", "none"; seed%3 == 0 {
			o.Distorted.Path = testkit.FFmpeg(t, o.Distorted.Path, "-vf scale=128:96 -fps_mode passthrough -c:v libx264 -g 20", "small.mkv")
		}
		want := score(t, o)
		o.HWAccel, o.Decoders = "cuda", seed%5
		got := score(t, o)
		if got.mustEqual(t, want, "seed", seed); strings.Contains(got.notices(), o.Reference.Path+": decoding in software") {
			t.Errorf("seed %d: %v", seed, got.Notices)
		}
	}
}

func TestShiftsAreNamed(t *testing.T) {
	ref := span(10, 90)
	for message, dis := range map[string][]int{
		"by +1 frames, from its frame 0; --offset 1 ":   span(11, 91),
		"by -3 frames, from its frame 3; --offset -3 ":  span(7, 87),
		"by +30 frames, from its frame 0; --offset 30 ": span(40, 90),
		"at its frame 30, by +2 frames; --offset auto":  slices.Concat(span(10, 40), span(42, 90)),
		"at its frame 31, by -1 frames; --offset auto":  slices.Concat(span(10, 40), span(39, 90)),
	} {
		o := lossyPair(t, ref, dis)
		r := try(t, o)
		if r.mustFail(t, vmafpipe.ErrInput, o.Distorted.Path, message); r.Summary == nil || r.Complete {
			t.Errorf("the frames are not marked incomplete: %+v", r.Summary)
		}
		try(t, pair(cut(t, 25, ref), cut(t, 25, dis), "psnr")).mustFail(t, vmafpipe.ErrInput, message)
		// Where the pairing is the user's, it is only a warning.
		if o.Pair, o.Shortest = "index", true; !strings.Contains(score(t, o).notices(), message) {
			t.Errorf("no warning has %q", message)
		}
	}
}

func TestStillAndBlackPicturesFoolNothing(t *testing.T) {
	still := func(index, n int) []int { return slices.Repeat([]int{index}, n) }
	onTwos := slices.Sorted(slices.Values(slices.Concat(span(0, 30), span(0, 30))))
	for name, indices := range map[string][]int{
		"black": still(black, 40), "still": still(5, 40), "on twos": onTwos, "looping": slices.Repeat(span(0, 7), 9),
		"leader": slices.Concat(still(black, 70), span(0, 20), still(20, 30), span(21, 40)),
	} {
		o := lossyPair(t, indices, indices)
		for _, o.AutoOffset = range []bool{false, true} {
			r := score(t, o)
			if r.mustPair(t, indices, indices, 0); r.Offset != 0 || r.Dropped+r.Repeated != 0 || strings.Contains(r.notices(), "warning") {
				t.Errorf("%s: %v", name, r.Notices)
			}
		}
	}

	// The offset shows only after the black, and lies beyond what a pipe could hold.
	ref := slices.Concat(still(black, 170), span(0, 40))
	o := lossyPair(t, ref, ref[90:])
	o.AutoOffset = true
	r := score(t, o)
	if r.mustPair(t, ref, ref[90:], 0); r.Offset != 90 {
		t.Errorf("the offset is %d", r.Offset)
	}

	// An encode that freezes, or shows every other frame twice, is bad but in sync.
	halved := span(0, 60)
	for i := range halved {
		halved[i] &^= 1
	}
	for _, dis := range [][]int{slices.Concat(span(0, 10), still(10, 30), span(40, 60)), halved} {
		score(t, lossyPair(t, span(0, 60), dis))
	}
}
