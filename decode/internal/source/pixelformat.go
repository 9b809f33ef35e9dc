package source

import (
	"fmt"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// PixelFormat is FFmpeg's name for a format's layout.
func PixelFormat(f frame.Format) string {
	name := "yuv" + f.Chroma + "p"
	if f.Chroma == frame.Gray {
		name = "gray"
	}
	if f.BitDepth > 8 {
		name += fmt.Sprint(f.BitDepth, "le")
	}
	return name
}

// layouts maps FFmpeg's names to the formats that are scored as they are, without a size.
var layouts, layoutNames = func() (map[string]frame.Format, []string) {
	formats, names := map[string]frame.Format{}, []string{}
	add := func(name string, f frame.Format) { formats[name], names = f, append(names, name) }
	for _, chroma := range []string{frame.YUV420, frame.YUV422, frame.YUV444, frame.Gray} {
		for _, depth := range []int{8, 9, 10, 12, 14, 16} {
			f := frame.Format{BitDepth: depth, Chroma: chroma}
			if chroma == frame.Gray && depth == 14 {
				continue // Y4M, in which the ffmpeg program delivers, has no name for it
			}
			add(PixelFormat(f), f)
			if depth == 8 && chroma != frame.Gray {
				add(strings.Replace(PixelFormat(f), "yuv", "yuvj", 1), f)
			}
		}
	}
	return formats, names
}()

// FormatOf returns the format of a picture of FFmpeg's, if it can be scored as it is.
func FormatOf(pixelFormat string, width, height int) (frame.Format, bool) {
	f, ok := layouts[strings.Replace(pixelFormat, "yuva", "yuv", 1)] // alpha is a plane of its own, and is not scored
	f.Width, f.Height = width, height
	return f, ok
}

// ExactScaling are the flags under which FFmpeg's scaler gives the same samples on every CPU.
const ExactScaling = "bicubic+accurate_rnd+bitexact"

// PlanarFilter is an FFmpeg filter chain that brings any picture to the nearest format that can be scored.
func PlanarFilter() string {
	return "scale=flags=" + ExactScaling + ",format=pix_fmts=" + strings.Join(layoutNames, "|")
}
