package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// avo has no arm64, and Go's assembler lacks most of NEON's multiplies. So a
// family's NEON kernels are C intrinsics in neon/, and go into Go's assembly as
// machine code. A kernel has the name and the contract of its entry in the table.
// Its parameters are those that it needs of the entry's, by name; NAME_len is a slice's length.

const (
	compiler, linker = "clang-19", "ld.lld-19"
	// stack takes the place of the stack pointer, and points into the frame of the Go function.
	// So the real one never moves behind the runtime's back, and profiles and panics can walk the stack.
	stack = "26"
)

var compilerFlags = []string{
	"--target=aarch64-none-elf", "-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror", "-ffreestanding", "-ffp-contract=off",
	"-fno-strict-aliasing", "-fwrapv", "-fomit-frame-pointer", "-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize",
	"-ffunction-sections", "-fdata-sections", "-fno-jump-tables", "-mcmodel=tiny", "-fstack-usage",
	"-ffixed-x18", "-ffixed-x28", "-ffixed-x" + stack, // the platform's, and Go's g
	"-Xclang", "-target-feature", "-Xclang", "+reserve-lr-for-ra", // a stack is walked from the link register
}

var (
	cKernel      = regexp.MustCompile(`(?m)^KERNEL \w+ (\w+)\(([^)]*)\)`)
	cName        = regexp.MustCompile(`(\w+)\s*(?:,|$)`)
	stackPointer = regexp.MustCompile(`\bsp\b`)
	cCall        = regexp.MustCompile(`(?m)^\s+blr?\s.*`)
	cTypes       = map[string]string{
		"int": "long", "uint64": "u64", "int32": "i32", "uint16": "u16", "int16": "i16", "float32": "float", "float64": "double",
	}
)

func read(name string) []byte {
	data, err := os.ReadFile(name)
	check(err)
	return data
}

func command(name string, args ...string) {
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	check(cmd.Run())
}

// neonKernel is a function in C that fills an entry of the table.
type neonKernel struct {
	function
	needs []string
	types *types.Signature
}

// neonKernels returns the entries that a family's C fills.
func neonKernels(family string, table []function) (kernels []neonKernel) {
	entries := map[string]function{}
	for _, f := range table {
		entries[f.name] = f
	}
	for _, match := range cKernel.FindAllStringSubmatch(string(read(filepath.Join("neon", family+".c"))), -1) {
		f, known := entries[match[1]]
		if !known {
			log.Fatalf("neon/%s.c: the table has no %s", family, match[1])
		}
		signature, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "func"+f.signature)
		check(err)
		k := neonKernel{function: f, types: signature.Type.(*types.Signature)}
		for _, name := range cName.FindAllStringSubmatch(match[2], -1) {
			k.needs = append(k.needs, name[1])
		}
		kernels = append(kernels, k)
	}
	return kernels
}

// entry is a C function that takes the address of Go's arguments, which lie as a struct's fields do.
func (k neonKernel) entry() string {
	var fields strings.Builder
	for p := range k.types.Params().Variables() {
		if scalar := cTypes[p.Type().String()]; scalar != "" {
			fmt.Fprintf(&fields, "%s %s; ", scalar, p.Name())
		} else {
			fmt.Fprintf(&fields, "void *%s; long %[1]s_len, %[1]s_cap; ", p.Name())
		}
	}
	call := fmt.Sprintf("%s(a->%s)", k.name, strings.Join(k.needs, ", a->"))
	return fmt.Sprintf("struct %s { %s};\n%s entry_%[1]s(const struct %[1]s *a) { return %[4]s; }\n",
		k.name, fields.String(), [...]string{"void", "u64"}[k.types.Results().Len()], call)
}

// wrapper is the Go function, which gives the machine code its stack.
func (k neonKernel) wrapper(stackBytes int) string {
	sizes, size := types.SizesFor("gc", "arm64"), int64(0)
	for p := range k.types.Params().Variables() {
		alignment := sizes.Alignof(p.Type())
		size = (size+alignment-1)/alignment*alignment + sizes.Sizeof(p.Type())
	}
	var result string
	for r := range k.types.Results().Variables() {
		size = (size + 7) &^ 7
		result = fmt.Sprintf("\t%s R0, ret+%d(FP)\n", map[int64]string{1: "MOVB", 8: "MOVD"}[sizes.Sizeof(r.Type())], size)
		size += sizes.Sizeof(r.Type())
	}
	// The frame starts with the return address, and the stack stays aligned to 16 bytes.
	return fmt.Sprintf("\n// func %sNEON%s\nTEXT ·%[1]sNEON(SB), $%[3]d-%[4]d\n\tMOVD $%[5]s+0(FP), R0\n\tADD  $%[6]d, RSP, R%[7]s\n\tCALL %[1]s<>(SB)\n%[8]s\tRET\n",
		k.name, k.signature, stackBytes+8, size, k.types.Params().At(0).Name(), stackBytes+16, stack, result)
}

// writeNEON compiles a family, unless its assembly was made from the same input. So only changes to that need clang.
func writeNEON(family string, kernels []neonKernel) {
	source := string(read("neon/neon.h")) + fmt.Sprintf("#line 1 \"neon/%s.c\"\n", family) + string(read(filepath.Join("neon", family+".c")))
	for _, k := range kernels {
		source += k.entry()
	}
	output := filepath.Join("..", family, "loops_arm64.s")
	text := fmt.Appendf(nil, "%s// The source is kernels/_gen/neon/%s.c; the input had the hash %.8x.\n\n#include \"textflag.h\"\n",
		header, family, sha256.Sum256(append(read("neon.go"), source...)))
	if old, err := os.ReadFile(output); err == nil && bytes.HasPrefix(old, text) {
		return
	}
	work, err := os.MkdirTemp("", "neon")
	check(err)
	in := func(name string) string { return filepath.Join(work, name) }
	check(os.WriteFile(in("all.c"), []byte(source), 0o666))
	command(compiler, append(compilerFlags, "-S", "-o", in("all.s"), in("all.c"))...)
	assembly, usage := read(in("all.s")), read(in("all.su"))
	if call := cCall.Find(assembly); call != nil {
		log.Fatalf("neon/%s.c: a kernel may call nothing, but one has %s", family, call)
	}
	check(os.WriteFile(in("all.s"), stackPointer.ReplaceAll(assembly, []byte("x"+stack)), 0o666))
	command(compiler, compilerFlags[0], "-c", "-o", in("all.o"), in("all.s"))
	check(os.WriteFile(in("layout"), []byte("SECTIONS { .text 0 : { *(.text*) *(.rodata*) } }"), 0o666))
	for _, k := range kernels {
		command(linker, "--gc-sections", "--oformat=binary", "-T", in("layout"), "-e", "entry_"+k.name, "-o", in("code"), in("all.o"))
		stackBytes, err := strconv.Atoi(string(regexp.MustCompile(`:entry_` + k.name + `\t(\d+)\tstatic`).FindSubmatch(usage)[1]))
		check(err)
		text = fmt.Appendf(text, "%s\nTEXT %s<>(SB), NOSPLIT|NOFRAME, $0", k.wrapper(stackBytes), k.name)
		code := append(read(in("code")), 0, 0, 0)
		for i := 0; i+4 <= len(code); i += 4 {
			text = fmt.Appendf(text, "%sWORD $0x%08x", [...]string{"\n\t", "; "}[min(i%24, 1)], binary.LittleEndian.Uint32(code[i:]))
		}
		text = append(text, '\n')
	}
	check(os.WriteFile(output, text, 0o666))
	check(os.RemoveAll(work))
}
