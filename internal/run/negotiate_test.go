package run

import (
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/cuda"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

var hd = decode.Info{Format: frame.Format{Width: 1920, Height: 1080, BitDepth: 8, Chroma: frame.YUV420}, Rate: 25, Codec: "h264", Decoder: decode.Libav, NVDEC: true}

func (r reading) converter() string {
	if r.byDecoder() {
		return "decoder"
	} else if r.inPipeline {
		return "pipeline"
	}
	return "none"
}

func TestFormatsAndConverters(t *testing.T) {
	request, err := plan.DefaultLibrary().Resolve(t.Context(), nil, []string{"psnr"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		change func(*Call, *facts)
		want   string // the format, and what converts each video
		note   string
	}{
		{func(*Call, *facts) {}, "1920x1080 8 420 none none", ""},
		{func(_ *Call, f *facts) { f.infos[dis].Format.Width, f.infos[dis].Format.Height = 1280, 720 }, "1920x1080 8 420 none pipeline", "scaled from 1280x720"},
		{func(c *Call, _ *facts) { c.Scale = image.Pt(960, 540) }, "960x540 8 420 pipeline pipeline", "to 960x540"},
		{func(_ *Call, f *facts) { f.infos[dis].Format.BitDepth = 10 }, "1920x1080 10 420 none none", "raised from 8 to 10"},
		{func(_ *Call, f *facts) { f.infos[ref].Format.Chroma = frame.YUV422 }, "1920x1080 8 422 none pipeline", "chroma raised"},
		{func(_ *Call, f *facts) { f.infos[dis].Color.Range = "pc" }, "1920x1080 8 420 none pipeline", "from full to limited"},
		{func(c *Call, f *facts) { f.infos[dis].Color.Range, c.AsStored = "pc", true }, "1920x1080 8 420 none none", ""},
		{func(_ *Call, f *facts) { f.infos[dis].Color.Matrix = "bt601" }, "1920x1080 8 420 none none", ""},
		{func(_ *Call, f *facts) { f.infos[ref].Color.RGB = true }, "1920x1080 8 420 decoder none", "from RGB"},
		{func(_ *Call, f *facts) {
			f.Crops[ref], f.infos[dis].Format.Height = image.Rect(0, 140, 1920, 940), 800
		}, "1920x800 8 420 pipeline none", "cropped to 1920x800"},
	} {
		call, f := &Call{}, facts{infos: [2]decode.Info{hd, hd}}
		c.change(call, &f)
		terms, err := negotiate(call, f)
		if err == nil {
			terms, err = terms.serving(request, f)
		}
		format, notes := terms.format, fmt.Sprint(terms.notices)
		got := fmt.Sprintf("%dx%d %d %s %s %s", format.Width, format.Height, format.BitDepth, format.Chroma, terms.readings[ref].converter(), terms.readings[dis].converter())
		if err != nil || got != c.want || !strings.Contains(notes, c.note) || c.note == "" && terms.notices != nil {
			t.Errorf("%s with %s, %v; want %s with %q", got, notes, err, c.want, c.note)
		}
	}
}

// describe writes a lane as a letter for each video: G for the GPU, and c for the cores.
func describe(lanes ...pairing.Lane) string {
	var words []string
	for _, lane := range lanes {
		word := ""
		for _, settings := range lane.Decoders {
			word += map[bool]string{true: "G", false: "c"}[settings.CUDA != nil]
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func twoLongFiles() workload {
	return workload{
		Hardware: Hardware{HWAccel: "auto", Threads: 16}, videos: []stream{{hd, true, 20e6}, {hd, true, 4e6}}, pixels: 6e9,
		gpu: true, card: decode.Settings{CUDA: &cuda.Device{}}, engines: 7, freeMemory: 70 << 30,
	}
}

func TestOnlySessionsThatWillBeUsedAreWarmed(t *testing.T) {
	for name, c := range map[string]struct {
		change       func(*workload)
		frames, want int
	}{
		"long files":      {func(*workload) {}, 3000, 4},
		"two long GOPs":   {func(*workload) {}, 500, 2},
		"a short clip":    {func(*workload) {}, 100, 1},
		"a few frames":    {func(*workload) {}, 10, 0},
		"a filter":        {func(w *workload) { w.videos[dis].splits = false }, 3000, 1},
		"--decoders 2":    {func(w *workload) { w.Decoders = 2 }, 3000, 2},
		"--hwaccel none":  {func(w *workload) { w.HWAccel = "none" }, 3000, 0},
		"a ProRes master": {func(w *workload) { w.videos[ref].NVDEC = false }, 3000, 0},
	} {
		w := twoLongFiles()
		w.pixels = float64(c.frames) * w.videos[ref].pixels()
		if c.change(&w); w.warmSessions(c.frames) != c.want {
			t.Errorf("%s: %d sessions, want %d", name, w.warmSessions(c.frames), c.want)
		}
	}
}

func TestDecoders(t *testing.T) {
	rung := func(height int, bitRate int64) stream {
		s := stream{hd, true, bitRate}
		s.Format.Width, s.Format.Height = height*16/9, height
		return s
	}
	hevc := rung(2160, 20e6)
	hevc.Codec, hevc.Format.BitDepth = "hevc", 10
	for name, c := range map[string]struct {
		change func(*workload)
		want   string
	}{
		"long files":      {func(*workload) {}, "GG GG GG GG Gc Gc Gc"},
		"a pipe":          {func(w *workload) { w.pixels, w.videos[dis].bitRate = math.Inf(1), 0 }, "GG GG GG GG Gc Gc Gc"},
		"a short clip":    {func(w *workload) { w.pixels = 1e9 }, "GG Gc Gc Gc"},
		"a few frames":    {func(w *workload) { w.pixels = 2e7 }, "serial cc"},
		"a ProRes master": {func(w *workload) { w.videos[ref].NVDEC = false }, "cG cG cG cG"},
		"a heavy encode":  {func(w *workload) { w.videos[dis].bitRate = 80e6 }, "GG GG GG GG GG cG cG cG"},
		"a small rung":    {func(w *workload) { w.videos[ref] = rung(2160, 85e6) }, "Gc Gc Gc Gc Gc Gc Gc"},
		"a ladder": {func(w *workload) {
			w.videos = []stream{rung(2160, 85e6), rung(2160, 20e6), rung(1440, 9e6), rung(1080, 5e6), rung(720, 3e6), rung(540, 2e6)}
		}, "GGGccc GGGccc GGGccc GGGccc GGGccc"},
		"10-bit HEVC":      {func(w *workload) { w.pixels, w.videos = 15e9, []stream{hevc, hevc} }, "GG GG GG GG GG"},
		"a deep sample":    {func(w *workload) { w.pixels, w.videos[dis].Format.BitDepth = 1e9, 10 }, "GG GG Gc Gc Gc"},
		"two cores":        {func(w *workload) { w.Threads = 2 }, "GG GG GG GG GG GG"},
		"another card":     {func(w *workload) { w.card.CUDA, w.engines = nil, 0 }, "cc cc cc"},
		"a filter":         {func(w *workload) { w.videos[dis].splits = false }, "serial GG"},
		"--decoders 2":     {func(w *workload) { w.Decoders = 2 }, "GG GG"},
		"little memory":    {func(w *workload) { w.freeMemory = 100 << 20 }, "serial GG"},
		"no GPU":           {func(w *workload) { w.gpu, w.card.CUDA = false, nil }, "serial cc"},
		"no GPU, and late": {func(w *workload) { w.gpu, w.card.CUDA, w.passes = false, nil, true }, "cc"},
	} {
		w := twoLongFiles()
		c.change(&w)
		d, err := chooseDecoders(w)
		got := describe(d.lanes...)
		if d.lanes == nil {
			got = "serial " + describe(d.serial)
		}
		if err != nil || got != c.want {
			t.Errorf("%s: %s, %v; want %s", name, got, err, c.want)
		}
	}
}
