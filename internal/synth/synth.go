// Package synth makes pictures that look real to the metrics, for tests and
// benchmarks: a banded sky over textured ground, panning, and a copy with the
// faults of an encode. It uses integers alone, so every machine makes the same.
package synth

import (
	"io"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

func hash(x, y, seed int) int {
	h := uint32(x)*0x9e3779b1 ^ uint32(y)*0x85ebca77 ^ uint32(seed)*0xc2b2ae3d
	h = (h ^ h>>15) * 0x2c1b3c6d
	h = (h ^ h>>12) * 0x297a2d39
	return int(h>>16) - 32768
}

// noise is smooth over cells of 2^size samples, and spans 16 bits with a sign.
func noise(x, y, size, seed int) int {
	cell := 1 << size
	u, v, x, y := x%cell, y%cell, x>>size, y>>size
	top := hash(x, y, seed)*(cell-u) + hash(x+1, y, seed)*u
	bottom := hash(x, y+1, seed)*(cell-u) + hash(x+1, y+1, seed)*u
	return (top*(cell-v) + bottom*v) >> (2 * size)
}

// sample is a value of 16 bits.
func sample(plane, x, y, height, index int, distorted bool) int {
	pan := x + 3*index + index*index%5
	if plane > 0 {
		value := 32768 + noise(pan, y, 5, plane)/5 + noise(pan, y, 3, plane+2)/12
		if distorted {
			value += noise(x, y, 3, index+plane) / 60
		}
		return value
	}
	if y < height/3+noise(pan, 0, 6, 5)*height>>18 {
		value := 9000 + 9000*y/height + noise(pan, y, 7, 6)/30
		if distorted {
			return value &^ 255
		}
		return value + hash(x, y, index)/300
	}
	value, fine := 30000+noise(pan, y, 6, 7)/3+noise(pan, y, 3, 8)/6, noise(pan, y, 1, 9)/10
	if distorted {
		// Detail is lost in some blocks and sharpened in others, and blocks differ in level.
		return value + fine*(hash(x>>4, y>>4, 10)+40000)>>16 + hash(x>>3, y>>3, index)/70
	}
	return value + fine + hash(x, y, index)/60
}

// Picture returns a packed frame of the reference or of the distorted video.
func Picture(f frame.Format, index int, distorted bool) []byte {
	data := make([]byte, f.Bytes())
	for plane, p := range frame.Packed(f, data) {
		width, height := f.StoredSize(plane)
		for y := 0; y < height && p.Data != nil; y++ {
			for x := range width {
				value := sample(plane, x, y, height, index, distorted) >> (16 - f.BitDepth)
				if f.BitDepth == 8 {
					p.Data[y*p.Stride+x] = uint8(value)
				} else {
					frame.Row[uint16](p, y, width)[x] = uint16(value)
				}
			}
		}
	}
	return data
}

// WriteY4M writes a video at 25 frames a second.
func WriteY4M(w io.Writer, f frame.Format, frames int, distorted bool) error {
	_, err := io.WriteString(w, decode.Y4MHeader(decode.Info{Format: f, Rate: 25, PixelAspect: 1}))
	for index := 0; index < frames && err == nil; index++ {
		_, err = w.Write(append([]byte("FRAME\n"), Picture(f, index, distorted)...))
	}
	return err
}
