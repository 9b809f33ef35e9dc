// Command _gen writes the assembly kernels. It is a module of its own, so that
// users do not depend on avo. `make simd` runs it.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	addRows()
	dot()
	Generate()
}

// loop emits body while counter, which must be a multiple of step, counts down to 0.
func loop(name string, counter reg.Register, step int, body func()) {
	Label(name)
	SUBQ(U8(step), counter)
	JL(LabelRef(name + "_done"))
	body()
	JMP(LabelRef(name))
	Label(name + "_done")
}

func zeros(n int) (vectors []reg.VecVirtual) {
	for range n {
		v := YMM()
		VXORPS(v, v, v)
		vectors = append(vectors, v)
	}
	return vectors
}

func addRows() {
	TEXT("addRowsAVX2", NOSPLIT, "func(out, weights, rows []float32, stride int)")
	Pragma("noescape")
	out, columns := Load(Param("out").Base(), GP64()), Load(Param("out").Len(), GP64())
	rows, stride := Load(Param("rows").Base(), GP64()), Load(Param("stride"), GP64())
	loop("columns", columns, 32, func() {
		sums := []reg.VecVirtual{YMM(), YMM(), YMM(), YMM()}
		for i, sum := range sums {
			VMOVUPS(Mem{Base: out, Disp: 32 * i}, sum)
		}
		weights, count, row := Load(Param("weights").Base(), GP64()), Load(Param("weights").Len(), GP64()), GP64()
		MOVQ(rows, row)
		loop("rows", count, 1, func() {
			weight := YMM()
			VBROADCASTSS(Mem{Base: weights}, weight)
			for i, sum := range sums {
				product := YMM()
				VMULPS(Mem{Base: row, Disp: 32 * i}, weight, product)
				VADDPS(product, sum, sum)
			}
			ADDQ(U8(4), weights)
			LEAQ(Mem{Base: row, Index: stride, Scale: 4}, row)
		})
		for i, sum := range sums {
			VMOVUPS(sum, Mem{Base: out, Disp: 32 * i})
		}
		ADDQ(U32(128), out)
		ADDQ(U32(128), rows)
	})
	VZEROUPPER()
	RET()
}

func dot() {
	TEXT("dotAVX2", NOSPLIT, "func(a, b []float64) float64")
	Pragma("noescape")
	a, count, b := Load(Param("a").Base(), GP64()), Load(Param("a").Len(), GP64()), Load(Param("b").Base(), GP64())
	sums := zeros(2)
	loop("values", count, 8, func() {
		for i, sum := range sums {
			product := YMM()
			VMOVUPD(Mem{Base: a, Disp: 32 * i}, product)
			VMULPD(Mem{Base: b, Disp: 32 * i}, product, product)
			VADDPD(product, sum, sum)
		}
		ADDQ(U8(64), a)
		ADDQ(U8(64), b)
	})
	total, upper := sums[0], XMM()
	VADDPD(sums[1], total, total)
	VEXTRACTF128(U8(1), total, upper)
	VADDPD(upper, total.AsX(), upper)
	VHADDPD(upper, upper, upper)
	VZEROUPPER()
	Store(upper, ReturnIndex(0))
	RET()
}
