package pipeline

import (
	"errors"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// The limits of a pinned buffer's size. Frames pass through two of them in
// turn, which is faster than pinning whole frames: that costs half a
// millisecond a megabyte, and small buffers stay in the cache.
const (
	minChunk = 2 * frame.MaxSide // the longest row
	maxChunk = 2 << 20
)

// Frames in device memory are allocated in slabs of so many bytes, or frames if those are fewer.
const slabBytes, slabFrames = 32 << 20, 16

// devicePool recycles packed frames in device memory.
type devicePool struct {
	scope  *gpu.Scope
	format frame.Format
	planes frame.PlaneSet
	pool   frame.Pool[*frame.Frame]
}

func (d *devicePool) get() (*frame.Frame, error) {
	f, err := d.pool.Get(d.allocate)
	if err == nil {
		// Another run may still hold a shared reference when this one ends.
		d.scope.Retain()
	}
	return f, err
}

// allocate makes several frames at once, since an allocation stalls all work on the card while a decoder's session opens.
func (d *devicePool) allocate() (*frame.Frame, error) {
	var arena kernels.Arena
	var offsets [3]uint64
	for plane := range d.format.Planes() {
		if d.planes.Has(plane) {
			offsets[plane] = arena.Reserve(d.format.PlaneBytes(plane))
		}
	}
	size := int(arena)
	count := min(max(slabBytes/max(size, 1), 1), slabFrames)
	memory, err := d.scope.Alloc(count * size)
	if err != nil {
		return nil, err
	}
	for i := 1; i < count; i++ {
		d.pool.Put(d.frameAt(memory+gpu.Ptr(i*size), offsets))
	}
	return d.frameAt(memory, offsets), nil
}

func (d *devicePool) frameAt(memory gpu.Ptr, offsets [3]uint64) *frame.Frame {
	f := &frame.Frame{Format: d.format, Place: frame.OnDevice}
	for plane := range d.format.Planes() {
		f.Device[plane] = frame.DevicePlane{Data: memory + gpu.Ptr(offsets[plane]), Pitch: int32(d.format.RowBytes(plane)), Step: 1}
	}
	f.OnRelease = func() {
		d.pool.Put(f)
		_ = d.scope.Close() // fails only if the device does, which the runs report
	}
	return f
}

// transfers is the way between host and device, for any number of goroutines.
type transfers struct {
	scope     *gpu.Scope
	chunkSize int
	copiers   frame.Pool[*copier]
}

func newTransfers(scope *gpu.Scope, f frame.Format) *transfers {
	return &transfers{scope: scope, chunkSize: min(max(f.PlaneBytes(0), minChunk), maxChunk)}
}

// use lends work a copier, and waits for all that it queued.
func (t *transfers) use(work func(*copier) error) error {
	c, _ := t.copiers.Get(func() (*copier, error) { return &copier{transfers: t}, nil })
	defer t.copiers.Put(c)
	err := work(c)
	return errors.Join(err, c.chunks[c.turn^1].wait(), c.chunks[c.turn].wait())
}

// copier moves and converts one frame at a time. It allocates on first use.
type copier struct {
	*transfers
	chunks [2]chunk
	turn   int // the chunk that was used last
	args   []byte
}

type chunk struct {
	queue  gpu.Queue
	pinned []byte
	busy   bool
}

func (c *chunk) wait() error {
	if !c.busy {
		return nil
	}
	c.busy = false
	return c.queue.Wait()
}

// current returns the chunk whose turn it is, for more commands.
func (c *copier) current() (next *chunk, err error) {
	if next = &c.chunks[c.turn]; next.queue == nil {
		next.queue, err = c.scope.NewQueue()
	}
	next.busy = err == nil
	return next, err
}

// next returns a chunk that nothing is using, with its pinned buffer if that is wanted.
func (c *copier) next(buffered bool) (*chunk, error) {
	c.turn ^= 1
	if err := c.chunks[c.turn].wait(); err != nil {
		return nil, err
	}
	next, err := c.current()
	if err == nil && buffered && next.pinned == nil {
		next.pinned, err = c.scope.AllocPinned(c.chunkSize)
	}
	return next, err
}

// upload packs a plane of a frame that is in memory or in a file.
func (c *copier) upload(to gpu.Ptr, f *frame.Frame, plane int) error {
	rowBytes, size := f.Format.RowBytes(plane), f.Format.PlaneBytes(plane)
	direct := f.Place == frame.InPinnedMemory && f.Planes[plane].Stride == rowBytes
	for done := 0; done < size; {
		next, err := c.next(!direct)
		if err != nil {
			return err
		}
		if direct {
			next.queue.Upload(to, f.Planes[plane].Data[:size])
			return nil
		}
		rows := next.pinned[:min(len(next.pinned)/rowBytes*rowBytes, size-done)]
		if err := f.ReadRows(rows, plane, done/rowBytes); err != nil {
			return err
		}
		next.queue.Upload(to+gpu.Ptr(done), rows)
		done += len(rows)
	}
	return nil
}

// launch runs a kernel after all uploads. It follows the last one on its queue, so only the other is waited for.
func (c *copier) launch(launch kernels.Launch) error {
	c.args = launch.Params
	kernel, err := c.scope.Kernel(launch.Kernel)
	if err = errors.Join(err, c.chunks[c.turn^1].wait()); err != nil {
		return err
	}
	last, err := c.current()
	if err == nil {
		last.queue.Launch(kernel, [3]int{launch.X, launch.Y, 1}, launch.Params)
	}
	return err
}

// download copies planes between two packed frames.
func (c *copier) download(to, from *frame.Frame, planes frame.PlaneSet) error {
	for plane := range to.Format.Planes() {
		for done := 0; planes.Has(plane) && done < to.Format.PlaneBytes(plane); done += c.chunkSize {
			next, err := c.next(true)
			if err != nil {
				return err
			}
			part := next.pinned[:min(c.chunkSize, to.Format.PlaneBytes(plane)-done)]
			next.queue.Download(part, from.Device[plane].Data+gpu.Ptr(done))
			if err := next.wait(); err != nil {
				return err
			}
			copy(to.Planes[plane].Data[done:], part)
		}
	}
	return nil
}
