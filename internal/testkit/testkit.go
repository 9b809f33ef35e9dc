// Package testkit holds what the tests of several packages share.
package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/gpu/emulator"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
)

// Must stops the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Emulate makes the CUDA back end the host emulation, for the rest of the test.
func Emulate(t *testing.T, warp int) {
	t.Helper()
	if _, err := exec.LookPath("c++"); runtime.GOOS != "linux" || err != nil && os.Getenv("CI") == "" {
		t.Skip("the emulation needs Linux and a C++ compiler")
	}
	library, err := emulator.Build(warp)
	Must(t, err)
	t.Setenv("VMAF_CUDA_LIBRARY", library)
}

// NeedGPU skips the test unless there is a real card.
func NeedGPU(t *testing.T) {
	t.Helper()
	b, err := backend.Open(backend.CUDA, 0)
	if err != nil {
		t.Skip("needs a GPU: ", err)
	}
	// Holding the context saves each run of the test from creating one.
	t.Cleanup(func() { Must(t, b.Close()) })
}

// EachDevice runs a test with the CUDA back end on the emulation, at both warp widths, and on the real card.
func EachDevice(t *testing.T, test func(t *testing.T)) {
	for _, warp := range []int{32, 64} {
		t.Run(fmt.Sprint("emulated", warp), func(t *testing.T) {
			Emulate(t, warp)
			test(t)
		})
	}
	t.Run("card", func(t *testing.T) {
		NeedGPU(t)
		test(t)
	})
}

// OnCard reports whether a test of EachDevice has the real card, and so time for more.
func OnCard(t *testing.T) bool { return strings.Contains(t.Name(), "/card") }

// Y4M writes a generated video into the test's folder, and returns its path.
func Y4M(t testing.TB, f frame.Format, frames int, distorted bool) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), map[bool]string{false: "ref.y4m", true: "dis.y4m"}[distorted]))
	Must(t, err)
	Must(t, synth.WriteY4M(file, f, frames, distorted))
	Must(t, file.Close())
	return file.Name()
}

// FFmpeg runs the ffmpeg program on an input, with arguments parted by spaces,
// and returns the path of its output, which is put in the test's folder.
func FFmpeg(t testing.TB, input, arguments, output string) string {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs the ffmpeg program")
	}
	before, after, found := strings.Cut(arguments, "INPUT")
	if !found {
		before, after = "", arguments
	}
	path := filepath.Join(t.TempDir(), output)
	args := append(strings.Fields("-nostdin -v error "+before), "-i", input)
	args = append(append(args, strings.Fields(after)...), "file:"+path)
	if text, err := exec.Command("ffmpeg", args...).CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg %q: %v\n%s", args, err, text)
	}
	return path
}
