package run

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// Score runs a call. There is a result for each rendition, unless the call failed before any work.
// If the call is invalid, only its inputs are used, to pass a pipe on all the same.
func (s *Session) Score(parent context.Context, call Call, invalid error) (results []report.Result, err error) {
	if err := call.checkPipes(); err != nil {
		return nil, err
	}
	ctx, fail := context.WithCancelCause(parent)
	defer fail(nil)
	var p *prepared
	if err = invalid; err == nil {
		p, err = s.prepare(parent, call, "")
	}
	pipes := startPipes(parent, &call, err == nil, fail)
	if err == nil {
		defer p.discard()
		results, err = p.report(parent, s.measure(ctx, p, pipes))
	}
	return results, pipes.close(parent, JoinErrors(results, err))
}

// measure takes a prepared call from Open to Judge.
func (s *Session) measure(ctx context.Context, p *prepared, pipes *pipes) []judged {
	// Opening a device takes a third of a second, which opening and surveying the inputs can use.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var m *machine
	var machineErr error
	var opening sync.WaitGroup
	warm := make(chan func(*machine), 1)
	opening.Go(func() {
		if m, machineErr = s.machine(p.Device); machineErr != nil {
			fail(machineErr) // a pipe may be long in coming
		} else {
			(<-warm)(m)
		}
	})
	inputs := open(ctx, p, pipes)
	defer inputs.close()
	warm <- p.warmer(inputs)
	surveys := survey(ctx, p, inputs)
	opening.Wait()

	all := make([]judged, len(surveys))
	var jobs []*job
	for i, found := range surveys {
		if all[i].Err = machineErr; machineErr != nil {
			continue
		}
		j, err := newJob(ctx, p, m, i, [2]*source{inputs.reference, inputs.renditions[i]}, found)
		if all[i].Err = err; err != nil {
			inputs.release(i)
			continue
		}
		jobs = append(jobs, j)
	}
	release := p.memory.reserve(ctx, jobs)
	score(ctx, jobs)
	release()
	for _, j := range jobs {
		all[j.place] = j.judge()
	}
	if machineErr == nil {
		m.SaveCache()
	}
	return all
}

// JoinErrors gives each error once, since a fault of the reference is every rendition's.
// The result is fault.ErrGate only if nothing but gates failed.
func JoinErrors(results []report.Result, other error) error {
	var gates, failures []error
	seen := map[string]bool{}
	for _, r := range append(results[:len(results):len(results)], report.Result{Err: other}) {
		switch err := r.Err; {
		case err == nil || seen[err.Error()]:
		case !errors.Is(err, fault.ErrGate):
			failures, seen[err.Error()] = append(failures, err), true
		case len(results) > 1:
			gates = append(gates, fmt.Errorf("%s: %w", fault.Name(r.Name), err))
		default:
			gates = append(gates, err)
		}
	}
	if len(failures) == 0 {
		failures = gates
	}
	if len(failures) == 1 {
		return failures[0]
	}
	return errors.Join(failures...)
}
