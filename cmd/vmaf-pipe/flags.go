package main

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// settings is a parsed command line.
type settings struct {
	vmafpipe.Options
	inputs []given
	// streams are those of --dis-stream, and group is the last --group.
	streams              []chosenStream
	group                string
	distorted            vmafpipe.Input // all but the path and the stream, of every rendition
	passthrough          bool
	raw                  vmafpipe.Format
	outputs              []string
	formats              []string
	precision            string
	gpuMask              uint64
	quiet, help, version bool
}

// flagGroup is a section of the help.
type flagGroup struct {
	title string
	flags *pflag.FlagSet
}

const pipesAndShards = "Pipes and shards"

func (s *settings) groups() (groups []flagGroup) {
	group := func(title string) *pflag.FlagSet {
		f := pflag.NewFlagSet(title, pflag.ContinueOnError)
		f.SortFlags = false
		groups = append(groups, flagGroup{title, f})
		return f
	}

	f := group("Inputs")
	f.FuncP("input", "i", "a video `FILE`: first the reference, then one or more distorted; - is standard input", s.addInput(false))
	f.StringVarP(&s.Reference.Path, "reference", "r", "", "the reference `FILE`")
	f.FuncP("distorted", "d", "the distorted `FILE`", s.addInput(true))
	f.StringVar(&s.group, "group", "", "the distorted videos that follow are a group of this `NAME`, for BD-rates")
	f.IntVarP(&s.raw.Width, "width", "w", 0, "raw video is `N` wide")
	f.IntVarP(&s.raw.Height, "height", "h", 0, "raw video is `N` high")
	f.StringVarP(&s.raw.Chroma, "pixel_format", "p", "", "raw video's chroma `FORMAT`: 420, 422, 444 or 400")
	f.IntVarP(&s.raw.BitDepth, "bitdepth", "b", 0, "raw video has `N` bits a sample")
	f.StringVar(&s.ColorTransfer, "color-transfer", "", "the transfer function's `NAME`, where a video states none: pq, hlg or bt709")
	f.StringVar(&s.ColorPrimaries, "color-primaries", "", "the primaries' `NAME`, likewise: bt2020, p3 or bt709")
	f.StringVar(&s.ColorMatrix, "color-matrix", "", "the matrix's `NAME`, likewise: bt2020, bt709, bt601 or ictcp")
	f.StringVar(&s.ColorRange, "color-range", "", "the range's `NAME`, likewise: limited or full")

	f = group(pipesAndShards)
	f.BoolVar(&s.passthrough, "passthrough", false, "copy standard input to standard output, even if the scoring fails")
	f.Func("spool", "let one pipe run up to `SIZE` ahead of another, such as 512M (default 4G)", setSize(&s.Spool))
	f.Func("shard", "score only part `K/N`, from 1, for merge", s.setShard)

	f = group("Which frames")
	f.Func("start", "score from a `TIME`, such as 90s or 1:30, or from a frame, such as 2250f", setPosition(&s.Start))
	f.Func("duration", "score for a `TIME`, or for a number of frames, such as 500f", setPosition(&s.Duration))
	f.Func("samples", "estimate the score from `NxTIME` excerpts, such as 8x5s", s.setSamples)
	f.IntVar(&s.FrameCount, "frame_cnt", 0, "stop after `N` pairs")
	f.IntVar(&s.Reference.Skip, "frame_skip_ref", 0, "leave out the reference's first `N` frames")
	f.IntVar(&s.distorted.Skip, "frame_skip_dist", 0, "leave out the distorted video's first `N` frames")
	f.IntVar(&s.Subsample, "subsample", 0, "score every `N`th pair")
	f.BoolVar(&s.Shortest, "shortest", false, "accept inputs of unequal length")
	f.Func("offset", "the distorted video starts `N` frames into the reference; negative, a time such as 90s, or auto", s.setOffset)
	f.StringVar(&s.Pair, "pair", "", "pair frames by `METHOD`: time or index")
	f.Func("ref-stream", "use the reference's video stream `N`, from 0", func(text string) (err error) {
		s.Reference.Stream, err = parseStream(text)
		return err
	})
	f.Func("dis-stream", "use the distorted file's video stream `N`, from 0; once, or once for each", s.addStream)

	f = group("Conversions")
	f.Func("scale", "score both at `WxH` (default: the reference's size)", s.setScale)
	f.StringVar(&s.Reference.Filter, "ref-filter", "", "FFmpeg `FILTERS` for the reference")
	f.StringVar(&s.distorted.Filter, "dis-filter", "", "FFmpeg `FILTERS` for the distorted video")
	f.IntVar(&s.BitDepth, "score-depth", 0, "raise shallower inputs to `N` bits; Netflix advises 10 for v1")
	f.BoolVar(&s.NoFilmGrain, "no-film-grain", false, "decode without the grain that the decoder would add")
	f.BoolVar(&s.AsStored, "as-stored", false, "compare the pictures as stored: with bars and combing, and with no range assumed")

	f = group("What to compute")
	f.StringArrayVarP(&s.Models, "model", "m", nil, "a `MODEL`: auto, v1, hdr, neg, version=NAME, path=FILE, with :name=KEY and so on; repeatable")
	f.StringArrayVar(&s.Features, "feature", nil, "a `FEATURE`, as NAME or NAME=option=value:...; repeatable")
	f.Func("aom_ctc", "add the models and features of a `VERSION` of AOM's common test conditions, v1.0 to v7.0", s.aomCTC)
	f.Func("nflx_ctc", "the same for a `VERSION` of Netflix's, v1.0", s.netflixCTC)
	f.BoolVarP(&s.NoPrediction, "no_prediction", "n", false, "extract features only")

	f = group("Pools and gates")
	f.StringArrayVar(&s.Pools, "pool", nil, "also give a `POOL`: METRIC.median, .stddev, .p1, .worst5s, .worst48f and so on; repeatable")
	f.StringArrayVar(&s.Gates, "gate", nil, "exit with 4 unless a `RULE` holds, such as 'vmaf.p5>=80'; repeatable")
	f.BoolVar(&s.Strict, "strict", false, "exit with 3 on any warning")

	f = group("Output")
	f.StringArrayVarP(&s.outputs, "output", "o", nil, "write a log to `FILE`; - is standard output, and {name} a distorted video's name; repeatable")
	for _, format := range report.Formats {
		f.BoolFunc(format, "write the log as "+strings.ToUpper(format), func(string) error {
			s.formats = append(s.formats, format)
			return nil
		})
	}
	f.StringVar(&s.precision, "precision", "", "`N` decimals in the log, or max")
	f.StringVar(&s.HTML, "html", "", "write a report page to `FILE`")
	f.StringVar(&s.Table, "table", "", "write a table of the renditions to `FILE`, as CSV or, if it ends in .json, JSON")
	f.BoolVarP(&s.quiet, "quiet", "q", false, "print only warnings and the score")

	f = group("Hardware")
	f.StringVar(&s.Backend, "backend", "", "the `NAME` of what scores: auto, cpu, cuda, hip or vulkan")
	f.IntVar(&s.Device, "device", 0, "use the back end's device `N`")
	f.StringVar(&s.Decoder, "decoder", "", "the `NAME` of what decodes: auto, libav or ffmpeg")
	f.StringVar(&s.HWAccel, "hwaccel", "", "the `NAME` of the hardware decoder: auto, none or cuda")
	f.IntVar(&s.Decoders, "decoders", 0, "decode `N` stretches of a file at once")
	f.IntVar(&s.Batch, "batch", 0, "`N` frames in a batch (default 8, fewer in a ladder)")
	f.IntVar(&s.Threads, "threads", 0, "`N` workers (default: all cores)")
	f.StringVar(&s.CAMBIResidual, "cambi-residual", "", "the `PLACE` where CAMBI is pooled: device or host")
	f.Uint64VarP(&s.CPUMask, "cpumask", "c", 0, "libvmaf's `MASK` of instruction sets not to use")
	f.Uint64Var(&s.gpuMask, "gpumask", 0, "any `MASK` but 0 means --backend cpu")

	f = group("Other")
	f.BoolVarP(&s.version, "version", "v", false, "print the version")
	f.BoolVar(&s.help, "help", false, "print this help")
	return groups
}

// groupsTitled returns the groups that a command has.
func (s *settings) groupsTitled(titles ...string) []flagGroup {
	return slices.DeleteFunc(s.groups(), func(g flagGroup) bool { return !slices.Contains(titles, g.title) })
}

// groupsWithout returns all but the groups and flags of some titles and names.
func (s *settings) groupsWithout(names ...string) (groups []flagGroup) {
	for _, all := range s.groups() {
		kept := flagGroup{all.title, pflag.NewFlagSet(all.title, pflag.ContinueOnError)}
		kept.flags.SortFlags = false
		all.flags.VisitAll(func(f *pflag.Flag) {
			if !slices.Contains(names, f.Name) {
				kept.flags.AddFlag(f)
			}
		})
		if !slices.Contains(names, all.title) {
			groups = append(groups, kept)
		}
	}
	return groups
}

// parse reads the flags of some groups, and returns the other arguments.
func (s *settings) parse(args []string, groups []flagGroup) ([]string, error) {
	all := pflag.NewFlagSet("vmaf-pipe", pflag.ContinueOnError)
	all.SetOutput(io.Discard)
	for _, group := range groups {
		all.AddFlagSet(group.flags)
	}
	if slices.Equal(args, []string{"-h"}) || slices.Equal(args, []string{"help"}) {
		args = []string{"--help"} // among other flags, -h is libvmaf's height
	}
	if err := checkHabits(args, all); err != nil {
		return nil, err
	} else if err := all.Parse(args); err != nil {
		return nil, fault.Usage("%w%s; see --help", err, suggestFlag(err, all))
	}
	s.Models, s.Features = splitAtBars(s.Models), featuresOf(s.Features)
	if s.gpuMask != 0 && (s.Backend == "" || s.Backend == "auto") {
		s.Backend = "cpu"
	}
	if all.Changed("samples") && all.Changed("duration") {
		return nil, fault.Usage("--samples states the excerpts' length, as in 8x5s, and takes no --duration")
	}
	return all.Args(), s.settleOutputs()
}

// answer prints the help or the version, and reports whether one was asked for.
func (s *settings) answer(stdout io.Writer, introduction string, groups []flagGroup) bool {
	if s.help {
		printHelp(stdout, introduction, groups)
	} else if s.version {
		printVersion(stdout)
	}
	return s.help || s.version
}
