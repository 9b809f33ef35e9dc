package floatadm

import (
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

type approximateParams struct {
	Source sample.Source
	To     uint64
}

type measureParams struct {
	Source                   sample.Source
	To                       uint64
	Left, Right, Top, Bottom int32
	Weights                  [3]float32
	GainLimit, Share         float32
	_                        int32
}

func (c Config) program() (program kernels.Program) {
	const rowsPerBlock = 6
	source, sums := sample.Source{Centred: sample.CentredOf(c.Format, 0), FromFrames: 1}, kernels.SizeOf[Sums]()/4
	rowSums := program.Scratch.Reserve(spanOf(c.Format.Height, 0).size * kernels.SizeOf[Sums]())
	for scale := range Scales {
		x, y := spanOf(c.Format.Width, scale), spanOf(c.Format.Height, scale)
		if scale > 0 || !c.SkipScale0 {
			program.Add("float_adm_rows", 1, kernels.Blocks(y.to-y.from, rowsPerBlock), measureParams{
				Source: source, To: rowSums, Left: int32(x.from), Right: int32(x.to), Top: int32(y.from), Bottom: int32(y.to),
				Weights: c.Weights[scale], GainLimit: c.GainLimit, Share: c.maskingShare(),
			})
			sample.AddRows(&program, rowSums, y.to-y.from, sums, sums*scale)
		}
		if scale+1 < Scales {
			next := sample.NewLevel(&program, x.size, y.size)
			program.Add("float_adm_approximate", kernels.Blocks(x.size, gpu.BlockSize), 2*y.size, approximateParams{source, next.Planes})
			source = next
		}
	}
	return program
}
