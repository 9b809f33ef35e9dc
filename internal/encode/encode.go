// Package encode runs FFmpeg on a user's arguments, and offers the video for
// scoring while it is made. The file is the one that FFmpeg alone would write.
//
//	e, err := encode.Start(ctx, job)
//	if err != nil { ... }
//	defer e.Close()
//	if e.Stream != nil {
//		summary, scoreErr = score(e.Stream)
//	}
//	result, err := e.Wait()
//	if err != nil { ... } // it explains scoreErr, so it goes first
//	if result.Rescore != "" {
//		summary, scoreErr = score(result.Path)
//	}
//	if the gates hold { err = e.Commit() } else { name, err = e.Keep() }
package encode

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
)

// Job is the command `ffmpeg SourceArgs -i Source Args Output`.
type Job struct {
	// Source is a file or a URL. It is no pipe, since the scorer reads it too.
	Source string
	// SourceArgs are FFmpeg's input options, such as -hwaccel, or -f rawvideo for a source that has no header.
	SourceArgs []string
	// Excerpt, if not nil, is all that is encoded.
	Excerpt *Excerpt
	// TwoPass runs a first pass before the encode. Start returns only after that.
	TwoPass bool
	// Args are passed on in their order.
	Args []string
	// Output is a file's name, whatever it looks like. For HLS or DASH it is the playlist, or the
	// master if Args have -var_stream_map, and the other files are put beside it.
	Output string
	// Overwrite allows replacing a file at Output, and so does -y among Args.
	Overwrite bool
	// NoStream is for a caller that needs the finished file anyway, as a search for the offset does.
	NoStream bool
	// Log, if not nil, receives FFmpeg's standard error: its errors alone, unless Args ask for more.
	Log io.Writer
}

// Encode is a running or finished job. One goroutine uses it.
type Encode struct {
	// Stream is the reading end of a pipe that carries the encoded video in a
	// container, or nil if the arguments allow none. FFmpeg may wait for its
	// reader, who is free to stop early or to close it. Wait closes it.
	Stream *os.File

	*output
	source     *source
	statistics string // the folder of the first pass's, or ""
	ctx        context.Context
	cancel     context.CancelFunc
	wait       func() (Result, error)
}

// Result describes a finished encode.
type Result struct {
	// Path is the file, under its temporary name until Commit, Keep or Close.
	Path string
	// Rescore is empty if Stream was checked to hold the file's very packets, at the same
	// times. Otherwise it says why Path must be scored, and what came of Stream is void.
	Rescore string
}

// Start checks the job and starts FFmpeg, which the end of ctx kills. It returns when the
// stream has begun, or with FFmpeg's error. An Output that exists unasked or is an input is a fault.ErrUsage.
func Start(ctx context.Context, job Job) (*Encode, error) {
	args := parseArguments(job.Args)
	if err := job.check(args); err != nil {
		return nil, err
	}
	out, err := newOutput(job.Output, job.Overwrite || args.has("y"), append(args.values("i"), job.Source))
	if err != nil {
		return nil, err
	}
	e := &Encode{output: out}
	e.ctx, e.cancel = context.WithCancel(ctx)
	if job, err = e.prepare(job, args); err == nil {
		err = e.start(job, parseArguments(job.Args))
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (j Job) check(args arguments) error {
	stat, err := osfile.Stat(j.Source)
	switch {
	case j.Source == "" || j.Output == "":
		return fault.Usage("an encode needs a source and an output")
	case j.Source == "-" || err == nil && !stat.Mode().IsRegular() && !stat.IsDir():
		return fault.Usage("%s: the source of an encode is read twice, so it cannot be a pipe", fault.Name(j.Source))
	case err != nil && !input.IsURL(j.Source) && !input.IsSequence(j.Source):
		return fault.InFile(j.Source, err)
	case j.Output == "-":
		return fault.Usage("an encode goes to a file; to score one in a pipe, use --passthrough")
	case slices.Contains(notOneFile, args.format(j.Output)):
		return fault.Usage("%s: an encode must be one file, HLS or DASH, which the format %s is not", fault.Name(j.Output), args.format(j.Output))
	case j.TwoPass && args.has("pass", "passlogfile"):
		return fault.Usage("the two passes are numbered already; leave -pass and -passlogfile out of FFmpeg's arguments")
	}
	if in := parseArguments(j.SourceArgs); len(in.strays) > 0 || in.has("i") {
		return fault.Usage("FFmpeg's input options must each have their value, and name no file")
	}
	for _, word := range args.strays {
		// FFmpeg compares names, and is given the source under another.
		if path := strings.TrimPrefix(word, "file:"); sameFile(path, j.Source) {
			return fault.Usage("FFmpeg would take %s among its arguments for an output, and overwrite the source", fault.Name(word))
		} else if sameFile(path, j.Output) || filepath.Clean(path) == filepath.Clean(j.Output) {
			return fault.Usage("%s is the output already; leave it out of FFmpeg's arguments", fault.Name(word))
		}
	}
	return nil
}

// prepare does what comes before the encode, and returns the job with the arguments for that.
func (e *Encode) prepare(job Job, args arguments) (_ Job, err error) {
	if e.source, err = openSource(e.ctx, job); err != nil {
		return job, cmp.Or(context.Cause(e.ctx), fault.InFile(job.Source, err))
	}
	job.Args = slices.Concat(e.source.outputArgs, job.Args)
	if format := args.format(job.Output); slices.Contains(packaged, format) {
		job.Args, err = e.stage(job.Args, args, format)
	}
	if err == nil && job.TwoPass {
		job.Args, err = e.firstPass(job)
	}
	return job, err
}

// call is the user's command, writing into the hidden folder.
func (e *Encode) call(job Job) ffmpeg.Call {
	in := slices.Concat([]string{"-loglevel", "error"}, e.source.inputArgs, job.SourceArgs)
	return ffmpeg.Call{InputArgs: in, Input: e.source.url, Args: job.Args, Output: "file:" + e.written}
}

func (e *Encode) start(job Job, args arguments) error {
	format := args.format(job.Output)
	why := "FFmpeg's output can be read only when it is whole"
	switch {
	case job.NoStream:
		why = "the finished file is needed"
	case slices.Contains(growing, format):
		encoder, err := e.run(job, e.call(job), nil)
		if err != nil {
			return err
		}
		return e.offer(encoder, follow(e.path, encoder.done))
	case slices.Contains(indexedAtEnd, format):
		var err error
		if why, err = e.startTee(job, args); why == "" || err != nil {
			return err
		}
	}
	encoder, err := e.run(job, e.call(job), nil)
	if err == nil {
		e.wait = sync.OnceValues(func() (Result, error) { return Result{e.path, why}, e.finish(encoder) })
	}
	return err
}

// startTee starts FFmpeg with a second muxer for the stream, or says why not.
func (e *Encode) startTee(job Job, args arguments) (why string, err error) {
	call, why := teeCall(e.ctx, e.call(job), job, args, e.path)
	if err := e.clear(); err != nil || why != "" {
		return why, err
	}
	stream, stdout, err := os.Pipe()
	if err != nil {
		return "", err
	}
	encoder, err := e.run(job, call, stdout)
	if _ = stdout.Close(); err != nil {
		return "", errors.Join(err, stream.Close())
	}
	if err = e.offer(encoder, stream); err == nil || e.ctx.Err() != nil {
		return "", err
	}
	// Either the second muxer is at fault, or the user's own command will tell what is.
	return "FFmpeg cannot write a second copy of this video", e.clear()
}

func (e *Encode) run(job Job, call ffmpeg.Call, stdout io.Writer) (*child, error) {
	return startChild(e.ctx, call, nil, stdout, &complaints{copy: job.Log})
}

// finish waits for the encoder, and tells its failure in the user's names.
func (e *Encode) finish(encoder *child) error {
	err := encoder.wait()
	if e.ctx.Err() != nil {
		return context.Cause(e.ctx)
	}
	log := encoder.log.(*complaints)
	names := strings.NewReplacer("file:"+e.path, e.name, e.path, e.name, e.source.url, fault.Redact(e.source.name))
	if failure := e.source.gateway.Failure(); failure != nil { // FFmpeg would take that for the end
		return fault.InFile(e.source.name, failure)
	} else if err = log.explain(err, names); err != nil && log.blames(e.source.url) {
		return fault.InFile(e.source.name, err)
	} else if err != nil {
		return fault.Named(e.name, err)
	}
	return e.checkAlone()
}

// Wait gives up what is unread of Stream, and waits for FFmpeg to end. Its error quotes FFmpeg's.
func (e *Encode) Wait() (Result, error) { return e.wait() }

// Commit waits, and gives the file its final name. If that fails, the file is kept as by Keep, and the error says where.
func (e *Encode) Commit() error {
	if _, err := e.Wait(); err != nil {
		return err
	}
	return e.commit()
}

// Keep waits, and puts the file beside Output under a name that is free: out.rejected.mp4, then out.rejected-2.mp4.
// A playlist and its segments get a folder: out.rejected/out.m3u8.
func (e *Encode) Keep() (name string, err error) {
	if _, err := e.Wait(); err != nil {
		return "", err
	}
	return e.keep()
}

// Close kills FFmpeg if it still runs, and removes all that was not committed or kept. It leaves no goroutine.
func (e *Encode) Close() {
	if e.cancel(); e.wait != nil {
		_, _ = e.wait()
	}
	if e.source != nil {
		e.source.gateway.Close()
	}
	_ = os.RemoveAll(e.statistics) // nothing is lost with it
	e.discard()
}
