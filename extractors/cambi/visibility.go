package cambi

import (
	"math"
	"sort"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/cambi"
)

// The 10-bit values of black and white.
const black, white = 64, 940

// bt1886 is the luminance, in cd/m², of a display that spans 0.01 to 300.
func bt1886(signal float64) float64 {
	const gamma = 2.4
	bright, dark := math.Pow(300, 1/gamma), math.Pow(0.01, 1/gamma)
	return math.Pow(bright-dark, gamma) * math.Pow(signal+dark/(bright-dark), gamma)
}

// pq is the luminance, in cd/m², of SMPTE ST 2084.
func pq(signal float64) float64 {
	root := math.Pow(signal, 32.0/2523)
	return 10000 * math.Pow(max(root-107.0/128, 0)/(2413.0/128-float64(2392.0/128*root)), 8192.0/1305)
}

// contrastWeight is how much a step of 1 to 32 values counts.
func contrastWeight(step int) int32 {
	return int32(sort.SearchInts([]int{1, 2, 3, 5, 7, 11, 15, 22, 32}, step) + 1)
}

// visibleContrasts works out at which values each step can be seen: it must be
// a large enough share of the luminance, and the luminance must be high enough.
func visibleContrasts(o extractors.Options) []kernel.Contrast {
	eotf := bt1886
	if o.Text("eotf") == "pq" || o.Text("cambi_eotf") == "pq" {
		eotf = pq
	}
	var luminance [white + 1]float64
	for value := black; value <= white; value++ {
		luminance[value] = eotf(float64(value-black) / (white - black))
	}

	floor, threshold := o.Float("cambi_vis_lum_threshold"), o.Float("tvi_threshold")
	darkest := black + sort.SearchFloat64s(luminance[black:white], floor)
	if darkest == black {
		darkest = 0
	}
	contrasts := make([]kernel.Contrast, 1<<o.Int("max_log_contrast"))
	for i := range contrasts {
		step := i + 1
		contrasts[i] = kernel.Contrast{
			// libvmaf compares values that are offset by the number of steps.
			Lowest:  int32(darkest - len(contrasts) - step + 1),
			Highest: brightestVisible(&luminance, step, threshold), Weight: contrastWeight(step),
		}
	}
	return contrasts
}

// brightestVisible is the greatest value from which a step up raises the luminance by more than a share of it,
// or 0 if there is none. A step that stays visible up to white counts as visible above it too.
func brightestVisible(luminance *[white + 1]float64, step int, share float64) int32 {
	visible := func(value int) bool { return luminance[value+step]-luminance[value] > share*luminance[value] }
	brightest := 0
	for value := black; value+step < white; value++ {
		if visible(value) {
			brightest = value
		}
	}
	if brightest+1+step == white && visible(brightest+1) {
		return 1<<10 - 1
	}
	return int32(brightest)
}
