//go:build unix

package simdtest

import (
	"math/rand/v2"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/floatadm"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/floatvif"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/resample"
)

func floatVIF(f frame.Format, sets cpu.Set) floatvif.Config {
	return floatvif.Config{Format: f, CPU: sets, GainLimit: 100, NoiseVariance: 2, KernelScale: 1, Prescale: 1, Scaler: resample.Bilinear}
}

func floatADM(f frame.Format, sets cpu.Set) floatadm.Config {
	weights := [3]float32{0.03, 0.03, 0.01}
	return floatadm.Config{Format: f, CPU: sets, GainLimit: 100, Norm: 3, Weights: [...][3]float32{weights, weights, weights, weights}}
}

var floatVIFKernel = kernel{
	name: "float_vif", minSide: floatVIF(frame.Format{}, 0).MinSide(),
	typical: func(f frame.Format, sets cpu.Set) kernels.Pass { return floatvif.NewPass(floatVIF(f, sets)) },
	random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
		c := floatVIF(f, 0)
		c.KernelScale, c.Prescale, c.SkipScale0 = pick[float32](r, 0.5, 1, 1, 3), pick(r, 0.6, 1, 1, 1.3), r.IntN(8) == 0
		if min(f.Width, f.Height) < c.MinSide() {
			c = floatVIF(f, 0)
		}
		return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return floatvif.NewPass(c) }
	},
}

var floatADMKernel = kernel{
	name: "float_adm", minSide: floatadm.MinSide,
	typical: func(f frame.Format, sets cpu.Set) kernels.Pass { return floatadm.NewPass(floatADM(f, sets)) },
	random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
		c := floatADM(f, 0)
		c.SkipScale0 = r.IntN(8) == 0
		return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return floatadm.NewPass(c) }
	},
}
