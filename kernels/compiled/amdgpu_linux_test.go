package compiled_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/emulator"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/compiled"
)

// argumentSizes returns the size of the argument of each kernel in the source.
// The sizes are the emulation's, which refuses a launch from Go with any other.
func argumentSizes(t *testing.T) map[string]int {
	library, err := emulator.Build(64)
	testkit.Must(t, err)
	var sizeOf dynlib.Func
	testkit.Must(t, dynlib.Load(library, map[string]*dynlib.Func{"emulatedArgumentSize": &sizeOf}))
	sizes, definition := map[string]int{}, regexp.MustCompile(`(?m)^(?:ENTRY|KERNEL(_PER_DEPTH)?)\((\w+),`)
	eachFile(t, cudaSource, func(_ string, text []byte) {
		for _, match := range definition.FindAllStringSubmatch(string(text), -1) {
			names := []string{match[2]}
			if match[1] != "" {
				names = []string{match[2] + "_8", match[2] + "_16"}
			}
			for _, name := range names {
				sizes[name] = int(sizeOf.Call(uintptr(unsafe.Pointer(&append([]byte(name), 0)[0]))))
			}
		}
	})
	return sizes
}

// readMessagePack reads the kinds of value that code object metadata has.
func readMessagePack(t *testing.T, r *bytes.Buffer) any {
	number := func(size int) (n int) {
		for _, b := range r.Next(size) {
			n = n<<8 | int(b)
		}
		return n
	}
	list := func(n int) (values []any) {
		for range n {
			values = append(values, readMessagePack(t, r))
		}
		return values
	}
	table := func(n int) map[any]any {
		values := map[any]any{}
		for pair := range slices.Chunk(list(2*n), 2) {
			values[pair[0]] = pair[1]
		}
		return values
	}
	tag := number(1)
	switch {
	case tag < 0x80:
		return tag
	case tag < 0x90:
		return table(tag & 15)
	case tag < 0xa0:
		return list(tag & 15)
	case tag < 0xc0:
		return string(r.Next(tag & 31))
	case tag == 0xc2, tag == 0xc3:
		return tag == 0xc3
	case tag >= 0xcc && tag <= 0xcf:
		return number(1 << (tag - 0xcc))
	case tag == 0xd9:
		return string(r.Next(number(1)))
	case tag == 0xdc:
		return list(number(2))
	case tag == 0xde:
		return table(number(2))
	}
	t.Fatalf("unexpected MessagePack tag %#x", tag)
	return nil
}

// codeObjectMetadata returns the note from which the runtime learns how to launch each kernel.
func codeObjectMetadata(t *testing.T, object []byte) map[any]any {
	file, err := elf.NewFile(bytes.NewReader(object))
	testkit.Must(t, err)
	if file.Machine != elf.EM_AMDGPU || file.Type != elf.ET_DYN {
		t.Fatalf("the object is %v for %v", file.Type, file.Machine)
	}
	// There is no device library to supply a missing function.
	symbols, err := file.DynamicSymbols()
	testkit.Must(t, err)
	for _, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF {
			t.Errorf("%s is undefined", symbol.Name)
		}
	}
	note, err := file.Section(".note").Data()
	testkit.Must(t, err)
	const metadataNote = 32
	if binary.LittleEndian.Uint32(note[8:]) != metadataNote || string(note[12:18]) != "AMDGPU" {
		t.Fatalf("the first note is not the metadata: %q", note[:20])
	}
	return readMessagePack(t, bytes.NewBuffer(note[20:])).(map[any]any)
}

func TestCodeObjectsHoldEveryKernel(t *testing.T) {
	const maxShared = 64 << 10
	sizes := argumentSizes(t)
	missing := map[string]int{"gfx90a": 64, "gfx942": 64, "gfx1100": 32, "gfx1201": 32}
	for _, object := range compiled.HIP() {
		metadata := codeObjectMetadata(t, object)
		target := strings.TrimPrefix(metadata["amdhsa.target"].(string), "amdgcn-amd-amdhsa--")
		found := map[string]int{}
		for _, entry := range metadata["amdhsa.kernels"].([]any) {
			k := entry.(map[any]any)
			name, args := k[".name"].(string), k[".args"].([]any)
			arg := args[0].(map[any]any)
			found[name] = arg[".size"].(int)
			if len(args) != 1 || arg[".offset"] != 0 || arg[".value_kind"] != "by_value" || k[".kernarg_segment_size"] != found[name] {
				t.Errorf("%s, %s: the arguments are %v, want one by value", target, name, args)
			}
			if k[".wavefront_size"] != missing[target] || k[".max_flat_workgroup_size"] != gpu.BlockSize {
				t.Errorf("%s, %s: wavefronts of %v in blocks of %v", target, name, k[".wavefront_size"], k[".max_flat_workgroup_size"])
			}
			if shared := k[".group_segment_fixed_size"].(int); shared > maxShared {
				t.Errorf("%s, %s: %d bytes of shared memory", target, name, shared)
			}
		}
		if !maps.Equal(found, sizes) {
			t.Errorf("%s: the kernels and their argument sizes are\n%v, want\n%v", target, found, sizes)
		}
		delete(missing, target)
	}
	if len(missing) > 0 {
		t.Errorf("no code object for %v", missing)
	}
}
