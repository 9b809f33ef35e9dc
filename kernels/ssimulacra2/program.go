package ssimulacra2

import (
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

const (
	// A block of picture.kernel takes quadsAcross by quadsDown squares of 2x2.
	quadsAcross, quadsDown = 32, 8
	// band is the rows that a block of rows.kernel takes, and chunk the columns that it takes at a time.
	band, chunk = 48, 16
	// absent stands for a plane that is not kept.
	absent = ^uint64(0)
)

type sideParams struct {
	Mixes                      [3]mix
	Wide, Planes, Middle, SRGB int32
	HalfWide, HalfHigh         int32
}

type pictureParams struct {
	Sides [2]sideParams
	// These are in scratch memory, and have the reference's planes before the distorted picture's.
	RGB, Halved          uint64
	XYB                  [Channels]uint64
	Width, Height, Pitch int32
	HalvedPitch          int32
}

// mapParams is ErrorMap in maps.inc.
type mapParams struct {
	XYB, Blurred                     uint64
	Width, Height, Pitch, FirstStrip int32
	// FirstBlock is the first block of each kernel that works on the map.
	FirstBlock [2]int32
}

type mapsParams struct {
	Maps, Bank uint64 // in the table
	Count, _   int32
}

func (c Config) program() (p kernels.Program) {
	planeBytes := func(scale int) int {
		width, height := c.size(scale)
		return 4 * cpu.RoundUp(width, chunk) * height
	}
	picture := pictureParams{RGB: absent}
	for side, each := range c.Pictures {
		f := each.Format
		halfWide, halfHigh := f.Subsampling(1)
		picture.Sides[side] = sideParams{
			each.mixes(), kernels.Flag(f.BitDepth > 8), int32(f.Planes()), 1 << (f.BitDepth - 1), kernels.Flag(each.SRGB), int32(halfWide), int32(halfHigh),
		}
	}
	// The first scale's maps are measured apart from the others, so that both groups can use the same memory.
	var groups [2][]mapParams
	for scale := range c.levels() {
		width, height := c.size(scale)
		picture.Width, picture.Height, picture.Pitch = int32(width), int32(height), int32(cpu.RoundUp(width, chunk))
		if picture.Halved, picture.HalvedPitch = absent, int32(cpu.RoundUp(halved(width, 1), chunk)); scale+1 < c.levels() {
			picture.Halved = p.Scratch.Reserve(2 * 3 * planeBytes(scale+1))
		}
		picture.XYB = [Channels]uint64{absent, absent, absent}
		for place, m := range c.Maps {
			if group := &groups[min(scale, 1)]; m.Scale == scale {
				picture.XYB[m.Channel] = p.Scratch.Reserve(2 * planeBytes(scale))
				*group = append(*group, mapParams{
					XYB: picture.XYB[m.Channel], Width: picture.Width, Height: picture.Height, Pitch: picture.Pitch, FirstStrip: int32(c.firstStrip(place)),
				})
			}
		}
		p.Add("ssimulacra2_picture", kernels.Blocks(width, 2*quadsAcross), 2*kernels.Blocks(height, 2*quadsDown), picture)
		picture.RGB = picture.Halved
	}
	shared, weights := p.Scratch, kernels.AddTable(&p, bank[:])
	for _, maps := range slices.DeleteFunc(groups[:], func(maps []mapParams) bool { return maps == nil }) {
		scratch, blocks := shared, [2]int32{}
		for i := range maps {
			m := &maps[i]
			m.Blurred, m.FirstBlock = scratch.Reserve(quantities*4*int(m.Pitch)*int(m.Height)), blocks
			blocks[0] += int32(kernels.Blocks(int(m.Height), band))
			blocks[1] += int32(kernels.Blocks(int(m.Width), strip))
		}
		params := mapsParams{Maps: kernels.AddTable(&p, maps), Bank: weights, Count: int32(len(maps))}
		p.Add("ssimulacra2_rows", int(blocks[0]), 1, params)
		p.Add("ssimulacra2_columns", int(blocks[1]), 1, params)
		p.Scratch = max(p.Scratch, scratch)
	}
	return p
}
