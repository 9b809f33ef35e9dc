package pipeline

import (
	"errors"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Probe runs a pass over the reference's luma on single frames of one format, wherever they
// are, outside any run. One goroutine uses it, and must close it.
type Probe struct {
	// View is the part of each frame that the pass sees. Set it before the first Run.
	View frame.View

	pass           kernels.Pass
	scope          *gpu.Scope
	onHost, onCard *loader

	run    kernels.CPUFunc
	result []byte
	slot   *slot
}

// NewProbe returns a probe. device may be nil if no frame will be on one.
func NewProbe(p kernels.Pass, device gpu.Device) *Probe {
	probe := &Probe{pass: p, run: p.NewCPU(), result: newResult(p)}
	if device != nil {
		probe.scope = gpu.NewScope(device)
	}
	return probe
}

// Run returns the pass's result, which is valid until the next call.
func (p *Probe) Run(f *frame.Frame) ([]byte, error) {
	// As a grey picture, any format can be turned on its side.
	luma := standIn(f)
	luma.Format.Chroma = frame.Gray
	if p.onHost == nil {
		c := frame.Conversion{View: p.View, Format: p.View.Of(luma.Format)}
		p.onHost, p.onCard = &loader{conversion: c, onHost: frame.Luma, sets: cpu.Usable(0)}, &loader{conversion: c, onDevice: frame.Luma}
		if p.scope != nil {
			p.onCard.device = newTransfers(p.scope, c.Format)
		}
	}
	ref := newPicture(luma, frame.Luma)
	defer ref.release()
	if f.Place == frame.OnDevice && p.scope != nil {
		return p.runOnDevice(ref)
	}
	if err := ref.load(p.onHost); err != nil {
		return nil, err
	}
	clear(p.result)
	p.run(&kernels.Input{Ref: ref.hostPlanes()}, p.result)
	return p.result, nil
}

func (p *Probe) runOnDevice(ref *picture) ([]byte, error) {
	if err := ref.load(p.onCard); err != nil {
		return nil, err
	}
	if p.slot == nil {
		program, err := newProgram(p.scope, []kernels.Pass{p.pass}, []reading{{}})
		if err != nil {
			return nil, err
		}
		p.slot = &slot{program: program, capacity: 1}
	}
	p.slot.items = []*item{{sampled: true, pictures: pictures{{ref}}}}
	if err := errors.Join(p.slot.start(), p.slot.wait()); err != nil {
		return nil, err
	}
	return p.slot.resultOf(0, 0), nil
}

// Close gives back what the probe took of its device.
func (p *Probe) Close() error {
	if p.scope == nil {
		return nil
	}
	return p.scope.Close()
}
