package speed

import (
	"math"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/kernels/linear"
)

// A plane is modelled in blocks of side by side samples.
const (
	side       = 5
	dimensions = side * side
)

var gaussianEntropy = math.Log2(2 * math.Pi * math.E)

// mixture fits a Gaussian scale mixture to planes of one size.
type mixture struct {
	stride        int
	width, height int // the part that whole blocks cover
	noise         float32

	// multipliers and entropies hold the fit's result for each block.
	multipliers, entropies []float32

	solver
	eigenSolver
	blocks, solution rows // a row for each place in a block
	samples, ones    []float64
}

func newMixture(width, height int, noise float32, funcs linear.Funcs) *mixture {
	count := (width / side) * (height / side)
	return &mixture{
		solver: newSolver(funcs), blocks: newRows(count), solution: newRows(count), ones: slices.Repeat([]float64{1}, width),
		stride: width, width: width / side * side, height: height / side * side, noise: noise,
		multipliers: make([]float32, count), entropies: make([]float32, count), samples: make([]float64, width*height),
	}
}

// fit reports whether the plane's covariance is regular; if not, it has no result.
func (m *mixture) fit(plane []float32) bool {
	covariance := m.covariance(plane)
	variances := m.eigenvalues(&covariance)
	for _, variance := range variances {
		if float64(variance) < tiny {
			return false
		}
	}
	for y := range m.height {
		for left := range side {
			row := m.blocks.row(y%side*side + left)[y/side*(m.width/side):][:m.width/side]
			for block := range row {
				row[block] = plane[y*m.stride+block*side+left]
			}
		}
	}
	if !m.solve(&covariance, m.solution, m.blocks) {
		return false
	}
	for block := range m.multipliers {
		var multiplier, entropy float32
		for i := range dimensions {
			multiplier += m.solution.from(i)[block] * m.blocks.from(i)[block] / dimensions
		}
		// Taking the logarithms first lets the processor overlap them.
		var logs [dimensions]float64
		for i, variance := range variances {
			logs[i] = math.Log(float64(float32(variance*multiplier) + m.noise))
		}
		for _, log := range logs {
			entropy = float32(float64(entropy) + (float64(log*math.Log2E) + gaussianEntropy))
		}
		m.multipliers[block], m.entropies[block] = multiplier, entropy
	}
	return true
}

// means returns the mean of each place in a block, over every position of a block, summed in float32.
func (m *mixture) means(plane []float32) (means [dimensions]float32) {
	columns, rows := m.width-side+1, m.height-side+1
	for top := range side {
		var a, b, c, d, e float32
		for y := top; y < top+rows; y++ {
			row := plane[y*m.stride:][:m.width]
			for x := side - 1; x < len(row); x++ {
				a, b, c, d, e = a+row[x-4], b+row[x-3], c+row[x-2], d+row[x-1], e+row[x]
			}
		}
		for left, sum := range [side]float32{a, b, c, d, e} {
			means[top*side+left] = sum / float32(columns*rows)
		}
	}
	return means
}

// covariance is taken over every position of a block. Pairs of places that lie
// equally far apart multiply the same samples but for a border, so each row's
// products are summed once for all of them. The sums are in float64, where
// their order makes no difference that float32 keeps.
func (m *mixture) covariance(plane []float32) (covariance matrix) {
	means := m.means(plane)
	// Centring keeps the expansion of (a-mean)(b-mean) from cancelling.
	centre := float64(means[0])
	for i := range m.samples {
		m.samples[i] = float64(plane[i]) - centre
	}
	columns, rows := m.width-side+1, m.height-side+1
	var totals [dimensions]float64
	var products [dimensions][dimensions]float64
	for y := range m.height {
		first := m.samples[y*m.stride:][:m.width]
		tops := func(below int) (from, to int) { return max(y-rows+1, 0), min(y, side-1-below) }
		for left := range side {
			sum := m.dot(first[left:][:columns], m.ones)
			for top, last := tops(0); top <= last; top++ {
				totals[top*side+left] += sum
			}
		}
		for below := range min(side, m.height-y) {
			second := m.samples[(y+below)*m.stride:][:m.width]
			for shift := 1 - side; shift < side; shift++ {
				if below == 0 && shift < 0 {
					continue
				}
				left := max(-shift, 0)
				sum := m.dot(first[left:][:columns], second[left+shift:])
				for {
					for top, last := tops(below); top <= last; top++ {
						products[top*side+left][(top+below)*side+left+shift] += sum
					}
					if max(left, left+shift) == side-1 {
						break
					}
					sum += float64(first[left+columns]*second[left+shift+columns]) - float64(first[left]*second[left+shift])
					left++
				}
			}
		}
	}
	n := float64(columns * rows)
	for i := range dimensions {
		for j := i; j < dimensions; j++ {
			a, b := float64(means[i])-centre, float64(means[j])-centre
			covariance[i][j] = float32((products[i][j] - float64(a*totals[j]) - float64(b*totals[i]) + float64(n*a*b)) / n)
			covariance[j][i] = covariance[i][j]
		}
	}
	return covariance
}

func (m *mixture) dot(a, b []float64) float64 {
	whole := len(a) - len(a)%linear.DotUnit
	sum := m.Dot(a[:whole], b[:whole])
	for i := whole; i < len(a); i++ {
		sum += float64(a[i] * b[i])
	}
	return sum
}
