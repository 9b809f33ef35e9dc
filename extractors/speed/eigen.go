package speed

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
)

// eigenSolver is the working memory for the eigenvalues of a symmetric matrix.
type eigenSolver struct {
	matrix [dimensions * dimensions]float64
	values [dimensions]float64
	work   [3 * dimensions]float64
}

// eigenvalues returns them from the largest down. They are zeros if the iteration does not converge.
func (s *eigenSolver) eigenvalues(m *matrix) (values vector) {
	for i := range s.matrix {
		s.matrix[i] = float64(m[i/dimensions][i%dimensions])
	}
	if (gonum.Implementation{}).Dsyev(lapack.EVNone, blas.Lower, dimensions, s.matrix[:], dimensions, s.values[:], s.work[:], len(s.work)) {
		for i, value := range s.values {
			values[dimensions-1-i] = float32(value)
		}
	}
	return values
}
