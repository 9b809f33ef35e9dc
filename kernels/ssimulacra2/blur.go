package ssimulacra2

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// The blur is Charalampidis's recursive Gaussian (IEEE Transactions on Signal Processing 64, 2016). It is
// the sum of three resonators, each fed with the sample that enters the window plus the one that has left it.
// Outside the picture all is zero.
const (
	sigma         = 1.5
	radius        = 5
	ahead, behind = radius - 1, radius + 1
	resonators    = 3
	// Along a row, a resonator makes a run of outputs at a time, from column firstRun to the last whose samples are all in the row.
	run, firstRun = 4, 8
)

// The quantities that are blurred, of a reference a and a distorted picture b: a, b, a², b² and ab.
const quantities = 5

// resonator has, for each output of a run, the weights of the run's inputs and of the two outputs before it.
type resonator struct {
	Inputs       [run][run]float32 // by input, then by output
	Before, Last [run]float32
}

var bank = newBank()

func newBank() (bank [resonators]resonator) {
	// The amplitudes give the window an area of 1 and a variance of sigma², and its spectrum comes nearest to a Gaussian's.
	var frequency, area, moment, spectrum [resonators]float64
	for i := range frequency {
		w, sign := float64(2*i+1)*math.Pi/(2*radius), float64(1-2*(i%2))
		frequency[i], area[i], spectrum[i] = w, sign/math.Tan(w/2), math.Exp(-sigma*sigma*w*w/2)/radius
		moment[i] = sign * area[i] * area[i] / math.Sin(w)
	}
	var normal [resonators]float64
	nearest := 0.0
	for i := range normal {
		j, k := (i+1)%resonators, (i+2)%resonators
		normal[i] = area[j]*moment[k] - area[k]*moment[j]
		nearest += normal[i] * spectrum[i]
	}
	var amplitudes mat.VecDense
	conditions := mat.NewDense(3, resonators, append(append(area[:], moment[:]...), normal[:]...))
	_ = amplitudes.SolveVec(conditions, mat.NewVecDense(3, []float64{1, radius*radius - sigma*sigma, nearest})) // which is far from singular
	for i, w := range frequency {
		gain := -amplitudes.AtVec(i) * math.Cos(w*behind)
		echo := func(steps int) float64 { return math.Sin(w*float64(steps+1)) / math.Sin(w) }
		for output := range run {
			for input := range output + 1 {
				bank[i].Inputs[input][output] = float32(gain * echo(output-input))
			}
			bank[i].Before[output], bank[i].Last[output] = float32(-echo(output)), float32(echo(output+1))
		}
	}
	return bank
}

// feedRow gives each quantity's resonators their inputs. a and b start behind samples before the first input's column.
func feedRow(feeds []float32, stride int, a, b []float32) {
	for x := range stride {
		a0, b0, a1, b1 := a[x], b[x], a[x+behind+ahead], b[x+behind+ahead]
		feeds[x], feeds[stride+x] = a0+a1, b0+b1
		feeds[2*stride+x], feeds[3*stride+x], feeds[4*stride+x] = float32(a0*a0)+float32(a1*a1), float32(b0*b0)+float32(b1*b1), float32(a0*b0)+float32(a1*b1)
	}
}

// blurRow takes the inputs, and gives the outputs, from column -ahead on.
func blurRow(out, feed []float32, width int) {
	var last, before [resonators]float32
	for x := -ahead; x < width; {
		n := 1
		if x >= firstRun && x+run+ahead <= width {
			n = run
		}
		var outputs [resonators][run]float32
		inputs := feed[x+ahead:][:n]
		for i := range bank {
			r := &bank[i]
			for j := range n {
				sum := inputs[0] * r.Inputs[0][j]
				for k := 1; k <= j; k++ {
					sum = fused(inputs[k], r.Inputs[k][j], sum)
				}
				outputs[i][j] = fused(last[i], r.Last[j], fused(before[i], r.Before[j], sum))
			}
			if before[i] = last[i]; n > 1 {
				before[i] = outputs[i][n-2]
			}
			last[i] = outputs[i][n-1]
		}
		for j := range n {
			out[x+ahead+j] = outputs[0][j] + (outputs[1][j] + outputs[2][j])
		}
		x += n
	}
}

// lanes is the number of columns whose state lies together, to suit the assembly.
const lanes = 16

type (
	// echoes are the last two outputs of the resonators that run down some columns.
	echoes     [quantities][resonators]struct{ before, last [lanes]float32 }
	columnSums [Terms][lanes]float32
)

// stability keeps the dissimilarity of flat areas finite.
const stability = 0.0009

// measureInputs is the rows that measureRow reads.
const measureInputs = 4

// measureRow takes the resonators a row down, and adds that row's terms to sums.
func measureRow(sums []columnSums, state []echoes, inputs [][]float32, stride int) {
	left, entering, a, b := inputs[0], inputs[1], inputs[2], inputs[3]
	for x := range lanes * len(sums) {
		group, lane := x/lanes, x%lanes
		var blurred [quantities]float32
		for q := range blurred {
			input, now := left[q*stride+x]+entering[q*stride+x], &state[group][q]
			for i := range bank {
				before, last := &now[i].before[lane], &now[i].last[lane]
				*before, *last = *last, fused(input, bank[i].Inputs[0][0], fused(*last, bank[i].Last[0], -*before))
			}
			blurred[q] = now[0].last[lane] + (now[1].last[lane] + now[2].last[lane])
		}
		meanA, meanB := blurred[0], blurred[1]
		covariance := blurred[4] - float32(meanA*meanB)
		variances := (blurred[2] - float32(meanA*meanA)) + (blurred[3] - float32(meanB*meanB))
		similarity := (1 - float32((meanA-meanB)*(meanA-meanB))) * (covariance + covariance + stability) / (variances + stability)
		edgeA, edgeB := max(a[x]-meanA, meanA-a[x]), max(b[x]-meanB, meanB-b[x])
		gained := (edgeB - edgeA) / (1 + edgeA)
		for i, term := range [...]float32{1 - similarity, gained, -gained} {
			term = max(term, 0)
			square := term * term
			sums[group][i][lane] += term
			sums[group][Terms/2+i][lane] += float32(square * square)
		}
	}
}
