package adm

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/adm"
)

// The places of the features. Those from debugADM on are logged only with debug.
const (
	adm2 = iota
	aim
	adm3
	firstRatio
	debugADM = firstRatio + kernel.Scales
	totalNum = debugADM + 1
	totalDen = debugADM + 2
	firstSum = debugADM + 3
)

type values [firstSum + 2*kernel.Scales]float64

func featureNames(prefix string, debug bool) []string {
	names := []string{prefix + "adm2", prefix + "aim", prefix + "adm3"}
	for scale := range kernel.Scales {
		names = append(names, fmt.Sprint(prefix, "adm_scale", scale))
	}
	if debug {
		names = append(names, prefix+"adm", prefix+"adm_num", prefix+"adm_den")
		for scale := range kernel.Scales {
			names = append(names, fmt.Sprint(prefix, "adm_num_scale", scale), fmt.Sprint(prefix, "adm_den_scale", scale))
		}
	}
	return names
}

func (v *values) addScale(scale int, num, den float32) {
	n, d := float64(num), float64(den)
	v[firstRatio+scale], v[firstSum+2*scale], v[firstSum+2*scale+1] = n/d, n, d
	v[totalNum], v[totalDen] = v[totalNum]+n, v[totalDen]+d
}

// blend holds the settings by which the scales' sums become scores.
type blend struct{ noiseWeight, dlmWeight, floor, negligible float64 }

func blendOf(o extractors.Options, s extractors.Setting) blend {
	negligible := 1e-10 * float64(s.Format.Width*s.Format.Height) / (1920 * 1080)
	return blend{o.Float("adm_noise_weight"), o.Float("adm_dlm_weight"), o.Float("adm_min_val"), negligible}
}

// conclude sets adm2 and aim, once all scales are added.
func (b blend) conclude(v *values, impairment float64) {
	if v[totalNum] < b.negligible {
		v[totalNum] = 0
	}
	if v[adm2], v[aim] = v[totalNum]/v[totalDen], impairment; v[totalDen] < b.negligible {
		v[totalDen], v[adm2], v[aim] = 0, 1, 0
	}
	v[debugADM] = v[adm2]
}

// weigh is adm3 before its floor.
func (b blend) weigh(v *values) float64 {
	return float64(v[adm2]*b.dlmWeight) + float64((1-v[aim])*(1-b.dlmWeight))
}
