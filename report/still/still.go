// Package still turns a video's frames into pictures for people, and finds where a distorted frame is most damaged.
package still

import (
	"image"
	"image/color"
	"runtime"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Still is a copy of a frame.
type Still struct {
	format frame.Format
	planes [3]frame.Plane
	show   display
}

// New copies a frame that is not on a device. A matrix that is not stated is guessed, as players do. HDR is tone-mapped.
func New(f *frame.Frame, c frame.Color) (_ *Still, err error) {
	s := &Still{format: f.Format, planes: frame.Packed(f.Format, make([]byte, f.Format.Bytes()))}
	if err := f.ReadPlanes(s.planes); err != nil {
		return nil, err
	}
	s.show, err = displayOf(c, f.Format)
	return s, err
}

// Bounds is the size of the frame.
func (s *Still) Bounds() image.Rectangle { return image.Rect(0, 0, s.format.Width, s.format.Height) }

// row reads the samples of a plane that lie under a row of pixels from x on, in the steps of 8 bits. Grey has the chroma of no colour.
func (s *Still) row(to []float32, plane, x, y int) {
	xShift, yShift := s.format.Subsampling(plane)
	switch data := s.planes[plane].Data[y>>yShift*s.planes[plane].Stride:]; {
	case plane >= s.format.Planes():
		for i := range to {
			to[i] = 128
		}
	case s.format.BitDepth == 8:
		widen(to, data, x, xShift, 1)
	default:
		widen(to, frame.As[uint16](data), x, xShift, 1/unitOf(s.format))
	}
}

func widen[T frame.Sample](to []float32, from []T, x, shift int, scale float32) {
	for i := range to {
		to[i] = scale * float32(from[(x+i)>>(shift&1)])
	}
}

// Crop shows a part of the frame pixel for pixel. The picture has the part's bounds.
func (s *Still) Crop(part image.Rectangle) *image.RGBA {
	return s.render(part, 1, part)
}

// Overview shows the whole frame, reduced by the least whole factor that leaves no side longer than some pixels.
func (s *Still) Overview(longest int) *image.RGBA {
	step := divideUp(max(s.format.Width, s.format.Height), longest)
	return s.render(s.Bounds(), step, image.Rect(0, 0, divideUp(s.format.Width, step), divideUp(s.format.Height, step)))
}

// render gives each pixel of a picture the mean of a square of the part's samples.
func (s *Still) render(part image.Rectangle, step int, bounds image.Rectangle) *image.RGBA {
	picture := image.NewRGBA(bounds)
	inParallel(bounds.Dy(), func(y int) {
		row, sums := make([]float32, part.Dx()), make([][3]float32, bounds.Dx())
		height := min(step, part.Dy()-y*step)
		for line := range height {
			for plane := range 3 {
				s.row(row, plane, part.Min.X, part.Min.Y+y*step+line)
				for x := range sums {
					sum := sums[x][plane]
					for _, sample := range row[x*step : min((x+1)*step, len(row))] {
						sum += sample
					}
					sums[x][plane] = sum
				}
			}
		}
		for x, sum := range sums {
			scale := unitOf(s.format) / float32(height*min(step, part.Dx()-x*step))
			rgb := s.show([3]float32{scale * sum[0], scale * sum[1], scale * sum[2]})
			picture.SetRGBA(bounds.Min.X+x, bounds.Min.Y+y, color.RGBA{level(rgb[0]), level(rgb[1]), level(rgb[2]), 255})
		}
	})
	return picture
}

// unitOf is a step of 8 bits in a format's samples.
func unitOf(f frame.Format) float32 { return float32(int(1) << (f.BitDepth - 8)) }

// inParallel does some work for each of n rows, on all cores.
func inParallel(n int, work func(row int)) {
	var all sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for first := range cores {
		all.Go(func() {
			for row := first; row < n; row += cores {
				work(row)
			}
		})
	}
	all.Wait()
}

func level(value float32) uint8 { return uint8(min(max(255*value+0.5, 0), 255)) }

func divideUp(a, b int) int { return (a + b - 1) / b }
