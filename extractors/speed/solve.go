package speed

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/kernels/linear"
)

type (
	vector [dimensions]float32
	matrix [dimensions]vector
)

// tiny is the size below which an eigenvalue or a pivot counts as zero.
const tiny = 1e-6

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func abs(x float32) float32 { return max(x, -x) }

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += float32(a[i] * b[i])
	}
	return sum
}

// rows is a matrix of dimensions rows, each padded for linear.Funcs.
type rows struct {
	values []float32
	stride int
}

func newRows(columns int) rows {
	stride := (columns + linear.RowUnit - 1) / linear.RowUnit * linear.RowUnit
	return rows{make([]float32, dimensions*stride), stride}
}

func (r rows) row(i int) []float32  { return r.values[i*r.stride:][:r.stride] }
func (r rows) from(i int) []float32 { return r.values[i*r.stride:] }

// solver solves linear systems by QR decomposition.
type solver struct {
	linear.Funcs
	// pair holds side by side what is left of the matrix, and the product of the reflections so far.
	pair, next, original rows
}

const productColumn = linear.RowUnit // where that product starts

func newSolver(funcs linear.Funcs) solver {
	return solver{funcs, newRows(productColumn + dimensions), newRows(productColumn + dimensions), newRows(dimensions)}
}

// triangulate finds the Householder reflections that make a upper triangular.
func (s *solver) triangulate(a *matrix) {
	clear(s.pair.values)
	for i := range a {
		copy(s.original.row(i), a[i][:])
		copy(s.pair.row(i), a[i][:])
		s.pair.row(i)[productColumn+i] = 1
	}
	for k := range dimensions - 1 {
		var normal, reflection vector
		v := normal[k:]
		for i := range v {
			v[i] = s.pair.row(k + i)[k]
		}
		// The sign is that of the original diagonal, as in libvmaf; a variance is not negative.
		v[0] += sqrt(dot(v, v))
		length := sqrt(dot(v, v))
		for i := range v {
			v[i] /= length
		}
		clear(s.next.from(k))
		for i := range v {
			for j := range v {
				reflection[j] = float32(-2 * v[i] * v[j])
			}
			reflection[i]++
			s.AddRows(s.next.row(k+i), reflection[:len(v)], s.pair.from(k), s.pair.stride)
		}
		copy(s.pair.from(k), s.next.from(k))
	}
}

// solve finds x in a·x = b, and reports whether a is regular.
func (s *solver) solve(a *matrix, x, b rows) bool {
	s.triangulate(a)
	clear(x.values)
	for i := dimensions - 1; i >= 0; i-- {
		q, r := s.pair.row(i)[productColumn:][:dimensions], s.next.row(0)[:s.original.stride]
		clear(r)
		s.AddRows(r, q, s.original.values, s.original.stride)
		pivot, later, row := r[i], r[i+1:dimensions], x.row(i)
		if !(float64(abs(pivot)) >= tiny) {
			return false
		}
		for k := range later {
			later[k] = -later[k]
		}
		s.AddRows(row, q, b.values, b.stride)
		s.AddRows(row, later, x.from(i+1), x.stride)
		for j := range row {
			row[j] /= pivot
		}
	}
	return true
}
