// Package still turns a video's frame into a picture for people.
package still

import (
	"image"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// weights are the shares of red and blue in luma.
var weights = map[string][2]float32{
	"bt601": {0.299, 0.114}, "bt709": {0.2126, 0.0722}, "bt2020": {0.2627, 0.0593}, "fcc": {0.30, 0.11}, "smpte240m": {0.212, 0.087},
}

// plane reads samples on an 8-bit scale, at the places of luma.
type plane struct {
	data         []byte
	width, depth int
	xStep, yStep int
}

func (p *plane) at(x, y int) float32 {
	i := y/p.yStep*p.width + x/p.xStep
	if p.depth == 8 {
		return float32(p.data[i])
	}
	return float32(frame.As[uint16](p.data)[i]) / float32(int(1)<<(p.depth-8))
}

// RGB converts a frame that is not on a device, keeping every step-th sample of every step-th row.
// A matrix that is not stated is guessed from the size, as players do. HDR is not tone-mapped.
func RGB(f *frame.Frame, c frame.Color, step int) (image.Image, error) {
	format := f.Format
	var planes []plane
	for i := range format.Planes() {
		width, height := format.StoredSize(i)
		p := plane{make([]byte, format.PlaneBytes(i)), width, format.BitDepth, (format.Width + width - 1) / width, (format.Height + height - 1) / height}
		if err := f.ReadRows(p.data, i, 0); err != nil {
			return nil, err
		}
		planes = append(planes, p)
	}
	k, stated := weights[c.Matrix]
	if !stated {
		k = weights[map[bool]string{false: "bt601", true: "bt709"}[format.Height > 576]]
	}
	black, lumaGain, chromaGain := float32(16), float32(255)/219, float32(255)/224
	if c.Range == "pc" {
		black, lumaGain, chromaGain = 0, 1, 1
	}

	picture := image.NewRGBA(image.Rect(0, 0, (format.Width+step-1)/step, (format.Height+step-1)/step))
	out := picture.Pix[:0]
	for y := 0; y < format.Height; y += step {
		for x := 0; x < format.Width; x += step {
			luma := (planes[0].at(x, y) - black) * lumaGain
			blue, red := luma, luma
			if len(planes) > 1 {
				blue += (planes[1].at(x, y) - 128) * chromaGain * 2 * (1 - k[1])
				red += (planes[2].at(x, y) - 128) * chromaGain * 2 * (1 - k[0])
			}
			green := (luma - k[0]*red - k[1]*blue) / (1 - k[0] - k[1])
			out = append(out, level(red), level(green), level(blue), 255)
		}
	}
	return picture, nil
}

func level(value float32) uint8 { return uint8(min(max(value+0.5, 0), 255)) }
