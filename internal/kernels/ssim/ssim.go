package ssim

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// The decibel form magnifies the last bits, so this file keeps libvmaf's
// arithmetic: filters round each product to float32, add in float64, and round
// the sum to float32. The conversions also stop the compiler from fusing.

var taps = [Window]float32{
	0.001028, 0.007599, 0.036001, 0.109361, 0.213006, 0.266012, 0.213006, 0.109361, 0.036001, 0.007599, 0.001028,
}

// moments are local values of ref, dis, ref*ref, dis*dis and ref*dis.
type moments [5]float32

func (c Config) newCPU() pass.CPUFunc {
	if l := versions.Best(c.CPU); l != nil {
		return c.newSIMD(l)
	}
	width, height := c.Size()
	sums := make([]Sums, width-Window+1) // by column, an order that vectors of any width can keep
	ref, dis, products := make([]float32, width), make([]float32, width), make([]moments, width)
	var rows [Window][]moments // the last rows, filtered horizontally
	for i := range rows {
		rows[i] = make([]moments, width-Window+1)
	}
	decimateRow := pass.ByDepth(c.Format.Depth, decimateRow[uint8], decimateRow[uint16])
	return func(in *pass.Input, result []byte) {
		clear(sums)
		for y := range height {
			decimateRow(ref, in.Ref[0], 0, y, c)
			decimateRow(dis, in.Dis[0], 0, y, c)
			for x, a := range ref {
				b := dis[x]
				products[x] = moments{a, b, a * a, b * b, a * b}
			}
			oldest := rows[0]
			copy(rows[:], rows[1:])
			rows[Window-1] = oldest
			for x := range oldest {
				oldest[x] = filter((*[Window]moments)(products[x:]))
			}
			if y < Window-1 {
				continue
			}
			for x := range oldest {
				var column [Window]moments
				for k := range column {
					column[k] = rows[k][x]
				}
				sums[x].add(filter(&column))
			}
		}
		for _, column := range sums {
			pass.Result[Sums](result).include(column)
		}
	}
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
