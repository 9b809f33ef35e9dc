package pipeline

import (
	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// program is all passes of a run, loaded on a device. They run one after
// another on a batch, and so share their scratch memory.
type program struct {
	device                  *gpu.Scope
	passes                  []loadedPass
	result, zeroed, scratch kernels.Arena // of each frame
}

type loadedPass struct {
	kernels.Pass
	reading  reading
	header   kernels.Header
	launches []kernels.Launch
	kernels  []gpu.Kernel
}

func newProgram(device *gpu.Scope, passes []kernels.Pass, readings []reading) (*program, error) {
	p := &program{device: device}
	var tables kernels.Program
	var compiling errgroup.Group // for a driver that compiles on first use
	for place, each := range passes {
		if each.GPU == nil {
			p.passes = append(p.passes, loadedPass{}) // which keeps the others' places
			continue
		}
		described := each.GPU()
		loaded := loadedPass{Pass: each, reading: readings[place], launches: described.Launches, header: kernels.Header{
			Table:  gpu.Ptr(kernels.AddTable(&tables, described.Table)),
			Result: p.result.Reserve(each.ResultSize), Zeroed: p.zeroed.Reserve(int(described.Zeroed)),
		}}
		loaded.kernels = make([]gpu.Kernel, len(loaded.launches))
		for i, launch := range loaded.launches {
			compiling.Go(func() (err error) {
				loaded.kernels[i], err = device.Kernel(launch.Kernel)
				return err
			})
		}
		p.passes, p.scratch = append(p.passes, loaded), max(p.scratch, described.Scratch)
	}
	if err := compiling.Wait(); err != nil {
		return nil, err
	}
	base, err := uploadConstants(device, tables.Table)
	for i := range p.passes {
		p.passes[i].header.Table += base
	}
	return p, err
}

func uploadConstants(device *gpu.Scope, data []byte) (gpu.Ptr, error) {
	if len(data) == 0 {
		return 0, nil
	}
	memory, err := device.Alloc(len(data))
	if err != nil {
		return 0, err
	}
	pinned, err := device.AllocPinned(len(data))
	if err != nil {
		return 0, err
	}
	queue, err := device.NewQueue()
	if err != nil {
		return 0, err
	}
	copy(pinned, data)
	queue.Upload(memory, pinned)
	return memory, queue.Wait()
}
