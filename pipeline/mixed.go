package pipeline

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// mixedWorker is an uploader that also runs the passes that have no kernel.
type mixedWorker struct {
	hostPasses
	upload loader
}

func (w *mixedWorker) measure(it *item) error {
	if err := it.load(w.loadTwice); err != nil {
		return err
	}
	if it.fromCPU == nil {
		it.fromCPU = w.newResults()
	}
	w.run(it, it.fromCPU)
	return nil
}

// loadTwice is a loader whose frames are both in memory and on the device.
func (w *mixedWorker) loadTwice(f *frame.Frame, planes frame.PlaneSet) (*frame.Frame, error) {
	host, err := w.load(f, planes)
	if err != nil {
		return host, err
	}
	if host == nil {
		host = f.Share()
	}
	device, err := w.upload(host, planes)
	if err != nil {
		host.Release()
		return device, err
	}
	return &frame.Frame{Format: host.Format, Planes: host.Planes, Device: device.Device, OnRelease: func() {
		host.Release()
		device.Release()
	}}, nil
}
