// Package sample holds work on samples that belongs to no metric: checking
// their range, and mirroring at the edges.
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

// FloatSquare is v*v as float32 arithmetic gives it, which rounds above 12 bits.
func FloatSquare(v int32) uint64 {
	return uint64(int64(float32(float32(v) * float32(v))))
}
