package convert_test

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/convert"
)

type conversionCase struct {
	picture *frame.Frame
	frame.Conversion
}

func cases() (all []conversionCase) {
	r := rand.New(rand.NewPCG(1, 0))
	add := func(from frame.Format, c frame.Conversion) {
		all = append(all, conversionCase{testkit.Noise(r, from), c})
	}
	// The sides of real ladders, in strips.
	for _, sides := range [][2]int{
		{1280, 1920}, {720, 1080}, {640, 1920}, {426, 1920}, {854, 1920}, {234, 1080}, {1920, 3840}, {3840, 1920}, {3840, 1280},
		{1920, 1280}, {1088, 1080}, {4096, 1920}, {3840, 256}, {1440, 1920}, {16383, 16384}, {16384, 16382},
	} {
		from := frame.Format{Width: sides[0], Height: 8, BitDepth: 8, Chroma: frame.YUV420}
		to := from
		to.Width = sides[1]
		add(from, frame.Conversion{Format: to})
		add(frame.View{Transpose: true}.Of(from), frame.Conversion{Format: frame.View{Transpose: true}.Of(to)})
	}
	for len(all) < 400 {
		from, c := testkit.RandomConversion(r)
		// Only here does FFmpeg repeat the high bits in the low ones.
		if shown := c.Of(from); shown.Width == c.Format.Width && shown.Height == c.Format.Height && from.Chroma == c.Format.Chroma &&
			from.BitDepth != c.Format.BitDepth && (from.Chroma == frame.Gray || c.From.Range == "pc" && c.To.Range == "pc") {
			continue
		}
		add(from, c)
	}
	return all
}

func packed(f *frame.Frame) (data []byte) {
	for _, p := range f.Planes {
		data = append(data, p.Data...)
	}
	return data
}

func filterChain(c frame.Conversion) (chain string) {
	add := func(wanted bool, filter string) {
		if wanted {
			chain += filter + ","
		}
	}
	add(!c.Crop.Empty(), fmt.Sprintf("crop=%d:%d:%d:%d:exact=1", c.Crop.Dx(), c.Crop.Dy(), c.Crop.Min.X, c.Crop.Min.Y))
	add(c.Transpose, "transpose=cclock_flip")
	add(c.FlipX, "hflip")
	add(c.FlipY, "vflip")
	return chain + fmt.Sprintf("scale=%d:%d:flags=%s:in_range=%s:out_range=%s,format=%s", c.Format.Width, c.Format.Height,
		decode.ExactScaling, cmp.Or(c.From.Range, "tv"), cmp.Or(c.To.Range, "tv"), decode.PixelFormat(c.Format))
}

// byFFmpeg converts many pictures in one process, since starting it takes longer than they do.
func byFFmpeg(t *testing.T, some []conversionCase) (results [][]byte) {
	folder, inputs, outputs := t.TempDir(), "-nostdin -v error", ""
	for i, c := range some {
		f := c.picture.Format
		testkit.Must(t, os.WriteFile(filepath.Join(folder, fmt.Sprint("in", i)), packed(c.picture), 0o600))
		inputs += fmt.Sprintf(" -f rawvideo -pixel_format %s -video_size %dx%d -i in%d", decode.PixelFormat(f), f.Width, f.Height, i)
		outputs += fmt.Sprintf(" -map %d -vf %s -threads 1 -f rawvideo out%[1]d", i, filterChain(c.Conversion))
	}
	command := exec.Command("ffmpeg", strings.Fields(inputs+" -filter_threads 1"+outputs)...)
	command.Dir = folder
	if text, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	for i := range some {
		data, err := os.ReadFile(filepath.Join(folder, fmt.Sprint("out", i)))
		testkit.Must(t, err)
		results = append(results, data)
	}
	return results
}

func TestSamplesAreFFmpegs(t *testing.T) {
	if version, _ := exec.Command("ffmpeg", "-version").Output(); !bytes.Contains(version, []byte("libswscale      9.")) && os.Getenv("CI") == "" {
		t.Skip("needs the ffmpeg program, version 8")
	}
	for all := cases(); len(all) > 0; all = all[50:] {
		for i, want := range byFFmpeg(t, all[:50]) {
			c := all[i]
			for _, sets := range []cpu.Set{0, cpu.Usable(0)} {
				got := &frame.Frame{Planes: frame.Packed(c.Format, make([]byte, c.Format.Bytes()))}
				testkit.Must(t, convert.New(c.picture.Format, c.Conversion).NewCPU(sets).Convert(got, c.picture, frame.AllPlanes))
				if !bytes.Equal(packed(got), want) {
					t.Errorf("%v as %+v differs with the instruction sets %d", c.picture.Format, c.Conversion, sets)
				}
			}
		}
	}
}

func TestRaisingKeepsASampleOutOfRange(t *testing.T) {
	from := frame.Format{Width: 40, Height: 1, BitDepth: 10, Chroma: frame.Gray}
	to, samples := from, make([]uint16, from.Width)
	to.BitDepth, samples[1], samples[39] = 12, 1023, 1<<14
	got, err := convert.Frame(&frame.Frame{Format: from, Planes: frame.Packed(from, frame.BytesOf(samples))}, frame.Conversion{Format: to})
	testkit.Must(t, err)
	if row := frame.As[uint16](got.Planes[0].Data); row[1] != 4092 || row[39] != 65535 {
		t.Errorf("got %v", row)
	}
}

func TestWhatIsLeftToFFmpeg(t *testing.T) {
	from := frame.Format{Width: 640, Height: 360, BitDepth: 10, Chroma: frame.YUV422}
	for name, change := range map[string]func(*frame.Conversion){
		"a lower depth":   func(c *frame.Conversion) { c.Format.BitDepth = 8 },
		"16 bits":         func(c *frame.Conversion) { c.Format.BitDepth, c.Format.Width = 16, 320 },
		"another matrix":  func(c *frame.Conversion) { c.To.Matrix = "bt709" },
		"RGB":             func(c *frame.Conversion) { c.From.RGB = true },
		"grey":            func(c *frame.Conversion) { c.Format.Chroma = frame.Gray },
		"a turn":          func(c *frame.Conversion) { c.Transpose = true },
		"a tiny size":     func(c *frame.Conversion) { c.Format.Height = 14 },
		"a crop too wide": func(c *frame.Conversion) { c.Crop = image.Rect(2, 0, 642, 360) },
	} {
		c := frame.Conversion{Format: from}
		before := convert.Supported(from, c)
		if change(&c); !before || convert.Supported(from, c) {
			t.Errorf("%s is supported, or the plain copy is not", name)
		}
	}
}

func BenchmarkLuma(b *testing.B) {
	for _, c := range []struct {
		width, height, depth int
		view                 frame.View
	}{{640, 360, 8, frame.View{}}, {1280, 720, 8, frame.View{}}, {3840, 2160, 8, frame.View{}}, {3840, 2160, 10, frame.View{}},
		{7680, 4320, 8, frame.View{}}, {1080, 1920, 8, frame.View{Transpose: true, FlipX: true}}} {
		from := frame.Format{Width: c.width, Height: c.height, BitDepth: c.depth, Chroma: frame.Gray}
		b.Run(from.String(), func(b *testing.B) {
			to := frame.Format{Width: 1920, Height: 1080, BitDepth: c.depth, Chroma: frame.Gray}
			in, out := testkit.Noise(rand.New(rand.NewPCG(0, 0)), from), frame.NewMemoryPool(to, frame.Luma).Get()
			converter := convert.New(from, frame.Conversion{View: c.view, Format: to}).NewCPU(cpu.Usable(0))
			for b.Loop() {
				testkit.Must(b, converter.Convert(out, in, frame.Luma))
			}
		})
	}
}
