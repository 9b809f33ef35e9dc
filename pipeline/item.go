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
	frame  *frame.Frame // the decoder's until it is loaded, then perhaps a copy
	planes frame.PlaneSet
	users  atomic.Int32
	once   sync.Once
	err    error
	memos  *memos // nil unless other runs share it
}

var spentPictures = sync.Pool{New: func() any { return &picture{} }}

// newPicture takes over a frame. It returns nil if no plane of it is needed.
func newPicture(f *frame.Frame, planes frame.PlaneSet) *picture {
	if planes == 0 {
		f.Release()
		return nil
	}
	p := spentPictures.Get().(*picture)
	p.frame, p.planes = f, planes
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
		p.frame.Release()
		*p = picture{}
		spentPictures.Put(p)
	}
}

// loader returns a copy of some planes of a frame that passes can read, or nil if they can read the frame itself.
type loader func(f *frame.Frame, planes frame.PlaneSet) (*frame.Frame, error)

// load returns once the picture is loaded, by this caller or another.
func (p *picture) load(load loader) error {
	if p == nil {
		return nil
	}
	p.once.Do(func() {
		var loaded *frame.Frame
		if loaded, p.err = load(p.frame, p.planes); loaded != nil {
			p.frame.Release()
			p.frame = loaded
		}
	})
	return p.err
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
	loans   []loan
	fromCPU [][]byte // on a device, the results of the passes that have no kernel
}

func (it *item) load(load loader) error {
	for _, p := range [...]pictures{it.pictures, it.past[0], it.past[1]} {
		if err := cmp.Or(p.ref.load(load), p.dis.load(load)); err != nil {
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
	return (it.sampled || p.EveryFrame) && (p.Lag == 0 || it.past[p.Lag-1].ref != nil)
}
