//go:build unix

package simdtest

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

var (
	rounds = flag.Int("rounds", 192, "cases for each kernel; 192 give each width modulo 64 three depths")
	height = flag.Int("height", 1080, "of the timed frames; short ones give steadier best times on a busy machine")
)

type level struct {
	name string
	sets cpu.Set
}

// levels are those that this CPU has, plain Go first.
func levels() []level {
	all := []level{{"Go", 0}, {"AVX2", cpu.AVX2}, {"AVX512", cpu.AVX2 | cpu.AVX512}, {"VNNI", cpu.AVX2 | cpu.AVX512 | cpu.VNNI}, {"NEON", cpu.NEON}}
	return slices.DeleteFunc(all, func(l level) bool { return l.sets&^cpu.Usable(0) != 0 })
}

var sourceLine = regexp.MustCompile(`\w+/\w+\.(go|s):\d+`)

// outcome runs a pass on one input after another, as a worker does, and returns the last result or the fault.
func outcome(p kernels.Pass, inputs ...*kernels.Input) (words []uint64, fault any) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault = recover(); fault != nil {
			fault = fmt.Sprintf("%v at %s", fault, sourceLine.FindAll(debug.Stack(), 6))
		}
	}()
	run := p.NewCPU()
	words = cpu.Make[uint64](kernels.Blocks(p.ResultSize, 8))
	for _, in := range inputs {
		clear(words)
		run(in, frame.BytesOf(words)[:p.ResultSize])
	}
	return words, nil
}

func (k *kernel) check(t *testing.T, seed int) {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	f := frame.Format{
		Width:    k.minSide + seed%64 + 64*pick(r, 0, 0, 1, 2, 4, 5, 10),
		Height:   k.minSide + r.IntN(pick(r, 4, 24, 50)),
		BitDepth: []int{8, pick(r, 9, 10, 10, 12), pick(r, 13, 14, 15, 16, 16, 16)}[seed%3],
		Chroma:   cmp.Or(k.chroma, frame.Gray),
	}
	if k.maxDepth > 0 {
		f.BitDepth = min(f.BitDepth, k.maxDepth)
	}
	if k.tall {
		f.Height += pick(r, 0, 40, 80)
	}
	g := &guards{t: t, atEnd: r.IntN(3) > 0}
	defer g.free()
	defer func(usual func(int) []byte) { cpu.Allocate = usual }(cpu.Allocate)
	cpu.Allocate = g.allocate

	newPass := func(sets cpu.Set) kernels.Pass { return k.typical(f, sets) }
	if k.random != nil {
		newPass = k.random(r, f)
	}
	content, top := pick(r, contents...), 1<<f.BitDepth-1
	plain := newPass(0)
	in := newInput(r, &plain, f, content.new(r, top), g.allocate)
	// What comes before must leave no trace. Its samples are out of range, which is an error but must do no harm.
	before := newInput(r, &plain, f, func(_, _, _ int) int { return int(r.Uint32()) }, g.allocate)
	want, fault := outcome(plain, in)
	if fault != nil {
		t.Fatalf("%s, Go, %v, %s, seed %d: %v", k.name, f, content.name, seed, fault)
	}
	for _, l := range levels()[1:] {
		name := fmt.Sprintf("%s, %s, %v, %s, seed %d", k.name, l.name, f, content.name, seed)
		got, fault := outcome(newPass(l.sets), before, in)
		if fault != nil {
			t.Errorf("%s: %v", name, fault)
			continue
		}
		var differing []int
		for i := range want {
			if got[i] != want[i] {
				differing = append(differing, i)
			}
		}
		if differing != nil {
			i := differing[0]
			t.Errorf("%s: 8-byte word %d is %#x, want %#x; %d differ, the first %v (%s)",
				name, i, got[i], want[i], len(differing), differing[:min(len(differing), 12)], plain.Key)
		}
	}
}

func TestEveryLevelGivesTheBytesOfGo(t *testing.T) {
	if len(levels()) == 1 {
		t.Skip("this CPU has no instruction set with kernels")
	}
	for _, k := range families {
		t.Run(k.name, func(t *testing.T) {
			cases := *rounds * 64 / max(k.minSide, 64) // fewer where they must be large
			for seed, failures := 0, 0; seed < cases && failures < 6; seed++ {
				if !t.Run(fmt.Sprint(seed), func(t *testing.T) { k.check(t, seed) }) {
					failures++
				}
			}
		})
	}
}

func TestPassesDoNotAllocate(t *testing.T) {
	f := frame.Format{Width: 256, Height: 192, BitDepth: 10, Chroma: frame.YUV444}
	for _, k := range families {
		for _, l := range levels() {
			p := k.typical(f, l.sets)
			in, run := newInput(rand.New(rand.NewPCG(0, 0)), &p, f, nil, cpu.Allocate), p.NewCPU()
			result := cpu.Make[byte](p.ResultSize)
			if n := testing.AllocsPerRun(1, func() { run(in, result) }); n > 0 {
				t.Errorf("%s, %s: %g allocations for a frame", k.name, l.name, n)
			}
		}
	}
}

// BenchmarkPass times one frame that is 1920 wide.
func BenchmarkPass(b *testing.B) {
	inputs := map[int]*kernels.Input{}
	for _, k := range families {
		for _, depth := range []int{8, 10} {
			f := frame.Format{Width: 1920, Height: *height, BitDepth: depth, Chroma: frame.YUV420}
			for _, l := range levels() {
				b.Run(fmt.Sprintf("%s/%d-bit/%s", k.name, depth, l.name), func(b *testing.B) {
					if inputs[depth] == nil {
						all := kernels.Pass{Ref: frame.AllPlanes, Dis: frame.AllPlanes, Lag: 1}
						inputs[depth] = newInput(rand.New(rand.NewPCG(0, 0)), &all, f, nil, cpu.Allocate)
					}
					p := k.typical(f, l.sets)
					run, result := p.NewCPU(), cpu.Make[byte](p.ResultSize)
					best := time.Hour
					for b.Loop() {
						start := time.Now()
						run(inputs[depth], result)
						best = min(best, time.Since(start))
					}
					b.ReportMetric(best.Seconds()*1000, "best-ms")
				})
			}
		}
	}
}
