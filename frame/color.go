package frame

// Color is what a video states of its colours, in FFmpeg's words. "" is unstated.
type Color struct {
	// Range is "tv" or "pc".
	Range string
	// Matrix is "bt601", "bt709", "bt2020", "fcc" or "smpte240m".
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

// HDR reports whether the transfer function is PQ or HLG.
func (c Color) HDR() bool { return c.Transfer == PQ || c.Transfer == HLG }
