package still_test

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/report/still"
)

// paint makes a still whose samples are given by their planes and their places in those.
func paint(t testing.TB, f frame.Format, c frame.Color, sample func(plane, x, y int) int) *still.Still {
	planes := frame.Packed(f, make([]byte, f.Bytes()))
	for plane := range f.Planes() {
		width, height := f.StoredSize(plane)
		for i := range width * height {
			if value := sample(plane, i%width, i/width); f.BitDepth == 8 {
				planes[plane].Data[i] = byte(value)
			} else {
				frame.As[uint16](planes[plane].Data)[i] = uint16(value)
			}
		}
	}
	s, err := still.New(&frame.Frame{Format: f, Planes: planes}, c)
	testkit.Must(t, err)
	return s
}

func format(width, height, depth int, chroma string) frame.Format {
	return frame.Format{Width: width, Height: height, BitDepth: depth, Chroma: chroma}
}

// shown is the colour of a frame that has the same samples everywhere.
func shown(t *testing.T, f frame.Format, c frame.Color, samples [3]int) color.RGBA {
	return paint(t, f, c, func(plane, _, _ int) int { return samples[plane] }).Crop(image.Rect(0, 0, 1, 1)).RGBAAt(0, 0)
}

func near(got color.RGBA, want [3]int, by int) bool {
	for i, part := range []uint8{got.R, got.G, got.B} {
		if d := int(part) - want[i]; d > by || d < -by {
			return false
		}
	}
	return got.A == 255
}

func TestColours(t *testing.T) {
	small, tall, deep := format(2, 2, 8, frame.YUV420), format(2, 720, 8, frame.YUV420), format(2, 2, 10, frame.YUV444)
	pq, hlg := frame.Color{Transfer: frame.PQ}, frame.Color{Transfer: frame.HLG}
	for name, c := range map[string]struct {
		format  frame.Format
		color   frame.Color
		samples [3]int
		want    [3]int
	}{
		"black":               {small, frame.Color{}, [3]int{16, 128, 128}, [3]int{0, 0, 0}},
		"past white":          {small, frame.Color{}, [3]int{255, 128, 128}, [3]int{255, 255, 255}},
		"full range":          {deep, frame.Color{Range: "pc"}, [3]int{64, 512, 512}, [3]int{16, 16, 16}},
		"no chroma":           {format(2, 2, 12, frame.Gray), frame.Color{}, [3]int{2016}, [3]int{128, 128, 128}},
		"SD is BT.601":        {small, frame.Color{}, [3]int{81, 90, 240}, [3]int{255, 0, 0}},
		"HD is BT.709":        {tall, frame.Color{}, [3]int{63, 102, 240}, [3]int{255, 0, 0}},
		"a stated matrix":     {deep, frame.Color{Matrix: "bt709"}, [3]int{691, 167, 105}, [3]int{0, 255, 0}},
		"RGB":                 {format(2, 2, 8, frame.YUV444), frame.Color{RGB: true}, [3]int{20, 30, 10}, [3]int{10, 20, 30}},
		"PQ's black":          {deep, pq, [3]int{64, 512, 512}, [3]int{0, 0, 0}},
		"PQ's grey card":      {deep, pq, [3]int{397, 512, 512}, [3]int{100, 100, 100}}, // 26 of 203 cd/m², in sRGB
		"HLG's grey card":     {deep, hlg, [3]int{396, 512, 512}, [3]int{100, 100, 100}},
		"PQ's paper":          {deep, pq, [3]int{573, 512, 512}, [3]int{207, 207, 207}}, // 58% of PQ and 75% of HLG, by BT.2408
		"HLG's paper":         {deep, hlg, [3]int{721, 512, 512}, [3]int{207, 207, 207}},
		"ICtCp's paper":       {deep, frame.Color{Transfer: frame.PQ, Matrix: frame.ICtCp}, [3]int{573, 512, 512}, [3]int{207, 207, 207}},
		"PQ without a chroma": {format(2, 2, 10, frame.Gray), pq, [3]int{573}, [3]int{207, 207, 207}},
	} {
		if got := shown(t, c.format, c.color, c.samples); !near(got, c.want, 1) {
			t.Errorf("%s is %v, want %v", name, got, c.want)
		}
	}
}

// Under the knee, a colour of sRGB that is carried in PQ and BT.2020 comes back as it was.
func TestPQKeepsDarkColours(t *testing.T) {
	to2020 := [3][3]float64{{0.6274, 0.3293, 0.0433}, {0.0691, 0.9195, 0.0114}, {0.0164, 0.0880, 0.8956}} // of BT.2087
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		want, signal := [3]int{20 + random.IntN(115), 20 + random.IntN(115), 20 + random.IntN(115)}, [3]float64{}
		for i, weights := range to2020 {
			nits := 0.0
			for k, weight := range weights {
				nits += 203 * weight * math.Pow((float64(want[k])/255+0.055)/1.055, 2.4)
			}
			power := math.Pow(nits/10000, 0.1593017578125)
			signal[i] = math.Pow((0.8359375+18.8515625*power)/(1+18.6875*power), 78.84375)
		}
		y := 0.2627*signal[0] + 0.678*signal[1] + 0.0593*signal[2]
		samples := [3]int{int(256 * (16 + 219*y)), int(256 * (128 + 224*(signal[2]-y)/1.8814)), int(256 * (128 + 224*(signal[0]-y)/1.4746))}
		if got := shown(t, format(1, 1, 16, frame.YUV444), frame.Color{Transfer: frame.PQ}, samples); !near(got, want, 1) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestHighlightsStayApart(t *testing.T) {
	last := uint8(0)
	for _, luma := range []int{509, 573, 636, 723, 855, 940} { // 100, 203, 400, 1,000, 4,000 and 10,000 cd/m²
		got := shown(t, format(1, 1, 10, frame.Gray), frame.Color{Transfer: frame.PQ}, [3]int{luma}).G
		if got <= last {
			t.Errorf("%d is shown as %d, after %d", luma, got, last)
		}
		last = got
	}
	if _, err := still.New(testkit.Picture(format(8, 8, 10, frame.YUV420), 0, false), frame.Color{Transfer: frame.PQ, Primaries: "film"}); err == nil {
		t.Error("unknown primaries are accepted")
	}
}

func TestCropsAndOverviews(t *testing.T) {
	s := paint(t, format(11, 5, 8, frame.YUV420), frame.Color{Range: "pc"}, func(plane, x, y int) int { return [3]int{10*x + 2*y, 128, 128}[plane] })
	if crop := s.Crop(image.Rect(7, 3, 11, 5)); crop.Rect != image.Rect(7, 3, 11, 5) || crop.RGBAAt(7, 3).R != 76 || crop.RGBAAt(10, 4).R != 108 {
		t.Errorf("the crop is %v", crop)
	}
	// The squares are of 3 pixels a side, and 2 at the far edges.
	if small := s.Overview(4); small.Rect != image.Rect(0, 0, 4, 2) || small.RGBAAt(0, 0).R != 12 || small.RGBAAt(3, 1).R != 102 {
		t.Errorf("the overview is %v", small)
	}
}

// spoilt returns a textured frame with slight noise of some seed, in which a spot is wiped out in one plane.
func spoilt(t testing.TB, f frame.Format, seed uint64, spot image.Rectangle, inPlane int) *still.Still {
	random := rand.New(rand.NewPCG(seed, 0))
	return paint(t, f, frame.Color{}, func(plane, x, y int) int {
		xShift, yShift := f.Subsampling(plane)
		value := 100 + (x*7+y*13)%40 + random.IntN(5)
		if plane == inPlane && image.Pt(x<<xShift, y<<yShift).In(spot) {
			value = 60
		}
		return value << (f.BitDepth - 8)
	})
}

func TestTheCropHoldsTheDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 8 {
		f := format(700+random.IntN(300), 400+random.IntN(200), 8, testkit.Pick(random, frame.Chromas...))
		corner := image.Pt(testkit.Pick(random, 0, f.Width-32, random.IntN(f.Width-32)), testkit.Pick(random, 0, f.Height-32, random.IntN(f.Height-32)))
		spot, reference := image.Rect(0, 0, 32, 32).Add(corner), still.NewReference(spoilt(t, f, 1, image.Rectangle{}, 0))
		f.BitDepth = testkit.Pick(random, 8, 10)
		s := reference.Study(spoilt(t, f, 2, spot, random.IntN(f.Planes())), false)
		// The page may narrow the crop this far.
		if narrow := still.Around(s.Focus, image.Pt(128, 72), s.Crops[1].Rect); !spot.In(narrow) || s.Crops[0].Rect != s.Crops[1].Rect || s.Crops[1].Rect.Size() != image.Pt(512, 288) {
			t.Errorf("%v: the damage is at %v, and the crop at %v, around %v", f, spot, s.Crops[1].Rect, narrow)
		}
		at := spot.Min.Add(image.Pt(16, 16)).Div(8)
		if in, out := s.Map.GrayAt(at.X, at.Y).Y, s.Map.GrayAt((at.X+20)%s.Map.Rect.Dx(), at.Y).Y; in < 50 || out > 6 {
			t.Errorf("%v: the map has %d in the damage and %d beside it", f, in, out)
		}
	}
}

func TestRenditionsShareARegionOnlyIfItIsBadInBoth(t *testing.T) {
	f, spot := format(1280, 300, 8, frame.Gray), image.Rect(100, 100, 164, 164)
	reference := still.NewReference(spoilt(t, f, 1, image.Rectangle{}, 0))
	first := reference.Study(spoilt(t, f, 2, spot, 0), false)
	alike, other := reference.Study(spoilt(t, f, 3, spot.Add(image.Pt(8, 0)), 0), false), reference.Study(spoilt(t, f, 4, spot.Add(image.Pt(1000, 0)), 0), false)
	if alike.Crops[0] != first.Crops[0] || other.Crops[0] == first.Crops[0] || other.Focus.X < 1100 || other.Overviews[0] != first.Overviews[0] {
		t.Errorf("the regions are around %v, %v and %v", first.Focus, alike.Focus, other.Focus)
	}
}

func TestBandsAreFoundWithoutAReference(t *testing.T) {
	s := still.NewReference(nil).Study(paint(t, format(1200, 200, 8, frame.Gray), frame.Color{}, func(_, x, y int) int {
		return [3]int{50 + (x*7+y*13)%40, 50, 50 + x/20}[x/400] // texture, a flat area, and bands
	}), false)
	if s.Focus.X < 800 || s.Crops[0] != nil || s.Map != nil {
		t.Errorf("the region is around %v", s.Focus)
	}
}

func BenchmarkStudyOf2160pPQ(b *testing.B) {
	s, err := still.New(testkit.Picture(format(3840, 2160, 10, frame.YUV420), 0, false), frame.Color{Transfer: frame.PQ})
	testkit.Must(b, err)
	for b.Loop() {
		still.NewReference(s).Study(s, false)
	}
}
