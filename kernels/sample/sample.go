// Package sample holds work on samples that belongs to no metric: raising
// their depth, checking their range, and mirroring at the edges.
package sample

import (
	"encoding/binary"
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Area is the scored part of a plane, as a kernel parameter.
type Area struct{ Plane, Width, Height int32 }

// AreaOf returns a plane's area.
func AreaOf(f frame.Format, plane int) Area {
	width, height := f.ScoredSize(plane)
	return Area{int32(plane), int32(width), int32(height)}
}

// Grid is the grid of a kernel that walks the area with sample::for_each.
func (a Area) Grid() (x, y int) {
	const tileHeight = 16
	return kernels.Blocks(max(int(a.Width), 1), gpu.BlockSize), kernels.Blocks(max(int(a.Height), 1), tileHeight)
}

// UsedBits is the bitwise or of all the reference's and all the distorted picture's samples.
type UsedBits [2]uint16

type usedBitsParams struct {
	Area     Area
	Ref, Dis int32
}

// NewUsedBitsPass returns a pass over two-byte samples whose result is a UsedBits.
func NewUsedBitsPass(f frame.Format, ref, dis frame.PlaneSet) kernels.Pass {
	run := func(in *kernels.Input, result []byte) {
		bits := kernels.Result[UsedBits](result)
		for plane := range f.Planes() {
			if ref.Has(plane) {
				bits[0] |= usedBits(in.Ref[plane], AreaOf(f, plane))
			}
			if dis.Has(plane) {
				bits[1] |= usedBits(in.Dis[plane], AreaOf(f, plane))
			}
		}
	}
	describe := func() (program kernels.Program) {
		for plane := range f.Planes() {
			if (ref | dis).Has(plane) {
				area := AreaOf(f, plane)
				x, y := area.Grid()
				program.Add("sample_used_bits", x, y, usedBitsParams{area, kernels.Flag(ref.Has(plane)), kernels.Flag(dis.Has(plane))})
			}
		}
		return program
	}
	return kernels.Pass{
		Key: fmt.Sprint("used bits", f, ref, dis), Ref: ref, Dis: dis,
		ResultSize: kernels.SizeOf[UsedBits](), NewCPU: func() kernels.CPUFunc { return run }, GPU: describe,
	}
}

func usedBits(p frame.Plane, area Area) (bits uint16) {
	var four uint64
	for y := range int(area.Height) {
		row := p.Data[y*p.Stride:][:2*area.Width]
		for ; len(row) >= 32; row = row[32:] {
			four |= word(row) | word(row[8:]) | word(row[16:]) | word(row[24:])
		}
		for _, v := range frame.As[uint16](row) {
			bits |= v
		}
	}
	return bits | uint16(four|four>>16|four>>32|four>>48)
}

func word(data []byte) uint64 { return binary.LittleEndian.Uint64(data) }

// Raise copies a plane of format f to two-byte samples of a greater depth.
// A sample that was out of range stays so.
func Raise(to, from frame.Plane, f frame.Format, plane, depth int) {
	width, height := f.StoredSize(plane)
	kernels.ByDepth(f.BitDepth, raise[uint8], raise[uint16])(to, from, width, height, depth-f.BitDepth)
}

func raise[T frame.Sample](to, from frame.Plane, width, height, bits int) {
	for y := range height {
		out := frame.Row[uint16](to, y, width)
		for x, v := range frame.Row[T](from, y, width) {
			out[x] = uint16(min(uint32(v)<<(bits&15), 65535))
		}
	}
}

type raiseArgs struct {
	From                frame.DevicePlane
	To                  gpu.Ptr
	Width, Height, Bits int32
}

// RaiseLaunch is Raise on a device, into packed rows. Its Params are the kernel's whole argument.
func RaiseLaunch(to gpu.Ptr, from frame.DevicePlane, f frame.Format, plane, depth int) kernels.Launch {
	width, height := f.StoredSize(plane)
	x, y := Area{Width: int32(width), Height: int32(height)}.Grid()
	return kernels.Launch{
		Kernel: kernels.ByDepth(f.BitDepth, "sample_raise_8", "sample_raise_16"), X: x, Y: y,
		Params: kernels.Encode(raiseArgs{from, to, int32(width), int32(height), int32(depth - f.BitDepth)}),
	}
}

// FloatSquare is v*v as float32 arithmetic gives it, which rounds above 12 bits.
func FloatSquare(v int32) uint64 {
	return uint64(int64(float32(float32(v) * float32(v))))
}
