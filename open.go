package vmafpipe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

func (l *ladder) passesThrough() bool {
	return slices.ContainsFunc(l.inputs(), func(in *Input) bool { return in.Passthrough != nil })
}

// startPipes takes charge of the pipes, unless there is just one that can be read as it is.
func (l *ladder) startPipes(ctx context.Context, fail func(error)) {
	inputs := slices.DeleteFunc(l.inputs(), func(in *Input) bool { return !in.isPipe() })
	if len(inputs) == 0 || len(inputs) == 1 && inputs[0].Reader == nil && inputs[0].Passthrough == nil {
		return
	}
	var specs []decode.PipeSpec
	for _, in := range inputs {
		specs = append(specs, decode.PipeSpec{Name: in.Path, Reader: in.Reader, Copy: in.Passthrough})
	}
	var started []*decode.Pipe
	l.pipes, started = decode.StartPipes(ctx, specs, cmp.Or(max(l.Spool, 0), decode.DefaultSpool), fail)
	for i, in := range inputs {
		in.pipe = started[i]
	}
}

// closePipes completes what is passed through, after scoring that ended with err. That can take as long as an encode.
func (l *ladder) closePipes(ctx context.Context, err error) []error {
	if l.pipes == nil {
		return nil
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrGate) && l.pipes.Copying() {
		l.notices.post(Notice{"warning", "the input is still passed on, though the scoring has failed: " + err.Error()})
	}
	return l.pipes.Close()
}

// open opens the device while it opens the inputs, since each can take a third of a second.
func (l *ladder) open(ctx context.Context) {
	ctx, cancel := context.WithCancelCause(ctx)
	var opening sync.WaitGroup
	var err error
	opening.Go(func() {
		if l.backend, err = l.openBackend(); err != nil {
			cancel(err) // a pipe may be long in coming
		}
	})
	l.openVideos(ctx, l.jobs)
	opening.Wait()
	for _, j := range l.jobs {
		if err != nil {
			j.err = err
		} else if l.backend.Passed != nil {
			j.notify("warning", "scoring with the back end %s, because %v", l.backend.Name, l.backend.Passed)
		}
	}
}

var errNoPartner = errors.New("there is nothing to compare it with")

// openVideos opens the reference anew, and those of the jobs' videos that are
// not open. It does so all at once, since one writer may feed pipes in any order.
func (l *ladder) openVideos(ctx context.Context, jobs []*job) {
	l.closeReference()
	// The context outlives the call: the videos read under it.
	ctx, cancel := context.WithCancelCause(ctx)
	l.cancels = append(l.cancels, cancel)
	var opening sync.WaitGroup
	var failed atomic.Int32
	for _, j := range jobs {
		if j.videos[pairing.Dis] != nil {
			continue
		}
		opening.Go(func() {
			j.videos[pairing.Dis], j.err = l.openVideo(ctx, &j.Distorted, []*job{j})
			if j.err != nil && int(failed.Add(1)) == len(jobs) {
				cancel(errNoPartner)
			}
		})
	}
	var err error
	if l.reference, err = l.openVideo(ctx, &l.Reference, jobs); err != nil {
		cancel(err)
	}
	opening.Wait()
	for _, j := range jobs {
		if j.videos[pairing.Ref] = l.reference; err != nil && !errors.Is(err, errNoPartner) {
			j.err = err
		} else if j.err != nil {
			j.closeVideo()
		}
	}
}

// openVideo opens an input for some jobs.
func (l *ladder) openVideo(ctx context.Context, in *Input, jobs []*job) (*decode.Video, error) {
	spec := decode.Spec{Title: in.Path, Child: l.Decoder == "ffmpeg", Request: decode.Request{
		Name: cmp.Or(in.file(), in.Path), Filter: in.Filter, NoFilmGrain: l.NoFilmGrain,
		Changed: func(width, height int) {
			notifyAll(jobs, "note", "%s: its format changes midway; the frames of %dx%d are converted (%s)", fault.Name(in.Path), width, height, decode.ExactScaling)
		},
	}}
	if in.Stream != nil {
		spec.Stream = *in.Stream + 1
	}
	if in.Raw != nil {
		spec.Raw = in.Raw
	}
	if in.pipe != nil {
		spec.Bytes = in.pipe.Open
	}
	if p := in.Pictures; p != nil {
		spec.Pictures = &decode.Pictures{Format: p.Format, Rate: p.FrameRate, Next: func(ctx context.Context) (decode.Picture, error) {
			picture, err := p.Next(ctx)
			return decode.Picture(picture), err
		}}
	}
	return decode.Open(ctx, spec)
}

func closeVideo(video **decode.Video) {
	if *video != nil {
		_ = (*video).Close() // it was only read
	}
	*video = nil
}

func (l *ladder) closeReference() { closeVideo(&l.reference) }

func (j *job) closeVideo() { closeVideo(&j.videos[pairing.Dis]) }
