package vmafpipe

import (
	"context"
	"io"

	"github.com/vmaf-pipe/vmaf-pipe/internal/encode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/run"
	"github.com/vmaf-pipe/vmaf-pipe/internal/search"
)

// Encoding is the command `ffmpeg InputArgs -i REFERENCE Args Output`.
type Encoding struct {
	// Args are passed on in their order.
	Args []string
	// Output may be an HLS playlist or a DASH manifest. Its other files are put beside it.
	Output string
	// Overwrite allows replacing a file at Output.
	Overwrite bool
	// Stderr, if not nil, receives FFmpeg's: its errors alone, unless Args ask for more.
	Stderr io.Writer
	// InputArgs are FFmpeg's options for reading the reference, such as -hwaccel.
	InputArgs []string
	// TwoPass runs a first pass before the encode.
	TwoPass bool
}

// Encode runs the ffmpeg program on the reference, or on the excerpt that Options.Start and
// Duration choose, and scores the encode while it is made. The scores are those of the finished
// file. Options.Distorted may only say how that is read: its Skip and Filter.
//
// path is where the encode is. That is Output only if the error is nil. After a
// failed gate or failed scoring it is a free name beside Output, such as
// out.rejected.mp4, and it is empty if FFmpeg failed or was stopped.
//
// If the file turns out to differ from what was scored, it is scored again:
// OnStart is called anew, and NDJSON on a Writer ends as incomplete and starts over.
//
// Of several renditions in a playlist, all are judged, and the summary is the first one's.
func Encode(ctx context.Context, options Options, encoding Encoding) (summary *Summary, path string, err error) {
	var s Session
	defer s.Close()
	results, path, err := s.Encode(ctx, options, encoding)
	return firstSummary(results), path, err
}

// Encode is the function of that name on the session's device, with a Result for each rendition that the encode has.
func (s *Session) Encode(ctx context.Context, options Options, encoding Encoding) (results []Result, path string, err error) {
	call, job, err := options.encodeCall(encoding)
	if err != nil {
		return nil, "", err
	} else if options.Samples > 0 {
		return nil, "", fault.Usage("an encode is of the whole video or of one excerpt; --samples is for --search")
	}
	own, path, err := s.shared.Encode(ctx, call, job)
	return resultsOf(own), path, err
}

func (o Options) encodeCall(e Encoding) (call run.Call, job encode.Job, err error) {
	switch in, source := o.Distorted, o.Reference; {
	case in.given() || in.Stream != nil || in.Raw != nil || in.Passthrough != nil:
		return call, job, fault.Usage("the distorted video of an encode is its output, and cannot be given")
	case source.Path == "" || source.Reader != nil || source.Pictures != nil || source.Passthrough != nil || e.Output == "":
		return call, job, fault.Usage("an encode needs a source that is a file or a URL, and an output")
	case o.Shard != Shard{}:
		return call, job, fault.Usage("an encode cannot be a shard")
	}
	o.Distorted.Path = e.Output
	if call, err = o.call([]Rendition{o.rendition()}); err == nil {
		call.Renditions[0].Name = "" // it is yet to be made
	}
	return call, encode.Job{Args: e.Args, Output: e.Output, Overwrite: e.Overwrite, Log: e.Stderr, SourceArgs: e.InputArgs, TwoPass: e.TwoPass}, err
}

// Search describes the search for an encoder's setting.
type Search struct {
	// Range is written as for --search: "crf=18..45", "crf=18..45/0.5", "b:v=500k..4000k/100k".
	// The value takes the place of {crf} in the Encoding's Args, or else follows them as -crf.
	Range string
	// OnProbe is told of each value that has been tried, one call at a time.
	OnProbe func(Probe)
}

// Probe is one value that a search has tried.
type Probe = run.Probe

// Found is the end of a search.
type Found struct {
	// Setting is that of the encode that was kept, as in "crf=27". Path is where that is, as for Encode.
	Setting, Path string
	Summary       *Summary
	Probes        []Probe
}

// Search makes the smallest encode that passes all of Options.Gates. It tries values on samples, which Options.Samples
// and Duration may choose, then encodes and scores the whole, and corrects the value if that misses.
//
// The logs, the page and the callbacks of the options are those of the encode that is kept, and the table lists the probes.
// If no value passes, the error is ErrGate, and the encode that came nearest is kept as Encode keeps one that fails.
func (s *Session) Search(ctx context.Context, options Options, encoding Encoding, wanted Search) (Found, error) {
	values, err := search.Parse(wanted.Range)
	if err != nil {
		return Found{}, err
	} else if len(options.Gates) == 0 {
		return Found{}, fault.Usage("a search needs a target, such as --gate 'vmaf.mean>=93'")
	}
	call, job, err := options.encodeCall(encoding)
	if err != nil {
		return Found{}, err
	}
	found, err := s.shared.Search(ctx, call, job, values, wanted.OnProbe)
	return Found{found.Setting, found.Path, summaryOf(found.Summary), found.Probes}, err
}
