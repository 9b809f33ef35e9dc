package run

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// source is an input that has been opened, and can be opened again: anywhere if it is a file, and else near its start.
type source struct {
	Input
	info decode.Info
	err  error // of opening it
	tape *decode.Tape
	// changed says that a decoder has met a frame that is unlike the first.
	changed atomic.Bool
	// waiting is a video that the next attempt can use, or nil.
	waiting *feeding
}

// feeding is an open video, on its way to an attempt.
type feeding struct {
	*decode.Video
	filter string // of its reading
	// past is set for a pipe that an attempt has read some of, and converted.
	past    *pairing.Past
	resumed bool // by the attempt that has it
}

// sources is the open inputs of a call. It must be closed.
type sources struct {
	reference  *source
	renditions []*source
	cancel     context.CancelCauseFunc
}

var errNoPartner = errors.New("there is nothing to compare it with")

// open opens all inputs at once, since one writer may feed pipes in any order.
func open(ctx context.Context, p *prepared, pipes *pipes) *sources {
	// The context outlives the step: the videos read under it.
	ctx, cancel := context.WithCancelCause(ctx)
	var all []*source
	var opening sync.WaitGroup
	var failed atomic.Int32
	piped := pipes.byInput
	for i, in := range p.inputs() {
		s, told := &source{Input: *in}, p.records
		if all = append(all, s); i > 0 {
			told = told[i-1 : i]
		}
		if len(piped) > 0 && in.isPipe() {
			s.Bytes, piped = piped[0].Open, piped[1:]
		}
		if !in.Rereadable() {
			s.tape = decode.NewTape(ctx, s.Spec)
			s.Spec = s.tape.Spec
		}
		s.Changed = func(width, height int) {
			s.changed.Store(true)
			for _, record := range told {
				record.Post(report.Note("%s: its format changes midway; the frames of %dx%d are converted (%s)", fault.Name(s.Title), width, height, decode.ExactScaling))
			}
		}
		opening.Go(func() {
			s.waiting, s.err = s.open(ctx, "")
			switch {
			case s.err == nil:
				s.info = s.waiting.Info()
				s.info.Color = s.info.Color.Or(p.Color)
			case i == 0:
				cancel(s.err)
			case int(failed.Add(1)) == len(p.Renditions):
				cancel(errNoPartner)
			}
		})
	}
	opening.Wait()
	if errors.Is(all[0].err, errNoPartner) {
		all[0].err = nil
	}
	return &sources{reference: all[0], renditions: all[min(1, len(all)-1):], cancel: cancel}
}

// spec opens the input with one more filter, or none, and shows its pictures as a player would.
func (s *source) spec(filter string) decode.Spec {
	spec := s.Spec
	if spec.Changed = nil; spec.Filter != "" && filter != "" {
		spec.Filter += ","
	}
	spec.Filter += filter
	return spec
}

// open is spec for an attempt, whose pipeline crops and turns the frames.
func (s *source) open(ctx context.Context, filter string) (*feeding, error) {
	spec := s.spec(filter)
	spec.Changed, spec.DeferView = s.Changed, true
	video, err := decode.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	return &feeding{Video: video, filter: filter}, nil
}

var errReadOnce = errors.New("it can be read only once")

// take returns the video for an attempt, which must close it or put it back.
func (s *source) take(ctx context.Context, r reading) (f *feeding, err error) {
	switch f, s.waiting = s.waiting, nil; {
	case f == nil && s.tape != nil:
		return nil, fault.InFile(s.Title, errReadOnce)
	case f != nil && f.past != nil:
		return f, nil
	case f == nil || f.filter != r.filter:
		f.close()
		if f, err = s.open(ctx, r.filter); err != nil {
			return nil, err
		}
	}
	if s.tape != nil {
		s.tape.Stop()
	}
	if r.byDecoder() {
		if err := f.Convert(r.conversion); err != nil {
			f.close()
			return nil, err
		}
	}
	return f, nil
}

// close accepts nil.
func (f *feeding) close() {
	if f != nil {
		_ = f.Close() // it was only read
	}
}

// release gives the input up, so that its pipe is emptied for the others' sake. It may be called again.
func (s *source) release() {
	s.waiting.close()
	if s.waiting = nil; s.tape != nil {
		s.tape.Close()
	}
}

// release gives a rendition up.
func (s *sources) release(i int) {
	if s.renditions[i] != s.reference {
		s.renditions[i].release()
	}
}

func (s *sources) close() {
	s.cancel(nil)
	for _, in := range append(s.renditions, s.reference) {
		in.release()
	}
}
