//go:build unix

package simdtest

import (
	"math/rand/v2"

	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/adm"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/motion"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/vif"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// kernel is a family of kernels.
type kernel struct {
	name    string
	minSide int
	chroma  frame.Chroma
	// typical returns the pass as the models use it, and random, if there are settings, with any.
	typical func(frame.Format, cpu.Set) pass.Pass
	random  func(*rand.Rand, frame.Format) func(cpu.Set) pass.Pass
}

var kernels = []kernel{
	{
		name: "vif", minSide: vif.MinSide,
		typical: func(f frame.Format, sets cpu.Set) pass.Pass {
			return vif.NewPass(vif.Config{Format: f, GainLimit: 100, CPU: sets})
		},
		random: func(r *rand.Rand, f frame.Format) func(cpu.Set) pass.Pass {
			c := vif.Config{Format: f, GainLimit: pick(r, 1, 1.2, 100, 100), SkipScale0: r.IntN(8) == 0}
			return func(sets cpu.Set) pass.Pass { c.CPU = sets; return vif.NewPass(c) }
		},
	},
	{
		name: "adm", minSide: adm.MinSide,
		typical: func(f frame.Format, sets cpu.Set) pass.Pass {
			later := [3]uint32{140e6, 140e6, 70e6}
			return adm.NewPass(adm.Config{Format: f, GainLimit: 100, Weights: [...][3]uint32{{36453, 36453, 49417}, later, later, later}, CPU: sets})
		},
		random: func(r *rand.Rand, f frame.Format) func(cpu.Set) pass.Pass {
			c := adm.Config{Format: f, GainLimit: pick(r, 1, 1.2, 2, 100), SkipScale0: r.IntN(8) == 0, SkipAIM: r.IntN(8) == 0}
			for band := range 3 {
				c.Weights[0][band] = pick(r, r.Uint32N(1<<16), r.Uint32N(1<<16), 1<<15, 1<<16-1)
				for scale := 1; scale < adm.Scales; scale++ {
					c.Weights[scale][band] = r.Uint32() >> pick(r, 0, 4, 4)
				}
			}
			return func(sets cpu.Set) pass.Pass { c.CPU = sets; return adm.NewPass(c) }
		},
	},
	{
		name: "motion", minSide: motion.MinSide,
		typical: func(f frame.Format, sets cpu.Set) pass.Pass {
			return motion.NewPass(motion.Config{Format: f, Lag: 1, CPU: sets})
		},
	},
}
