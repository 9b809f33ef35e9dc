package pipeline

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// picture is a frame on its way to where the passes read it. A reference is
// shared by its own pair and by the pairs that look back at it.
type picture struct {
	source *frame.Frame // the decoder's, until it is loaded
	// host and device are the converted frame in each place where a pass reads it.
	host, device *frame.Frame
	planes       frame.PlaneSet
	users        atomic.Int32
	once         sync.Once
	err          error
	shared       *sharedResults // nil unless other runs share it
}

var spentPictures = sync.Pool{New: func() any { return &picture{} }}

// newPicture takes over a frame. It returns nil if no plane of it is needed.
func newPicture(f *frame.Frame, planes frame.PlaneSet) *picture {
	if planes == 0 {
		f.Release()
		return nil
	}
	p := spentPictures.Get().(*picture)
	p.source, p.planes = f, planes
	p.users.Store(1)
	return p
}

func (p *picture) share() *picture {
	if p != nil {
		p.users.Add(1)
	}
	return p
}

func (p *picture) release() {
	if p != nil && p.users.Add(-1) == 0 {
		p.source.Release()
		p.host.Release()
		p.device.Release()
		*p = picture{}
		spentPictures.Put(p)
	}
}

// load returns once the picture is loaded, by this caller or another.
func (p *picture) load(l *loader) error {
	if p == nil {
		return nil
	}
	p.once.Do(func() {
		p.host, p.device, p.err = l.load(p.source, p.planes)
		p.source.Release()
		p.source = nil
	})
	return p.err
}

func (p *picture) hostPlanes() (planes [3]frame.Plane) {
	if p != nil && p.host != nil {
		planes = p.host.Planes
	}
	return planes
}

func (p *picture) devicePlanes() (planes [3]frame.DevicePlane) {
	for plane := range planes {
		if p != nil && p.device != nil && p.planes.Has(plane) {
			planes[plane] = p.device.Device[plane]
		}
	}
	return planes
}

// pictures are those of a pair. One that no pass reads is nil.
type pictures struct{ ref, dis *picture }

func (p pictures) share() pictures { return pictures{p.ref.share(), p.dis.share()} }

func (p pictures) release() {
	p.ref.release()
	p.dis.release()
}

// item is a pair in the pipeline. It is used again, and keeps only fromCPU.
type item struct {
	Scored
	sampled bool
	pictures
	past    [kernels.MaxLag]pictures // the pairs before, latest first
	claims  []claim                  // on a device, the passes whose results it shares with other runs
	fromCPU [][]byte                 // on a device, the results of the passes that have no kernel
}

func (it *item) load(loaders [2]*loader) error {
	for _, p := range [...]pictures{it.pictures, it.past[0], it.past[1]} {
		if err := cmp.Or(p.ref.load(loaders[0]), p.dis.load(loaders[1])); err != nil {
			return err
		}
	}
	return nil
}

// release lets go of the pictures. The scores go on.
func (it *item) release() {
	for _, p := range [...]pictures{it.pictures, it.past[0], it.past[1]} {
		p.release()
	}
	it.pictures, it.past = pictures{}, [kernels.MaxLag]pictures{}
}

// runs reports whether a pass has work to do on the item.
func (it *item) runs(p *kernels.Pass) bool {
	return (it.sampled || p.EveryFrame) && (p.Lag == 0 || p.FromStart || it.past[p.Lag-1].ref != nil)
}
