package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// Request says what FFmpeg is to make of a compressed input, in its libraries or as a program.
type Request struct {
	Name string
	// Stream counts the video streams from 1; 0 chooses.
	Stream int
	// Filter is the user's filter chain, or "".
	Filter      string
	NoFilmGrain bool
	// DeferView lets the source leave a crop or a rotation to the caller, in Info.View, so that
	// the frames can stay on the card. A source still applies them before a Filter, and where it must.
	DeferView bool
	// Changed is told of pictures that differ from the first ones, and are converted. It may be nil.
	Changed func(width, height int)
}

// Input is a Request with what has been opened for it.
type Input struct {
	Request
	// File, if not nil, is read instead of Name. The source takes it over once it is open.
	File *input.File
	// Pictures lists the files of an image sequence, whose numbers start at FirstNumber.
	Pictures    []string
	FirstNumber int
}

// liveProbe is how much of an MPEG-TS that may be live is read to find its streams. FFmpeg would wait for 5 s of it.
const liveProbe = time.Second

// Options are the demuxer's, as FFmpeg names them. The File must be at its start.
func (in Input) Options() map[string]string {
	options := map[string]string{}
	if in.Pictures != nil {
		options["start_number"] = fmt.Sprint(in.FirstNumber)
	} else if in.File != nil && !in.File.Seekable() && in.File.IsTransportStream() {
		options["analyzeduration"] = fmt.Sprint(liveProbe.Microseconds())
	}
	return options
}

// Stream is what chooses among a file's video streams.
type Stream struct {
	Codec    string
	Attached bool // the container says that it is cover art
}

// ChooseStream returns the place of the wanted stream in the list. Matroska may
// hold cover art as an ordinary track, so still-image codecs come second.
func (r Request) ChooseStream(streams []Stream) (int, error) {
	if r.Stream < 0 || r.Stream > len(streams) { // the largest number from 0 overflows when it is counted from 1
		return 0, fmt.Errorf("it has no video stream %d: it has %d, counted from 0", r.Stream-1, len(streams))
	} else if r.Stream > 0 {
		return r.Stream - 1, nil
	}
	for _, stills := range [][]string{{"png", "mjpeg", "bmp", "gif", "webp", "tiff"}, nil} {
		if i := slices.IndexFunc(streams, func(s Stream) bool { return !s.Attached && !slices.Contains(stills, s.Codec) }); i >= 0 {
			return i, nil
		}
	}
	return 0, ErrNoVideo
}

// ClockOf returns what the timestamps of one of FFmpeg's demuxers are worth.
func ClockOf(demuxer string) Clock {
	bare := []string{"h264", "hevc", "vvc", "m4v", "mpegvideo", "vc1", "obu", "av1", "mjpeg", "rawvideo", "image2"}
	switch {
	case slices.Contains(bare, demuxer) || strings.HasSuffix(demuxer, "_pipe"):
		return Untimed
	case demuxer == "mpegts" || demuxer == "mpeg":
		return Broadcast
	}
	return Timed
}

// ColorOf takes FFmpeg's names for a picture's properties.
func ColorOf(pixelFormat, colorRange, space, primaries, transfer, siting string) frame.Color {
	stated := func(name string) string {
		if name == "unknown" || name == "unspecified" || name == "reserved" {
			return ""
		}
		return name
	}
	c := frame.Color{Primaries: stated(primaries), Transfer: stated(transfer), Siting: stated(siting)}
	for _, part := range []string{"rgb", "bgr", "gbr", "pal8"} {
		if c.RGB = strings.Contains(pixelFormat, part); c.RGB {
			return c
		}
	}
	if strings.HasPrefix(pixelFormat, "yuvj") {
		colorRange = "pc"
	}
	if colorRange == "tv" || colorRange == "pc" {
		c.Range = colorRange
	}
	c.Matrix = map[string]string{
		"bt709": "bt709", "bt470bg": "bt601", "smpte170m": "bt601", "fcc": "fcc", "smpte240m": "smpte240m", "bt2020nc": "bt2020", "ictcp": frame.ICtCp,
	}[space]
	return c
}

// ViewFilters is a view as FFmpeg's filters, each followed by a comma.
func ViewFilters(v frame.View) (filters string) {
	if r := v.Crop; !r.Empty() {
		filters = fmt.Sprintf("crop=w=%d:h=%d:x=%d:y=%d:exact=1,", r.Dx(), r.Dy(), r.Min.X, r.Min.Y)
	}
	if v.Transpose {
		filters += "transpose=cclock_flip,"
	}
	if v.FlipX {
		filters += "hflip,"
	}
	if v.FlipY {
		filters += "vflip,"
	}
	return filters
}

// ConversionFilter is a conversion as an FFmpeg filter chain. It states the range and
// the matrix on both sides, since the scaler would otherwise guess at them.
func ConversionFilter(c frame.Conversion) string {
	filter := ViewFilters(c.View)
	if c.KeepRGB {
		yuv := PixelFormat(c.Format)
		return filter + fmt.Sprintf("scale=w=%d:h=%d:flags=%s,format=pix_fmts=%s,mergeplanes=0x000102:%s",
			c.Format.Width, c.Format.Height, ExactScaling, strings.Replace(yuv, "yuv444", "gbr", 1), yuv)
	} else if c.From.Matrix == frame.ICtCp && c.To.Matrix == frame.ICtCp {
		c.From.Matrix, c.To.Matrix = "", "" // the scaler does not know it, and need not
	}
	filter += fmt.Sprintf("scale=w=%d:h=%d:flags=%s:out_range=%s:out_color_matrix=%s",
		c.Format.Width, c.Format.Height, ExactScaling, cmp.Or(c.To.Range, "tv"), cmp.Or(c.To.Matrix, "bt601"))
	if !c.From.RGB {
		filter += fmt.Sprintf(":in_range=%s:in_color_matrix=%s", cmp.Or(c.From.Range, "tv"), cmp.Or(c.From.Matrix, "bt601"))
	}
	return filter + ",format=pix_fmts=" + PixelFormat(c.Format)
}

// IntraOnly reports whether a codec, by FFmpeg's name, is one of the usual ones that code each frame
// on its own. FFV1 counts: only its entropy coder's state may carry over, until the next keyframe.
func IntraOnly(codec string) bool {
	return slices.Contains([]string{"prores", "dnxhd", "ffv1", "jpeg2000", "mjpeg", "cfhd", "dvvideo", "apv", "huffyuv", "ffvhuff",
		"utvideo", "magicyuv", "rawvideo", "v210", "png", "tiff", "dpx", "exr", "bmp"}, codec)
}

// DolbyVisionOnly takes the fields of a Dolby Vision configuration record. Profiles 4 and 7 may leave the compatibility unstated.
func DolbyVisionOnly(profile, compatibility int) bool {
	return compatibility == 0 && profile != 4 && profile != 7
}
