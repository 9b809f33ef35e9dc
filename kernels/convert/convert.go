// Package convert brings pictures to the format in which they are scored: it
// crops, turns and scales them, raises their depth, and changes their chroma
// format and range.
//
// The samples are those of FFmpeg 8's scale filter with the flags
// bicubic+accurate_rnd+bitexact. There is one exception: where only the depth
// of a picture changes, full-range luma is shifted like any other plane, as libvmaf shifts it.
package convert

import (
	"cmp"
	"errors"
	"fmt"
	"image"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
)

const (
	// midDepth is the bits of a sample between the horizontal and the vertical filter, besides its sign.
	midDepth = 15
	// maxFilteredDepth is the deepest output that midDepth is enough for.
	maxFilteredDepth = 14
	// maxReduction keeps a filter's taps within maxTileRows.
	maxReduction = 24
)

// Supported reports whether this package can convert pictures of a format. It cannot lower the depth, change
// the matrix, convert from RGB or between grey and colour, turn 4:2:2 on its side, reduce a side more than 24
// times, or filter to more than 14 bits.
func Supported(from frame.Format, c frame.Conversion) bool {
	if c == (frame.Conversion{}) {
		return true
	}
	to := c.Format
	if from.Check() != nil || to.Check() != nil || !c.Crop.In(image.Rect(0, 0, from.Width, from.Height)) ||
		to.BitDepth < from.BitDepth || from.Planes() != to.Planes() || c.Transpose && from.Chroma == frame.YUV422 ||
		c.From.RGB || from.Chroma != frame.Gray && cmp.Or(c.From.Matrix, "bt601") != cmp.Or(c.To.Matrix, "bt601") {
		return false
	}
	for index := range to.Planes() {
		p := newPlane(from, c, index)
		if p.filtered() && (to.BitDepth > maxFilteredDepth || p.shown.X > maxReduction*p.size.X || p.shown.Y > maxReduction*p.size.Y) {
			return false
		}
	}
	return true
}

// Converter is a conversion that is set up for pictures of one format. Any goroutine may use it.
type Converter struct {
	From, To frame.Format
	planes   []plane
}

// plane is what becomes of one plane.
type plane struct {
	view        frame.View  // with the Crop of this plane, which is never empty
	shown, size image.Point // after the view, and in the end
	from, to    int         // bit depths
	levels      levels
	x, y        axis // unset unless it is filtered
}

func newPlane(from frame.Format, c frame.Conversion, index int) plane {
	p := plane{view: c.View, from: from.BitDepth, to: c.Format.BitDepth, levels: sameLevels}
	stored := func(width, height int) image.Point {
		return image.Pt(frame.Format{Width: width, Height: height, Chroma: from.Chroma}.StoredSize(index))
	}
	if c.Crop.Empty() {
		c.Crop = image.Rect(0, 0, from.Width, from.Height)
	}
	corner := image.Pt(frame.Format{Width: c.Crop.Min.X, Height: c.Crop.Min.Y, Chroma: from.Chroma}.ScoredSize(index))
	p.shown, p.size = stored(c.Crop.Dx(), c.Crop.Dy()), image.Pt(c.Format.StoredSize(index))
	if p.view.Crop = (image.Rectangle{Max: p.shown}).Add(corner); c.Transpose {
		p.shown.X, p.shown.Y = p.shown.Y, p.shown.X
	}
	// FFmpeg takes grey for full range, whatever is stated.
	if toFull := c.To.Range == "pc"; toFull != (c.From.Range == "pc") && from.Chroma != frame.Gray {
		p.levels = newLevels(min(p.to, maxFilteredDepth), index > 0, toFull)
	}
	return p
}

func (p *plane) filtered() bool { return p.shown != p.size || p.levels != sameLevels }

// walk returns where the first shown sample lies, and the steps to the next column
// and the next row, given those steps in the stored plane.
func (p *plane) walk(column, row int) (first, right, down int) {
	first, right, down = p.view.Crop.Min.X*column+p.view.Crop.Min.Y*row, column, row
	if p.view.Transpose {
		right, down = down, right
	}
	if p.view.FlipX {
		first, right = first+(p.shown.X-1)*right, -right
	}
	if p.view.FlipY {
		first, down = first+(p.shown.Y-1)*down, -down
	}
	return first, right, down
}

// New sets up a conversion that is Supported. The zero conversion copies.
func New(from frame.Format, c frame.Conversion) *Converter {
	c.Format = cmp.Or(c.Format, from)
	converter := &Converter{From: from, To: c.Format}
	for index := range c.Format.Planes() {
		p := newPlane(from, c, index)
		if p.filtered() {
			p.x, p.y = newAxis(p.shown.X, p.size.X, horizontalBits), newAxis(p.shown.Y, p.size.Y, verticalBits)
		}
		converter.planes = append(converter.planes, p)
	}
	return converter
}

// Changes reports whether a plane comes out other than it went in.
func (c *Converter) Changes(index int) bool {
	p := &c.planes[index]
	whole := frame.View{Crop: image.Rectangle{Max: image.Pt(c.From.StoredSize(index))}}
	return p.filtered() || p.from != p.to || p.view != whole
}

// Frame converts one frame that is in memory or in a file. The caller keeps its hold on that.
func Frame(f *frame.Frame, c frame.Conversion) (*frame.Frame, error) {
	if f.Place == frame.OnDevice {
		return nil, errors.New("the frame to convert is on a device")
	}
	if !Supported(f.Format, c) {
		return nil, Unsupported(f.Format, c)
	}
	converter := New(f.Format, c)
	out := &frame.Frame{Format: converter.To, Time: f.Time, Planes: frame.Packed(converter.To, make([]byte, converter.To.Bytes()))}
	return out, converter.NewCPU(cpu.Usable(0)).Convert(out, f, frame.AllPlanes)
}

// Unsupported is the error for a conversion that is not Supported.
func Unsupported(from frame.Format, c frame.Conversion) error {
	return fmt.Errorf("the pipeline cannot convert %v pictures as %+v", from, c)
}

// levels maps a sample of midDepth bits from one range to the other.
type levels struct{ Gain, Offset int32 } // with levelBits fractional bits

const levelBits = 14

var sameLevels = levels{Gain: 1 << levelBits}

// newLevels returns the line that joins the ranges' black and white, or their extremes of chroma, at a depth.
// Its gain is rounded up, and it is exact at the top.
func newLevels(depth int, chroma, toFull bool) levels {
	type span struct{ length, top int }
	from, to := span{1<<depth - 1, 1<<depth - 1}, span{219 << (depth - 8), 235 << (depth - 8)}
	if chroma {
		to = span{224 << (depth - 8), 240 << (depth - 8)}
	}
	if toFull {
		from, to = to, from
	}
	spare := midDepth - depth
	gain := (to.length<<(levelBits+spare)/from.length + 1<<spare - 1) >> spare
	return levels{int32(gain), int32((to.top<<levelBits-from.top*gain)<<spare + 1<<(levelBits-1))}
}
