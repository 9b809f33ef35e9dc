package ssimulacra2_test

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

var scorer = flag.String("scorer", "", "print the scores of this ssimulacra2 program")

func format(width, height, depth int, chroma string) frame.Format {
	return frame.Format{Width: width, Height: height, BitDepth: depth, Chroma: chroma}
}

func measure(t *testing.T, s extractors.Setting, pair [2]*frame.Frame) float64 {
	t.Helper()
	s.CPU = cpu.Usable(0)
	p, err := testkit.Bind(t, "ssimulacra2", s)
	testkit.Must(t, err)
	return testkit.Measure(t, pipeline.Config{Plan: p}, [][2]*frame.Frame{pair})["ssimulacra2"][0]
}

// sampleAt doubles a subsampled plane with Catmull-Rom: co-sited across, and centred between rows.
func sampleAt(p *frame.Frame, plane, x, y int) (sum float64) {
	weight := func(d float64) float64 {
		if d = math.Abs(d); d < 1 {
			return (1.5*d-2.5)*d*d + 1
		}
		return (2 - d) * (2 - d) * (1 - d) / 2
	}
	halfWide, halfHigh := p.Format.Subsampling(plane)
	width, height := p.Format.StoredSize(plane)
	u, v := float64(x)/float64(1+halfWide), (float64(y)+0.5)/float64(1+halfHigh)-0.5
	for i := range 16 {
		column, row := int(math.Floor(u))-1+i%4, int(math.Floor(v))-1+i/4
		at, line := min(max(column, 0), width-1), min(max(row, 0), height-1)
		value := float64(frame.Row[uint8](p.Planes[plane], line, width)[at])
		if p.Format.BitDepth > 8 {
			value = float64(frame.Row[uint16](p.Planes[plane], line, width)[at])
		}
		sum += value * weight(float64(column)-u) * weight(float64(row)-v)
	}
	return sum
}

// writePFM writes a picture's light, by BT.1886, with sRGB's curve.
func writePFM(t *testing.T, p *frame.Frame, color frame.Color) string {
	f := p.Format
	toRGB, _ := color.ToRGB(f.BitDepth)
	data, middle := fmt.Appendf(nil, "PF\n%d %d\n-1.0\n", f.Width, f.Height), float64(int(1)<<(f.BitDepth-1))
	for y := f.Height - 1; y >= 0; y-- {
		for x := range f.Width {
			luma, cb, cr := sampleAt(p, 0, x, y), sampleAt(p, 1, x, y)-middle, sampleAt(p, 2, x, y)-middle
			for _, m := range toRGB {
				v := min(max(m[0]*luma+m[1]*cb+m[2]*cr+m[3], 0), 1)
				if light := math.Pow(v, 2.4); light <= 0.0031308 {
					v = 12.92 * light
				} else {
					v = 1.055*v - 0.055
				}
				data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
			}
		}
	}
	path := filepath.Join(t.TempDir(), "picture.pfm")
	testkit.Must(t, os.WriteFile(path, data, 0o666))
	return path
}

// The scores are those of the ssimulacra2 program of libjxl 0.11.2.
func TestScoresAreThoseOfLibjxl(t *testing.T) {
	for _, c := range []struct {
		format frame.Format
		stated frame.Color
		matrix string
		want   float64
	}{
		{format(8, 8, 8, frame.YUV444), frame.Color{}, "bt601", 97.12862314},
		{format(97, 33, 8, frame.YUV420), frame.Color{}, "bt601", 80.16024727},
		{format(320, 180, 10, frame.YUV422), frame.Color{Range: "pc"}, "bt601", 59.29784274},
		{format(321, 243, 12, frame.YUV420), frame.Color{Matrix: "bt2020"}, "bt2020", 53.63288953},
		{format(130, 650, 8, frame.YUV420), frame.Color{}, "bt601", 50.21533108},
		{format(130, 652, 16, frame.YUV420), frame.Color{}, "bt709", 50.71938768},
	} {
		pair := testkit.Pairs(c.format, 1)[0]
		if color := c.stated.Or(frame.Color{Matrix: c.matrix}); *scorer != "" {
			text, err := exec.Command(*scorer, writePFM(t, pair[0], color), writePFM(t, pair[1], color)).Output()
			testkit.Must(t, err)
			t.Logf("%v: %s", c.format, text)
		}
		if got := measure(t, extractors.Setting{Format: c.format, Color: c.stated}, pair); !(math.Abs(got-c.want) <= 0.002) {
			t.Errorf("%v: got %v, want %v", c.format, got, c.want)
		}
	}
}

func TestEqualPicturesScore100(t *testing.T) {
	for _, chroma := range frame.Chromas {
		f := format(65, 47, 10, chroma)
		picture := testkit.Picture(f, 0, false)
		if got := measure(t, extractors.Setting{Format: f}, [2]*frame.Frame{picture, picture}); got != 100 {
			t.Errorf("%v: %v", f, got)
		}
	}
}

func TestSmallPicturesAndICtCpAreUnfit(t *testing.T) {
	for _, s := range []extractors.Setting{
		{Format: format(7, 100, 8, frame.YUV444)},
		{Format: format(100, 7, 8, frame.YUV420)},
		{Format: format(64, 64, 10, frame.YUV420), Color: frame.Color{Matrix: frame.ICtCp}},
	} {
		_, err := testkit.Bind(t, "ssimulacra2", s)
		if _, unfit := errors.AsType[*extractors.UnfitError](err); !unfit {
			t.Errorf("%v: %v", s, err)
		}
	}
}
