package pipeline

import (
	"errors"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Probe runs a pass over the reference's luma on single frames, wherever they
// are, outside any run. One goroutine uses it.
type Probe struct {
	pass   kernels.Pass
	device gpu.Device

	run          kernels.CPUFunc
	result, luma []byte
	slot         *slot
	scope        *gpu.Scope
}

// NewProbe returns a probe. device may be nil if no frame will be on one.
func NewProbe(p kernels.Pass, device gpu.Device) *Probe {
	return &Probe{pass: p, device: device, run: p.NewCPU(), result: newResult(p)}
}

// Run returns the pass's result, which is valid until the next call.
func (p *Probe) Run(f *frame.Frame) ([]byte, error) {
	in := kernels.Input{Ref: f.Planes}
	switch f.Place {
	case frame.OnDevice:
		return p.runOnDevice(f)
	case frame.InFile:
		if p.luma == nil {
			p.luma = make([]byte, f.Format.PlaneBytes(0))
		}
		if err := f.ReadRows(p.luma, 0, 0); err != nil {
			return nil, err
		}
		in.Ref[0] = frame.Plane{Data: p.luma, Stride: f.Format.RowBytes(0)}
	}
	clear(p.result)
	p.run(&in, p.result)
	return p.result, nil
}

func (p *Probe) runOnDevice(f *frame.Frame) ([]byte, error) {
	if p.slot == nil {
		if p.scope == nil {
			p.scope = gpu.NewScope(p.device)
		}
		program, err := newProgram(p.scope, []kernels.Pass{p.pass})
		if err != nil {
			return nil, err
		}
		p.slot = &slot{program: program, capacity: 1}
	}
	p.slot.items = []*item{{sampled: true, pictures: pictures{ref: &picture{frame: f, planes: frame.Luma}}}}
	if err := errors.Join(p.slot.start(), p.slot.wait()); err != nil {
		return nil, err
	}
	var results [1][]byte
	p.slot.results(0, results[:])
	return results[0], nil
}

// Close gives back what the probe took of its device.
func (p *Probe) Close() error {
	scope := p.scope
	if p.scope, p.slot = nil, nil; scope == nil {
		return nil
	}
	return scope.Close()
}
