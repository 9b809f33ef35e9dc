package ssim

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// Scales is the number of sizes at which MS-SSIM measures, each half the last.
const Scales = 5

// MinMultiscaleSide is the least side of its pictures.
const MinMultiscaleSide = Window << (Scales - 1)

const (
	lowReach = 4
	lowSide  = 2*lowReach + 1
)

// lowPass is the 9/7 wavelet's, in two dimensions and to libvmaf's six decimals, which no longer separate.
var lowPass = func() (taps [lowSide * lowSide]float32) {
	corner := [...][]float32{
		{0.000714},
		{-0.000450, 0.000283},
		{-0.002090, 0.001316, 0.006115},
		{0.007132, -0.004490, -0.020867, 0.071207},
		{0.016114, -0.010146, -0.047149, 0.160885, 0.363505},
	}
	for i := range taps {
		u, v := min(i%lowSide, lowSide-1-i%lowSide), min(i/lowSide, lowSide-1-i/lowSide)
		taps[i] = corner[max(u, v)][min(u, v)]
	}
	return taps
}()

// Multiscale selects MS-SSIM's pass, whose result is that of SSIM at each scale in turn.
type Multiscale struct {
	Format frame.Format
	CPU    cpu.Set
}

// at describes a scale as if it were the whole picture.
func (m Multiscale) at(scale int) Config {
	f := m.Format
	f.Width, f.Height = kernels.Blocks(f.Width, 1<<scale), kernels.Blocks(f.Height, 1<<scale)
	return Config{Format: f, Scale: 1, CPU: m.CPU}
}

// start is where a scale's result begins.
func (m Multiscale) start(scale int) (offset int) {
	for s := range scale {
		offset += m.at(s).resultSize()
	}
	return offset
}

// Means returns the means of a scale.
func (m Multiscale) Means(result []byte, scale int) Sums {
	return m.at(scale).Means(result[m.start(scale):m.start(scale+1)])
}

// NewMultiscalePass returns the pass.
func NewMultiscalePass(m Multiscale) kernels.Pass {
	return kernels.Pass{
		Key: fmt.Sprint("ssim multiscale", m), Ref: frame.Luma, Dis: frame.Luma,
		ResultSize: m.start(Scales), Unordered: true, NewCPU: m.newCPU, GPU: m.program,
		Memory: m.Format.Width * m.Format.Height,
	}
}

type halveParams struct {
	From, To uint64
	sample.Centred
	FromFrames int32
	Taps       [lowSide * lowSide]float32
}

func (m Multiscale) program() (program kernels.Program) {
	var scratch uint64
	for scale := range Scales {
		c := m.at(scale)
		p, width, height := c.params(), c.Format.Width, c.Format.Height
		if p.Result = uint64(m.start(scale)); scale > 0 {
			p.Scratch, p.FromFrames = program.Scratch.Reserve(2*4*width*height), 0
			program.Add("ssim_halve", kernels.Blocks(width, gpu.BlockSize), 2*height,
				halveParams{scratch, p.Scratch, sample.CentredOf(m.at(scale-1).Format, 0), kernels.Flag(scale == 1), lowPass})
			scratch = p.Scratch
		}
		c.addMeasure(&program, p)
	}
	return program
}

func (m Multiscale) newCPU() kernels.CPUFunc {
	var levels [Scales]*level
	var next *level
	for scale := Scales - 1; scale >= 0; scale-- {
		next = newLevel(m.at(scale), next)
		levels[scale] = next
	}
	return func(in *kernels.Input, result []byte) {
		for y := range m.Format.Height {
			levels[0].read(in, y)
			levels[0].push(y)
		}
		for scale, l := range levels {
			*kernels.Result[Sums](result[m.start(scale):]) = l.total()
		}
	}
}

// level measures one scale, and makes the rows of the next as soon as it can.
type level struct {
	meter
	height   int
	next     *level
	convolve func(out, in []float32, offsets []int, taps []float32)
	// rings hold each picture's last rows, with margins: first the even columns, then the odd ones.
	rings   [2][]float32
	half    int // the length of either
	offsets [lowSide * lowSide]int
}

func newLevel(c Config, next *level) *level {
	l := &level{meter: c.newMeter(), height: c.Format.Height, next: next, convolve: convolve}
	if simd := versions.Best(c.CPU); simd != nil {
		l.convolve = simd.convolve
	}
	l.half = cpu.RoundUp(kernels.Blocks(c.Format.Width, 2)+lowReach, cpu.VectorBytes) + lowReach
	for i := range l.rings {
		l.rings[i] = cpu.Make[float32](lowSide * 2 * l.half)
	}
	return l
}

func (l *level) push(y int) {
	for i := 0; i < len(l.rings) && l.next != nil; i++ {
		split(l.rings[i][y%lowSide*2*l.half:][:2*l.half], l.line(i))
	}
	l.add(y)
	if l.next == nil {
		return
	}
	// The rows whose filter ends on this one.
	from, to := (y-lowReach+1)>>1, (y-lowReach)>>1
	if y == l.height-1 {
		to = l.next.height - 1
	}
	for row := max(from, 0); row <= to; row++ {
		for i := range l.offsets {
			u, v := i%lowSide, symmetric(2*row-lowReach+i/lowSide, l.height)
			l.offsets[i] = (v%lowSide*2+u%2)*l.half + u/2
		}
		for i, ring := range l.rings {
			l.convolve(l.next.line(i), ring, l.offsets[:], lowPass[:])
		}
		l.next.push(row)
	}
}

func split(to, row []float32) {
	even, odd, pairs := to[:len(to)/2], to[len(to)/2:], len(row)/2
	for i := range pairs {
		even[lowReach/2+i], odd[lowReach/2+i] = row[2*i], row[2*i+1]
	}
	for _, i := range [...]int{-2, -1, pairs, pairs + 1, pairs + 2} {
		even[lowReach/2+i], odd[lowReach/2+i] = row[symmetric(2*i, len(row))], row[symmetric(2*i+1, len(row))]
	}
}

// convolve filters with libvmaf's arithmetic, taking tap k from offsets[k] elements on.
func convolve(out, in []float32, offsets []int, taps []float32) {
	for x := range out {
		var sum float64
		for k, tap := range taps {
			sum += float64(float32(in[offsets[k]+x] * tap))
		}
		out[x] = float32(sum)
	}
}
