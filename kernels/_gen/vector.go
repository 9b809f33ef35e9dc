package main

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// vec is a few vectors, in registers or memory. An operation is emitted for
// each in turn, which interleaves their chains of dependencies. A vec of one
// goes with a vec of any length.
type vec []Op

type instruction func(...Op) (*ir.Instruction, error)

func (v vec) get(i int) Op { return v[i%len(v)] }

func (v vec) one(i int) vec { return v[i : i+1] }

// halves splits a vec in the middle.
func (v vec) halves() (vec, vec) { return v[:len(v)/2], v[len(v)/2:] }

func join(vs ...vec) vec { return slices.Concat(vs...) }

func wide() bool { return target.width == avx512.width }

// lanes is the number of elements of a size in a vector.
func lanes(size int) int { return target.width / size }

func newVector() reg.VecVirtual {
	if wide() {
		return ctx.ZMM()
	}
	return ctx.YMM()
}

// lowHalf and lowest name the low half and the low 128 bits of a register.
func lowHalf(o Op) Op {
	if wide() {
		return o.(reg.Vec).AsY()
	}
	return lowest(o)
}

func lowest(o Op) Op { return o.(reg.Vec).AsX() }

// fresh returns n new registers that fill writes.
func fresh(n int, fill func(i int, out reg.VecVirtual)) (v vec) {
	for i := range n {
		out := newVector()
		fill(i, out)
		v = append(v, out)
	}
	return v
}

func clone(v vec) vec {
	return fresh(len(v), func(i int, out reg.VecVirtual) {
		if isSplat(v[i]) {
			emit(VBROADCASTSD(v[i], out))
		} else {
			emit(VMOVUPS(v[i], out))
		}
	})
}

// isSplat reports a constant that is better broadcast than read whole: the
// linker aligns to 32 bytes, so the widest vectors may lie across two cache lines.
func isSplat(o Op) bool {
	if !wide() {
		return false
	}
	for data, at := range constants {
		if o == Op(at) {
			return data[8:] == data[:len(data)-8]
		}
	}
	return false
}

func inRegister(o Op) Op {
	if IsMem(o) {
		return clone(vec{o})[0]
	}
	return o
}

// load puts what is in memory in registers.
func load(v vec) (loaded vec) {
	for _, o := range v {
		loaded = append(loaded, inRegister(o))
	}
	return loaded
}

func store(to, v vec) {
	for i := range to {
		emit(VMOVUPS(inRegister(v.get(i)), to[i]))
	}
}

func zeros(n int) vec {
	return fresh(n, func(_ int, out reg.VecVirtual) { emit(VXORPS(out, out, out)) })
}

// constants holds a family's data by content.
var constants = map[string]Mem{}

// pattern is a constant vector in which some values repeat.
func pattern[T any](values ...T) vec {
	var data []byte
	for len(data) < avx512.width {
		var err error
		data, err = binary.Append(data, binary.LittleEndian, values)
		check(err)
	}
	if _, known := constants[string(data)]; !known {
		constants[string(data)] = ctx.StaticGlobal(fmt.Sprint("constant", len(constants)))
		ctx.DataAttributes(attr.RODATA | attr.NOPTR)
		for i := 0; i < len(data); i += 8 {
			ctx.AddDatum(i, U64(binary.LittleEndian.Uint64(data[i:])))
		}
	}
	return vec{constants[string(data)]}
}

// counting is a constant vector of the dwords f(0), f(1), ...
func counting(f func(i int) int) vec {
	values := make([]int32, avx512.width/4)
	for i := range values {
		values[i] = int32(f(i))
	}
	return pattern(values...)
}

func words(values ...int) vec {
	var short []uint16
	for _, v := range values {
		short = append(short, uint16(v))
	}
	return pattern(short...)
}

func dwords(value int) vec      { return pattern(uint32(value)) }
func qwords(value uint64) vec   { return pattern(value) }
func floats(value float32) vec  { return pattern(value) }
func doubles(value float64) vec { return pattern(value) }

func op1(do instruction) func(vec) vec {
	return func(a vec) vec {
		return fresh(len(a), func(i int, out reg.VecVirtual) { emit(do(a[i], out)) })
	}
}

func op2(do instruction) func(a, b vec) vec {
	return func(a, b vec) vec {
		n := max(len(a), len(b))
		if len(a) < n {
			a = load(a)
		}
		if len(b) < n && n > 2 || isSplat(b[0]) {
			b = load(b)
		}
		return fresh(n, func(i int, out reg.VecVirtual) { emit(do(b.get(i), inRegister(a.get(i)), out)) })
	}
}

// commutative is op2 for an instruction that can as well take its first operand from memory.
func commutative(do instruction) func(a, b vec) vec {
	return func(a, b vec) vec {
		if IsMem(a[0]) && !IsMem(b[0]) {
			a, b = b, a
		}
		return op2(do)(a, b)
	}
}

func withImmediate(do instruction, value int) instruction {
	return func(operands ...Op) (*ir.Instruction, error) { return do(append([]Op{U8(value)}, operands...)...) }
}

// either chooses by level.
func either(narrow, broad instruction) instruction {
	return func(operands ...Op) (*ir.Instruction, error) {
		if wide() {
			return broad(operands...)
		}
		return narrow(operands...)
	}
}

// fixed2 and fixed3 adapt the instructions that avo gives a fixed number of operands.
func fixed2(do func(a, b Op) (*ir.Instruction, error)) instruction {
	return func(o ...Op) (*ir.Instruction, error) { return do(o[0], o[1]) }
}

func fixed3(do func(a, b, c Op) (*ir.Instruction, error)) instruction {
	return func(o ...Op) (*ir.Instruction, error) { return do(o[0], o[1], o[2]) }
}

// accumulate does total = do(total, v) in place, in registers or memory, for each vector of v.
func accumulate(do instruction, total, v vec) {
	for i := range max(len(total), len(v)) {
		if to := total.get(i); IsMem(to) {
			store(vec{to}, op2(do)(vec{v.get(i)}, vec{to}))
		} else {
			emit(do(v.get(i), to, to))
		}
	}
}

// fold combines the vectors of a vec into one.
func fold(do func(a, b vec) vec, v vec) vec {
	total := v.one(0)
	for i := 1; i < len(v); i++ {
		total = do(total, v.one(i))
	}
	return total
}
