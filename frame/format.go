// Package frame describes pictures and where their samples lie.
package frame

import (
	"fmt"
	"slices"
	"strings"
)

// MaxSide is the largest width or height that is accepted.
const MaxSide = 16384

// The values of Format.Chroma. They sort from the least chroma to the most.
const (
	Gray   = "400"
	YUV420 = "420"
	YUV422 = "422"
	YUV444 = "444"
)

// Chromas lists the values of Format.Chroma in order.
var Chromas = []string{Gray, YUV420, YUV422, YUV444}

// ChromaName is a chroma format as people write it, such as 4:2:0.
func ChromaName(chroma string) string {
	if chroma == Gray {
		return "grey"
	}
	return strings.Join(strings.Split(chroma, ""), ":")
}

// Format is the format of planar YUV pictures. Samples deeper than 8 bits take
// two bytes, little-endian, with the value in the low bits.
type Format struct {
	Width, Height int
	BitDepth      int
	// Chroma is "420", "422", "444", or "400" for grey.
	Chroma string
}

func (f Format) String() string {
	return fmt.Sprintf("%dx%d %s %d-bit", f.Width, f.Height, ChromaName(f.Chroma), f.BitDepth)
}

// Check reports a format that is past a limit.
func (f Format) Check() error {
	if f.Width < 1 || f.Height < 1 || f.Width > MaxSide || f.Height > MaxSide {
		return fmt.Errorf("picture size %dx%d is outside the limits of 1 to %d a side", f.Width, f.Height, MaxSide)
	}
	if f.BitDepth < 8 || f.BitDepth > 16 {
		return fmt.Errorf("bit depth %d is outside the limits of 8 to 16", f.BitDepth)
	}
	if !slices.Contains(Chromas, f.Chroma) {
		return fmt.Errorf("chroma format %q is not one of %s", f.Chroma, strings.Join(Chromas, ", "))
	}
	return nil
}

// Planes is 1 for grey pictures and 3 for others.
func (f Format) Planes() int {
	if f.Chroma == Gray {
		return 1
	}
	return 3
}

// SampleSize is the number of bytes in a sample.
func (f Format) SampleSize() int { return (f.BitDepth + 7) / 8 }

// Subsampling is 1 for each direction in which a plane has half of the samples, and else 0.
func (f Format) Subsampling(plane int) (x, y int) {
	switch {
	case plane == 0 || f.Chroma == YUV444:
		return 0, 0
	case f.Chroma == YUV422:
		return 1, 0
	}
	return 1, 1
}

// StoredSize is a plane's size in files and decoders, which round odd sizes up.
func (f Format) StoredSize(plane int) (width, height int) {
	x, y := f.Subsampling(plane)
	return (f.Width + x) >> x, (f.Height + y) >> y
}

// ScoredSize is the part of a plane that metrics read: libvmaf rounds odd sizes down.
func (f Format) ScoredSize(plane int) (width, height int) {
	x, y := f.Subsampling(plane)
	return f.Width >> x, f.Height >> y
}

// RowBytes is the length of a stored row without padding.
func (f Format) RowBytes(plane int) int {
	width, _ := f.StoredSize(plane)
	return width * f.SampleSize()
}

// PlaneBytes is the length of a stored plane without padding.
func (f Format) PlaneBytes(plane int) int {
	_, height := f.StoredSize(plane)
	return height * f.RowBytes(plane)
}

// Offset is where a plane starts when the planes are packed one after another.
func (f Format) Offset(plane int) int {
	offset := 0
	for p := range plane {
		offset += f.PlaneBytes(p)
	}
	return offset
}

// Bytes is the length of a whole packed picture.
func (f Format) Bytes() int { return f.Offset(f.Planes()) }

// PlaneSet is a set of planes, bit 0 being luma.
type PlaneSet uint8

// The sets that metrics ask for.
const (
	Luma         PlaneSet = 1
	ChromaPlanes PlaneSet = 6
	AllPlanes             = Luma | ChromaPlanes
)

// Has reports whether the set holds a plane.
func (s PlaneSet) Has(plane int) bool { return s>>plane&1 != 0 }
