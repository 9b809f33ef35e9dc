package main

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/report"
)

// settings is a parsed command line.
type settings struct {
	vmafpipe.Options
	inputs               []string
	raw                  vmafpipe.Format
	output, precision    string
	format               string
	gpuMask              uint64
	quiet, help, version bool
}

// flagGroup is a section of the help.
type flagGroup struct {
	title string
	flags *pflag.FlagSet
}

func (s *settings) groups() (groups []flagGroup) {
	group := func(title string) *pflag.FlagSet {
		f := pflag.NewFlagSet(title, pflag.ContinueOnError)
		f.SortFlags = false
		groups = append(groups, flagGroup{title, f})
		return f
	}

	f := group("Inputs")
	f.StringArrayVarP(&s.inputs, "input", "i", nil, "a video `FILE`: first the reference, then the distorted; - is standard input")
	f.StringVarP(&s.Reference.Path, "reference", "r", "", "the reference `FILE`")
	f.StringVarP(&s.Distorted.Path, "distorted", "d", "", "the distorted `FILE`")
	f.IntVarP(&s.raw.Width, "width", "w", 0, "raw video is `N` wide")
	f.IntVarP(&s.raw.Height, "height", "h", 0, "raw video is `N` high")
	f.StringVarP(&s.raw.Chroma, "pixel_format", "p", "", "raw video's chroma `FORMAT`: 420, 422, 444 or 400")
	f.IntVarP(&s.raw.BitDepth, "bitdepth", "b", 0, "raw video has `N` bits a sample")

	f = group("Which frames")
	f.IntVar(&s.FrameCount, "frame_cnt", 0, "stop after `N` pairs")
	f.IntVar(&s.Reference.Skip, "frame_skip_ref", 0, "leave out the reference's first `N` frames")
	f.IntVar(&s.Distorted.Skip, "frame_skip_dist", 0, "leave out the distorted video's first `N` frames")
	f.IntVar(&s.Subsample, "subsample", 0, "score every `N`th pair")
	f.BoolVar(&s.Shortest, "shortest", false, "accept inputs of unequal length")
	f.Func("offset", "the distorted video starts `N` frames into the reference; negative, or auto", s.setOffset)
	f.StringVar(&s.Pair, "pair", "", "pair frames by `METHOD`: time or index")
	f.Func("ref-stream", "use the reference's video stream `N`, from 0", setStream(&s.Reference))
	f.Func("dis-stream", "use the distorted file's video stream `N`, from 0", setStream(&s.Distorted))

	f = group("Conversions")
	f.Func("scale", "score both at `WxH` (default: the reference's size)", s.setScale)
	f.StringVar(&s.Reference.Filter, "ref-filter", "", "FFmpeg `FILTERS` for the reference")
	f.StringVar(&s.Distorted.Filter, "dis-filter", "", "FFmpeg `FILTERS` for the distorted video")
	f.IntVar(&s.BitDepth, "score-depth", 0, "raise shallower inputs to `N` bits; Netflix advises 10 for v1")
	f.BoolVar(&s.NoFilmGrain, "no-film-grain", false, "decode AV1 without its synthetic grain")

	f = group("What to compute")
	f.StringArrayVarP(&s.Models, "model", "m", nil, "a `MODEL`: v1, neg, version=NAME, path=FILE, with :name=KEY and so on; repeatable")
	f.StringArrayVar(&s.Features, "feature", nil, "a `FEATURE`, as NAME or NAME=option=value:...; repeatable")
	f.Func("aom_ctc", "add the models and features of a `VERSION` of AOM's common test conditions, v1.0 to v7.0", s.aomCTC)
	f.Func("nflx_ctc", "the same for a `VERSION` of Netflix's, v1.0", s.netflixCTC)
	f.BoolVarP(&s.NoPrediction, "no_prediction", "n", false, "extract features only")

	f = group("Output")
	f.StringVarP(&s.output, "output", "o", "", "write a log to `FILE`; - is standard output")
	for _, format := range report.Formats {
		f.BoolFunc(format, "write the log as "+strings.ToUpper(format), func(string) error {
			s.format = format
			return nil
		})
	}
	f.StringVar(&s.precision, "precision", "", "`N` decimals in the log, or max")
	f.BoolVarP(&s.quiet, "quiet", "q", false, "print only warnings and the score")

	f = group("Hardware")
	f.StringVar(&s.Backend, "backend", "", "the `NAME` of what scores: auto, cpu, cuda, hip or vulkan")
	f.IntVar(&s.Device, "device", 0, "use the back end's device `N`")
	f.StringVar(&s.Decoder, "decoder", "", "the `NAME` of what decodes: auto, libav or ffmpeg")
	f.StringVar(&s.HWAccel, "hwaccel", "", "the `NAME` of the hardware decoder: auto, none or cuda")
	f.IntVar(&s.Decoders, "decoders", 0, "decode `N` stretches of a file at once")
	f.IntVar(&s.Batch, "batch", 0, "`N` frames in a batch (default 8)")
	f.IntVar(&s.Threads, "threads", 0, "`N` workers (default: all cores)")
	f.StringVar(&s.CAMBIResidual, "cambi-residual", "", "the `PLACE` where CAMBI is pooled: device or host")
	f.Uint64VarP(&s.CPUMask, "cpumask", "c", 0, "libvmaf's `MASK` of instruction sets not to use")
	f.Uint64Var(&s.gpuMask, "gpumask", 0, "any `MASK` but 0 means --backend cpu")

	f = group("Other")
	f.BoolVarP(&s.version, "version", "v", false, "print the version")
	f.BoolVar(&s.help, "help", false, "print this help")
	return groups
}

func (s *settings) setOffset(text string) error {
	if s.Offset, s.AutoOffset = nil, text == "auto"; s.AutoOffset {
		return nil
	}
	offset, err := strconv.Atoi(text)
	if s.Offset = &offset; err != nil {
		return errors.New("it must be a whole number, or auto")
	}
	return nil
}

func (s *settings) setScale(text string) error {
	width, height, _ := strings.Cut(text, "x")
	s.Scale.Width, _ = strconv.Atoi(width)
	s.Scale.Height, _ = strconv.Atoi(height)
	if s.Scale.Width < 1 || s.Scale.Height < 1 {
		return errors.New("it must be a size such as 1920x1080")
	}
	return nil
}

func setStream(in *vmafpipe.Input) func(string) error {
	return func(text string) error {
		stream, err := strconv.Atoi(text)
		if in.Stream = &stream; err != nil {
			return errors.New("it must be a whole number")
		}
		return nil
	}
}

func parse(args []string, stdout io.Writer) (*settings, error) {
	s := &settings{}
	all := pflag.NewFlagSet("vmaf-pipe", pflag.ContinueOnError)
	all.SetOutput(io.Discard)
	for _, group := range s.groups() {
		all.AddFlagSet(group.flags)
	}
	if slices.Equal(args, []string{"-h"}) || slices.Equal(args, []string{"help"}) {
		args = []string{"--help"} // among other flags, -h is libvmaf's height
	}
	if err := all.Parse(args); err != nil {
		return nil, fault.Usage("%w; see --help", err)
	}
	if s.help || s.version {
		return s, nil
	}
	if all.NArg() > 0 {
		return nil, fault.Usage("%q is neither a command nor a flag; inputs follow -i", all.Arg(0))
	}
	if s.gpuMask != 0 && (s.Backend == "" || s.Backend == "auto") {
		s.Backend = "cpu"
	}
	if err := s.assignInputs(); err != nil {
		return nil, err
	}
	return s, s.assignLog(stdout)
}

func (s *settings) assignInputs() error {
	for _, in := range []*vmafpipe.Input{&s.Reference, &s.Distorted} {
		if in.Path == "" && len(s.inputs) > 0 {
			in.Path, s.inputs = s.inputs[0], s.inputs[1:]
		}
	}
	switch raw := s.raw; {
	case len(s.inputs) > 0:
		return fault.Usage("%s is one input too many: a run compares two", fault.Name(s.inputs[0]))
	case s.Reference.Path == "" || s.Distorted.Path == "":
		return fault.Usage("two inputs are needed, as in: vmaf-pipe -i ref.mp4 -i dis.mp4; see --help")
	case raw == vmafpipe.Format{}:
	case raw.Width == 0 || raw.Height == 0 || raw.Chroma == "" || raw.BitDepth == 0:
		return fault.Usage("raw video needs all of -w, -h, -p and -b")
	case raw.BitDepth < 8 || raw.BitDepth > 16:
		return fault.Usage("--bitdepth is %d, but must be from 8 to 16", raw.BitDepth)
	default:
		s.Reference.Raw, s.Distorted.Raw = &raw, &raw
	}
	return nil
}

func (s *settings) assignLog(stdout io.Writer) error {
	log := vmafpipe.Log{Path: s.output, Format: s.format}
	switch digits, err := strconv.Atoi(s.precision); {
	case s.precision == "":
	case s.precision == "max":
		log.Precision = vmafpipe.MaxPrecision
	case err != nil || digits < 0 || digits > 17:
		return fault.Usage("--precision is %q, but must be from 0 to 17, or max", s.precision)
	case digits == 0:
		log.Precision = vmafpipe.NoDecimals
	default:
		log.Precision = vmafpipe.Precision(digits)
	}
	if s.output == "-" || s.output == "" && s.format == "ndjson" {
		log.Writer = stdout
	}
	if log.Writer != nil || log.Path != "" {
		s.Logs = []vmafpipe.Log{log}
	}
	return nil
}

// logsToStdout reports whether standard output carries data.
func (s *settings) logsToStdout() bool {
	return len(s.Logs) > 0 && (s.Logs[0].Writer != nil || filepath.Clean(s.output) == "/dev/stdout")
}
