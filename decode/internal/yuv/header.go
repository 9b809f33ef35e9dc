package yuv

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Signature starts a Y4M stream.
const Signature = "YUV4MPEG2"

// maxLine is the longest Y4M header, of the stream or of a frame.
const maxLine = 1024

// ErrLayout is wrapped by the error for a Y4M stream whose layout FFmpeg must convert.
var ErrLayout = errors.New("unsupported Y4M layout")

var layoutName = regexp.MustCompile(`^(?:(420)(?:jpeg|mpeg2|paldv)|(420|422|444)(?:p(\d\d?))?|(mono)(\d\d?)?)$`)

// peekLine returns the next line with its newline, and leaves it unread. It is valid until the next read.
func peekLine(r *bufio.Reader) ([]byte, error) {
	for n := 1; n <= maxLine; n++ {
		data, err := r.Peek(n)
		if errors.Is(err, io.EOF) && n > 1 {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
		if data[n-1] == '\n' {
			return data, nil
		}
	}
	return nil, fmt.Errorf("a Y4M header is longer than the limit of %d bytes", maxLine)
}

func parseRatio(text string) float64 {
	a, b, _ := strings.Cut(text, ":")
	numerator, errA := strconv.ParseUint(a, 10, 32)
	denominator, errB := strconv.ParseUint(b, 10, 32)
	if errA != nil || errB != nil || denominator == 0 {
		return 0
	}
	return float64(numerator) / float64(denominator)
}

// Header returns the first line of a Y4M stream.
func Header(info source.Info) string {
	f := info.Format
	layout := strings.Replace(f.Chroma, frame.Gray, "mono", 1)
	switch {
	case f.BitDepth > 8 && f.Chroma == frame.Gray:
		layout += fmt.Sprint(f.BitDepth)
	case f.BitDepth > 8:
		layout += fmt.Sprint("p", f.BitDepth)
	}
	fields := "p"
	if info.BottomFieldFirst {
		fields = "b"
	} else if info.Interlaced {
		fields = "t"
	}
	// NTSC rates are whole numbers over 1001, and so are all whole rates.
	const denominator = 1001 * 1000
	ratio := func(value float64) string { return fmt.Sprintf("%.0f:%d", min(value, 2000)*denominator, denominator) }
	return fmt.Sprintf("%s W%d H%d F%s I%s A%s C%s%s\n", Signature, f.Width, f.Height, ratio(cmp.Or(info.Rate, 25)),
		fields, ratio(info.PixelAspect), layout,
		map[string]string{"tv": " XCOLORRANGE=LIMITED", "pc": " XCOLORRANGE=FULL"}[info.Color.Range])
}

// ParseHeader reads the first line of a Y4M stream.
func ParseHeader(line string) (source.Info, error) {
	info := source.Info{Format: frame.Format{BitDepth: 8, Chroma: frame.YUV420}, Codec: "y4m", Decoder: source.Native, IntraOnly: true}
	fields := strings.Fields(line)
	if len(fields) == 0 || fields[0] != Signature {
		return info, errors.New("not a Y4M header")
	}
	var layout, oldLayout string // the second is mjpegtools' tag, and counts without the first
	for _, field := range fields[1:] {
		var err error
		switch value := field[1:]; field[0] {
		case 'W':
			info.Format.Width, err = strconv.Atoi(value)
		case 'H':
			info.Format.Height, err = strconv.Atoi(value)
		case 'F':
			if info.Rate = parseRatio(value); info.Rate > 0 {
				info.Clock = source.Timed
			}
		case 'A':
			info.PixelAspect = parseRatio(value)
		case 'I':
			info.Interlaced, info.BottomFieldFirst = value == "t" || value == "b" || value == "m", value == "b"
		case 'X':
			if name, ok := strings.CutPrefix(value, "COLORRANGE="); ok {
				info.Color.Range = map[string]string{"LIMITED": "tv", "FULL": "pc"}[name]
			} else if name, ok := strings.CutPrefix(value, "YSCSS="); ok {
				oldLayout = strings.ToLower(name)
			}
		case 'C':
			layout = value
		}
		if err != nil {
			return info, fmt.Errorf("the Y4M header has the bad field %.20q", field)
		}
	}
	if layout = cmp.Or(layout, oldLayout); layout != "" {
		m := layoutName.FindStringSubmatch(layout)
		if m == nil {
			return info, fmt.Errorf("%w %.20q", ErrLayout, layout)
		}
		info.Format.Chroma = strings.Replace(m[1]+m[2]+m[4], "mono", frame.Gray, 1)
		info.Format.BitDepth, _ = strconv.Atoi(cmp.Or(m[3], m[5], "8"))
		info.Color.Siting = map[string]string{"420": "center", "420jpeg": "center", "420mpeg2": "left", "420paldv": "topleft"}[layout]
	}
	return info, info.Format.Check()
}
