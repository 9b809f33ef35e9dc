package standin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/cmdline"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/graph"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// indirect is the error for a command that FFmpeg has to run. It names the part that is the reason.
type indirect string

func (i indirect) Error() string { return string(i) }

// These options change no picture that reaches the filter, or are read by a direct run.
var (
	directGlobals = []string{"y", "n", "stdin", "stats", "stats_period", "progress", "hide_banner", "v", "loglevel", "xerror", "vsync",
		"filter_complex", "lavfi", "filter_complex_script", "/filter_complex", "/lavfi", "filter_threads", "filter_complex_threads"}
	directInputs  = []string{"r", "f", "an", "sn", "dn", "threads", "thread_queue_size", "probesize", "analyzeduration", "hwaccel", "hwaccel_output_format"}
	rawInputs     = []string{"s", "video_size", "pix_fmt", "pixel_format", "framerate"}
	directOutputs = []string{"f", "an", "sn", "dn", "threads", "map", "fps_mode", "frames", "vframes", "max_muxing_queue_size"}
)

func allowed(options cmdline.Options, names ...string) error {
	for _, o := range options {
		if !slices.Contains(names, o.Name) {
			return indirect("the option -" + o.Name)
		}
	}
	return nil
}

// directly scores the files without FFmpeg's filters. It fails with indirect before it has consumed anything.
func (s *scoring) directly(ctx context.Context) ([]*vmafpipe.Summary, error) {
	m := s.meters[0]
	if err := s.checkDirect(); err != nil {
		return nil, err
	}
	pictures, err := s.trace(ctx, m)
	if err != nil {
		return nil, err
	}
	options := s.options(m, [2]vmafpipe.Input{pictures[0].Input, pictures[1].Input})
	if err := meet(&options, m, pictures); err != nil {
		return nil, err
	}
	options.FrameCount, options.Shortest = s.limits.frames, options.Shortest || m.sync.stops() || s.limits.frames > 0
	progress, err := newProgress(s.console, s.line.Global)
	if err != nil {
		return nil, err
	}
	for _, p := range pictures {
		s.console.describe(p.number, p.Path, p.info)
	}
	interval := float64(time.Second) / cmp.Or(options.FrameRate, pictures[0].info.Rate, 25)
	options.OnFrames = func(frames []vmafpipe.Frame) error {
		if len(frames) > 0 {
			done := frames[len(frames)-1].Index + 1
			progress.advance(done, time.Duration(float64(done)*interval))
		}
		return m.collect(frames)
	}
	summary, err := s.session.Score(ctx, options)
	if err == nil {
		pairs := max(summary.DistortedFrames.Paired, summary.Frames)
		progress.frames, progress.at = pairs, time.Duration(float64(pairs)*interval)
		progress.end()
		if left := summary.ReferenceFrames.LeftOver + summary.DistortedFrames.LeftOver; left > 0 && !options.Shortest {
			s.console.print(cmdline.Warning, "%s warning: one video is longer, and its last %d frames are not scored; eof_action=repeat scores them against the other's last\n", m.tag(), left)
		}
	}
	return []*vmafpipe.Summary{summary}, errors.Join(err, progress.close())
}

// checkDirect looks at all that can be told without opening a file.
func (s *scoring) checkDirect() error {
	graphs := 0
	for _, o := range s.line.Global {
		if graphText(o, s.line) != "" {
			graphs++
		}
	}
	switch {
	case len(s.meters) > 1 || graphs > 1:
		return indirect("there being several graphs or metrics")
	case len(s.line.Inputs) != 2 || len(s.line.Outputs) != 1:
		return indirect("the number of inputs and outputs")
	case s.graphs[0].ScalerFlags != "":
		return indirect("sws_flags")
	case s.meters[0].sync.repeats():
		return indirect("the repeated last frame")
	}
	for _, in := range s.line.Inputs {
		names := directInputs
		if format := formatOf(in); format == "rawvideo" {
			names = slices.Concat(rawInputs, names)
		} else if format != "" && format != "yuv4mpegpipe" {
			return indirect("-f " + format)
		}
		if err := allowed(in.Options, names...); err != nil {
			return err
		}
		if path, local := localPath(in.URL); !isStdin(in.URL) && (!local || !isRegular(path)) {
			return indirect("the input " + fault.Name(in.URL))
		}
	}
	if isStdin(s.line.Inputs[0].URL) && isStdin(s.line.Inputs[1].URL) {
		return indirect("both inputs being standard input")
	}
	return cmp.Or(allowed(s.line.Global, directGlobals...), allowed(s.line.Outputs[0].Options, directOutputs...))
}

// formatOf returns the demuxer that an input is given, also by the extension of raw video.
func formatOf(file cmdline.File) string {
	format, given := file.Options.Last("f")
	if !given && strings.HasSuffix(file.URL, ".yuv") {
		return "rawvideo"
	}
	return format
}

func isStdin(url string) bool { return url == "-" || url == "pipe:" || url == "pipe:0" || url == "fd:" }

func isRegular(path string) bool {
	stat, err := os.Stat(path)
	return err == nil && stat.Mode().IsRegular()
}

var streamLabel = regexp.MustCompile(`^([01])(?::v(?::(\d{1,4}))?)?$`)

// trace follows both inputs through the graph, to the meter's pads.
func (s *scoring) trace(ctx context.Context, m *meter) (pads [2]picture, _ error) {
	g := m.graph.Graph
	for place, f := range g.Filters {
		if place != m.place && effects[f.Kind()] == nil {
			return pads, indirect("the filter " + f.Kind())
		}
	}
	outputs := map[graph.Source]picture{}
	for place, f := range g.Filters {
		sources := g.Sources(place)
		if len(g.Filters) == 1 && len(sources) == 0 {
			// FFmpeg would take a second video stream of the first file before the second file.
			if _, err := s.open(ctx, 0, 1); err == nil {
				return pads, indirect("the first input's second video stream")
			}
			sources = []graph.Source{{Filter: -1, Stream: "0"}, {Filter: -1, Stream: "1"}}
		}
		var inputs []picture
		for _, source := range sources {
			p, linked := outputs[source]
			if label := streamLabel.FindStringSubmatch(source.Stream); label != nil {
				number, _ := strconv.Atoi(label[1])
				stream, _ := strconv.Atoi(label[2])
				var err error
				if p, err = s.open(ctx, number, stream); err != nil {
					return pads, err
				}
			} else if !linked {
				return pads, indirect("the links of the filter " + f.Kind())
			}
			delete(outputs, source)
			inputs = append(inputs, p)
		}
		if place == m.place && len(inputs) == 2 {
			pads = [2]picture(inputs)
			inputs = inputs[:1]
		} else if place == m.place || !apply(f, inputs) {
			return pads, indirect("the filter " + graph.Graph{Filters: []graph.Filter{{Name: f.Name, Args: f.Args}}}.String())
		}
		for output := range f.OutputCount() {
			outputs[graph.Source{Filter: place, Output: output}] = inputs[min(output, len(inputs)-1)]
		}
	}
	if pads[0].number == pads[1].number {
		return pads, indirect("both videos coming from one input")
	}
	return pads, nil
}

// open finds out what an input's video stream is. It leaves all complaints to FFmpeg, which may also have a decoder that we lack.
func (s *scoring) open(ctx context.Context, number, stream int) (p picture, err error) {
	file := s.line.Inputs[number]
	path, _ := localPath(file.URL)
	p = picture{number: number, Input: vmafpipe.Input{Path: path, Stream: &stream}}
	reason := indirect("the format of " + fault.Name(file.URL))
	spec := decode.Spec{Title: path, Child: s.base.Decoder == "ffmpeg", Request: decode.Request{Name: path, Stream: stream + 1}}
	rate, _ := file.Options.Last("r")
	isRaw := formatOf(file) == "rawvideo"
	if stated, _ := file.Options.Last("framerate"); isRaw {
		rate = cmp.Or(rate, stated, "25")
	}
	if rate != "" {
		var ok bool
		if p.restamped, ok = cmdline.Rate(rate); !ok {
			return p, indirect("the rate " + rate)
		}
	}
	if isRaw {
		size, _ := file.Options.Last("s", "video_size")
		layout, _ := file.Options.Last("pix_fmt", "pixel_format")
		raw, known := layoutOf(cmp.Or(layout, "yuv420p"))
		if raw.Width, raw.Height = parseSize(size); !known || raw.Check() != nil || !decode.TakesRaw(path) {
			return p, reason
		}
		spec.Raw, p.Raw = &raw, (*vmafpipe.Format)(&raw)
	}
	if isStdin(file.URL) {
		header, err := s.peekY4M(ctx)
		if header == nil || isRaw {
			return p, cmp.Or[error](err, reason)
		}
		p.Path, p.Reader, spec.Bytes = "-", s.stdin, func(context.Context) io.Reader { return bytes.NewReader(header) }
	}
	video, err := decode.Open(ctx, spec)
	if err != nil {
		return p, cmp.Or[error](context.Cause(ctx), reason)
	}
	defer video.Close()
	p.info = video.Info()
	p.format, p.matrix = p.info.Format, p.info.Color.Matrix
	// FFmpeg converts all these on the way to the filter, in ways that depend on its version.
	if _, known := layoutOf(decode.PixelFormat(p.format)); !known || p.info.Color.RGB || p.info.Color.Range == "pc" {
		return p, reason
	} else if video.Segments() != nil || stream > 0 && p.info.Decoder == decode.Native {
		return p, reason
	}
	return p, nil
}

// peekY4M returns the first line of standard input if that is Y4M, and leaves it unread.
func (s *scoring) peekY4M(ctx context.Context) (header []byte, err error) {
	const signature, longest = "YUV4MPEG2 ", 1024
	file, opened := s.stdin.(*input.File)
	if !opened {
		if file, err = input.Open(ctx, "-"); err != nil {
			return nil, err
		}
		s.stdin = file
	}
	for n := len(signature); n <= longest; n++ {
		if header, _ = file.Peek(n); len(header) < n || !bytes.HasPrefix(header, []byte(signature)) {
			break
		} else if header[n-1] == '\n' {
			return bytes.Clone(header), nil
		}
	}
	return nil, context.Cause(ctx)
}

// meet completes the options for the pictures at a meter's pads, if a run can make just those.
func meet(o *vmafpipe.Options, m *meter, pads [2]picture) error {
	first, second := pads[0], pads[1]
	if a, b := first.format, second.format; a.Width != b.Width || a.Height != b.Height {
		return fault.Input("%s: its inputs differ in size: %s has %dx%d, and %s has %dx%d; the filter scale mends that",
			m.Kind(), fault.Name(first.Path), a.Width, a.Height, fault.Name(second.Path), b.Width, b.Height)
	}
	// FFmpeg converts the second input to the first one's format, unless a scaler gives it another choice.
	if first.format != second.format && (first.negotiable || second.negotiable || !second.convert(first.format)) {
		return indirect("the inputs' different pixel formats")
	}
	ownMatrices := [2]string{first.info.Color.Matrix, second.info.Color.Matrix}
	if first.matrix != second.matrix || ownMatrices[0] != ownMatrices[1] && ownMatrices[0] != "" && ownMatrices[1] != "" {
		return indirect("the inputs' different colour matrices")
	} else if first.format.Chroma != max(first.info.Format.Chroma, second.info.Format.Chroma) {
		return indirect("the change of chroma format")
	}
	o.Scale, o.BitDepth = vmafpipe.Size{Width: first.format.Width, Height: first.format.Height}, first.format.BitDepth
	switch {
	case first.restamped > 0 && first.restamped == second.restamped:
		o.FrameRate = first.restamped
	case first.Raw != nil && second.restamped == 0 && sameRate(first.restamped, second.info.Rate),
		second.Raw != nil && first.restamped == 0 && sameRate(second.restamped, first.info.Rate):
		o.FrameRate = max(first.restamped, second.restamped)
	case first.restamped > 0 || second.restamped > 0 || !sameRate(first.info.Rate, second.info.Rate):
		return indirect("the inputs' different frame rates")
	case m.sync.mode == "default":
		return indirect("ts_sync_mode=default")
	}
	return nil
}

func sameRate(a, b float64) bool { return a > 0 && b > 0 && pairing.FrameRatio([2]float64{a, b}) == 1 }

var layoutName = regexp.MustCompile(`^yuv(420|422|444)p(?:(10|12|16)(?:le)?)?$`)

// layoutOf reads the name of a pixel format that libvmaf's filter takes.
func layoutOf(name string) (f frame.Format, ok bool) {
	m := layoutName.FindStringSubmatch(name)
	if m == nil {
		return f, false
	}
	depth, _ := strconv.Atoi(cmp.Or(m[2], "8"))
	return frame.Format{Chroma: m[1], BitDepth: depth}, true
}
