package pipeline

import (
	"errors"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// chunkSize is the size of a pinned buffer. Frames pass through two of them in
// turn, which is faster than pinning whole frames: that costs half a
// millisecond a megabyte, and small buffers stay in the cache.
const chunkSize = 2 << 20

// devicePool recycles frames in device memory.
type devicePool struct {
	device *gpu.Scope
	format frame.Format
	planes frame.PlaneSet
	pool   frame.Pool[*frame.Frame]

	uploaders frame.Pool[*uploader]
}

// upload is a loader.
func (d *devicePool) upload(f *frame.Frame, planes frame.PlaneSet) (*frame.Frame, error) {
	if f.Place == frame.OnDevice && f.Format.BitDepth == d.format.BitDepth {
		return nil, nil
	}
	u, _ := d.uploaders.Get(func() (*uploader, error) { return &uploader{pool: d}, nil })
	defer d.uploaders.Put(u)
	return u.load(f, planes)
}

func (d *devicePool) get() (*frame.Frame, error) {
	// Another run may still hold a shared reference when this one ends.
	d.device.Retain()
	f, err := d.pool.Get(func() (*frame.Frame, error) {
		f := &frame.Frame{Format: d.format, Place: frame.OnDevice}
		var arena kernels.Arena
		var offsets [3]uint64
		for plane := range d.format.Planes() {
			if d.planes.Has(plane) {
				offsets[plane] = arena.Reserve(d.format.PlaneBytes(plane))
			}
		}
		memory, err := d.device.Alloc(int(arena))
		if err != nil {
			return nil, err
		}
		for plane := range d.format.Planes() {
			f.Device[plane] = packedPlane(memory+gpu.Ptr(offsets[plane]), d.format, plane)
		}
		f.OnRelease = func() {
			d.pool.Put(f)
			_ = d.device.Close() // fails only if the device does, which the runs report
		}
		return f, nil
	})
	if err != nil {
		return nil, errors.Join(err, d.device.Close())
	}
	return f, nil
}

func packedPlane(data gpu.Ptr, f frame.Format, plane int) frame.DevicePlane {
	return frame.DevicePlane{Data: data, Pitch: int32(f.RowBytes(plane)), Step: 1}
}

// uploader brings one frame at a time to the device. It allocates on first use.
type uploader struct {
	pool    *devicePool
	chunks  [2]chunk
	turn    int
	shallow gpu.Ptr // a plane that is uploaded and then raised
}

type chunk struct {
	queue  gpu.Queue
	pinned []byte
	busy   bool
}

func (u *uploader) load(f *frame.Frame, planes frame.PlaneSet) (*frame.Frame, error) {
	deep := f.Format.BitDepth == u.pool.format.BitDepth
	loaded, err := u.pool.get()
	if err != nil {
		return nil, err
	}
	for plane := 0; plane < f.Format.Planes() && err == nil; plane++ {
		switch to := loaded.Device[plane].Data; {
		case !planes.Has(plane):
		case deep:
			err = u.copyPlane(to, f, plane)
		default:
			err = u.raisePlane(to, f, plane)
		}
	}
	return loaded, errors.Join(err, u.wait())
}

// nextChunk returns a chunk that nothing is using.
func (u *uploader) nextChunk() (c *chunk, err error) {
	u.turn ^= 1
	if c = &u.chunks[u.turn]; c.queue == nil {
		if c.queue, err = u.pool.device.NewQueue(); err != nil {
			return nil, err
		}
	}
	err = c.wait()
	c.busy = true
	return c, err
}

func (c *chunk) wait() error {
	if !c.busy {
		return nil
	}
	c.busy = false
	return c.queue.Wait()
}

func (u *uploader) wait() error {
	return errors.Join(u.chunks[u.turn^1].wait(), u.chunks[u.turn].wait())
}

func (u *uploader) copyPlane(to gpu.Ptr, f *frame.Frame, plane int) error {
	rowBytes, size := f.Format.RowBytes(plane), f.Format.PlaneBytes(plane)
	for done := 0; done < size; {
		c, err := u.nextChunk()
		if err != nil {
			return err
		}
		if p := f.Planes[plane]; f.Place == frame.InPinnedMemory && p.Stride == rowBytes {
			c.queue.Upload(to, p.Data[:size])
			return nil
		}
		if c.pinned == nil {
			if c.pinned, err = u.pool.device.AllocPinned(min(chunkSize, u.pool.format.PlaneBytes(0))); err != nil {
				return err
			}
		}
		rows := c.pinned[:min(len(c.pinned)/rowBytes*rowBytes, size-done)]
		if err := f.ReadRows(rows, plane, done/rowBytes); err != nil {
			return err
		}
		c.queue.Upload(to+gpu.Ptr(done), rows)
		done += len(rows)
	}
	return nil
}

func (u *uploader) raisePlane(to gpu.Ptr, f *frame.Frame, plane int) (err error) {
	device, from := u.pool.device, f.Device[plane]
	if f.Place != frame.OnDevice {
		if u.shallow == 0 {
			if u.shallow, err = device.Alloc(u.pool.format.PlaneBytes(0)); err != nil {
				return err
			}
		}
		if err := errors.Join(u.copyPlane(u.shallow, f, plane), u.wait()); err != nil {
			return err
		}
		from = packedPlane(u.shallow, f.Format, plane)
	}
	launch := sample.RaiseLaunch(to, from, f.Format, plane, u.pool.format.BitDepth)
	kernel, err := device.Kernel(launch.Kernel)
	if err != nil {
		return err
	}
	c, err := u.nextChunk()
	if err != nil {
		return err
	}
	c.queue.Launch(kernel, [3]int{launch.X, launch.Y, 1}, launch.Params)
	return c.wait()
}
