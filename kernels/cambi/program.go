package cambi

import (
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

type maskParams struct {
	Columns, Rows, Out                      uint64
	Width, Height, OutWidth, Step           int32
	Depth, AntiDither, Threshold, Reference int32
}

type modeParams struct {
	Source, Out                      uint64
	SourceInResult, OutInResult      int32
	SourceWidth, Step, Width, Height int32
}

type level struct {
	Texels, List                    uint64
	Width, Height, FirstBlock, TopK int32
}

type poolParams struct {
	Levels                                            [Scales]level
	Reciprocals, Contrasts                            uint64
	Radius, Diffs, TileHeight, Slice, Lowest, Highest int32
}

type topKParams struct {
	Levels [Scales]level
	Digit  int32
}

const digits = 3

// selection is a scale's state in the radix selection. Only its size is used here.
type selection struct {
	Count, Total, Above uint64
	Histograms          [digits][512]uint32
}

// addLaunches builds the pyramid in the result or in scratch, and returns its offset there.
func (p Pyramid) addLaunches(program *kernels.Program, inResult bool) (start uint64) {
	const maskWidth, maskHeight, modeHeight = gpu.BlockSize - 8, 16, 8
	width, height := p.Size(0)
	mask := maskParams{
		Columns: kernels.AddTable(program, nearest(p.Format.Width, p.Width)),
		Rows:    kernels.AddTable(program, nearest(p.Format.Height, p.Height)),
		Out:     program.Scratch.Reserve(2 * width * height),
		Width:   int32(p.Width), Height: int32(p.Height), OutWidth: int32(width), Step: 1 + kernels.Flag(p.Halve),
		Depth: int32(p.Format.BitDepth), AntiDither: kernels.Flag(p.AntiDither),
		Threshold: int32(p.maskThreshold()), Reference: kernels.Flag(p.Reference),
	}
	program.Add(kernels.ByDepth(p.Format.BitDepth, "cambi_mask_8", "cambi_mask_16"),
		kernels.Blocks(p.Width, maskWidth), kernels.Blocks(p.Height, maskHeight), mask)

	if !inResult {
		start = program.Scratch.Reserve(2 * p.offset(Scales))
	}
	mode := modeParams{Source: mask.Out, SourceWidth: int32(width), Step: 1, OutInResult: kernels.Flag(inResult)}
	for scale := range Scales {
		width, height := p.Size(scale)
		mode.Out, mode.Width, mode.Height = start+uint64(2*p.offset(scale)), int32(width), int32(height)
		program.Add("cambi_mode", kernels.Blocks(width, gpu.BlockSize), kernels.Blocks(height, modeHeight), mode)
		mode.Source, mode.SourceInResult, mode.SourceWidth, mode.Step = mode.Out, mode.OutInResult, mode.Width, 2
	}
	return start
}

func (c Config) program() (program kernels.Program) {
	const tileHeight, histogramBins, topKBlocks = 32, 140, 64
	pyramid := c.addLaunches(&program, false)
	lowest, highest := c.visibleRange()
	if lowest > highest {
		return program
	}
	p := poolParams{
		Reciprocals: kernels.AddTable(&program, reciprocals()[:]), Contrasts: kernels.AddTable(&program, c.Contrasts),
		Radius: int32(c.Window / 2), Diffs: int32(len(c.Contrasts)), TileHeight: tileHeight,
		Slice: int32(histogramBins - 2*len(c.Contrasts)), Lowest: lowest, Highest: highest,
	}
	blocks := 0
	for scale := range Scales {
		width, height := c.Size(scale)
		p.Levels[scale] = level{
			Texels: pyramid + uint64(2*c.offset(scale)), List: program.Scratch.Reserve(4 * width * height),
			Width: int32(width), Height: int32(height), FirstBlock: int32(blocks), TopK: int32(c.Count(scale)),
		}
		blocks += kernels.Blocks(width, gpu.BlockSize-c.Window+1) * kernels.Blocks(height, tileHeight)
	}
	program.Zeroed.Reserve(Scales * kernels.SizeOf[selection]())
	program.Add("cambi_c_values", blocks, kernels.Blocks(int(highest-lowest+1), int(p.Slice)), p)
	for digit := range int32(digits) {
		program.Add("cambi_top_k", topKBlocks, Scales, topKParams{p.Levels, digit})
	}
	program.Add("cambi_top_k", 1, Scales, topKParams{p.Levels, digits})
	return program
}
