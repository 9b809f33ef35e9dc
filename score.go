// Package vmafpipe scores video quality with libvmaf's numbers, on a GPU where there is one.
//
//	summary, err := vmafpipe.Score(ctx, vmafpipe.Options{
//		Reference: vmafpipe.Input{Path: "ref.mp4"},
//		Distorted: vmafpipe.Input{Path: "dis.mp4"},
//	})
//
// Built with the tag libav, it decodes with FFmpeg 8's libraries; without, it runs the ffmpeg program.
package vmafpipe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/internal/plan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/process"
)

// Score compares two videos. Any number of calls may run at once.
//
// If the run fails after some frames were scored, Score returns the error
// together with their summary, and the logs hold them, marked incomplete.
// When it returns, none of its goroutines or child processes is left.
func Score(ctx context.Context, options Options) (*Summary, error) {
	j := &job{Options: options, started: time.Now()}
	if err := j.complete(); err != nil {
		return nil, err
	}
	var err error
	if j.request, err = plan.Resolve(ctx, model.DefaultStore(), j.Models, j.Features); err != nil {
		return nil, err
	}
	if j.NoPrediction {
		j.request.Models = nil
	}
	defer j.close()
	if err := j.createLogs(); err != nil {
		return nil, err
	}
	if err := j.open(ctx); err != nil {
		return nil, err
	}
	if err := j.findOffset(ctx); err != nil {
		return nil, err
	}
	err = j.run(ctx, true)
	if errors.Is(err, source.ErrSerial) {
		// The frames that were emitted are right. They are scored again, but not emitted again.
		if j.Decoders > 1 || j.scored > 0 {
			j.notify("note", "decoding again, serially: %v", err)
		}
		if err = j.openVideos(ctx); err == nil {
			err = j.run(ctx, false)
		}
	}
	if errors.Is(err, gpu.ErrOutOfMemory) {
		err = fmt.Errorf("%w; a smaller --batch, --hwaccel none or --backend cpu needs less", err)
	}
	return j.finish(err)
}

// job is one call of Score.
type job struct {
	Options
	started    time.Time
	request    *plan.Request
	backend    *backend.Backend
	videos     [2]*decode.Video
	stopVideos func()
	start      *int // what findOffset found
	outcome    pairing.Outcome
	output

	noticeMu sync.Mutex
	notices  []Notice
}

// open opens the device while it opens the inputs, since each can take a third of a second.
func (j *job) open(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() (err error) {
		j.backend, err = j.openBackend()
		return err
	})
	inputErr := j.openVideos(ctx)
	if err := group.Wait(); err != nil {
		return err
	}
	if j.backend.Passed != nil {
		j.notify("warning", "scoring with the back end %s, because %v", j.backend.Name, j.backend.Passed)
	}
	return inputErr
}

// openVideos opens both at once, or opens them again, since one writer may feed two pipes in either order.
func (j *job) openVideos(ctx context.Context) error {
	j.closeVideos()
	// The context outlives the group: the videos read under it.
	ctx, cancel := context.WithCancelCause(ctx)
	j.stopVideos = func() { cancel(nil) }
	var group errgroup.Group
	for side, in := range j.inputs() {
		spec := decode.Spec{Child: j.Decoder == "ffmpeg", Request: source.Request{
			Name: in.Path, Filter: in.Filter, NoFilmGrain: j.NoFilmGrain,
			Changed: func(width, height int) {
				j.notify("note", "%s: its format changes midway; the frames of %dx%d are converted (%s)", fault.Name(in.Path), width, height, source.ExactScaling)
			},
		}}
		if in.Stream != nil {
			spec.Stream = *in.Stream + 1
		}
		if in.Raw != nil {
			raw := in.Raw.internal()
			spec.Raw = &raw
		}
		group.Go(func() (err error) {
			if j.videos[side], err = decode.Open(ctx, spec); err != nil {
				cancel(err)
			}
			return err
		})
	}
	return group.Wait()
}

func (j *job) bind() (*plan.Plan, error) {
	format, err := j.convert()
	if err != nil {
		return nil, err
	}
	j.warnOfInputs(format)
	p, err := j.request.Bind(extractors.Setting{
		Format: format, Encode: j.videos[pairing.Dis].Original.Format, CAMBIOnHost: j.CAMBIResidual == "host",
		CPU: cpu.Usable(cpu.Set(j.CPUMask)),
	})
	if unfit := (*extractors.UnfitError)(nil); errors.As(err, &unfit) {
		return nil, fault.InFile(j.Reference.Path, err)
	} else if err != nil {
		return nil, err
	}
	for _, video := range j.videos {
		if info := video.Info(); info.Decoder == source.Native && info.Format.Depth > 8 {
			p.CheckRange([2]string{j.Reference.Path, j.Distorted.Path})
			break
		}
	}
	return p, nil
}

// run scores the videos once.
func (j *job) run(ctx context.Context, allowParallel bool) error {
	p, err := j.bind()
	if err != nil {
		return err
	}
	j.outcome = pairing.Outcome{}
	var check pairing.Check
	p.Add(check.Extractor(p.Format))
	c := j.pairing()
	feed, err := j.feed(c, allowParallel)
	if err == nil {
		j.begin(p)
		err = pipeline.Run(ctx, pipeline.Config{
			Plan: p, Device: j.backend.Device, Batch: j.Batch, Threads: j.Threads, Subsample: j.Subsample, Emit: j.emit,
		}, feed)
	}
	if err == nil {
		if o := &j.outcome; j.AutoOffset {
			j.notify("note", "--offset auto found the offset %d, %d dropped frames and %d repeated ones", o.Offset, o.Dropped, o.Repeated)
		}
		// A shift explains unequal lengths, and damage explains both.
		err = cmp.Or(j.outcome.Damage, j.judge(&c, check.Verdict()), j.outcome.Lengths)
	}
	return errors.Join(err, p.Close())
}

// notify passes a notice on, unless it has been given before.
func (j *job) notify(kind, format string, args ...any) {
	notice := Notice{kind, fmt.Sprintf(format, args...)}
	j.noticeMu.Lock()
	defer j.noticeMu.Unlock()
	if slices.Contains(j.notices, notice) {
		return
	}
	if j.notices = append(j.notices, notice); j.OnNotice != nil {
		j.OnNotice(notice)
	}
}

func (j *job) closeVideos() {
	if j.stopVideos != nil {
		j.stopVideos()
	}
	for side, video := range j.videos {
		if video != nil {
			_ = video.Close() // it was only read
		}
		j.videos[side] = nil
	}
}

func (j *job) close() {
	for _, log := range j.logs {
		log.Discard()
	}
	// Decoders use the device, so they go first.
	if j.closeVideos(); j.backend != nil && process.Owned {
		j.backend.Abandon()
	} else if j.backend != nil {
		_ = j.backend.Close() // every result has been read and checked
	}
}
