// Package frame describes pictures and where their samples lie.
package frame

import "fmt"

// MaxSide is the largest width or height that is accepted.
const MaxSide = 16384

// Chroma is a chroma subsampling.
type Chroma uint8

// The chroma subsamplings, from least to most chroma.
const (
	Gray Chroma = iota
	YUV420
	YUV422
	YUV444
)

func (c Chroma) String() string {
	return [...]string{"grey", "4:2:0", "4:2:2", "4:4:4"}[c]
}

// Format is the geometry of a planar picture. Samples deeper than 8 bits take
// two bytes, little-endian, with the value in the low bits.
type Format struct {
	Width, Height int
	Depth         int
	Chroma        Chroma
}

func (f Format) String() string {
	return fmt.Sprintf("%dx%d %s %d-bit", f.Width, f.Height, f.Chroma, f.Depth)
}

// Check reports a format that is past a limit.
func (f Format) Check() error {
	if f.Width < 1 || f.Height < 1 || f.Width > MaxSide || f.Height > MaxSide {
		return fmt.Errorf("picture size %dx%d is outside the limits of 1 to %d a side", f.Width, f.Height, MaxSide)
	}
	if f.Depth < 8 || f.Depth > 16 {
		return fmt.Errorf("bit depth %d is outside the limits of 8 to 16", f.Depth)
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
func (f Format) SampleSize() int { return (f.Depth + 7) / 8 }

func (f Format) subsampling(plane int) (x, y int) {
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
	x, y := f.subsampling(plane)
	return (f.Width + x) >> x, (f.Height + y) >> y
}

// ScoredSize is the part of a plane that metrics read: libvmaf rounds odd sizes down.
func (f Format) ScoredSize(plane int) (width, height int) {
	x, y := f.subsampling(plane)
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
