package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

func emit(instruction *ir.Instruction, err error) {
	if err != nil {
		panic(err) // the trace shows the line of the kernel
	}
	ctx.Instruction(instruction)
}

var labels int

// kernel emits a function.
func kernel(name, signature, doc string, body func()) {
	functions, labels = append(functions, function{name, signature, doc}), 0
	if target.of(name) != target {
		return
	}
	ctx.Function(name + target.name)
	ctx.Attributes(attr.NOSPLIT)
	ctx.SignatureExpr("func" + signature)
	body()
	emit(VZEROUPPER())
	emit(RET())
}

func address(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	check(err)
	return basic.Addr
}

// param is where a scalar argument lies.
func param(name string) Mem { return address(ctx.Param(name)) }

// partOf names an argument through a register, so that go vet lets an instruction read only its low bytes.
func partOf(argument Op) Mem { return pointer{argument.(Mem)}.fork().Mem }

// result is where the first result goes.
func result() Mem { return address(ctx.ReturnIndex(0)) }

// scalar copies a 64-bit value to a new register.
func scalar(from Op) reg.GPVirtual {
	r := ctx.GP64()
	emit(MOVQ(from, r))
	return r
}

func number(n int) reg.GPVirtual { return scalar(U32(n)) }

func length(slice string) reg.GPVirtual { return scalar(address(ctx.Param(slice).Len())) }

// pointer is a register that holds an address, and a distance from it in bytes.
type pointer struct{ Mem }

// start points at the first element of a slice argument.
func start(slice string) pointer {
	return pointer{Mem{Base: scalar(address(ctx.Param(slice).Base()))}}
}

func (p pointer) plus(bytes int) pointer { return pointer{p.Offset(bytes)} }

func (p pointer) indexed(index reg.Register, scale int) pointer {
	return pointer{p.Idx(index, uint8(scale))}
}

// fork returns a pointer that moves on its own.
func (p pointer) fork() pointer {
	r := ctx.GP64()
	emit(LEAQ(p.Mem, r))
	return pointer{Mem{Base: r}}
}

func (p pointer) advance(bytes int) { emit(ADDQ(I32(bytes), p.Base)) }

func (p pointer) advanceBy(bytes Op) { emit(ADDQ(bytes, p.Base)) }

// at is the vectors at some distances.
func (p pointer) at(distances ...int) (v vec) {
	for _, bytes := range distances {
		v = append(v, p.Offset(bytes))
	}
	return v
}

// every is n vectors that lie stride bytes apart.
func (p pointer) every(stride, n int) (v vec) {
	for i := range n {
		v = append(v, p.Offset(i*stride))
	}
	return v
}

// next is n vectors in a row.
func (p pointer) next(n int) vec { return p.every(target.width, n) }

type jump func(Op) (*ir.Instruction, error)

func newLabel(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

// unless emits body, and a jump over it.
func unless(condition jump, body func()) {
	skip := newLabel("skip")
	emit(condition(LabelRef(skip)))
	body()
	ctx.Label(skip)
}

// while emits body, and a jump back to its start.
func while(condition jump, body func()) {
	again := newLabel("loop")
	ctx.Label(again)
	body()
	emit(condition(LabelRef(again)))
}

// countDown runs body at least once, and until its steps have used counter up.
func countDown(counter reg.Register, step int, body func()) {
	while(JG, func() {
		body()
		emit(SUBQ(I32(step), counter))
	})
}

func repeat(n int, body func()) { countDown(number(n), 1, body) }

// ifPositive runs body if a value is above 0.
func ifPositive(value Op, body func()) {
	emit(CMPQ(value, U8(0)))
	unless(JLE, body)
}

// across runs body for x = 0, step, ... while x < n. The last step may pass n.
func across(n Op, step int, body func(x reg.Register)) {
	x := number(0)
	while(JL, func() {
		body(x)
		emit(ADDQ(I32(step), x))
		emit(CMPQ(x, n))
	})
}

// within is across for n of at least step, but the last step goes back to end at n.
func within(n Op, step int, body func(x reg.Register)) {
	last := scalar(n)
	emit(SUBQ(I32(step), last))
	across(n, step, func(x reg.Register) {
		emit(CMPQ(x, last))
		emit(CMOVQGT(last, x))
		body(x)
	})
}
