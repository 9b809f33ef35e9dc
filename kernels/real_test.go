package kernels_test

import (
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/vulkan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// realShader replaces each record's two operands with the results that realResults lists.
const realShader = `#version 460
#extension GL_GOOGLE_include_directive : require
#include "device.glsl"
layout(set = 0, binding = 0, scalar) uniform Args { u64 records; };
u64 bits(real v) { return v.significand == 0ul ? 0ul : (u64(v.exponent + 1074) << 52) + v.significand; }
void main() {
    U64s r = U64s(records + 64 * gl_GlobalInvocationID.x);
    const u64 x = r.v[0], y = r.v[1];
    const real a = real_of_bits(x), b = real_of_bits(y);
    r.v[0] = bits(times(a, b)), r.v[1] = bits(over(a, b)), r.v[2] = bits(plus(a, b)), r.v[3] = bits(excess_of(a, b));
    r.v[4] = whole(least_of(a, b)), r.v[5] = bits(as_float32(x)), r.v[6] = bits(real_of(uint(x)));
    r.v[7] = floatBitsToUint(divide(-uintBitsToFloat(uint(x >> 32)), uintBitsToFloat(uint(y >> 32))));
}`

func realResults(x, y uint64) [8]uint64 {
	a, b, bits := math.Float64frombits(x), math.Float64frombits(y), math.Float64bits
	quotient := -math.Float32frombits(uint32(x>>32)) / math.Float32frombits(uint32(y>>32))
	return [8]uint64{
		bits(a * b), bits(a / b), bits(a + b), bits(max(a-b, 0)),
		uint64(min(a, b)), bits(float64(float32(x))), bits(float64(uint32(x))), uint64(math.Float32bits(quotient)),
	}
}

// hardOperand often has a run of zeros or ones, which brings results close to a tie.
func hardOperand(r *rand.Rand) uint64 {
	run := (uint64(1)<<r.IntN(53) - 1) << r.IntN(30)
	fraction := [...]uint64{r.Uint64(), r.Uint64() &^ run, r.Uint64() | run, run, ^run}[r.IntN(5)]
	return uint64(1023+r.IntN(2)*(r.IntN(120)-60))<<52 | fraction&(1<<52-1)
}

func TestIntegersRoundAsFloat64Does(t *testing.T) {
	if _, err := exec.LookPath("glslangValidator"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs glslangValidator (Debian's glslang-tools)")
	}
	if !testkit.HasCard("vulkan") {
		testkit.NeedSoftwareVulkan(t)
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	folder := t.TempDir()
	compile := exec.Command("glslangValidator", "--target-env", "vulkan1.2", "-DNO_FLOAT64", "-I.", "-o", filepath.Join(folder, "real.spv"), "--stdin", "-S", "comp")
	compile.Stdin = strings.NewReader(realShader)
	if said, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	driver, err := vulkan.Load("")
	testkit.Must(t, err)
	device, err := driver.Open(0, os.DirFS(folder))
	testkit.Must(t, err)
	defer func() { testkit.Must(t, device.Close()) }()

	const count = 1024 * gpu.BlockSize
	kernel, err := device.Kernel("real")
	testkit.Must(t, err)
	memory, err := device.Alloc(64 * count)
	testkit.Must(t, err)
	pinned, err := device.AllocPinned(64 * count)
	testkit.Must(t, err)
	queue, err := device.NewQueue()
	testkit.Must(t, err)
	records, operands, r := frame.As[[8]uint64](pinned), make([][2]uint64, count), rand.New(rand.NewPCG(0, 0))
	for i := range operands {
		operands[i] = [2]uint64{hardOperand(r), hardOperand(r)}
		copy(records[i][:], operands[i][:])
	}
	queue.Upload(memory, pinned)
	queue.Launch(kernel, [3]int{count / gpu.BlockSize, 1, 1}, kernels.Encode(uint64(memory)))
	queue.Download(pinned, memory)
	testkit.Must(t, queue.Wait())
	for i, o := range operands {
		if want := realResults(o[0], o[1]); records[i] != want {
			t.Fatalf("%x gives\n%x, want\n%x", o, records[i], want)
		}
	}
}
