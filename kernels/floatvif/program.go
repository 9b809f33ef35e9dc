package floatvif

import (
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/resample"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

type measureParams struct {
	Source                 sample.Source
	Window, To             uint64
	Noise                  float64
	GainLimit, FlatPenalty float32
	Taps, _                int32
}

type halveParams struct {
	Source        sample.Source
	Window, To    uint64
	Taps, Outputs int32
}

func (c Config) program() (program kernels.Program) {
	const rowsPerBlock = 4
	width, height := resample.Size(c.Format.Width, c.Prescale), resample.Size(c.Format.Height, c.Prescale)
	source := sample.Source{Centred: sample.CentredOf(c.Format, 0), FromFrames: 1}
	if width != c.Format.Width || height != c.Format.Height {
		columns, rows := c.Scaler.Taps(c.Format.Width, width), c.Scaler.Taps(c.Format.Height, height)
		source.Columns, source.Rows = kernels.AddTable(&program, columns), kernels.AddTable(&program, rows)
		source.Width, source.Height = int32(width), int32(height)
		source.ScalerTaps, source.Normalized = int32(len(columns)/width), kernels.Flag(c.Scaler == resample.Lanczos4)
	}
	rowSums, zeros := program.Scratch.Reserve(height*kernels.SizeOf[Sums]()), make([]float32, rowsPerBlock-1)
	for scale := range Scales {
		window := c.window(scale)
		if scale > 0 {
			width, height = width/2, height/2
			next, outputs := sample.NewLevel(&program, width, height), (gpu.BlockSize-len(window))/2
			program.Add("float_vif_halve", kernels.Blocks(width, outputs), 2*height,
				halveParams{source, kernels.AddTable(&program, window), next.Planes, int32(len(window)), int32(outputs)})
			source = next
		}
		if scale > 0 || !c.SkipScale0 {
			program.Add("float_vif_rows", 1, kernels.Blocks(height, rowsPerBlock), measureParams{
				Source: source, Window: kernels.AddTable(&program, slices.Concat(zeros, window, zeros)), To: rowSums,
				Noise: c.NoiseVariance, GainLimit: c.GainLimit, FlatPenalty: c.flatPenalty(), Taps: int32(len(window)),
			})
			sample.AddRows(&program, rowSums, height, 2, 2*scale)
		}
	}
	return program
}
