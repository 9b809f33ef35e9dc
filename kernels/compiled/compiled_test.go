package compiled_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/compiled"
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

// Driver 535 reads entries that are packed with LZ4, and machine code in version 7 of NVIDIA's ELF ABI.
func TestDriver535CanLoadTheKernels(t *testing.T) {
	const fileHeader, machineCode, lz4, firstOfLaterDrivers = 16, 2, 0x2000, 100
	var architectures []uint32
	for rest := compiled.CUDA[fileHeader:]; len(rest) > 0; {
		var entry struct {
			Kind, _      uint16
			HeaderSize   uint32
			Size         uint64
			_            [12]byte
			Architecture uint32
			_            [8]byte
			Flags        uint64
		}
		_, err := binary.Decode(rest, binary.LittleEndian, &entry)
		testkit.Must(t, err)
		// LZ4 begins with one byte of lengths, and then the first bytes as they are.
		code := rest[entry.HeaderSize:][:entry.Size]
		old := entry.Kind == machineCode && entry.Architecture < firstOfLaterDrivers
		if entry.Flags&lz4 == 0 || old && !bytes.HasPrefix(code[1:], []byte("\x7fELF\x02\x01\x01\x33\x07")) {
			t.Errorf("the entry %+v begins with %q", entry, code[:16])
		}
		if rest = rest[entry.HeaderSize:][entry.Size:]; entry.Kind == machineCode {
			architectures = append(architectures, entry.Architecture)
		}
	}
	if slices.Sort(architectures); !slices.Equal(architectures, []uint32{50, 60, 70, 75, 80, 86, 90, 100, 120}) {
		t.Errorf("there is machine code for %v", architectures)
	}
}
