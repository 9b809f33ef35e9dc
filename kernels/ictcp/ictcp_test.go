package ictcp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ictcp"
)

// convert fills a picture with the values of a function, and converts it.
func convert(t *testing.T, from, to frame.Format, color frame.Color, value func(plane, x, y int) float64) [3]frame.Plane {
	t.Helper()
	in, out := frame.Packed(from, make([]byte, from.Bytes())), frame.Packed(to, make([]byte, to.Bytes()))
	for plane := range from.Planes() {
		width, height := from.StoredSize(plane)
		for i := range width * height {
			frame.Row[uint16](in[plane], i/width, width)[i%width] = uint16(math.Round(value(plane, i%width, i/width)))
		}
	}
	c, err := ictcp.New(from, frame.Conversion{Format: to, From: color, To: ictcp.Color})
	testkit.Must(t, err)
	c.NewCPU(cpu.Usable(0)).Convert(out, in)
	return out
}

func format(width, height int, chroma string) frame.Format {
	return frame.Format{Width: width, Height: height, BitDepth: ictcp.Depth, Chroma: chroma}
}

func pq(nits float64) float64 {
	y := math.Pow(nits/10000, 0.1593017578125)
	return math.Pow((0.8359375+18.8515625*y)/(1+18.6875*y), 78.84375)
}

// hlg is the signal that a display of 1000 cd/m² shows at a luminance.
func hlg(nits float64) float64 {
	scene := math.Pow(nits/1000, 1/1.2)
	if scene <= 1.0/12 {
		return math.Sqrt(3 * scene)
	}
	return 0.17883277*math.Log(12*scene-0.28466892) + 0.55991073
}

func TestFlatColoursAreThoseOfBT2100(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for round := range 60 {
		red, green, blue := math.Pow(1000, r.Float64()), math.Pow(1000, r.Float64()), math.Pow(1000, r.Float64())
		l, m, s := pq((1688*red+2146*green+262*blue)/4096), pq((683*red+2951*green+462*blue)/4096), pq((99*red+309*green+3688*blue)/4096)
		want := [3]float64{(l + m) / 2, (6610*l - 13613*m + 7003*s) / 4096, (17933*l - 17390*m - 543*s) / 4096}

		color, curve := frame.Color{Range: testkit.Pick(r, "tv", "pc"), Matrix: "bt2020", Primaries: "bt2020", Transfer: frame.PQ}, pq
		if round%3 == 1 {
			color.Transfer, curve = frame.HLG, hlg
		}
		y := 0.2627*curve(red) + 0.678*curve(green) + 0.0593*curve(blue)
		signal := [3]float64{y, (curve(blue) - y) / 1.8814, (curve(red) - y) / 1.4746}
		if round%3 == 2 {
			color.Matrix, signal = frame.ICtCp, want
		}
		code := func(c frame.Color, signal [3]float64, plane int) float64 {
			luma, black, chroma := c.Levels(ictcp.Depth)
			if plane == 0 {
				return black + luma*signal[0]
			}
			return 1<<15 + chroma*signal[plane]
		}
		from, to := format(9+r.IntN(60), 9+r.IntN(60), frame.Chromas[r.IntN(3)]), format(32, 24, frame.YUV420)
		if from.Chroma == frame.Gray {
			from.Chroma = frame.YUV444
		}
		got := convert(t, from, to, color, func(plane, _, _ int) float64 { return code(color, signal, plane) })
		for plane := range got {
			for _, v := range frame.As[uint16](got[plane].Data[:to.PlaneBytes(plane)]) {
				// Light is rounded to 11 bits, which moves Ct and Cp by up to 0.4 of a step at 10 bits.
				if exact := code(ictcp.Color, want, plane); math.Abs(float64(v)-exact) > 26 {
					t.Fatalf("%v from %v: plane %d has %d, want %.1f", color, from, plane, v, exact)
				}
			}
		}
	}
}

// PQ's greys are ICtCp's, so a ramp of them stays where it is in the picture.
func TestScalingKeepsARampInPlace(t *testing.T) {
	color, to := frame.Color{Matrix: "bt2020", Primaries: "bt2020", Transfer: frame.PQ}, format(64, 48, frame.YUV420)
	ramp := func(f frame.Format, x, y int) float64 {
		return 12000 + 20000*(float64(x)+0.5)/float64(f.Width) + 16000*(float64(y)+0.5)/float64(f.Height)
	}
	for _, from := range []frame.Format{to, format(128, 96, frame.YUV422), format(43, 33, frame.YUV420), format(97, 71, frame.Gray)} {
		got := convert(t, from, to, color, func(plane, x, y int) float64 { return [3]float64{ramp(from, x, y), 1 << 15, 1 << 15}[plane] })
		const edge = 4
		for y := edge; y < to.Height-edge; y++ {
			for x := edge; x < to.Width-edge; x++ {
				if v := frame.Row[uint16](got[0], y, to.Width)[x]; math.Abs(float64(v)-ramp(to, x, y)) > 16 {
					t.Fatalf("from %v, (%d, %d) is %d, want %.0f", from, x, y, v, ramp(to, x, y))
				}
			}
		}
	}
}
