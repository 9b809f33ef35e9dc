package kernels_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// eachSource visits the source of kernels.cu and then the extra files, in the order of kernels.sum.
func eachSource(t *testing.T, extra []string, visit func(name string, text []byte)) {
	t.Helper()
	for _, pattern := range append([]string{"kernels.cu", "*.cuh", "*/*.cuh"}, extra...) {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			text, err := os.ReadFile(name)
			testkit.Must(t, err)
			visit(filepath.ToSlash(name), text)
		}
	}
}

func isCurrent(t *testing.T, sums string, extra ...string) bool {
	t.Helper()
	recorded, err := os.ReadFile(sums)
	testkit.Must(t, err)
	var current strings.Builder
	eachSource(t, extra, func(name string, text []byte) { fmt.Fprintf(&current, "%x  %s\n", sha256.Sum256(text), name) })
	return current.String() == string(recorded)
}

func TestFatBinaryIsCurrent(t *testing.T) {
	if !isCurrent(t, "kernels.sum") {
		t.Error("kernels.fatbin is older than its source: run `scripts/build-kernels cuda`")
	}
}

func TestCodeObjectsAreCurrent(t *testing.T) {
	if !isCurrent(t, "amdgpu/kernels.sum", "amdgpu/prelude.h") {
		t.Error("the code objects are older than their source: run `scripts/build-kernels hip`")
	}
}
