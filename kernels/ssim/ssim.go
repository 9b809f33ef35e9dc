package ssim

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// The decibel form magnifies the last bits, so this file keeps libvmaf's
// arithmetic: filters round each product to float32, add in float64, and round
// the sum to float32. The conversions also stop the compiler from fusing.

var taps = [Window]float32{
	0.001028, 0.007599, 0.036001, 0.109361, 0.213006, 0.266012, 0.213006, 0.109361, 0.036001, 0.007599, 0.001028,
}

// moments are local values of ref, dis, ref*ref, dis*dis and ref*dis.
type moments [5]float32

// plain is the meter in Go.
type plain struct {
	Config
	lines    [2][]float32
	products []moments
	rows     [Window][]moments // the last rows, filtered horizontally
	sums     []Sums            // by column, an order that vectors of any width can keep
}

func (c Config) newPlain() *plain {
	width, _ := c.Size()
	m := &plain{Config: c, products: make([]moments, width), sums: make([]Sums, width-Window+1)}
	m.lines = [2][]float32{make([]float32, width), make([]float32, width)}
	for i := range m.rows {
		m.rows[i] = make([]moments, len(m.sums))
	}
	return m
}

func (m *plain) line(picture int) []float32 { return m.lines[picture] }

func (m *plain) read(in *kernels.Input, y int) {
	decimateRow := kernels.ByDepth(m.Format.BitDepth, decimateRow[uint8], decimateRow[uint16])
	decimateRow(m.lines[0], in.Ref[0], 0, y, m.Config)
	decimateRow(m.lines[1], in.Dis[0], 0, y, m.Config)
}

func (m *plain) add(y int) {
	for x, a := range m.lines[0] {
		b := m.lines[1][x]
		m.products[x] = moments{a, b, a * a, b * b, a * b}
	}
	oldest := m.rows[0]
	copy(m.rows[:], m.rows[1:])
	m.rows[Window-1] = oldest
	for x := range oldest {
		oldest[x] = filter((*[Window]moments)(m.products[x:]))
	}
	if y < Window-1 {
		return
	}
	for x := range oldest {
		var column [Window]moments
		for k := range column {
			column[k] = m.rows[k][x]
		}
		m.sums[x].add(filter(&column))
	}
}

func (m *plain) total() (total Sums) {
	for _, column := range m.sums {
		total.include(column)
	}
	clear(m.sums)
	return total
}

func symmetric(i, size int) int { return min(max(i, -1-i), 2*size-1-i) }

// decimateRow averages the boxes of row y, from box left on.
func decimateRow[T frame.Sample](out []float32, p frame.Plane, left, y int, c Config) {
	f, unit, weight := c.Format, c.unit(), 1/float32(c.Scale*c.Scale)
	for x := range out {
		var sum float64
		for v := range c.Scale {
			row := frame.Row[T](p, symmetric(y*c.Scale-c.Scale/2+v, f.Height), f.Width)
			for u := range c.Scale {
				sum += float64(float32(float32(row[symmetric((left+x)*c.Scale-c.Scale/2+u, f.Width)]) * unit * weight))
			}
		}
		out[x] = float32(sum)
	}
}

func filter(values *[Window]moments) moments {
	var a, b, c, d, e float64
	for k, tap := range &taps {
		v := &values[k]
		a += float64(float32(v[0] * tap))
		b += float64(float32(v[1] * tap))
		c += float64(float32(v[2] * tap))
		d += float64(float32(v[3] * tap))
		e += float64(float32(v[4] * tap))
	}
	return moments{float32(a), float32(b), float32(c), float32(d), float32(e)}
}

func (s *Sums) add(m moments) {
	const (
		k1, k2 = float32(0.01) * 255, float32(0.03) * 255
		c1, c2 = k1 * k1, k2 * k2
		c3     = c2 / 2
	)
	refSquared, disSquared := float32(m[0]*m[0]), float32(m[1]*m[1])
	varRef, varDis := max(m[2]-refSquared, 0), max(m[3]-disSquared, 0)
	deviations := float32(math.Sqrt(float64(float32(varRef * varDis))))
	covariance := m[4] - float32(m[0]*m[1])
	if covariance < 0 && deviations <= 0 {
		covariance = 0
	}
	luminance := (2*float64(m[0])*float64(m[1]) + float64(c1)) / float64(refSquared+disSquared+c1)
	contrast := (2*float64(deviations) + float64(c2)) / float64(varRef+varDis+c2)
	structure := float64((covariance + c3) / (deviations + c3))
	s.SSIM += float64(luminance * contrast * structure)
	s.Luminance += luminance
	s.Contrast += contrast
	s.Structure += structure
}
