package survey

import (
	"image"
	"math"
	"sync"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Picture is a frame's luma, at 8 bits.
type Picture struct {
	width, height int
	luma          []byte
	index         int
	time          time.Duration // from the video's first frame
	apart         time.Duration // from the other video's first picture in a glimpse

	// sums is the summed-area table of every step-th sample of every step-th row.
	sums func() []uint32
	step int
}

// summedSamples bounds a picture's table, which so stays small and within 32 bits.
const summedSamples = 2200 * 1200

func newPicture(f *frame.Frame) (*Picture, error) {
	format := f.Format
	stored := make([]byte, format.PlaneBytes(0))
	if err := f.ReadRows(stored, 0, 0); err != nil {
		return nil, err
	}
	if format.BitDepth > 8 {
		deep := frame.As[uint16](stored)
		stored = make([]byte, len(deep))
		for i, sample := range deep {
			stored[i] = byte(min(sample>>(format.BitDepth-8), 255))
		}
	}
	return pictureOf(stored, format.Width, format.Height), nil
}

func pictureOf(luma []byte, width, height int) *Picture {
	p := &Picture{width: width, height: height, luma: luma, step: 1}
	for width*height > summedSamples*p.step*p.step {
		p.step++
	}
	p.sums = sync.OnceValue(p.sum)
	return p
}

func (p *Picture) row(y int) []byte { return p.luma[y*p.width:][:p.width] }

func (p *Picture) bounds() image.Rectangle { return image.Rect(0, 0, p.width, p.height) }

func (p *Picture) tableSize() (columns, rows int) {
	return (p.width+p.step-1)/p.step + 1, (p.height+p.step-1)/p.step + 1
}

func (p *Picture) sum() []uint32 {
	columns, rows := p.tableSize()
	sums := make([]uint32, columns*rows)
	for y := 1; y < rows; y++ {
		samples, above, sum := p.row((y-1)*p.step), sums[(y-1)*columns:], uint32(0)
		for x := 1; x < columns; x++ {
			sum += uint32(samples[(x-1)*p.step])
			sums[y*columns+x] = above[x] + sum
		}
	}
	return sums
}

// area is a part of a picture, in samples. It need not keep to their bounds.
type area [2]interval

// interval is a part of one axis.
type interval struct{ from, to float64 }

func (i interval) length() float64 { return i.to - i.from }

func areaOf(r image.Rectangle) area {
	return area{{float64(r.Min.X), float64(r.Max.X)}, {float64(r.Min.Y), float64(r.Max.Y)}}
}

// kept is the area that a crop leaves of a picture.
func (p *Picture) kept(crop image.Rectangle) area {
	if crop.Empty() {
		crop = p.bounds()
	}
	return areaOf(crop)
}

// cells returns the mean of each cell of a grid over an area, row by row.
func (p *Picture) cells(a area, grid image.Point) []float64 {
	sums := p.sums()
	columns, rows := p.tableSize()
	// line places one of the grid's lines between two of the table's. A sample that is kept lies at the start of its step.
	line := func(axis interval, i, n, limit int) (int, float64) {
		at := (axis.from + axis.length()*float64(i)/float64(n) + float64(p.step-1)/2) / float64(p.step)
		whole := min(max(int(at), 0), limit-2)
		return whole, at - float64(whole)
	}
	xs, shares := make([]int, grid.X+1), make([]float64, grid.X+1)
	for i := range xs {
		xs[i], shares[i] = line(a[0], i, grid.X, columns)
	}
	size := a[0].length() * a[1].length() / float64(grid.X*grid.Y*p.step*p.step)
	means, before, nodes := make([]float64, 0, grid.X*grid.Y), make([]float64, grid.X+1), make([]float64, grid.X+1)
	for j := range grid.Y + 1 {
		y, down := line(a[1], j, grid.Y, rows)
		above, below := sums[y*columns:], sums[(y+1)*columns:]
		for i, x := range xs {
			top, bottom := float64(above[x])+shares[i]*float64(above[x+1]-above[x]), float64(below[x])+shares[i]*float64(below[x+1]-below[x])
			if nodes[i] = top + down*(bottom-top); i > 0 && j > 0 {
				means = append(means, (nodes[i]-nodes[i-1]-before[i]+before[i-1])/size)
			}
		}
		before, nodes = nodes, before
	}
	return means
}

// gridOf returns a grid of square cells over an area, with at most so many along its longer side, and none smaller than least.
func gridOf(a area, most int, least float64) image.Point {
	side := max(max(a[0].length(), a[1].length())/float64(most), least)
	return image.Pt(max(int(a[0].length()/side), 1), max(int(a[1].length()/side), 1))
}

// variance is that of what value gives for each of n places.
func variance(n int, value func(i int) float64) float64 {
	var sum, squares float64
	for i := range n {
		v := value(i)
		sum, squares = sum+v, squares+v*v
	}
	return max(squares/float64(n)-sum*sum/float64(n*n), 0)
}

// mismatch is 1 less the correlation of two pictures' cells: 0 if they differ only in their levels.
// A flat picture matches nothing.
func mismatch(a, b []float64) float64 {
	const noise = 0.01
	va, vb := variance(len(a), func(i int) float64 { return a[i] }), variance(len(b), func(i int) float64 { return b[i] })
	covariance := (va + vb - variance(len(a), func(i int) float64 { return a[i] - b[i] })) / 2
	return 1 - covariance/(math.Sqrt(va*vb)+noise)
}

// hasContrast reports whether the middle of a picture shows enough to be placed by.
func (p *Picture) hasContrast() bool {
	cells := p.cells(areaOf(image.Rect(p.width/4, p.height/4, p.width-p.width/4, p.height-p.height/4)), image.Pt(16, 16))
	return variance(len(cells), func(i int) float64 { return cells[i] }) > 50
}

// litArea is the picture without the black rows and columns at its edges. A black picture is all lit.
func (p *Picture) litArea() image.Rectangle {
	const black, probes = 28, 64 // a little above limited range's, for coding noise
	lit := func(at func(i int) byte) bool {
		count := 0
		for i := range probes {
			if at(i) > black {
				count++
			}
		}
		return count > 1
	}
	rowLit := func(y int) bool { return lit(func(i int) byte { return p.row(y)[i*p.width/probes] }) }
	columnLit := func(x int) bool { return lit(func(i int) byte { return p.row(i * p.height / probes)[x] }) }
	trim := func(n int, isLit func(int) bool) (from, to int) {
		for to = n; from < to && !isLit(from); {
			from++
		}
		for to > from && !isLit(to-1) {
			to--
		}
		return from, to
	}
	var r image.Rectangle
	r.Min.X, r.Max.X = trim(p.width, columnLit)
	if r.Min.Y, r.Max.Y = trim(p.height, rowLit); r.Empty() {
		return p.bounds()
	}
	return r
}

// combed reports whether a picture weaves together two fields that differ:
// in several blocks, neighbouring rows are then much less alike than every other row.
func (p *Picture) combed() bool {
	const block = 16
	blocks, combed := 0, 0
	for top := 0; top+block+2 <= p.height; top += block {
		for left := 0; left+block <= p.width; left += block {
			var next, afterNext int
			for y := top; y < top+block; y += 2 {
				a, b, c := p.row(y)[left:][:block], p.row(y + 1)[left:][:block], p.row(y + 2)[left:][:block]
				for x := 0; x < block; x += 2 {
					near, far := int(a[x])-int(b[x]), int(a[x])-int(c[x])
					next, afterNext = next+near*near, afterNext+far*far
				}
			}
			if blocks++; next > 2*afterNext+20*block*block/4 {
				combed++
			}
		}
	}
	return combed >= max(2, blocks/500)
}
