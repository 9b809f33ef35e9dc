package xpsnr

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Both passes add a row of blocks up column by column, which suits vectors
// of any length, and then gather the columns. Assembly takes the whole vectors of a row.

// gather adds the columns of each block into its sum, and clears them.
func gather[T uint32 | uint64](sums []uint64, columns []T, perBlock int) {
	for i := 0; i*perBlock < len(columns); i++ {
		var sum uint64
		for _, value := range columns[i*perBlock : min((i+1)*perBlock, len(columns))] {
			sum += uint64(value)
		}
		sums[i] = sum
	}
	clear(columns)
}

func newErrors[T frame.Sample](c Config) kernels.CPUFunc {
	pairs := cpu.Make[uint64](kernels.Blocks(c.Format.Width, 2)) // of columns
	across, _ := c.Grid()
	loop, lanes := func([]uint64, []byte, []byte) {}, frame.MaxSide+1
	if l := versions.Best(c.CPU); l != nil {
		loop, lanes = kernels.ByDepth(c.Format.BitDepth, l.errors8, l.errors16), l.vectorBytes/4
	}
	return func(in *kernels.Input, result []byte) {
		for plane := range c.Format.Planes() {
			width, height := c.Format.StoredSize(plane)
			blockWidth, blockHeight := c.blockIn(plane)
			done := width - width%lanes
			for y := range height {
				a, b := frame.Row[T](in.Ref[plane], y, width), frame.Row[T](in.Dis[plane], y, width)
				if done > 0 {
					loop(pairs[:done/2], frame.BytesOf(a), frame.BytesOf(b))
				}
				for x := done; x < width; x++ {
					e := int64(a[x]) - int64(b[x])
					pairs[x/2] += uint64(e * e)
				}
				if y%blockHeight == blockHeight-1 || y == height-1 {
					gather(c.Sums(result, plane)[y/blockHeight*across:], pairs[:kernels.Blocks(width, 2)], blockWidth/2)
				}
			}
		}
	}
}

// activity has a sum for each column of cells.
type activity[T frame.Sample] struct {
	Config
	columns [2][]uint32
	zeros   []T

	lanes    int // of the assembly, which may be nil
	highPass func(sums []uint32, rows [][]byte)
	change   func(sums []uint32, rows [][]byte)
	rows     [6][]T
	bytes    [6][]byte
}

func newActivity[T frame.Sample](c Config) kernels.CPUFunc {
	cells := kernels.Blocks(c.Format.Width, c.Cell)
	a := &activity[T]{Config: c, columns: [2][]uint32{cpu.Make[uint32](cells), cpu.Make[uint32](cells)}, zeros: cpu.Make[T](c.Format.Width)}
	if l, depth := versions.Best(c.CPU), c.Format.BitDepth; l != nil {
		a.lanes, a.highPass, a.change = l.vectorBytes/4, kernels.ByDepth(depth, l.highPass8, l.highPass16), kernels.ByDepth(depth, l.change8, l.change16)
		if c.Cell == 2 {
			a.highPass, a.change = kernels.ByDepth(depth, l.coarseHighPass8, l.coarseHighPass16), kernels.ByDepth(depth, l.coarseChange8, l.coarseChange16)
		}
	}
	return a.run
}

func (a *activity[T]) run(in *kernels.Input, result []byte) {
	across, _ := a.Grid()
	for y, height := 0, a.Format.Height; y < height; y += a.Cell {
		if y >= a.Cell && y < height-a.Cell {
			a.addSpatial(in.Ref[0], y)
		}
		a.addTemporal(in, y)
		if next := y + a.Cell; next%a.Block == 0 || next >= height {
			for kind, columns := range a.columns {
				gather(a.Sums(result, kind)[y/a.Block*across:], columns, a.Block/a.Cell)
			}
		}
	}
}

func (a *activity[T]) setRow(i int, p frame.Plane, y int) {
	if a.rows[i] = a.zeros; p.Data != nil {
		a.rows[i] = frame.Row[T](p, min(y, a.Format.Height-1), a.Format.Width)
	}
	a.bytes[i] = frame.BytesOf(a.rows[i])
}

// vectors runs the assembly on as many of the cells as it can take, and returns their number.
func (a *activity[T]) vectors(loop func([]uint32, [][]byte), sums []uint32) int {
	if loop == nil || len(sums) < a.lanes {
		return 0
	}
	done := len(sums) - len(sums)%a.lanes
	loop(sums[:done], a.bytes[:])
	return done
}

func magnitude(v int32) uint32 { return uint32(max(v, -v)) }

func (a *activity[T]) addSpatial(p frame.Plane, y int) {
	for i := range 3 * a.Cell {
		a.setRow(i, p, y-a.Cell+i)
	}
	width, sums, r := a.Format.Width, a.columns[Spatial], &a.rows
	x := a.Cell * (1 + a.vectors(a.highPass, sums[1:max(width/a.Cell-1, 1)]))
	if a.Cell == 1 {
		above, row, below := r[0], r[1], r[2]
		for ; x < width-1; x++ {
			sides := int32(row[x-1]) + int32(row[x+1]) + int32(above[x]) + int32(below[x])
			corners := int32(above[x-1]) + int32(above[x+1]) + int32(below[x-1]) + int32(below[x+1])
			sums[x] += magnitude(12*int32(row[x]) - 2*sides - corners)
		}
		return
	}
	for ; x < width-2; x += 2 {
		// four adds the samples that lie so many columns and rows outside the cell's own.
		four := func(columns, rows int) int32 {
			left, right, top, bottom := x-columns, min(x+1+columns, width-1), r[2-rows], r[3+rows]
			return int32(top[left]) + int32(top[right]) + int32(bottom[left]) + int32(bottom[right])
		}
		sums[x/2] += magnitude(12*four(0, 0) - 3*(four(1, 0)+four(0, 1)) - 2*four(1, 1) - four(2, 0) - four(2, 1) - four(0, 2) - four(1, 2))
	}
}

// addTemporal takes a first difference as a second one whose two earlier pictures are the same.
func (a *activity[T]) addTemporal(in *kernels.Input, y int) {
	for picture, p := range [3]frame.Plane{in.Ref[0], in.Recent[0], in.Recent[a.Order-1]} {
		for i := range a.Cell {
			a.setRow(3*i+picture, p, y+i)
		}
	}
	width, sums, r := a.Format.Width, a.columns[Temporal], &a.rows
	change := func(row, x int) int32 { return int32(r[row][x]) - 2*int32(r[row+1][x]) + int32(r[row+2][x]) }
	x := a.Cell * a.vectors(a.change, sums[:width/a.Cell])
	for ; a.Cell == 1 && x < width; x++ {
		sums[x] += magnitude(change(0, x))
	}
	for ; x < width; x += 2 {
		right := min(x+1, width-1)
		sums[x/2] += magnitude(change(0, x) + change(0, right) + change(3, x) + change(3, right))
	}
}
