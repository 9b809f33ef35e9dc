package convert

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// CPU converts frames on one goroutine. It allocates on first use.
type CPU struct {
	*Converter
	loops   *loops
	scalers [3]*scaler
	// read is a plane that comes from a file, and turned one whose rows are not those that are stored.
	read, turned []byte
}

// NewCPU returns a CPU that may use some instruction sets.
func (c *Converter) NewCPU(sets cpu.Set) *CPU { return &CPU{Converter: c, loops: versions.Best(sets)} }

// Convert fills some planes of a packed frame in memory from a frame that is in memory or in a file.
func (c *CPU) Convert(to, from *frame.Frame, planes frame.PlaneSet) error {
	for index := range c.planes {
		if !planes.Has(index) {
			continue
		}
		if !c.Changes(index) {
			if err := from.ReadRows(to.Planes[index].Data, index, 0); err != nil {
				return err
			}
			continue
		}
		stored := from.Planes[index]
		if from.Place == frame.InFile {
			stored = frame.Plane{Data: c.buffer(&c.read)[:c.From.PlaneBytes(index)], Stride: c.From.RowBytes(index)}
			if err := from.ReadRows(stored.Data, index, 0); err != nil {
				return err
			}
		}
		c.convert(to.Planes[index], stored, index)
	}
	return nil
}

func (c *CPU) buffer(b *[]byte) []byte {
	if *b == nil {
		*b = cpu.Make[byte](c.From.PlaneBytes(0))
	}
	return *b
}

// rows is a plane whose rows may lie in reverse order.
type rows struct {
	data                []byte
	first, down, length int // bytes
}

func (r rows) at(y int) []byte { return r.data[r.first+y*r.down:][:r.length] }

func (c *CPU) convert(to, stored frame.Plane, index int) {
	p, size := &c.planes[index], c.From.SampleSize()
	first, right, down := p.walk(size, stored.Stride)
	in := rows{stored.Data, first, down, p.shown.X * size}
	if right != size {
		last := !p.filtered() && p.from == p.to
		turned := to.Data
		if !last {
			turned = c.buffer(&c.turned)
		}
		if size == 1 {
			turn(turned, stored.Data, first, right, down, p.shown.X, p.shown.Y)
		} else {
			turn(frame.As[uint16](turned), frame.As[uint16](stored.Data), first/2, right/2, down/2, p.shown.X, p.shown.Y)
		}
		if in = (rows{turned, 0, in.length, in.length}); last {
			return
		}
	}
	if p.filtered() {
		if c.scalers[index] == nil {
			c.scalers[index] = newScaler(p, c.loops)
		}
		c.scalers[index].scale(to, in)
		return
	}
	for y := range p.size.Y {
		if p.from == p.to {
			copy(to.Data[y*to.Stride:], in.at(y))
		} else {
			raise(frame.Row[uint16](to, y, p.size.X), in.at(y), p.from, p.to-p.from, c.loops)
		}
	}
}

// turn packs the samples that a walk visits. It takes four rows at a time, and
// columns in strips, so that a transposed plane is read from the cache.
func turn[T frame.Sample](out, in []T, first, right, down, width, height int) {
	const strip = 128
	for left := 0; left < width; left += strip {
		n := min(strip, width-left)
		for y := 0; y < height; y += 4 {
			y1, y2, y3 := min(y+1, height-1), min(y+2, height-1), min(y+3, height-1)
			a, b, c, d := out[y*width+left:][:n], out[y1*width+left:][:n], out[y2*width+left:][:n], out[y3*width+left:][:n]
			at, toB, toC, toD := first+left*right+y*down, (y1-y)*down, (y2-y)*down, (y3-y)*down
			for x := range a {
				a[x], b[x], c[x], d[x] = in[at], in[at+toB], in[at+toC], in[at+toD]
				at += right
			}
		}
	}
}

// raise shifts a row of samples of some depth into two bytes each. One that was out of range stays so.
func raise(out []uint16, in []byte, depth, bits int, l *loops) {
	switch {
	case l != nil && len(out) >= l.vectorBytes:
		kernels.ByDepth(depth, l.raise8, l.raise16)(out, in, bits)
	case depth == 8:
		for x, v := range in {
			out[x] = uint16(v) << (bits & 15)
		}
	default:
		for x, v := range frame.As[uint16](in) {
			out[x] = uint16(min(uint32(v)<<(bits&15), math.MaxUint16))
		}
	}
}

// scaler filters a plane along its rows, and then down its columns.
type scaler struct {
	*plane
	loops *loops
	wide  []int16 // an input row
	// ring holds the last y.taps rows that were filtered, pitch apart.
	ring  []int16
	pitch int
	sums  []int32
	simd  *simdScaler // nil for plain Go
}

func newScaler(p *plane, l *loops) *scaler {
	s := &scaler{plane: p, loops: l, wide: cpu.Make[int16](p.shown.X + 2*chunkTaps), pitch: cpu.RoundUp(p.size.X, cpu.VectorBytes)}
	s.ring = cpu.Make[int16](p.y.taps * s.pitch)
	if l != nil && p.size.X >= l.vectorBytes {
		s.simd = newSIMDScaler(s)
	} else {
		s.sums = make([]int32, p.size.X)
	}
	return s
}

func (s *scaler) place(row int) int { return row % s.y.taps * s.pitch }

func (s *scaler) scale(to frame.Plane, in rows) {
	next := 0
	for y, first := range s.y.first {
		for next = max(next, int(first)); next < int(first)+s.y.taps; next++ {
			raise(frame.As[uint16](frame.BytesOf(s.wide))[:s.shown.X], in.at(next), s.from, 0, s.loops)
			if out := s.ring[s.place(next):][:s.size.X]; s.simd != nil {
				s.simd.filterRow(out)
			} else {
				s.filterRow(out)
			}
		}
		switch {
		case s.simd != nil:
			s.simd.filterColumns(to.Data[y*to.Stride:], y)
		case s.to == 8:
			filterColumns(s, frame.Row[uint8](to, y, s.size.X), y)
		default:
			filterColumns(s, frame.Row[uint16](to, y, s.size.X), y)
		}
	}
}

func saturate(v int32) int32 { return min(max(v, math.MinInt16), math.MaxInt16) }

func (p *plane) rowShift() int    { return p.from + horizontalBits - midDepth }
func (p *plane) columnShift() int { return midDepth + verticalBits - p.to }

func (s *scaler) filterRow(out []int16) {
	shift := s.rowShift() & 31
	for x := range out {
		var sum int32
		in := s.wide[s.x.first[x]:][:s.x.taps]
		for j, weight := range s.x.of(x) {
			sum += int32(in[j]) * int32(weight)
		}
		out[x] = int16(saturate((saturate(sum>>shift)*s.levels.Gain + s.levels.Offset) >> levelBits))
	}
}

func filterColumns[T frame.Sample](s *scaler, out []T, y int) {
	sums, shift, top := s.sums[:len(out)], s.columnShift()&31, int32(1)<<s.to-1
	clear(sums)
	for j, weight := range s.y.of(y) {
		for x, v := range s.ring[s.place(int(s.y.first[y])+j):][:len(sums)] {
			sums[x] += int32(v) * int32(weight)
		}
	}
	for x, sum := range sums {
		out[x] = T(min(max((sum+1<<shift>>1)>>shift, 0), top))
	}
}
