//go:build unix

package simdtest

import (
	"math/rand/v2"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/adm"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ansnr"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/cambi"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ciede"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/floatmotion"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ictcp"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/moment"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/motion"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/psnr"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/psnrhvs"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/speed"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ssim"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ssimulacra2"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/vif"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/xpsnr"
)

// kernel is a family of kernels.
type kernel struct {
	name     string
	minSide  int
	maxDepth int  // 0 for any
	tall     bool // some settings need a hundred rows
	chroma   string
	// typical returns the pass as the models use it, and random, if there are settings, with any.
	typical func(frame.Format, cpu.Set) kernels.Pass
	random  func(*rand.Rand, frame.Format) func(cpu.Set) kernels.Pass
}

var families = []kernel{
	{
		name: "vif", minSide: vif.MinSide,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			return vif.NewPass(vif.Config{Format: f, GainLimit: 100, CPU: sets})
		},
		random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
			c := vif.Config{Format: f, GainLimit: pick(r, 1, 1.2, 100, 100), SecondLimit: pick(r, 0, 0, 1.0), SkipScale0: r.IntN(8) == 0}
			return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return vif.NewPass(c) }
		},
	},
	{
		name: "adm", minSide: adm.MinSide,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			later := [3]uint32{140e6, 140e6, 70e6}
			return adm.NewPass(adm.Config{Format: f, GainLimit: 100, Weights: [...][3]uint32{{36453, 36453, 49417}, later, later, later}, CPU: sets})
		},
		random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
			c := adm.Config{Format: f, GainLimit: pick(r, 1, 1.2, 2, 100), SecondLimit: pick(r, 0, 0, 1.0), SkipScale0: r.IntN(8) == 0, SkipAIM: r.IntN(8) == 0}
			for band := range 3 {
				c.Weights[0][band] = pick(r, r.Uint32N(1<<16), r.Uint32N(1<<16), 1<<15, 1<<16-1)
				for scale := 1; scale < adm.Scales; scale++ {
					c.Weights[scale][band] = r.Uint32() >> pick(r, 0, 4, 4)
				}
			}
			return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return adm.NewPass(c) }
		},
	},
	{
		name: "motion", minSide: motion.MinSide,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			return motion.NewPass(motion.Config{Format: f, Lag: 1, CPU: sets})
		},
	},
	{
		name: "cambi", minSide: 2,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			return cambi.NewPass(cambi.Config{
				Pyramid: cambi.Pyramid{Format: f, Width: f.Width, Height: f.Height, AntiDither: f.BitDepth < 10, CPU: sets},
				Window:  33, TopK: 0.6, Contrasts: []cambi.Contrast{
					{Highest: 178, Weight: 1}, {Highest: 305, Weight: 2}, {Highest: 432, Weight: 3}, {Highest: 559, Weight: 4},
				},
			})
		},
		random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
			c := cambi.Config{
				Pyramid: cambi.Pyramid{Format: f, Width: f.Width, Height: f.Height, AntiDither: r.IntN(2) == 0, Halve: r.IntN(3) == 0},
				Window:  pick(r, 1, 3, 9, 17, 33, 65), TopK: pick(r, 0.0001, 0.02, 0.6, 1),
			}
			if r.IntN(4) == 0 {
				c.Width, c.Height = f.Width*pick(r, 2, 4)/3, f.Height*3/4
			}
			for i := range pick(r, 1, 4, 4, 32) {
				c.Contrasts = append(c.Contrasts, cambi.Contrast{Lowest: int32(r.IntN(pick(r, 40, 40, 700)) - 20), Highest: int32(400 + r.IntN(624)), Weight: int32(1 + i%9)})
			}
			if r.IntN(4) == 0 {
				return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return cambi.NewPyramidPass(c.Pyramid) }
			}
			return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return cambi.NewPass(c) }
		},
	},
	{
		name: "ssim", minSide: ssim.Window, tall: true,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			return ssim.NewPass(ssim.Config{Format: f, Scale: 4, CPU: sets})
		},
		random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
			c := ssim.Config{Format: f, Scale: 1 + r.IntN(min(f.Width, f.Height, 110)/ssim.Window)}
			return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return ssim.NewPass(c) }
		},
	},
	{
		name: "speed", minSide: 3 * speed.Decimation, chroma: frame.YUV444,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			return speed.NewPass(speed.Config{Format: f, KernelScale: 1, Prescale: 1, CPU: sets})
		},
		random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
			c := speed.Config{Format: f, KernelScale: pick[float32](r, 0.5, 1, 2), Prescale: 1}
			return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return speed.NewPass(c) }
		},
	},
	{
		name: "psnr", minSide: 2, chroma: frame.YUV420,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			return psnr.NewPass(psnr.Config{Format: f, Planes: frame.AllPlanes, CPU: sets})
		},
		random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
			c := psnr.Config{Format: f, Planes: frame.AllPlanes, Rounded: r.IntN(2) == 0}
			return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return psnr.NewPass(c) }
		},
	},
	{
		name: "ms_ssim", minSide: ssim.MinMultiscaleSide,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			return ssim.NewMultiscalePass(ssim.Multiscale{Format: f, CPU: sets})
		},
	},
	{
		name: "thumbnail", minSide: 1, tall: true,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass { return thumbnail.NewPass(f, true, sets) },
	},
	{
		name: "float_motion", minSide: floatmotion.MinSide,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			return floatmotion.NewPass(floatmotion.Config{Format: f}, sets)
		},
	},
	{name: "moment", minSide: 1, typical: moment.NewPass},
	{name: "ansnr", minSide: ansnr.MinSide, typical: ansnr.NewPass},
	{name: "ciede", minSide: 2, chroma: frame.YUV420, typical: ciede.NewPass},
	{name: "psnr_hvs", minSide: psnrhvs.Side, maxDepth: psnrhvs.MaxDepth, chroma: frame.YUV444, typical: psnrhvs.NewPass},
	floatVIFKernel, floatADMKernel,
	xpsnrKernel("xpsnr_activity", xpsnr.NewActivityPass), xpsnrKernel("xpsnr_errors", xpsnr.NewErrorPass),
	ssimulacra2Kernel(frame.YUV420), ssimulacra2Kernel(frame.YUV444), ictcpKernel,
}

func ssimulacra2Kernel(chroma string) kernel {
	newPass := func(f frame.Format, sRGB bool, measured func(ssimulacra2.Map) bool) func(cpu.Set) kernels.Pass {
		toRGB, _ := frame.Color{Matrix: "bt709"}.ToRGB(f.BitDepth)
		picture := ssimulacra2.Picture{Format: f, ToRGB: toRGB, SRGB: sRGB}
		c := ssimulacra2.Config{Pictures: [2]ssimulacra2.Picture{picture, picture}}
		for i := range ssimulacra2.Scales(f) * ssimulacra2.Channels {
			if m := (ssimulacra2.Map{Scale: i / ssimulacra2.Channels, Channel: i % ssimulacra2.Channels}); m.Channel == ssimulacra2.Y || measured(m) {
				c.Maps = append(c.Maps, m)
			}
		}
		return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return ssimulacra2.NewPass(c) }
	}
	return kernel{
		name: "ssimulacra2_" + chroma, minSide: ssimulacra2.MinSide, chroma: chroma,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			return newPass(f, false, func(m ssimulacra2.Map) bool { return m.Scale > m.Channel })(sets)
		},
		random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
			return newPass(f, r.IntN(4) == 0, func(ssimulacra2.Map) bool { return r.IntN(3) == 0 })
		},
	}
}

// ictcpPass has the converted picture for its result.
func ictcpPass(f frame.Format, width, height int, sets cpu.Set) kernels.Pass {
	to := frame.Format{Width: max(width&^1, 2), Height: max(height&^1, 2), BitDepth: ictcp.Depth, Chroma: frame.YUV420}
	return kernels.Pass{Key: to.String(), Ref: frame.AllPlanes, ResultSize: to.Bytes(), NewCPU: func() kernels.CPUFunc {
		c, _ := ictcp.New(f, frame.Conversion{Format: to, From: frame.Color{Matrix: "bt2020", Primaries: "bt2020", Transfer: frame.PQ}})
		converter := c.NewCPU(sets)
		return func(in *kernels.Input, result []byte) { converter.Convert(frame.Packed(to, result), in.Ref) }
	}}
}

var ictcpKernel = kernel{
	name: "ictcp", minSide: 1, chroma: frame.YUV420,
	typical: func(f frame.Format, sets cpu.Set) kernels.Pass { return ictcpPass(f, f.Width, f.Height, sets) },
	random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
		width, height := f.Width*pick(r, 1, 3, 6, 6, 9)/6, f.Height*pick(r, 1, 3, 6, 6, 9)/6
		return func(sets cpu.Set) kernels.Pass { return ictcpPass(f, width, height, sets) }
	},
}

func xpsnrKernel(name string, newPass func(xpsnr.Config) kernels.Pass) kernel {
	return kernel{
		name: name, minSide: 1, chroma: frame.YUV420,
		typical: func(f frame.Format, sets cpu.Set) kernels.Pass {
			return newPass(xpsnr.Config{Format: f, Block: 64, Cell: 1, Order: 1, CPU: sets})
		},
		random: func(r *rand.Rand, f frame.Format) func(cpu.Set) kernels.Pass {
			c := xpsnr.Config{Format: f, Block: 4 * pick(r, 1, 4, 11, 32), Cell: pick(r, 1, 2), Order: pick(r, 1, 2)}
			return func(sets cpu.Set) kernels.Pass { c.CPU = sets; return newPass(c) }
		},
	}
}
