package xpsnr_test

import (
	"errors"
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

func format(width, height, depth int, chroma string) frame.Format {
	return frame.Format{Width: width, Height: height, BitDepth: depth, Chroma: chroma}
}

var printed = regexp.MustCompile(`xpsnr\.([yuv])=(\S+)`)

// byFFmpeg returns the filter's values of each plane.
func byFFmpeg(t *testing.T, f frame.Format, frames int, rate float64) (values [3][]float64) {
	if filters, _ := exec.Command("ffmpeg", "-filters").Output(); !strings.Contains(string(filters), " xpsnr ") {
		t.Skip("needs an ffmpeg program that has the xpsnr filter")
	}
	args := []string{"-nostdin", "-v", "error", "-cpuflags", "0"}
	for _, distorted := range []bool{false, true} {
		args = append(args, "-r", fmt.Sprint(rate), "-i", testkit.Y4M(t, f, frames, distorted))
	}
	text, err := exec.Command("ffmpeg", append(args, "-lavfi", "xpsnr,metadata=print:file=-", "-f", "null", "-")...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	for _, match := range printed.FindAllStringSubmatch(string(text), -1) {
		value, err := strconv.ParseFloat(match[2], 64)
		testkit.Must(t, err)
		plane := strings.Index("yuv", match[1])
		values[plane] = append(values[plane], value)
	}
	return values
}

func TestValuesAreThoseOfFFmpeg(t *testing.T) {
	const frames = 3
	for _, c := range []struct {
		format frame.Format
		rate   float64
	}{
		{format(45, 45, 8, frame.YUV444), 25},
		{format(176, 144, 8, frame.YUV420), 31.9},
		{format(177, 143, 8, frame.YUV420), 32},
		{format(640, 480, 10, frame.YUV422), 60},
		{format(642, 480, 12, frame.YUV420), 24},
		{format(321, 97, 12, frame.Gray), 50},
		{format(600, 8, 8, frame.YUV444), 25},
		{format(17, 400, 8, frame.YUV444), 25},
		{format(2048, 1152, 8, frame.YUV420), 25},
		{format(2050, 1158, 8, frame.YUV420), 25},
		{format(2170, 1154, 10, frame.YUV420), 60},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			want := byFFmpeg(t, c.format, frames, c.rate)
			p, err := testkit.Bind(t, "xpsnr", extractors.Setting{Format: c.format, Rate: c.rate, CPU: cpu.Usable(0)})
			testkit.Must(t, err)
			got := testkit.Measure(t, pipeline.Config{Plan: p}, testkit.Pairs(c.format, frames))
			for plane, aggregate := range p.Aggregates() {
				mean := 0.0
				for i := range frames {
					if value := got[aggregate.Key][i]; math.Abs(value-want[plane][i]) > 1e-5 {
						t.Errorf("%s of frame %d is %f, want %f", aggregate.Key, i, value, want[plane][i])
					}
					mean += math.Pow(10, -want[plane][i]/20) / frames
				}
				if whole := -20 * math.Log10(mean); math.Abs(aggregate.Value-whole) > 1e-5 {
					t.Errorf("%s of the run is %f, want %f", aggregate.Key, aggregate.Value, whole)
				}
			}
			if len(p.Aggregates()) != c.format.Planes() {
				t.Errorf("the aggregates are %v", p.Aggregates())
			}
		})
	}
}

func TestEqualPicturesHaveAFiniteBestValue(t *testing.T) {
	f := format(64, 48, 8, frame.Gray)
	p, err := testkit.Bind(t, "xpsnr", extractors.Setting{Format: f})
	testkit.Must(t, err)
	picture := testkit.Picture(f, 0, false)
	got := testkit.Measure(t, pipeline.Config{Plan: p}, [][2]*frame.Frame{{picture, picture}})["xpsnr_y"][0]
	if want := 10 * math.Log10(64*48*255*255); math.Abs(got-want) > 1e-9 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSmallPicturesAreUnfit(t *testing.T) {
	for _, f := range []frame.Format{format(44, 45, 8, frame.YUV420), format(4, 2000, 8, frame.YUV444)} {
		_, err := testkit.Bind(t, "xpsnr", extractors.Setting{Format: f})
		if _, unfit := errors.AsType[*extractors.UnfitError](err); !unfit {
			t.Errorf("%v: %v", f, err)
		}
	}
}
