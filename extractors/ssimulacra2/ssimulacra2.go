// Package ssimulacra2 holds the extractor of SSIMULACRA2, version 2.1, by Jon Sneyers of Cloudinary.
package ssimulacra2

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/ssimulacra2"
)

const name = "ssimulacra2"

// Definition is the metric.
var Definition = extractors.Definition{Name: name, RGB: true, Provides: extractors.SelfNamed(name), Features: extractors.Always(name), New: newExtractor}

// weights are the published ones of each map's terms: for the scales of X, then of Y and then of B.
// A picture with fewer than six scales takes as many rows as it needs from the top, as in Cloudinary's scorer.
var weights = [...][kernel.Terms]float64{
	{0, 0.0007376606707, 0, 0, 0.0007793481683, 0},
	{0, 0.000437115573, 0, 1.104172643, 0.0006628483413, 0.0001523163278},
	{0, 0.001640643746, 0, 1.842245552, 11.4411726, 0},
	{0.0007989109436, 0.0001768164381, 0, 1.878759498, 10.94906991, 0},
	{0.0007289346992, 0.9677937081, 0, 0.0001400342429, 0.9981766978, 0.0003194975593},
	{0.0004550992114, 0, 0, 0.001364876616, 0, 0},
	{0, 0, 0, 7.466890328, 0, 17.44583398},
	{0.0006235601634, 0, 0, 6.683678146, 0.0003772440798, 1.027889938},
	{225.205153, 0, 0, 19.21323819, 0.001140152459, 0.001237755636},
	{176.393176, 0, 0, 24.43301, 0.2852080261, 0.0004485436924},
	{0, 0, 0, 34.77906344, 44.83562533, 0},
	{0, 0, 0, 0, 0, 0},
	{0, 0.0008680556573, 0, 0, 0, 0},
	{0, 0.0005313191874, 0, 0.0001653381416, 0, 0},
	{0, 0, 0, 0.0004179171803, 0.001729082823, 0},
	{0.002082700585, 0, 0, 8.826982765, 23.19243344, 0},
	{95.10804988, 0.9863978034, 0.9834382792, 0.001228640505, 171.2667256, 0.9807858872},
	{0, 0, 0, 0.0005130064589, 0, 0.0001085405786},
}

// negligible is the weight under which a map is not measured. That halves the work, and moves a score by about 1e-4.
const negligible = 0.0025

// standardLines is the most rows of a video whose matrix is BT.601 unless it states one.
const standardLines = 650

func newExtractor(_ extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	if err := extractors.NeedSides(s.Format, kernel.MinSide); err != nil {
		return nil, err
	}
	c, scales := kernel.Config{CPU: s.CPU}, kernel.Scales(s.Format)
	weightsOf := func(m kernel.Map) []float64 { return weights[m.Channel*scales+m.Scale][:] }
	for i := range scales * kernel.Channels {
		if m := (kernel.Map{Scale: i / kernel.Channels, Channel: i % kernel.Channels}); slices.Max(weightsOf(m)) > negligible {
			c.Maps = append(c.Maps, m)
		}
	}
	var derived [2]frame.Conversion
	for side := range c.Pictures {
		var color frame.Color
		p := &c.Pictures[side]
		derived[side], p.Format, color = source(s, side)
		color.Matrix = cmp.Or(color.Matrix, s.Color.Matrix, map[bool]string{false: "bt601", true: "bt709"}[s.Format.Height > standardLines])
		var known bool
		if p.ToRGB, known = color.ToRGB(p.Format.BitDepth); !known {
			return nil, extractors.Unfit("it is not defined for the matrix %s", color.Matrix)
		}
		// Converting between RGB and YUV leaves the curve alone, so the other video of a pair has it too.
		p.SRGB = s.Input(0).Color.RGB || s.Input(1).Color.RGB
	}
	pass := kernel.NewPass(c)
	pass.Key, pass.Derived = fmt.Sprint(pass.Key, derived), derived
	return &extractors.Extractor{
		Passes: []kernels.Pass{pass},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			sum := 0.0
			for place, m := range c.Maps {
				for term, mean := range c.Means(results[0], place) {
					if term >= kernel.Terms/2 {
						mean = math.Sqrt(math.Sqrt(mean))
					}
					sum += float64(weightsOf(m)[term] * mean)
				}
			}
			values[0] = toScore(sum)
		}),
	}, nil
}

// source returns what is read of a side: its own samples if they have the scored size, and else the scored picture.
func source(s extractors.Setting, side int) (derived frame.Conversion, _ frame.Format, _ frame.Color) {
	in := s.Input(side)
	own := in.View.Of(in.Format)
	switch {
	case own == s.Format && (in.Color.RGB || in.Color.Range == s.Color.Range):
		return derived, own, in.Color
	case own.Width == s.Format.Width && own.Height == s.Format.Height:
		return frame.Conversion{View: in.View, Format: own}, own, in.Color
	}
	return derived, s.Format, s.Color
}

// toScore is the published fit of the weighted sum to opinion scores.
func toScore(sum float64) float64 {
	sum *= 0.9562382616834844
	sum *= 2.326765642916932 + float64(sum*(float64(sum*6.248496625763138e-05)-0.020884521182843837))
	return 100 - float64(10*math.Pow(sum, 0.6276336467831387))
}
