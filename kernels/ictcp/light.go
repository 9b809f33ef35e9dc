package ictcp

import (
	"gonum.org/v1/gonum/mat"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Light returns the way from one pixel's samples of some depth to its red, green and blue in cd/m², with the
// primaries of BT.709. A colour beyond those has a negative part. It is for pictures that people look at, not for scores.
func Light(from frame.Color, depth int) (func(samples [3]float32) [3]float32, error) {
	format := frame.Format{BitDepth: depth, Chroma: frame.YUV444}
	own, err := newColours(from, format)
	if err != nil {
		return nil, err
	}
	shown, _ := newColours(frame.Color{Matrix: "bt709", Primaries: "bt709", Transfer: "bt709"}, format) // all three are known
	toLMS, back := mat.NewDense(3, 3, nil), &mat.Dense{}
	toLMS.Apply(func(i, j int, _ float64) float64 { return float64(shown.matrices[1][i][j]) }, toLMS)
	_ = back.Inverse(toLMS) // the primaries are not on one line
	var fromLMS matrix
	for i := range 9 {
		fromLMS[i/3][i%3] = float32(whiteNits * back.At(i/3, i%3))
	}
	return func(v [3]float32) [3]float32 {
		for i := range v {
			v[i] -= own.zeros[0][i]
		}
		v = own.matrices[0].times(v)
		for i, signal := range v {
			v[i] = own.toLight[min(max(int(signal+0.5), 0), signalSteps)]
		}
		return fromLMS.times(own.matrices[1].times(v))
	}, nil
}

func (m *matrix) times(v [3]float32) [3]float32 {
	return [3]float32{m.apply(0, &v), m.apply(1, &v), m.apply(2, &v)}
}
