// Package linear holds the inner loops of SpEED's linear algebra. Every
// version adds in the same order and fuses nothing, so all give the same bits.
package linear

import "github.com/vmaf-pipe/vmaf-pipe/internal/cpu"

// RowUnit and DotUnit are what lengths must be multiples of.
const (
	RowUnit = 32
	DotUnit = 8
)

// Funcs holds the fastest version of each loop.
type Funcs struct {
	// AddRows adds weights[k] times rows[k*stride:] to out, for each k in order.
	AddRows func(out, weights, rows []float32, stride int)
	// Dot is the inner product of a and as much of b.
	Dot func(a, b []float64) float64
}

// For returns the loops for some instruction sets.
func For(sets cpu.Set) Funcs {
	if l := versions.Best(sets); l != nil {
		return Funcs{l.addRows, l.dot}
	}
	return Funcs{addRows, dot}
}

func addRows(out, weights, rows []float32, stride int) {
	for x := 0; x < len(out); x += 4 {
		o := out[x : x+4 : x+4]
		a, b, c, d := o[0], o[1], o[2], o[3]
		for k, weight := range weights {
			row := rows[k*stride+x:][:4]
			a, b, c, d = a+float32(weight*row[0]), b+float32(weight*row[1]), c+float32(weight*row[2]), d+float32(weight*row[3])
		}
		o[0], o[1], o[2], o[3] = a, b, c, d
	}
}

func dot(a, b []float64) float64 {
	var s [DotUnit]float64
	for i, v := range a {
		s[i%DotUnit] += float64(v * b[i])
	}
	return (s[0] + s[4]) + (s[2] + s[6]) + ((s[1] + s[5]) + (s[3] + s[7]))
}
