package vmafpipe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pairing"
)

// convert makes both videos deliver pictures that can be compared, and returns the format in which they are scored.
// Nothing is lowered but by --scale: the distorted video takes the reference's size and colours.
func (j *job) convert() (frame.Format, error) {
	ref, dis := j.videos[pairing.Ref].Original, j.videos[pairing.Dis].Original
	format := frame.Format{
		Width: cmp.Or(j.Scale.Width, ref.Format.Width), Height: cmp.Or(j.Scale.Height, ref.Format.Height),
		Depth: max(ref.Format.Depth, dis.Format.Depth, j.BitDepth), Chroma: max(ref.Format.Chroma, dis.Format.Chroma),
	}
	if err := format.Check(); err != nil {
		return format, fault.Input("--scale: %w", err)
	}
	for side, video := range j.videos {
		own, other := video.Original, j.videos[1-side].Original
		c := source.Conversion{Format: format, From: own.Color, To: own.Color}
		if own.Color.RGB || side == pairing.Dis {
			c.To = adopt(own.Color, other.Color)
		}
		changes := describeConversion(own.Format, c)
		// Depth alone is raised on the way to the passes, which is exact and costs less.
		unchanged := own.Format
		if unchanged.Depth = format.Depth; unchanged != format || c.From != c.To || c.From.RGB {
			c.Format = convertible(format)
			if err := video.Convert(c); err != nil {
				return format, err
			}
		}
		if len(changes) > 0 {
			j.notify("note", "%s: %s", fault.Name(video.Name), strings.Join(changes, "; "))
		}
	}
	return format, nil
}

// convertible lowers a depth that FFmpeg has no format for to the nearest that it has.
func convertible(f frame.Format) frame.Format {
	for ; ; f.Depth-- {
		if _, ok := source.FormatOf(source.PixelFormat(f), f.Width, f.Height); ok {
			return f
		}
	}
}

// adopt takes the other's range and matrix where both state them. RGB takes whatever the other states.
func adopt(own, other source.Color) source.Color {
	if other.Range != "" && (own.Range != "" || own.RGB) {
		own.Range = other.Range
	}
	if other.Matrix != "" && (own.Matrix != "" || own.RGB) {
		own.Matrix = other.Matrix
	}
	return own
}

func describeConversion(from frame.Format, c source.Conversion) (changes []string) {
	add := func(changed bool, format string, args ...any) {
		if changed {
			changes = append(changes, fmt.Sprintf(format, args...))
		}
	}
	to, ranges := c.Format, map[string]string{"": "limited", "tv": "limited", "pc": "full"}
	add(c.From.RGB, "converted from RGB to %s-range %s", ranges[c.To.Range], cmp.Or(c.To.Matrix, "bt601"))
	add(from.Width != to.Width || from.Height != to.Height,
		"scaled from %dx%d to %dx%d (%s)", from.Width, from.Height, to.Width, to.Height, source.ExactScaling)
	add(from.Chroma != to.Chroma, "chroma raised from %v to %v", from.Chroma, to.Chroma)
	add(from.Depth != to.Depth, "raised from %d to %d bits", from.Depth, to.Depth)
	add(!c.From.RGB && c.From.Range != c.To.Range, "converted from %s to %s range", ranges[c.From.Range], ranges[c.To.Range])
	add(!c.From.RGB && c.From.Matrix != c.To.Matrix, "matrix converted from %s to %s", c.From.Matrix, c.To.Matrix)
	return changes
}
