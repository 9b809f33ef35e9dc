package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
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
	case demuxer == "mpegts" || demuxer == "mpeg" || demuxer == "hls":
		return Broadcast
	}
	return Timed
}

// ColorOf takes FFmpeg's names for a picture's properties.
func ColorOf(pixelFormat, colorRange, space, transfer string) frame.Color {
	c := frame.Color{Transfer: transfer}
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
		"bt709": "bt709", "bt470bg": "bt601", "smpte170m": "bt601", "fcc": "fcc", "smpte240m": "smpte240m", "bt2020nc": "bt2020",
	}[space]
	return c
}

// ConversionFilter is a conversion as an FFmpeg filter chain. It states the range and
// the matrix on both sides, since the scaler would otherwise guess at them.
func ConversionFilter(c frame.Conversion) string {
	var filter string
	if r := c.Crop; !r.Empty() {
		filter = fmt.Sprintf("crop=w=%d:h=%d:x=%d:y=%d:exact=1,", r.Dx(), r.Dy(), r.Min.X, r.Min.Y)
	}
	if c.Transpose {
		filter += "transpose=cclock_flip,"
	}
	if c.FlipX {
		filter += "hflip,"
	}
	if c.FlipY {
		filter += "vflip,"
	}
	filter += fmt.Sprintf("scale=w=%d:h=%d:flags=%s:out_range=%s:out_color_matrix=%s",
		c.Format.Width, c.Format.Height, ExactScaling, cmp.Or(c.To.Range, "tv"), cmp.Or(c.To.Matrix, "bt601"))
	if !c.From.RGB {
		filter += fmt.Sprintf(":in_range=%s:in_color_matrix=%s", cmp.Or(c.From.Range, "tv"), cmp.Or(c.From.Matrix, "bt601"))
	}
	return filter + ",format=pix_fmts=" + PixelFormat(c.Format)
}
