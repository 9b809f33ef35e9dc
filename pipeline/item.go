package pipeline

import (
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

// newPicture takes over a frame.
func newPicture(f *frame.Frame, planes frame.PlaneSet) *picture {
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

// versions are the pictures that are made of one frame, each by the loader in the same place. One that no pass reads is nil.
type versions [kernels.MaxVersions]*picture

// newVersions takes over a frame.
func newVersions(f *frame.Frame, loaders []*loader, sampled bool) (v versions) {
	for i, l := range loaders {
		if planes := l.planes(sampled); planes != 0 {
			v[i] = newPicture(f.Share(), planes)
		}
	}
	f.Release()
	return v
}

// pictures are those of a pair: the reference's versions and the distorted input's.
type pictures [2]versions

func (p pictures) share() pictures {
	for _, side := range p {
		for _, version := range side {
			version.share()
		}
	}
	return p
}

func (p pictures) release() {
	for _, side := range p {
		for _, version := range side {
			version.release()
		}
	}
}

// read returns the pictures that a pass reads.
func (p *pictures) read(r reading) (ref, dis *picture) { return p[0][r[0]], p[1][r[1]] }

// item is a pair in the pipeline. It is used again, and keeps only fromCPU.
type item struct {
	Scored
	sampled bool
	pictures
	past     [kernels.MaxLag]pictures // the pairs before, latest first
	claims   []claim                  // on a device, the passes whose results it shares with other runs
	fromCPU  [][]byte                 // on a device, the results of the passes that have no kernel
	unloaded chan struct{}            // its stretch's, until it is loaded; or nil
}

func (it *item) load(r *run) error {
	defer it.leaveUnloaded()
	for _, p := range [...]*pictures{&it.pictures, &it.past[0], &it.past[1]} {
		for side := range r.loaders {
			for version, l := range r.loaders[side] {
				if err := p[side][version].load(l); err != nil {
					return err
				}
			}
		}
	}
	return r.held.load(it)
}

func (it *item) leaveUnloaded() {
	if it.unloaded != nil {
		<-it.unloaded
		it.unloaded = nil
	}
}

// release lets go of the pictures. The scores go on.
func (it *item) release() {
	for _, p := range [...]pictures{it.pictures, it.past[0], it.past[1]} {
		p.release()
	}
	it.pictures, it.past = pictures{}, [kernels.MaxLag]pictures{}
	it.leaveUnloaded()
}

// runs reports whether a pass has work to do on the item.
func (it *item) runs(p *kernels.Pass) bool {
	return (it.sampled || p.EveryFrame) && (p.Lag == 0 || p.FromStart || it.past[p.Lag-1] != pictures{})
}
