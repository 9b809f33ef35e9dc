// Package xpsnr holds the pixel work of XPSNR: for each block of a picture, the
// reference's spatial and temporal activity, and each plane's squared error.
package xpsnr

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Config selects the passes.
type Config struct {
	Format frame.Format
	// Block is the side of a block in luma samples, a multiple of 4 up to 1024.
	Block int
	// Cell is the side of the squares of samples that activity takes as one: 1 or 2.
	// A cell that passes the picture's edge repeats the last row or column.
	Cell int
	// Order is that of the temporal difference: 1 or 2. Pictures before the first are zeros.
	Order int
	CPU   cpu.Set
}

// Grid returns the number of blocks across and down.
func (c Config) Grid() (columns, rows int) {
	return kernels.Blocks(c.Format.Width, c.Block), kernels.Blocks(c.Format.Height, c.Block)
}

func (c Config) blocks() int {
	columns, rows := c.Grid()
	return columns * rows
}

// blockIn is the size of a block in a plane.
func (c Config) blockIn(plane int) (width, height int) {
	return frame.Format{Width: c.Block, Height: c.Block, Chroma: c.Format.Chroma}.StoredSize(plane)
}

// The sums of the activity pass.
const (
	// Spatial is the magnitude of a high pass, over the cells that do not touch the picture's edge.
	Spatial = iota
	// Temporal is the magnitude of the difference between pictures, over all cells.
	Temporal
)

// Sums returns one kind of sum of a pass's result, for each block, row by row.
// The kinds are Spatial and Temporal for activity, and the planes for errors.
func (c Config) Sums(result []byte, kind int) []uint64 {
	return frame.As[uint64](result)[kind*c.blocks():][:c.blocks()]
}

// NewActivityPass returns the pass that reads the reference alone.
func NewActivityPass(c Config) kernels.Pass {
	return kernels.Pass{
		Key: fmt.Sprint("xpsnr activity", c), Ref: frame.Luma, Lag: c.Order, FromStart: true, EveryFrame: true, ResultSize: 2 * 8 * c.blocks(),
		NewCPU: func() kernels.CPUFunc {
			return kernels.ByDepth(c.Format.BitDepth, newActivity[uint8], newActivity[uint16])(c)
		},
		GPU: func() kernels.Program { return c.program(false, 2) },
	}
}

// NewErrorPass returns the pass that sums squared errors. It reads odd sizes of chroma rounded up, as FFmpeg does.
func NewErrorPass(c Config) kernels.Pass {
	return kernels.Pass{
		Key: fmt.Sprint("xpsnr errors", c), Ref: frame.AllPlanes, Dis: frame.AllPlanes, EveryFrame: true, ResultSize: c.Format.Planes() * 8 * c.blocks(),
		NewCPU: func() kernels.CPUFunc {
			return kernels.ByDepth(c.Format.BitDepth, newErrors[uint8], newErrors[uint16])(c)
		},
		GPU: func() kernels.Program { return c.program(true, c.Format.Planes()) },
	}
}

type params struct {
	Width, Height, Wide, Block, Columns, Blocks int32
	ChromaShiftX, ChromaShiftY                  int32
	Cell, Order, Errors                         int32
}

func (c Config) program(errors bool, kinds int) (program kernels.Program) {
	columns, _ := c.Grid()
	chromaWidth, chromaHeight := c.blockIn(1)
	program.Add("xpsnr_sums", c.blocks(), kinds, params{
		int32(c.Format.Width), int32(c.Format.Height), kernels.Flag(c.Format.BitDepth > 8), int32(c.Block), int32(columns), int32(c.blocks()),
		kernels.Flag(chromaWidth < c.Block), kernels.Flag(chromaHeight < c.Block), int32(c.Cell), int32(c.Order), kernels.Flag(errors),
	})
	return program
}
