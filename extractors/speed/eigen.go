package speed

import "math"

// eigenvalues returns those of a symmetric matrix, by reduction to tridiagonal
// form and the implicit QR algorithm (Golub and Van Loan, section 8.3).
func eigenvalues(a matrix) vector {
	const maxSteps = 500
	diagonal, beside := tridiagonalize(&a)
	deflate(diagonal[:], beside[:])
	for end, steps := dimensions, 0; end > 1 && steps < maxSteps; {
		start := end - 1
		for start > 0 && beside[start-1] != 0 {
			start--
		}
		if start == end-1 {
			end--
			continue
		}
		chaseBulge(diagonal[start:end], beside[start:end])
		deflate(diagonal[start:end], beside[start:end])
		steps++
	}
	return diagonal
}

func hypot(x, y float32) float32 { return sqrt(float32(x*x) + float32(y*y)) }

// tridiagonalize destroys a. beside[i] joins diagonal[i] and diagonal[i+1].
func tridiagonalize(a *matrix) (diagonal, beside vector) {
	for k := range dimensions {
		var column vector
		v := column[k+1:]
		for i := range v {
			v[i] = a[k+1+i][k]
		}
		diagonal[k] = a[k][k]
		if len(v) == 0 {
			break
		}
		head, tail := v[0], sqrt(dot(v[1:], v[1:]))
		if beside[k] = head; tail == 0 {
			continue
		}
		if beside[k] = hypot(head, tail); head >= 0 {
			beside[k] = -beside[k]
		}
		for i := range v {
			v[i] /= head - beside[k]
		}
		v[0] = 1
		reflectBothSides(a, v, (beside[k]-head)/beside[k])
	}
	return diagonal, beside
}

// reflectBothSides applies I - tau·v·vᵀ from the left and the right to the trailing part of a.
func reflectBothSides(a *matrix, v []float32, tau float32) {
	var buffer vector
	first, w := dimensions-len(v), buffer[:len(v)]
	for i := range w {
		for j, value := range a[first+i][first:] {
			w[i] += float32(tau * value * v[j])
		}
	}
	along := -0.5 * tau * dot(w, v)
	for i := range w {
		w[i] += float32(along * v[i])
	}
	for i := range w {
		row := a[first+i][first:]
		for j := range row {
			row[j] -= float32(w[i]*v[j]) + float32(v[i]*w[j])
		}
	}
}

// deflate cuts the links that are negligible beside their diagonal entries.
func deflate(diagonal, beside []float32) {
	for i := range len(diagonal) - 1 {
		if float64(abs(beside[i])) < tiny*float64(abs(diagonal[i])+abs(diagonal[i+1])) {
			beside[i] = 0
		}
	}
}

// wilkinsonShift is the eigenvalue of the last 2x2 block that is nearer to its last entry.
func wilkinsonShift(before, last, link float32) float32 {
	gap := (before - last) / 2
	if gap == 0 {
		return last - abs(link)
	}
	shift := float32(link * (link / (abs(gap) + hypot(gap, link))))
	if gap > 0 {
		return last - shift
	}
	return last + shift
}

// rotation is a Givens rotation.
type rotation struct{ cos, sin float32 }

// zeroing returns the rotation that takes (x, y) to the first axis.
func zeroing(x, y float32) rotation {
	inverseLength := func(t float32) float32 { return float32(1 / math.Sqrt(float64(1+float32(t*t)))) }
	switch {
	case y == 0:
		return rotation{1, 0}
	case abs(y) > abs(x):
		sin := inverseLength(x / y)
		return rotation{sin * (-x / y), sin}
	}
	cos := inverseLength(y / x)
	return rotation{cos, cos * (-y / x)}
}

func (r rotation) apply(x, y float32) (float32, float32) {
	return float32(r.cos*x) - float32(r.sin*y), float32(r.sin*x) + float32(r.cos*y)
}

// chaseBulge is one implicit QR step on an unreduced block.
func chaseBulge(diagonal, beside []float32) {
	n := len(diagonal)
	shift := wilkinsonShift(diagonal[n-2], diagonal[n-1], beside[n-2])
	if tiny*float64(abs(shift)) > float64(abs(diagonal[0])+abs(beside[0])) {
		shift = 0
	}
	lead, bulge := diagonal[0]-shift, beside[0]
	for k := range n - 1 {
		r := zeroing(lead, bulge)
		if k > 0 {
			beside[k-1], _ = r.apply(lead, bulge)
		}
		topLeft, topRight := r.apply(diagonal[k], beside[k])
		bottomLeft, bottomRight := r.apply(beside[k], diagonal[k+1])
		diagonal[k], _ = r.apply(topLeft, bottomLeft)
		beside[k], diagonal[k+1] = r.apply(topRight, bottomRight)
		if k+2 < n {
			lead = beside[k]
			bulge, beside[k+1] = r.apply(0, beside[k+1])
		}
	}
}
