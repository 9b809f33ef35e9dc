package pipeline

import (
	"cmp"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ictcp"
)

// ictcpLoader makes ICtCp pictures. Each of their planes depends on all of the input's, so it always makes all.
type ictcpLoader struct {
	to *loader // which says what is wanted, and where

	prepared sync.Once
	err      error
	// shown takes the view of the frames, and brings them to where they are converted.
	shown *loader
	*ictcp.Converter
	hostFrames *frame.MemoryPool
	converters frame.Pool[*ictcp.CPU]

	launches         *ictcp.GPU
	table            gpu.Ptr
	mixed, converted *devicePool
}

func (l *ictcpLoader) prepare(from frame.Format) (err error) {
	to := l.to
	l.shown = &loader{conversion: frame.Conversion{View: to.conversion.View, Format: to.conversion.Of(from)}, sets: to.sets, device: to.device}
	if l.Converter, err = ictcp.New(l.shown.conversion.Format, to.conversion); err != nil {
		return err
	}
	if to.onHost != 0 {
		l.shown.onHost, l.hostFrames = frame.AllPlanes, frame.NewMemoryPool(l.To, frame.AllPlanes)
	}
	if to.onDevice != 0 {
		l.shown.onDevice, l.launches = frame.AllPlanes, l.NewGPU()
		l.mixed = &devicePool{scope: to.device.scope, format: l.Mixed, planes: l.launches.MixedPlanes}
		l.converted = &devicePool{scope: to.device.scope, format: l.To, planes: frame.AllPlanes}
		l.table, err = uploadConstants(to.device.scope, l.launches.Table)
	}
	return err
}

// load is loader.load.
func (l *ictcpLoader) load(f *frame.Frame, onHost, onDevice bool) (host, device *frame.Frame, err error) {
	if l.prepared.Do(func() { l.err = l.prepare(f.Format) }); l.err != nil {
		return nil, nil, l.err
	}
	shownOnHost, shownOnDevice, err := l.shown.load(f, frame.AllPlanes)
	defer shownOnHost.Release()
	defer shownOnDevice.Release()
	if err == nil && onHost {
		converter, _ := l.converters.Get(func() (*ictcp.CPU, error) { return l.NewCPU(l.to.sets), nil })
		host = l.hostFrames.Get()
		converter.Convert(host.Planes, shownOnHost.Planes)
		l.converters.Put(converter)
	}
	if err == nil && onDevice {
		device, err = l.onDevice(shownOnDevice)
	}
	return host, device, err
}

func (l *ictcpLoader) onDevice(f *frame.Frame) (*frame.Frame, error) {
	mixed, errMixed := l.mixed.get()
	defer mixed.Release()
	converted, err := l.converted.get()
	if err = cmp.Or(errMixed, err); err != nil {
		return converted, err
	}
	return converted, l.to.device.use(func(c *copier) error {
		if err := c.launch(l.launches.Mix(c.args[:0], l.table, converted.Device, mixed.Device, f.Device)); err != nil {
			return err
		}
		return c.launch(l.launches.Fit(c.args[:0], l.table, converted.Device, mixed.Device))
	})
}
