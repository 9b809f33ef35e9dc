package pipeline

import (
	"fmt"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/convert"
)

// loader converts one input's frames, and brings them to where the passes read them:
// host memory, the device, or both. Any goroutine may call it.
type loader struct {
	conversion frame.Conversion
	// onHost and onDevice are the planes that passes read in each place.
	onHost, onDevice frame.PlaneSet
	// everyFrame are those that they read of frames that subsampling leaves out.
	everyFrame frame.PlaneSet
	sets       cpu.Set
	// ictcp, if not nil, makes the pictures in the loader's stead.
	ictcp  *ictcpLoader
	device *transfers // nil if there is no device

	prepared sync.Once
	err      error
	*convert.Converter
	hostFrames *frame.MemoryPool
	converters frame.Pool[*convert.CPU]

	preparedDevice sync.Once
	deviceErr      error
	launches       *convert.GPU
	table          gpu.Ptr
	// uploaded holds frames as they come, until they are converted.
	uploaded, converted *devicePool
}

// planes are those that the passes read of a frame that subsampling keeps, or of one that it does not.
func (l *loader) planes(sampled bool) frame.PlaneSet {
	if sampled {
		return l.onHost | l.onDevice
	}
	return l.everyFrame
}

// prepare sets the loader up for the format of the input's first frame, which the others must have too.
func (l *loader) prepare(from frame.Format) error {
	l.prepared.Do(func() {
		if !convert.Supported(from, l.conversion) {
			l.err = convert.Unsupported(from, l.conversion)
			return
		}
		l.Converter, l.hostFrames = convert.New(from, l.conversion), frame.NewMemoryPool(l.conversion.Format, l.onHost)
	})
	if l.err == nil && from != l.From {
		return fmt.Errorf("a frame is %v, but those before it were %v", from, l.From)
	}
	return l.err
}

func (l *loader) prepareDevice() error {
	l.preparedDevice.Do(func() {
		if l.device == nil {
			l.deviceErr = fmt.Errorf("a %v frame is on a device, but the run has none", l.From)
			return
		}
		l.uploaded = &devicePool{scope: l.device.scope, format: l.From, planes: l.onDevice}
		l.converted = &devicePool{scope: l.device.scope, format: l.To, planes: l.onDevice | l.onHost}
		l.launches = l.NewGPU()
		l.table, l.deviceErr = uploadConstants(l.device.scope, l.launches.Table)
	})
	return l.deviceErr
}

// changed returns those of the planes that the conversion changes.
func (l *loader) changed(planes frame.PlaneSet) (changed frame.PlaneSet) {
	for plane := range l.To.Planes() {
		if planes.Has(plane) && l.Changes(plane) {
			changed |= 1 << plane
		}
	}
	return changed
}

// load returns some planes of a frame in each place that needs any of them. The caller
// keeps its hold on the frame, and releases the results even after a failure.
func (l *loader) load(f *frame.Frame, planes frame.PlaneSet) (host, device *frame.Frame, err error) {
	if l.ictcp != nil {
		return l.ictcp.load(f, planes&l.onHost != 0, planes&l.onDevice != 0)
	} else if err := l.prepare(f.Format); err != nil {
		return nil, nil, err
	}
	onHost, onDevice := planes&l.onHost, planes&l.onDevice
	switch {
	case f.Place == frame.OnDevice && onHost != 0:
		// Only packed planes can be read back, so even those that stay as they are pass through a kernel.
		if device, err = l.toDevice(f, onHost|onDevice); err != nil {
			return nil, device, err
		}
		host = l.hostFrames.Get()
		return host, device, l.device.use(func(c *copier) error { return c.download(host, device, onHost) })
	case f.Place == frame.OnDevice && l.changed(onDevice) == 0:
		device = f.Share()
	case onDevice != 0:
		device, err = l.toDevice(f, onDevice)
	}
	if err == nil && onHost != 0 {
		host, err = l.toHost(f, onHost)
	}
	return host, device, err
}

func (l *loader) toHost(f *frame.Frame, planes frame.PlaneSet) (*frame.Frame, error) {
	if f.Place != frame.InFile && l.changed(planes) == 0 {
		return f.Share(), nil
	}
	converter, _ := l.converters.Get(func() (*convert.CPU, error) { return l.NewCPU(l.sets), nil })
	defer l.converters.Put(converter)
	loaded := l.hostFrames.Get()
	return loaded, converter.Convert(loaded, f, planes)
}

// toDevice uploads a frame at its own size, unless it is on the device, and converts it there.
func (l *loader) toDevice(f *frame.Frame, planes frame.PlaneSet) (loaded *frame.Frame, err error) {
	if err := l.prepareDevice(); err != nil {
		return nil, err
	}
	if loaded, err = l.converted.get(); err != nil {
		return nil, err
	}
	from, byKernel := f, planes
	if f.Place != frame.OnDevice {
		if byKernel = l.changed(planes); byKernel != 0 {
			if from, err = l.uploaded.get(); err != nil {
				return loaded, err
			}
			defer from.Release()
		}
	}
	return loaded, l.device.use(func(c *copier) (err error) {
		for plane := 0; plane < l.To.Planes() && err == nil; plane++ {
			switch {
			case f.Place == frame.OnDevice || !planes.Has(plane):
			case byKernel.Has(plane):
				err = c.upload(from.Device[plane].Data, f, plane)
			default:
				err = c.upload(loaded.Device[plane].Data, f, plane)
			}
		}
		for plane := 0; plane < l.To.Planes() && err == nil; plane++ {
			if byKernel.Has(plane) {
				err = c.launch(l.launches.Launch(c.args[:0], l.table, loaded.Device[plane], from.Device[plane], plane))
			}
		}
		return err
	})
}
