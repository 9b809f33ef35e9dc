package vmafpipe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// format is that in which the pictures are scored.
// Nothing is lowered but by --scale: the distorted video takes the reference's size and colours.
func (j *job) format() frame.Format {
	ref, dis := j.videos[pairing.Ref].Original.Format, j.videos[pairing.Dis].Original.Format
	return frame.Format{
		Width: cmp.Or(j.Scale.Width, ref.Width), Height: cmp.Or(j.Scale.Height, ref.Height),
		BitDepth: max(ref.BitDepth, dis.BitDepth, j.BitDepth), Chroma: max(ref.Chroma, dis.Chroma),
	}
}

// change is all that happens to a video's pictures before they are scored.
func (j *job) change(side int) frame.Conversion {
	own, other := j.videos[side].Original, j.videos[1-side].Original
	c := frame.Conversion{Format: j.format(), From: own.Color, To: own.Color}
	if own.Color.RGB || side == pairing.Dis {
		c.To = adopt(own.Color, other.Color)
	}
	return c
}

// conversion is the part of that which the video's decoder must do, or zero.
// Depth alone is raised on the way to the passes, which is exact and costs less.
func (j *job) conversion(side int) frame.Conversion {
	c, unchanged := j.change(side), j.videos[side].Original.Format
	if unchanged.BitDepth = c.Format.BitDepth; unchanged == c.Format && c.From == c.To && !c.From.RGB {
		return frame.Conversion{}
	}
	c.Format = convertible(c.Format)
	return c
}

func (j *job) sameReference(other *job) bool {
	return j.conversion(pairing.Ref) == other.conversion(pairing.Ref)
}

// convertSide makes a video deliver pictures that can be compared with the other's.
func (j *job) convertSide(side int) error {
	if err := j.format().Check(); err != nil {
		return fault.Input("--scale: %w", err)
	}
	if c := j.conversion(side); c != (frame.Conversion{}) {
		return j.videos[side].Convert(c)
	}
	return nil
}

// convert converts the distorted video, and tells of both.
func (j *job) convert() error {
	if err := j.convertSide(pairing.Dis); err != nil {
		return err
	}
	for side, video := range j.videos {
		if changes := describeConversion(video.Original.Format, j.change(side)); len(changes) > 0 {
			j.notify("note", "%s: %s", fault.Name(video.Name), strings.Join(changes, "; "))
		}
	}
	return nil
}

// convertible lowers a depth that FFmpeg has no format for to the nearest that it has.
func convertible(f frame.Format) frame.Format {
	for ; ; f.BitDepth-- {
		if decode.CanConvertTo(f) {
			return f
		}
	}
}

// adopt takes the other's range and matrix where both state them. RGB takes whatever the other states.
func adopt(own, other frame.Color) frame.Color {
	if other.Range != "" && (own.Range != "" || own.RGB) {
		own.Range = other.Range
	}
	if other.Matrix != "" && (own.Matrix != "" || own.RGB) {
		own.Matrix = other.Matrix
	}
	return own
}

func describeConversion(from frame.Format, c frame.Conversion) (changes []string) {
	add := func(changed bool, format string, args ...any) {
		if changed {
			changes = append(changes, fmt.Sprintf(format, args...))
		}
	}
	to, ranges := c.Format, map[string]string{"": "limited", "tv": "limited", "pc": "full"}
	add(c.From.RGB, "converted from RGB to %s-range %s", ranges[c.To.Range], cmp.Or(c.To.Matrix, "bt601"))
	add(from.Width != to.Width || from.Height != to.Height,
		"scaled from %dx%d to %dx%d (%s)", from.Width, from.Height, to.Width, to.Height, decode.ExactScaling)
	add(from.Chroma != to.Chroma, "chroma raised from %v to %v", frame.ChromaName(from.Chroma), frame.ChromaName(to.Chroma))
	add(from.BitDepth != to.BitDepth, "raised from %d to %d bits", from.BitDepth, to.BitDepth)
	add(!c.From.RGB && c.From.Range != c.To.Range, "converted from %s to %s range", ranges[c.From.Range], ranges[c.To.Range])
	add(!c.From.RGB && c.From.Matrix != c.To.Matrix, "matrix converted from %s to %s", c.From.Matrix, c.To.Matrix)
	return changes
}
