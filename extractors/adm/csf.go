package adm

import (
	"fmt"
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/adm"
)

// The values of adm_csf_mode.
const (
	watson = iota
	barten
	blended
	blendedMAE
)

// sensitivity is the contrast sensitivity at each scale: of the horizontal and vertical bands, then of the diagonal.
type sensitivity [2][kernel.Scales]float32

// viewing holds the options that decide the sensitivity.
type viewing struct {
	mode     int
	distance float64 // in display heights
	height   int     // of the display, in pixels
	gain     [2]float64
}

func viewingOf(o extractors.Options) viewing {
	return viewing{
		o.Int("adm_csf_mode"), o.Float("adm_norm_view_dist"), o.Int("adm_ref_display_height"),
		[2]float64{o.Float("adm_csf_scale"), o.Float("adm_csf_diag_scale")},
	}
}

// standardPixels is the viewing distance, in pixels, of 1080p at three heights.
const standardPixels = 3 * 1080

func (v viewing) pixels() float64 { return v.distance * float64(v.height) }

func (v viewing) sensitivity() (s sensitivity, err error) {
	if v.pixels() < standardPixels {
		return s, fmt.Errorf("adm_norm_view_dist times adm_ref_display_height is %g, but must be at least %d", v.pixels(), standardPixels)
	}
	if v.mode >= blended {
		tables, ok := blendedTables[display{v.height, v.distance}]
		if !ok {
			return s, fmt.Errorf("adm_csf_mode %d is defined for display heights 480, 720, 1080 and 2160 at distances 3 and 5, and for 2160 at 1.5", v.mode)
		}
		return tables[v.mode-blended], nil
	}
	perDegree := float32(v.pixels() * math.Pi / 180)
	for direction := range s {
		for scale := range s[direction] {
			if v.mode == watson {
				s[direction][scale] = 1 / watsonStep(scale, direction, perDegree)
			} else {
				s[direction][scale] = float32(float64(bartenCSF(perDegree/float32(int(2)<<scale))) * v.gain[direction])
			}
		}
	}
	return s, nil
}

// fixedPoint gives the kernel's weights. One that is too large wraps, as libvmaf's does on x86.
func (v viewing) fixedPoint(s sensitivity) (weights [kernel.Scales][3]uint32) {
	for band := range 3 {
		weights[0][band] = uint32(uint16(int64(math.Ldexp(float64(s[band/2][0]), 21+band/2*2))))
		for scale := 1; scale < kernel.Scales; scale++ {
			weights[scale][band] = uint32(int64(math.Ldexp(float64(s[band/2][scale]), 32)))
		}
	}
	if v.mode == watson && v.pixels()-standardPixels < 1e-8 {
		weights[0] = [3]uint32{36453, 36453, 49417} // libvmaf fixes these, a little off the formula
	}
	return weights
}

// watsonStep is the largest invisible quantisation step of a wavelet band of luma, from
// Watson, Yang, Solomon and Villasenor, "Visibility of Wavelet Quantization Noise", 1997.
func watsonStep(scale, direction int, perDegree float32) float32 {
	const a, k, f0 = float32(0.495), float32(0.466), float32(0.401)
	orientation := [2]float32{1, 0.534}[direction]
	amplitude := sensitivity{{0.67234, 0.41317, 0.22727, 0.11792}, {0.72709, 0.49428, 0.28688, 0.15214}}[direction][scale]
	octaves := float32(math.Log10(float64(int(2)<<scale) * float64(f0) * float64(orientation) / float64(perDegree)))
	return float32(2 * float64(a) * math.Pow(10, float64(k*octaves*octaves)) / float64(amplitude))
}

// bartenCSF is HDR-VDP-2's fit of Barten's model at 100 cd/m², for a frequency in cycles per degree.
func bartenCSF(frequency float32) float32 {
	pow := func(x, y float32) float64 { return math.Pow(float64(x), float64(y)) }
	// The parameters are interpolated, in log luminance, between those for 20 and 150 cd/m².
	low, high := float32(math.Log10(20)), float32(math.Log10(150))
	p := [4]float32{0.334278, 3.79542, 1.07327, 6.4635}
	for i, bright := range [4]float32{0.394533, 2.7755, 1.16577, 7.45665} {
		p[i] += float32((bright - p[i]) / (high - low) * (2 - low))
	}
	falling := float32(1 + pow(p[0]*frequency, p[1]))
	rising := float32(1 / math.Pow(1-math.Exp(-pow(frequency/7, 2)), float64(p[2])))
	neural := float32(float64(p[3]) / math.Sqrt(float64(falling*rising)))

	var optical float32
	for _, term := range [4][2]float32{{0.424838596301290, 0.028}, {0.572435103936480, 0.37}, {0.000167576239164937, 37}, {0.00255872352306433, 360}} {
		optical = float32(float64(optical) + float64(float64(term[0])*math.Exp(float64(-term[1]*frequency))))
	}
	receptors := float32(float64(float32(30.162)) * math.Pow(pow(float32(4.0627)/100, 1.6596)+1, -float64(float32(0.2712))))
	return neural * optical * receptors
}

type display struct {
	height   int
	distance float64
}

var blendedStandard = [2]sensitivity{
	{{0.01183, 0.025026, 0.04295, 0.058621}, {0.004302, 0.011778, 0.023918, 0.035901}},
	{{0.011249, 0.022606, 0.035930, 0.045673}, {0.004097, 0.010921, 0.021430, 0.031313}},
}

// blendedTables are Netflix's fitted blends of the two models, for modes blended and blendedMAE.
var blendedTables = map[display][2]sensitivity{
	{1080, 3}:   blendedStandard,
	{2160, 1.5}: blendedStandard,
	{1080, 5}: {
		{{0.004212, 0.014809, 0.029642, 0.047464}, {0.000984, 0.005852, 0.0146, 0.027574}},
		{{0.004052, 0.013939, 0.026298, 0.038833}, {0.000927, 0.005544, 0.013415, 0.024515}},
	},
	{2160, 3}: {
		{{0.00226, 0.01183, 0.025026, 0.04295}, {0.000479, 0.004302, 0.011778, 0.023918}},
		{{0.002166, 0.011249, 0.022606, 0.035930}, {0.000447, 0.004097, 0.010921, 0.021430}},
	},
	{2160, 5}: {
		{{0.000092, 0.004212, 0.014809, 0.029642}, {0.000050, 0.000984, 0.005852, 0.0146}},
		{{0.000077, 0.004052, 0.013939, 0.026298}, {0.000045, 0.000927, 0.005544, 0.013415}},
	},
	{720, 3}: {
		{{0.018715, 0.035637, 0.052798, 0.061509}, {0.007999, 0.018396, 0.031851, 0.037718}},
		{{0.017329, 0.030870, 0.042134, 0.047410}, {0.007509, 0.016707, 0.028072, 0.032722}},
	},
	{720, 5}: {
		{{0.010144, 0.022561, 0.040309, 0.05672}, {0.003463, 0.010282, 0.021839, 0.034641}},
		{{0.009689, 0.020577, 0.034162, 0.044523}, {0.003302, 0.009579, 0.019661, 0.030318}},
	},
	{480, 3}: {
		{{0.027961, 0.045875, 0.060275, 0.056234}, {0.013572, 0.026277, 0.036959, 0.034511}},
		{{0.024969, 0.037825, 0.046676, 0.043974}, {0.012511, 0.023424, 0.032139, 0.030166}},
	},
	{480, 5}: {
		{{0.016781, 0.032822, 0.05032, 0.061594}, {0.00691, 0.016545, 0.029917, 0.037777}},
		{{0.015665, 0.028766, 0.040612, 0.047483}, {0.006514, 0.015107, 0.026476, 0.032776}},
	},
}
