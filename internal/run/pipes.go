package run

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// pipes reads the inputs that one program may feed in any order, or that are passed on.
type pipes struct {
	set     *decode.Pipes  // nil if there are none
	byInput []*decode.Pipe // one for each input that is a pipe, in the order of Call.inputs
	tell    func(report.Notice)
}

// startPipes takes charge of a call's pipes, unless there is just one that can be read as it is.
// If nothing is to be scored, it does so only to pass one on.
func startPipes(ctx context.Context, call *Call, scores bool, fail func(error)) *pipes {
	p := &pipes{tell: call.OnNotice}
	var specs []decode.PipeSpec
	for _, in := range call.inputs() {
		if in.isPipe() {
			specs = append(specs, decode.PipeSpec{Name: cmp.Or(in.Name, in.Title), Reader: in.Reader, Copy: in.Passthrough})
		}
	}
	copies := slices.ContainsFunc(specs, func(s decode.PipeSpec) bool { return s.Copy != nil })
	if !copies && (!scores || len(specs) == 0 || len(specs) == 1 && specs[0].Reader == nil) {
		return p
	}
	p.set, p.byInput = decode.StartPipes(ctx, specs, cmp.Or(call.Spool, decode.DefaultSpool), fail)
	return p
}

// close completes what is passed through, after scoring that ended with err, and adds the errors of that. It can take as long as an encode.
func (p *pipes) close(ctx context.Context, err error) error {
	if p.set == nil {
		return err
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, fault.ErrGate) && p.set.Copying() && p.tell != nil {
		p.tell(report.Warning("the input is still passed on, though the scoring has failed: %v", err))
	}
	for _, copyErr := range p.set.Close() {
		if err == nil || errors.Is(err, fault.ErrGate) {
			err = copyErr
		} else if !errors.Is(err, copyErr) && ctx.Err() == nil {
			err = errors.Join(err, copyErr)
		}
	}
	return err
}
