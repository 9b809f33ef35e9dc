package compiled_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

var cudaSource = []string{"kernels.cu", "*.cuh", "*/*.cuh", "*/*.kernel", "*/*.inc"}

// eachFile visits files in the order in which the build scripts list them.
func eachFile(t *testing.T, patterns []string, visit func(name string, text []byte)) {
	t.Helper()
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(".."), pattern)
		for _, name := range names {
			text, err := os.ReadFile(filepath.Join("..", name))
			testkit.Must(t, err)
			visit(name, text)
		}
	}
}

func TestCompiledKernelsAreCurrent(t *testing.T) {
	for sums, source := range map[string][]string{
		"kernels.sum":        cudaSource,
		"amdgpu/kernels.sum": append(slices.Clip(cudaSource), "amdgpu.h"),
		"spirv/sources.sum":  {"*.glsl", "*/*.glsl", "*/*.comp", "*/*.kernel", "*/*.inc"},
	} {
		recorded, err := os.ReadFile(sums)
		testkit.Must(t, err)
		var current strings.Builder
		eachFile(t, source, func(name string, text []byte) { fmt.Fprintf(&current, "%x  %s\n", sha256.Sum256(text), name) })
		if current.String() != string(recorded) {
			t.Errorf("the source has changed since %s was written: run `make kernels`", sums)
		}
	}
}
