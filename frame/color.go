package frame

import "cmp"

// Color is what a video states of its colours, in FFmpeg's words. "" is unstated.
type Color struct {
	// Range is "tv" or "pc".
	Range string
	// Matrix is "bt601", "bt709", "bt2020", "fcc", "smpte240m" or ICtCp.
	Matrix string
	// Primaries and Transfer are such as "bt709" and "smpte2084".
	Primaries, Transfer string
	// Siting is the place of subsampled chroma: "left", "center", "topleft" and so on.
	Siting string
	RGB    bool
}

// The transfer functions of HDR.
const (
	PQ  = "smpte2084"
	HLG = "arib-std-b67"
)

// ICtCp is the Matrix of BT.2100's ICtCp.
const ICtCp = "ictcp"

// lumaWeights are the shares of red and blue in luma, by Matrix.
var lumaWeights = map[string][2]float64{
	"bt601": {0.299, 0.114}, "bt709": {0.2126, 0.0722}, "bt2020": {0.2627, 0.0593}, "fcc": {0.3, 0.11}, "smpte240m": {0.212, 0.087},
}

// Levels returns the span of luma, its black, and the span of chroma. An unstated range is limited.
func (c Color) Levels(depth int) (luma, black, chroma float64) {
	if top := float64(int(1)<<depth - 1); c.Range == "pc" {
		return top, 0, top
	}
	unit := float64(int(1) << (depth - 8))
	return 219 * unit, 16 * unit, 224 * unit
}

// Or returns the colours with what they leave unstated taken from others.
func (c Color) Or(other Color) Color {
	if c.Primaries, c.Transfer = cmp.Or(c.Primaries, other.Primaries), cmp.Or(c.Transfer, other.Transfer); !c.RGB {
		c.Range, c.Matrix = cmp.Or(c.Range, other.Range), cmp.Or(c.Matrix, other.Matrix)
	}
	return c
}

// ToRGB returns R', G' and B', from 0 to 1, as weights of a pixel's three samples and an offset.
// Chroma counts from its middle value. The planes of RGB are in FFmpeg's order: G, B and R.
// ok is false if the Matrix is unstated or is not one of YCbCr.
func (c Color) ToRGB(depth int) (m [3][4]float64, ok bool) {
	top, middle := float64(int(1)<<depth-1), float64(int(1)<<(depth-1))
	if c.RGB {
		return [3][4]float64{{2: 1 / top, 3: middle / top}, {0: 1 / top}, {1: 1 / top, 3: middle / top}}, true
	}
	luma, black, chroma := c.Levels(depth)
	weights, ok := lumaWeights[c.Matrix]
	red, blue := weights[0], weights[1]
	green, fromCr, fromCb := 1-red-blue, 2*(1-red)/chroma, 2*(1-blue)/chroma
	return [3][4]float64{
		{1 / luma, 0, fromCr, -black / luma},
		{1 / luma, -fromCb * blue / green, -fromCr * red / green, -black / luma},
		{1 / luma, fromCb, 0, -black / luma},
	}, ok
}

// HDR reports whether the transfer function is PQ or HLG.
func (c Color) HDR() bool { return c.Transfer == PQ || c.Transfer == HLG }
