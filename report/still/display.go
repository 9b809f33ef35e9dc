package still

import (
	"cmp"
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ictcp"
)

// display turns a pixel's samples into the red, green and blue of a screen, from 0 to 1.
type display func(samples [3]float32) [3]float32

func displayOf(c frame.Color, f frame.Format) (display, error) {
	if c.HDR() {
		c.Matrix, c.Primaries = cmp.Or(c.Matrix, "bt2020"), cmp.Or(c.Primaries, "bt2020")
		light, err := ictcp.Light(c, f.BitDepth)
		return func(samples [3]float32) [3]float32 { return toneMap(light(samples)) }, err
	}
	m, known := c.ToRGB(f.BitDepth)
	if !known {
		c.Matrix = map[bool]string{false: "bt601", true: "bt709"}[f.Height > 576]
		m, _ = c.ToRGB(f.BitDepth)
	}
	middle := float64(int(1) << (f.BitDepth - 1))
	return func(samples [3]float32) (rgb [3]float32) {
		for i, w := range m {
			rgb[i] = float32(w[0]*float64(samples[0]) + w[1]*(float64(samples[1])-middle) + w[2]*(float64(samples[2])-middle) + w[3])
		}
		return rgb
	}, nil
}

const (
	// paperNits is the white of paper and of titles in HDR, by BT.2408.
	paperNits = 203
	// knee is the share of that up to which light is shown as it is.
	knee = 0.25
)

// toneMap brings cd/m² to sRGB. The curve does not depend on the picture, so a reference and its encode are treated alike.
// Above the knee it nears white and never reaches it, which keeps highlights apart. It scales a pixel's three parts alike, which keeps the hue.
func toneMap(nits [3]float32) (rgb [3]float32) {
	gain := float32(1.0 / paperNits)
	if peak := gain * max(nits[0], nits[1], nits[2]); peak > knee {
		gain *= (knee + (1-knee)*(peak-knee)/(peak-knee+1-knee)) / peak
	}
	for i, part := range nits {
		if light := gain * part; light <= 0.0031308 {
			rgb[i] = 12.92 * light
		} else {
			rgb[i] = float32(1.055*math.Exp(math.Log(float64(light))/2.4) - 0.055)
		}
	}
	return rgb
}
