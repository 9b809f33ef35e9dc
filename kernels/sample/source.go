package sample

import "github.com/vmaf-pipe/vmaf-pipe/kernels"

// Source is a level of a float metric's pyramid, as source.inc reads it.
type Source struct {
	// Planes is where the reference's float32 plane is in scratch memory, and the distorted picture's after it.
	Planes uint64
	// Columns and Rows are where the table has ScalerTaps of resample.Tap for each.
	Columns, Rows uint64
	Centred
	FromFrames, ScalerTaps, Normalized, _ int32
}

// NewLevel reserves a level in scratch memory.
func NewLevel(program *kernels.Program, width, height int) Source {
	return Source{Planes: program.Scratch.Reserve(2 * 4 * width * height), Centred: Centred{Width: int32(width), Height: int32(height)}}
}

type addRowsParams struct {
	From              uint64
	Rows, Sums, To, _ int32
}

// AddRows launches the sums, in order, of some float32 values of each row that are in
// scratch memory. They go to the result, as its float32 values from the place to on.
func AddRows(program *kernels.Program, from uint64, rows, sums, to int) {
	program.Add("sample_add_rows", 1, 1, addRowsParams{From: from, Rows: int32(rows), Sums: int32(sums), To: int32(to)})
}
