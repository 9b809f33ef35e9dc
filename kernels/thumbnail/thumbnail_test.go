package thumbnail

import (
	"math/rand/v2"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

func TestCellsHoldTheSumsOfTheirSamples(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		// 575 lines give the tallest cells.
		f := frame.Format{Width: 1 + r.IntN(300), Height: []int{1 + r.IntN(700), 575}[seed/2%2], BitDepth: 8 << (seed % 2), Chroma: frame.Gray}
		data := make([]byte, f.Bytes())
		for i := range data {
			data[i] = byte(255 - r.IntN(1+int(seed%3)*127))
		}
		in := kernels.Input{Ref: frame.Packed(f, data)}
		var got, want sums
		NewPass(f, false, cpu.Usable(cpu.Set(seed/4%2)*cpu.AVX2)).NewCPU()(&in, frame.BytesOf(got[:]))
		for cell := range want {
			row, column := cell/columns, cell%columns
			for y := row * f.Height / rows; y < (row+1)*f.Height/rows; y += step(f) {
				for x := column * f.Width / columns; x < (column+1)*f.Width/columns; x++ {
					for b := range f.SampleSize() {
						want[cell] += uint32(data[(y*f.Width+x)*f.SampleSize()+b]) << (8 * b)
					}
				}
			}
		}
		if got != want {
			t.Errorf("seed %d, %v: got %v, want %v", seed, f, got, want)
		}
	}
}
