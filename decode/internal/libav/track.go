//go:build libav

package libav

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// track is what decoders need to know of a stream. It does not change while they run.
type track struct {
	parameters *astiav.CodecParameters
	timeBase   astiav.Rational
	rate       astiav.Rational
	aspect     astiav.Rational // of a pixel; the container's word goes before the codec's
	request    source.Request
	// filters, if not empty, is the chain of the rotation and the user's filters.
	filters string
	// native is the format after those, or the nearest that can be scored.
	native frame.Format
	// conversion is applied to every frame if converted is set, and else to those that are not of its format.
	conversion frame.Conversion
	converted  bool
}

func newTrack(d *demuxer, request source.Request) (*track, error) {
	t := &track{
		parameters: astiav.AllocCodecParameters(), timeBase: d.stream.TimeBase(), request: request,
		rate: d.format.GuessFrameRate(d.stream, nil), aspect: d.format.GuessSampleAspectRatio(d.stream, nil),
	}
	if err := d.stream.CodecParameters().Copy(t.parameters); err != nil {
		t.parameters.Free()
		return nil, err
	}
	if m, ok := displayMatrix(t.parameters); ok {
		t.filters = uprightFilters(m)
	}
	t.filters = strings.TrimSuffix(t.filters+request.Filter, ",")
	var planar bool
	t.native, planar = source.FormatOf(t.parameters.PixelFormat().String(), t.parameters.Width(), t.parameters.Height())
	t.converted = !planar
	return t, nil
}

func (t *track) codecName() string { return t.parameters.CodecID().Name() }

// unfitForCards says why the stream is for software to decode, or returns nil.
func (t *track) unfitForCards() error {
	switch {
	case !exactOnCards[t.codecName()]:
		return fmt.Errorf("cards do not decode %s exactly", t.codecName())
	case t.filters != "" || t.converted:
		return errors.New("its frames must be converted")
	case t.native.Width%2 != 0 || t.native.Height%2 != 0:
		return errors.New("its size is odd")
	}
	return nil
}

// uprightFilters turns pictures as a display matrix asks. Each filter is followed by a comma.
func uprightFilters(m [9]uint32) string {
	// The matrix takes (x, y) to (a·x + c·y, b·x + d·y).
	a, b, c, d := int32(m[0]), int32(m[1]), int32(m[3]), int32(m[4])
	degrees := math.Round(math.Atan2(float64(b), float64(a)) * 180 / math.Pi)
	filters := ""
	switch math.Abs(degrees) {
	case 90:
		filters, a, d = "transpose=cclock_flip,", c, b
	case 0, 180:
	default:
		return fmt.Sprintf("rotate=%f*PI/180,", math.Mod(degrees+360, 360))
	}
	if a < 0 {
		filters += "hflip,"
	}
	if d < 0 {
		filters += "vflip,"
	}
	return filters
}
