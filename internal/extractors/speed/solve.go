package speed

import "math"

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

// addRows adds weights[k] times row(k) to out, for each k in order.
func addRows(out, weights []float32, row func(k int) []float32) {
	k := 0
	for ; k+4 <= len(weights); k += 4 {
		a, b, c, d := row(k)[:len(out)], row(k + 1)[:len(out)], row(k + 2)[:len(out)], row(k + 3)[:len(out)]
		wa, wb, wc, wd := weights[k], weights[k+1], weights[k+2], weights[k+3]
		for j := range out {
			out[j] = out[j] + float32(wa*a[j]) + float32(wb*b[j]) + float32(wc*c[j]) + float32(wd*d[j])
		}
	}
	for ; k < len(weights); k++ {
		for j, v := range row(k)[:len(out)] {
			out[j] += float32(weights[k] * v)
		}
	}
}

// multiply replaces m by left times m, in the rows from top on and the columns from first on.
// left must be the identity outside the rows and columns from top on.
func (m *matrix) multiply(left *matrix, top, first int) {
	old := *m
	for i := top; i < dimensions; i++ {
		clear(m[i][first:])
		addRows(m[i][first:], left[i][top:], func(k int) []float32 { return old[top+k][first:] })
	}
}

// triangulator returns the product of the Householder reflections that make a upper triangular.
func triangulator(a *matrix) (q matrix) {
	for i := range q {
		q[i][i] = 1
	}
	rest := *a
	var reflection matrix
	for k := range dimensions - 1 {
		var normal vector
		v := normal[k:]
		for i := range v {
			v[i] = rest[k+i][k]
		}
		// The sign is that of the original diagonal, as in libvmaf; a variance is not negative.
		v[0] += sqrt(dot(v, v))
		length := sqrt(dot(v, v))
		for i := range v {
			v[i] /= length
		}
		for i := range v {
			for j := range v {
				reflection[k+i][k+j] = float32(-2 * v[i] * v[j])
			}
			reflection[k+i][k+i]++
		}
		rest.multiply(&reflection, k, k+1)
		q.multiply(&reflection, k, 0)
	}
	return q
}

// solve finds x in a·x = b by QR decomposition, and reports whether a is regular.
func solve(a *matrix, x, b *[dimensions][]float32) bool {
	q, r := triangulator(a), *a
	r.multiply(&q, 0, 0)
	for i := dimensions - 1; i >= 0; i-- {
		pivot := r[i][i]
		if !(float64(abs(pivot)) >= tiny) {
			return false
		}
		clear(x[i])
		addRows(x[i], q[i][:], func(k int) []float32 { return b[k] })
		later := r[i][i+1:]
		for k := range later {
			later[k] = -later[k]
		}
		addRows(x[i], later, func(k int) []float32 { return x[i+1+k] })
		for j := range x[i] {
			x[i][j] /= pivot
		}
	}
	return true
}
