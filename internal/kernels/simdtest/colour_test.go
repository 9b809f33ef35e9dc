//go:build unix

package simdtest

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/ciede"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/psnrhvs"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/ssim"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

func init() {
	kernels = append(kernels, kernel{name: "ms_ssim", minSide: ssim.MinMultiscaleSide, typical: func(f frame.Format, sets cpu.Set) pass.Pass {
		return ssim.NewMultiscalePass(ssim.Multiscale{Format: f, CPU: sets})
	}},
		kernel{name: "ciede", minSide: 2, chroma: frame.YUV420, typical: ciede.NewPass},
		kernel{name: "psnr_hvs", minSide: psnrhvs.Side, chroma: frame.YUV444, typical: func(f frame.Format, s cpu.Set) pass.Pass {
			if f.Depth > 12 {
				f.Depth = 8
			}
			return psnrhvs.NewPass(f, s)
		}})
}
