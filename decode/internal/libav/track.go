//go:build libav

package libav

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/bitstream"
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

	stamped bool // see order

	// stored is the format of the decoder's frames. It has only a size unless they are planar, and can be scored as they are.
	stored frame.Format
	planar bool
	grain  bool // the stream starts with film grain, and that is to be applied
	// matrix says how a player turns the pictures. Once oriented is set, no frame may say otherwise.
	matrix      displayMatrix
	oriented    bool
	whyNotNVDEC string

	// filters, if not empty, is the chain of the view and the user's filters.
	filters string
	// native is the format after those, or the nearest that can be scored.
	native frame.Format
	// conversion is applied to every frame if converted is set, and else to those that are not of its format.
	conversion frame.Conversion
	converted  bool
}

// displayMatrix has the layout of libavutil/display.h.
type displayMatrix [9]int32

var upright = displayMatrix{0: 1 << 16, 4: 1 << 16, 8: 1 << 30}

func newTrack(d *demuxer, request source.Request) (*track, error) {
	t := &track{
		parameters: astiav.AllocCodecParameters(), timeBase: d.stream.TimeBase(), request: request, matrix: upright,
		rate: d.format.GuessFrameRate(d.stream, nil), aspect: d.format.GuessSampleAspectRatio(d.stream, nil),
	}
	if err := d.stream.CodecParameters().Copy(t.parameters); err != nil {
		t.parameters.Free()
		return nil, err
	}
	if m, ok := streamMatrix(t.parameters); ok {
		t.matrix = m
	}
	if name := t.codecName(); (name == "h264" || name == "hevc") && d.format.InputFormat().Name() == name && request.Filter == "" && t.rate.Num() > 0 {
		t.stamped, d.order = true, &order{entries: bitstream.NewEntries(name, nil)}
	}
	t.stored, t.planar = source.FormatOf(t.parameters.PixelFormat().String(), t.parameters.Width(), t.parameters.Height())
	return t, nil
}

func (t *track) codecName() string { return t.parameters.CodecID().Name() }

// hasEntries reports whether the places are known at which a new decoder gives the frames that an old one does.
func (t *track) hasEntries() bool {
	switch name := t.codecName(); {
	case t.request.Filter != "": // filters may keep state from frame to frame
		return false
	case name == "h264": // FFmpeg decodes 4:4:4 from old versions of x264 by a note that only the first packet holds
		return t.stored.Chroma != frame.YUV444
	case name == "hevc": // its grain is seeded by a count that starts where the decoder does
		return !t.grain
	default:
		return bitstream.Knows(name) || isIntraOnly(t.parameters) && name != "mjpeg" // whose tables may carry over
	}
}

// canSkipChroma reports whether the delivered luma is the same if chroma is not decoded. That saves ProRes a third of
// its time, as its planes are coded apart. H.264 would gain a twentieth.
func (t *track) canSkipChroma() bool {
	return t.codecName() == "prores" && t.planar && t.filters == "" && !t.converted
}

const grainReason = "NVDEC does not add its film grain as software does"

// nvdecObstacle says why NVDEC may not give the samples that software does, or returns "".
func (t *track) nvdecObstacle() string {
	switch name, f := t.codecName(), t.stored; {
	case !slices.Contains([]string{"h264", "hevc", "vp8", "vp9", "av1"}, name): // these standards fix every sample
		return fmt.Sprintf("cards do not decode %s exactly", name)
	case !t.planar || f.Chroma == frame.Gray || name == "h264" && (f.Chroma != frame.YUV420 || f.BitDepth > 8):
		return fmt.Sprintf("NVDEC does not decode %s in %v", name, t.parameters.PixelFormat())
	case f.Width%2 != 0 || f.Height%2 != 0:
		return "its size is odd"
	case t.grain:
		return grainReason
	case t.filters != "":
		return "its frames must be filtered"
	}
	return ""
}

// placeView shares the container's crop and the rotation out as the ffmpeg program would apply them:
// to the caller, in the view that it returns, or else to the track's filters.
func (t *track) placeView() frame.View {
	top, bottom, left, right := streamCrop(t.parameters)
	view, degrees := t.matrix.view()
	f, cropped := t.stored, top+bottom+left+right > 0
	// FFmpeg converts 4:2:2 before it transposes.
	if t.request.DeferView && t.request.Filter == "" && degrees == 0 && t.planar && (!view.Transpose || f.Chroma != frame.YUV422) &&
		left+right+1 < f.Width && top+bottom+1 < f.Height {
		if cropped {
			// Its crop filter rounds the place and the size down to whole chroma samples.
			x, y := chromaMask(f)
			view.Crop = image.Rect(0, 0, (f.Width-left-right)&^x, (f.Height-top-bottom)&^y).Add(image.Pt(left&^x, top&^y))
		}
		return view
	}
	if cropped {
		t.filters = fmt.Sprintf("crop=w=iw-%d:h=ih-%d:x=%d:y=%d,", left+right, top+bottom, left, top)
	}
	if t.filters += source.ViewFilters(view); degrees != 0 {
		t.filters += fmt.Sprintf("rotate=%f*PI/180,", degrees)
	}
	t.filters = strings.TrimSuffix(t.filters+t.request.Filter, ",")
	return frame.View{}
}

func chromaMask(f frame.Format) (x, y int) {
	switch f.Chroma {
	case frame.YUV420:
		return 1, 1
	case frame.YUV422:
		return 1, 0
	}
	return 0, 0
}

// view returns the matrix as a View, or else as an angle that is no multiple of 90 degrees.
func (m displayMatrix) view() (v frame.View, degrees float64) {
	// The matrix takes (x, y) to (a·x + c·y, b·x + d·y).
	a, b, c, d := m[0], m[1], m[3], m[4]
	degrees = math.Round(math.Atan2(float64(b), float64(a)) * 180 / math.Pi)
	switch math.Abs(degrees) {
	case 90:
		return frame.View{Transpose: true, FlipX: c < 0, FlipY: b < 0}, 0
	case 0, 180:
		return frame.View{FlipX: a < 0, FlipY: d < 0}, 0
	}
	return v, math.Mod(degrees+360, 360)
}
