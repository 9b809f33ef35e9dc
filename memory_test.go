package vmafpipe_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// inMemory is a generated video with padded rows. If held is nil, it has one buffer. Else held counts the pictures
// that are lent. Either way it spoils a picture as soon as it may.
func inMemory(f frame.Format, frames int, distorted bool, padding int, held *atomic.Int32) vmafpipe.Input {
	index, last := 0, vmafpipe.Picture{}
	spoil := func(p vmafpipe.Picture) {
		for _, plane := range p.Planes {
			clear(plane)
		}
	}
	next := func(context.Context) (p vmafpipe.Picture, err error) {
		if spoil(last); index == frames {
			return p, io.EOF
		}
		for i, plane := range frame.Packed(f, synth.Picture(f, index, distorted)) {
			for ; len(plane.Data) > 0; plane.Data = plane.Data[plane.Stride:] {
				p.Planes[i] = append(append(p.Planes[i], plane.Data[:plane.Stride]...), make([]byte, padding)...)
			}
			if padding > 0 {
				p.Strides[i] = plane.Stride + padding
			}
		}
		if index++; held == nil {
			last = p
		} else {
			held.Add(1)
			p.Release = func() { spoil(p); held.Add(-1) }
		}
		return p, nil
	}
	return vmafpipe.Input{Pictures: &vmafpipe.Pictures{
		Format: vmafpipe.Format(f), FrameRate: 25, Next: next,
	}}
}

func TestConcurrentJobsFromMemoryEqualFiles(t *testing.T) {
	const frames = 12
	var jobs sync.WaitGroup
	defer jobs.Wait()
	for _, f := range []frame.Format{format(97, 65, 8, frame.YUV420), format(48, 40, 10, frame.YUV444), format(48, 40, 16, frame.Gray)} {
		files := generated(t, f, frames, "psnr", "motion", "vif")
		want := score(t, files)
		for _, padding := range []int{0, 3, 16} {
			jobs.Go(func() {
				var held atomic.Int32
				o := files
				o.Reference, o.Distorted = inMemory(f, frames, false, padding, &held), inMemory(f, frames, true, padding, nil)
				got := try(t, o)
				if got.err != nil || held.Load() != 0 || len(got.frames) != frames || got.Pooled["psnr_y"] != want.Pooled["psnr_y"] ||
					got.Pooled["integer_motion2"] != want.Pooled["integer_motion2"] || got.Pooled["integer_vif_scale0"] != want.Pooled["integer_vif_scale0"] {
					t.Errorf("%v, padded by %d: %v, %d are held, and the scores are %+v", f, padding, got.err, held.Load(), got.Summary)
				}
			})
		}
	}
}

func TestPicturesMeetOtherInputs(t *testing.T) {
	o := generated(t, small, 8, "psnr")
	o.Distorted.Path = testkit.FFmpeg(t, o.Distorted.Path, "-s 48x32 -c:v libx264", "dis.mkv")
	o.Scale = vmafpipe.Size{Width: 64, Height: 48}
	eachDecoder(t, func(t *testing.T, decoder string) {
		o := o
		o.Decoder = decoder
		want := score(t, o)
		var held atomic.Int32
		o.Reference, o.Distorted = inMemory(small, 8, false, 5, &held), vmafpipe.Input{Reader: bytes.NewReader(read(t, o.Distorted.Path))}
		if score(t, o).mustEqual(t, want); held.Load() != 0 {
			t.Errorf("%d pictures are held", held.Load())
		}
	})
}

func TestBadPictures(t *testing.T) {
	broken := errors.New("the camera broke")
	o := pair(testkit.Y4M(t, small, 3, false), "", "psnr")
	for message, picture := range map[string]vmafpipe.Picture{
		"plane 0 has 0 bytes":    {},
		"plane 1 has 1535 bytes": {Planes: [3][]byte{make([]byte, 96*64), make([]byte, 1535)}},
		"stride of -96":          {Planes: [3][]byte{make([]byte, 96*64)}, Strides: [3]int{-96}},
		"the camera broke":       {Strides: [3]int{1}},
	} {
		released := false
		o.Distorted = inMemory(small, 0, true, 0, nil)
		o.Distorted.Pictures.Next = func(context.Context) (vmafpipe.Picture, error) {
			if picture.Strides[0] == 1 {
				released = true
				return picture, broken
			}
			picture.Release = func() { released = true }
			return picture, nil
		}
		if try(t, o).mustFail(t, vmafpipe.ErrInput, "the distorted video: ", message); !released {
			t.Errorf("%s: the picture was not released", message)
		}
	}
	o.Distorted.Pictures.Format.Chroma = "411"
	try(t, o).mustFail(t, vmafpipe.ErrUsage, "chromas")
}
