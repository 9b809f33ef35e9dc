package vmafpipe

import (
	"cmp"
	"context"
	"image"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/vulkan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/internal/run"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

const (
	unlimited = 1<<31 - 1
	maxShards = 1_000_000
)

// call is the step Validate. The call has its inputs even beside an error.
func (o Options) call(renditions []Rendition) (c run.Call, err error) {
	// One video, and only features that need no other.
	alone := len(renditions) == 1 && !renditions[0].Distorted.given() && len(o.Features) > 0 && len(o.Models) == 0
	o.NoPrediction = o.NoPrediction || alone
	defaultModel := len(o.Models) == 0 && !o.NoPrediction
	color, colorErr := o.color()
	err = cmp.Or(o.complete(), colorErr)
	c = run.Call{
		Reference: o.input(o.Reference, "the reference"), Alone: alone,
		Models: o.Models, DefaultModel: defaultModel, Features: o.Features, NoPrediction: o.NoPrediction, Strict: o.Strict,
		Frames: run.Frames{
			Pair: o.Pair, Rate: o.FrameRate, AutoOffset: o.AutoOffset, Shortest: o.Shortest, Limit: o.FrameCount, Subsample: o.Subsample,
			Excerpt: pairing.Excerpt{Start: o.Start, Length: o.Duration}, Samples: o.Samples, Shard: report.Shard(o.Shard),
		},
		Scale: image.Pt(o.Scale.Width, o.Scale.Height), BitDepth: o.BitDepth, AsStored: o.AsStored, NoEncodeFormat: o.NoEncodeFormat, Color: color,
		Hardware: run.Hardware{
			Device: o.device(), HWAccel: o.HWAccel, Decoders: o.Decoders, Batch: o.Batch, Threads: o.Threads,
			PoolOnHost: o.CAMBIResidual == "host", CPU: cpu.Usable(cpu.Set(o.CPUMask)),
		},
		Spool: max(o.Spool, 0), HTML: o.HTML, Table: o.Table, Version: "vmaf-pipe " + Version(), OnNotice: onNotice(o.OnNotice),
	}
	if o.Offset != nil || o.OffsetTime != 0 {
		c.Offset = &Position{Frames: *cmp.Or(o.Offset, new(0)), Time: o.OffsetTime}
	}
	err = cmp.Or(err, o.checkInput(o.Reference, "--frame_skip_ref"))
	for _, r := range renditions {
		if alone {
			r.Distorted = o.Reference
		}
		logs, logErr := targets(r.Logs)
		c.Renditions = append(c.Renditions, run.Rendition{
			Input: o.input(r.Distorted, "the distorted video"), Group: r.Group, Logs: logs, OnStart: onStart(r.OnStart), OnFrames: onFrames(r.OnFrames),
		})
		err = cmp.Or(err, o.checkInput(r.Distorted, "--frame_skip_dist"), logErr)
	}
	if err == nil {
		c.Rules, err = pool.Parse(o.Pools, o.Gates)
	}
	return c, err
}

func (o MergeOptions) call() (c run.Call, err error) {
	if len(o.Parts) == 0 {
		return c, fault.Usage("there are no parts to merge, as in: vmaf-pipe merge --json -o all.json part*.json")
	}
	c = run.Call{
		Renditions: []run.Rendition{{OnFrames: onFrames(o.OnFrames)}},
		HTML:       o.HTML, Table: o.Table, Strict: o.Strict, Version: "vmaf-pipe " + Version(), OnNotice: onNotice(o.OnNotice),
	}
	if c.Rules, err = pool.Parse(o.Pools, o.Gates); err == nil {
		c.Renditions[0].Logs, err = targets(o.Logs)
	}
	return c, err
}

// complete checks the options and fills in the defaults.
func (o *Options) complete() error {
	choices := []struct {
		flag    string
		value   *string
		allowed []string // the first is the default
	}{
		{"--backend", &o.Backend, backend.Names},
		{"--decoder", &o.Decoder, []string{"auto", "libav", "ffmpeg"}},
		{"--hwaccel", &o.HWAccel, []string{"auto", "none", "cuda"}},
		{"--pair", &o.Pair, []string{"auto", "time", "index"}},
		{"--cambi-residual", &o.CAMBIResidual, []string{"device", "host"}},
	}
	for _, c := range choices {
		if *c.value = cmp.Or(*c.value, c.allowed[0]); !slices.Contains(c.allowed, *c.value) {
			return fault.Usage("%s is %q, but must be one of %s", c.flag, *c.value, strings.Join(c.allowed, ", "))
		}
	}
	numbers := []struct {
		flag                 string
		value                *int
		initial, least, most int
	}{
		{"--batch", &o.Batch, 0, 0, 256},
		{"--threads", &o.Threads, runtime.GOMAXPROCS(0), 1, 1024},
		{"--subsample", &o.Subsample, 1, 1, unlimited},
		{"--score-depth", &o.BitDepth, 8, 8, 16},
		{"--device", &o.Device, 0, 0, unlimited},
		{"--decoders", &o.Decoders, 0, 0, 64},
		{"--offset", new(*cmp.Or(o.Offset, new(0))), 0, -unlimited, unlimited},
		{"--frame_cnt", &o.FrameCount, 0, 0, unlimited},
		{"--start", &o.Start.Frames, 0, 0, unlimited},
		{"--duration", &o.Duration.Frames, 0, 0, unlimited},
		{"--samples", &o.Samples, 0, 0, 1000},
	}
	for _, n := range numbers {
		if *n.value = cmp.Or(*n.value, n.initial); *n.value < n.least || *n.value > n.most {
			return fault.Usage("%s is %d, but must be from %d to %d", n.flag, *n.value, n.least, n.most)
		}
	}
	if len(o.Models) == 0 && !o.NoPrediction {
		o.Models = []string{model.Default}
	}
	return cmp.Or(o.checkHardware(), o.checkFrames())
}

func (o *Options) device() run.Device {
	return run.Device{Backend: o.Backend, Index: o.Device, Vulkan: vulkan.Handles(*cmp.Or(o.Vulkan, &VulkanDevice{}))}
}

// color takes FFmpeg's names too.
func (o *Options) color() (c frame.Color, _ error) {
	for _, part := range []struct {
		flag, given string
		to          *string
		names       map[string]string
	}{
		{"--color-transfer", o.ColorTransfer, &c.Transfer, map[string]string{"pq": frame.PQ, "hlg": frame.HLG, "bt709": "bt709"}},
		{"--color-primaries", o.ColorPrimaries, &c.Primaries, map[string]string{"bt2020": "bt2020", "p3": "smpte432", "bt709": "bt709"}},
		{"--color-matrix", strings.TrimSuffix(o.ColorMatrix, "nc"), &c.Matrix, map[string]string{"bt2020": "bt2020", "bt709": "bt709", "bt601": "bt601", "ictcp": frame.ICtCp}},
		{"--color-range", o.ColorRange, &c.Range, map[string]string{"limited": "tv", "full": "pc"}},
	} {
		if *part.to = cmp.Or(part.names[part.given], part.given); *part.to != "" && !slices.Contains(slices.Collect(maps.Values(part.names)), *part.to) {
			return c, fault.Usage("%s is %q, but must be one of %s", part.flag, part.given, strings.Join(slices.Sorted(maps.Keys(part.names)), ", "))
		}
	}
	return c, nil
}

func (o *Options) checkHardware() error {
	libav := decode.LibavVersion() != ""
	switch {
	case o.Spool < 0:
		return fault.Usage("--spool is %d, but cannot be negative", o.Spool)
	case o.Decoder == "libav" && !libav:
		return fault.Usage("--decoder libav needs a build with FFmpeg's libraries, which `make` gives")
	case o.HWAccel == "cuda" && (o.Decoder == "ffmpeg" || !libav):
		return fault.Usage("--hwaccel cuda needs --decoder libav")
	case o.Vulkan != nil && o.Backend != backend.Auto && o.Backend != backend.Vulkan:
		return fault.Usage("a Vulkan device is given, but the back end is %s", o.Backend)
	case o.Vulkan != nil && *o.Vulkan == VulkanDevice{}:
		return fault.Usage("a Vulkan device is given without its handles")
	case o.HWAccel == "cuda" && (o.Vulkan != nil || o.Backend != backend.Auto && o.Backend != backend.CUDA):
		return fault.Usage("--hwaccel cuda needs --backend cuda")
	case o.HWAccel == "cuda":
		o.Backend = backend.CUDA
	}
	return nil
}

func (o *Options) checkFrames() error {
	bad := func(p Position) bool { return p.Time < 0 || p.Time != 0 && p.Frames != 0 }
	excerpt := o.Start != Position{} || o.Duration != Position{}
	switch s := o.Shard; {
	case !(o.FrameRate >= 0) || math.IsInf(o.FrameRate, 1) || o.FrameRate > 0 && o.Pair == "time":
		return fault.Usage("FrameRate is %v, but must be 0, or else above 0 and without pairing by time", o.FrameRate)
	case o.AutoOffset && (o.Offset != nil || o.OffsetTime != 0):
		return fault.Usage("an offset is either given or found, not both")
	case bad(o.Start) || bad(o.Duration) || o.Offset != nil && o.OffsetTime != 0:
		return fault.Usage("--start, --duration and --offset are each a time or a number of frames, and only --offset can be negative")
	case excerpt && o.FrameCount > 0:
		return fault.Usage("--frame_cnt counts from the videos' start; --duration gives an excerpt its length, as in --duration %df", o.FrameCount)
	case o.Samples > 0 && (o.Samples < 2 || o.Duration == Position{} || o.Start != Position{}):
		return fault.Usage("--samples takes at least two and their length, as in 8x5s, and no --start")
	case s == Shard{}:
	case s.Index < 1 || s.Index > s.Count || s.Count > maxShards:
		return fault.Usage("--shard is %d/%d, but must be K/N with K from 1 to N, and N at most %d", s.Index, s.Count, maxShards)
	case len(o.Gates) > 0:
		return fault.Usage("a gate judges the whole video: give --gate to merge, not to --shard")
	case excerpt:
		return fault.Usage("a shard is a part of the whole video, and takes no --start, --duration or --samples")
	}
	return nil
}

func (in *Input) given() bool { return in.Path != "" || in.Reader != nil || in.Pictures != nil }

// input gives a video that has no path another name.
func (o *Options) input(in Input, name string) run.Input {
	to := run.Input{Reader: in.Reader, Passthrough: in.Passthrough, Skip: in.Skip, Crop: in.Crop, Spec: decode.Spec{
		Title: cmp.Or(decode.Redact(in.Path), name), Raw: (*frame.Format)(in.Raw), Child: o.Decoder == "ffmpeg",
		Request: decode.Request{Filter: in.Filter, NoFilmGrain: o.NoFilmGrain},
	}}
	if in.Reader == nil && in.Pictures == nil {
		to.Name = in.Path
	}
	if in.Stream != nil {
		to.Stream = min(*in.Stream, unlimited) + 1
	}
	if p := in.Pictures; p != nil {
		to.Pictures = &decode.Pictures{Format: frame.Format(p.Format), Rate: p.FrameRate, Next: func(ctx context.Context) (decode.Picture, error) {
			picture, err := p.Next(ctx)
			return decode.Picture(picture), err
		}}
	}
	return to
}

func (o *Options) checkInput(in Input, skipFlag string) error {
	badChroma := func(f Format) bool { return !slices.Contains(frame.Chromas, f.Chroma) }
	read := o.input(in, "an input")
	switch p, name := in.Pictures, fault.Name(read.Title); {
	case !in.given():
		return fault.Usage("two inputs are needed, as in: vmaf-pipe -i ref.mp4 -i dis.mp4; see --help")
	case in.Skip < 0 || in.Skip > unlimited:
		return fault.Usage("%s is %d, but must be from 0 to %d", skipFlag, in.Skip, unlimited)
	case in.Stream != nil && (*in.Stream < 0 || *in.Stream >= unlimited):
		return fault.Usage("streams are counted from 0, and no file has a stream %d", *in.Stream)
	case !in.Crop.Empty() && !o.AsStored:
		return fault.Usage("%s: a Crop needs AsStored, since the common area is otherwise found from the pictures", name)
	case in.Raw != nil && badChroma(*in.Raw):
		return fault.Usage("--pixel_format is %q, but must be one of %s", in.Raw.Chroma, strings.Join(frame.Chromas, ", "))
	case o.Shard != Shard{} && !read.Rereadable():
		return fault.Usage("--shard needs inputs that every part can read, and %s is none", name)
	case o.Samples > 0 && !read.Rereadable():
		return fault.Usage("--samples seeks, and %s can be read only once", name)
	case p == nil:
	case in.Reader != nil:
		return fault.Usage("%s: an input has a Reader or Pictures, not both", name)
	case p.Next == nil || badChroma(p.Format) || !(p.FrameRate >= 0) || math.IsInf(p.FrameRate, 1):
		return fault.Usage("%s: Pictures need Next, a FrameRate of 0 or more, and one of the chromas %s", name, strings.Join(frame.Chromas, ", "))
	}
	return nil
}

func targets(logs []Log) (targets []report.Target, _ error) {
	for _, l := range logs {
		t := report.Target{Path: l.Path, Writer: l.Writer, Format: l.Format, Precision: max(int(l.Precision), 0)}
		if l.Writer == nil {
			t.Format = cmp.Or(t.Format, report.FormatNamed(l.Path))
		}
		switch l.Precision {
		case DefaultPrecision:
			t.Precision = report.LibvmafPrecision
		case MaxPrecision:
			t.Precision = report.MaxPrecision
		}
		switch t.Format = cmp.Or(t.Format, "xml"); {
		case l.Precision < NoDecimals || l.Precision > 17:
			return nil, fault.Usage("--precision is %d, but must be from 0 to 17, or max", l.Precision)
		case l.Writer == nil && l.Path == "":
			return nil, fault.Usage("a log needs a path or a writer")
		case !slices.Contains(report.Formats, t.Format):
			return nil, fault.Usage("there is no log format %q; there are %v", t.Format, report.Formats)
		}
		targets = append(targets, t)
	}
	return targets, nil
}
