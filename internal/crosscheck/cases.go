package crosscheck

import (
	"math/rand/v2"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/adm"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ansnr"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/cambi"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ciede"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/floatadm"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/floatmotion"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/floatvif"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ictcp"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/moment"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/motion"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/psnr"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/psnrhvs"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/resample"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/speed"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ssim"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ssimulacra2"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/vif"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/xpsnr"
)

// Case is a few pairs of pictures and every pass, with some choice of its options.
type Case struct {
	format frame.Format
	passes []kernels.Pass
	pairs  [][2]*frame.Frame
}

// NewCase makes a case that is scored in the format f, and whose distorted pictures are stored in another.
// kind, from 0 to 3, chooses natural pictures, noise, the two extremes, or steps that band.
func NewCase(r *rand.Rand, f, stored frame.Format, kind int) Case {
	c := Case{format: f, passes: append(randomPasses(r, f), randomICtCp(r, f))}
	for i := range kernels.MaxLag + 1 {
		c.pairs = append(c.pairs, [2]*frame.Frame{picture(r, kind, f, i, false), picture(r, kind, stored, i, true)})
	}
	return c
}

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

func picture(r *rand.Rand, kind int, f frame.Format, index int, distorted bool) *frame.Frame {
	data := synth.Picture(f, index, distorted)
	top := 1<<f.BitDepth - 1
	for i := 0; i < len(data)/f.SampleSize() && kind > 0; i++ {
		x, y := i%f.Width, i/f.Width
		value := [...]int{1: r.IntN(top + 1), 2: r.IntN(2) * top, 3: (x/9 + y/7 + index + r.IntN(40)/39) << max(f.BitDepth-10, 0) & top}[kind]
		if f.BitDepth == 8 {
			data[i] = uint8(value)
		} else {
			frame.As[uint16](data)[i] = uint16(value)
		}
	}
	return &frame.Frame{Format: f, Planes: frame.Packed(f, data)}
}

func randomCAMBI(r *rand.Rand, f frame.Format) cambi.Config {
	c := cambi.Config{
		Pyramid: cambi.Pyramid{
			Format: f, Reference: r.IntN(2) == 0, Width: f.Width, Height: f.Height, AntiDither: r.IntN(2) == 0, Halve: r.IntN(3) == 0,
		},
		Window: pick(r, 1, 3, 9, 17, 33, 65), TopK: pick(r, 0.0001, 0.02, 0.6, 1),
	}
	if r.IntN(3) == 0 {
		c.Width, c.Height = f.Width*2/3, f.Height*3/4
	}
	for i := range pick(r, 1, 4, 4, 32) {
		c.Contrasts = append(c.Contrasts, cambi.Contrast{Lowest: int32(r.IntN(40) - 20), Highest: int32(200 + r.IntN(824)), Weight: int32(1 + i%9)})
	}
	return c
}

func randomPasses(r *rand.Rand, f frame.Format) []kernels.Pass {
	a := adm.Config{Format: f, GainLimit: pick(r, 1, 1.2, 100), SkipScale0: r.IntN(5) == 0, SkipAIM: r.IntN(5) == 0}
	for scale := range a.Weights {
		for band := range 3 {
			a.Weights[scale][band] = r.Uint32() >> pick(r, 0, 4, 4)
			if scale == 0 {
				a.Weights[scale][band] &= 0xffff
			}
		}
	}
	c, twice := randomCAMBI(r, f), a
	twice.SecondLimit = pick(r, 1, 1.1)
	passes := []kernels.Pass{
		ssim.NewPass(ssim.Config{Format: f, Scale: 1 + r.IntN(min(f.Width, f.Height, 110)/ssim.Window)}),
		vif.NewPass(vif.Config{Format: f, GainLimit: pick(r, 1, 1.2, 100), SecondLimit: pick(r, 0, 1, 1.1), SkipScale0: r.IntN(5) == 0}),
		adm.NewPass(a), adm.NewPass(twice), cambi.NewPass(c), cambi.NewPyramidPass(c.Pyramid), moment.NewPass(f, 0), thumbnail.NewPass(f, true, 0),
		motion.NewPass(motion.Config{Format: f, Lag: 1}), motion.NewPass(motion.Config{Format: f, Lag: 2}),
		psnr.NewPass(psnr.Config{Format: f, Planes: frame.AllPlanes, Rounded: r.IntN(2) == 0}),
	}
	s := speed.Config{
		Format: f, KernelScale: pick[float32](r, 0.5, 1, 2), Prescale: pick(r, 1, 1, 0.6, 2.5),
		Scaler: pick(r, resample.Nearest, resample.Bilinear, resample.Bicubic, resample.Lanczos4),
	}
	if width, height := s.Size(); f.Chroma != frame.Gray && min(width, height) >= s.MinSide() {
		passes = append(passes, speed.NewPass(s))
	}
	s.Luma = true
	if width, height := s.Size(); min(width, height) >= s.MinSide() {
		passes = append(passes, speed.NewTemporalPass(s, r.IntN(2) == 0))
	}
	passes = append(passes, randomFloatPasses(r, f)...)
	passes = append(passes, ansnr.NewPass(f, 0), floatmotion.NewPass(floatmotion.Config{Format: f, Taps: pick(r, 1, 3, 5, 5)}, 0))
	if min(f.Width, f.Height) >= ssim.MinMultiscaleSide {
		passes = append(passes, ssim.NewMultiscalePass(ssim.Multiscale{Format: f}))
	}
	if f.Chroma != frame.Gray {
		if passes = append(passes, ciede.NewPass(f, 0)); f.BitDepth <= psnrhvs.MaxDepth {
			passes = append(passes, psnrhvs.NewPass(f, 0))
		}
	}
	x := xpsnr.Config{Format: f, Block: 4 * pick(r, 1, 4, 11, 16), Cell: pick(r, 1, 2), Order: pick(r, 1, 2)}
	passes = append(passes, xpsnr.NewActivityPass(x), xpsnr.NewErrorPass(x), randomSSIMULACRA2(r, f))
	if f.BitDepth > 8 {
		passes = append(passes, sample.NewUsedBitsPass(f, frame.AllPlanes, frame.Luma))
	}
	return passes
}

func randomSSIMULACRA2(r *rand.Rand, f frame.Format) kernels.Pass {
	var c ssimulacra2.Config
	for side := range c.Pictures {
		toRGB, _ := frame.Color{Range: pick(r, "tv", "pc"), Matrix: "bt709"}.ToRGB(f.BitDepth)
		c.Pictures[side] = ssimulacra2.Picture{Format: f, ToRGB: toRGB, SRGB: r.IntN(4) == 0}
	}
	for scale := range ssimulacra2.Scales(f) {
		c.Maps = append(c.Maps, ssimulacra2.Map{Scale: scale, Channel: r.IntN(ssimulacra2.Channels)})
	}
	return ssimulacra2.NewPass(c)
}

// randomICtCp returns a pass whose result depends on every sample of two converted pictures.
func randomICtCp(r *rand.Rand, f frame.Format) kernels.Pass {
	scale := pick(r, 4, 9, 12, 12, 17)
	to := frame.Format{Width: f.Width * scale / 24 * 2, Height: f.Height * scale / 24 * 2, BitDepth: ictcp.Depth, Chroma: frame.YUV420}
	p := psnr.NewPass(psnr.Config{Format: to, Planes: frame.AllPlanes})
	p.Key = "ictcp " + p.Key
	for side := range p.Derived {
		from := frame.Color{Matrix: "bt2020", Primaries: pick(r, "bt2020", "smpte432"), Transfer: pick(r, frame.PQ, frame.HLG)}
		p.Derived[side] = frame.Conversion{Format: to, From: from, To: ictcp.Color}
	}
	return p
}

func randomFloatPasses(r *rand.Rand, f frame.Format) []kernels.Pass {
	a := floatadm.Config{Format: f, GainLimit: pick[float32](r, 1, 1.2, 100), Norm: 3, SkipScale0: r.IntN(5) == 0, NoMasking: r.IntN(5) == 0}
	for i := range 3 * floatadm.Scales {
		a.Weights[i/3][i%3] = 0.005 + r.Float32()/20
	}
	v := floatvif.Config{
		Format: f, GainLimit: a.GainLimit, NoiseVariance: pick(r, 2, 2, 0.3), SkipScale0: r.IntN(5) == 0,
		KernelScale: pick[float32](r, 1, 1, 0.5, 3.7), Prescale: pick(r, 1, 1, 0.6, 1.2),
		Scaler: pick(r, resample.Nearest, resample.Bilinear, resample.Bicubic),
	}
	if min(f.Width, f.Height) < v.MinSide() {
		v.KernelScale = 0.5
	}
	return []kernels.Pass{floatadm.NewPass(a), floatvif.NewPass(v)}
}
