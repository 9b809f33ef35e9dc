package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

func xpsnrKernels() {
	for size := 1; size <= 2; size++ {
		name := func(stem string) string { return fmt.Sprint(stem, 8*size) }
		xpsnrErrors(name("errors"), size)
		xpsnrActivity(name("highPass"), "a high pass over three rows, which start a sample before the first sum's", size, 1, 3, func(rows []pointer) vec {
			at := func(row, column int) vec { return sampleDwords(rows[row].at(column*size), size) }
			sides, corners := addD(addD(at(1, 0), at(1, 2)), addD(at(0, 1), at(2, 1))), addD(addD(at(0, 0), at(0, 2)), addD(at(2, 0), at(2, 2)))
			centre := at(1, 1)
			return subD(leftD(subD(leftD(addD(centre, leftD(centre, 1)), 1), sides), 1), corners)
		})
		xpsnrActivity(name("change"), "the second difference of three rows", size, 1, 3, func(rows []pointer) vec {
			at := func(row int) vec { return sampleDwords(rows[row].at(0), size) }
			return subD(addD(at(0), at(2)), leftD(at(1), 1))
		})
		outer, middle, inner := []int{0, -1, -1, -1, -1, 0}, []int{-1, -2, -3, -3, -2, -1}, []int{-1, -3, 12, 12, -3, -1}
		xpsnrActivity(name("coarseHighPass"), "a high pass over six rows, which start a cell of 2x2 before the first sum's", size, 2, 6,
			pairStencil(size, outer, middle, inner, inner, middle, outer))
		once, twice := []int{1, 1}, []int{-2, -2}
		xpsnrActivity(name("coarseChange"), "the second difference of cells of 2x2, given three upper rows and then three lower ones", size, 2, 6,
			pairStencil(size, once, twice, once, once, twice, once))
	}
}

func xpsnrErrors(name string, size int) {
	kernel(name, "(pairs []uint64, a, b []byte)", "adds the squared errors of each two columns to a sum. The sums make up whole vectors.", func() {
		pairs, a, b := start("pairs"), start("a"), start("b")
		across(length("pairs"), lanes(8), func(x reg.Register) {
			e := bothD(subD(sampleDwords(a.indexed(x, 2*size).at(0), size), sampleDwords(b.indexed(x, 2*size).at(0), size)))
			accumulate(VPADDQ, pairs.indexed(x, 8).at(0), fold(addQ, mulEvenD(e, e)))
		})
	})
}

// xpsnrActivity emits a function that adds the magnitude of a filter's output to each column of cells.
func xpsnrActivity(name, what string, size, cell, count int, filter func(rows []pointer) vec) {
	kernel(name, "(sums []uint32, rows [][]byte)", "adds the magnitude of "+what+". The sums make up whole vectors.", func() {
		sums, rows := start("sums"), slicesOf("rows", count)
		across(length("sums"), lanes(4), func(x reg.Register) {
			here := make([]pointer, count)
			for i, row := range rows {
				here[i] = row.indexed(x, cell*size)
			}
			accumulate(VPADDD, sums.indexed(x, 4).at(0), absD(filter(here)))
		})
	})
}

// pairStencil is a filter that moves two samples at a time. Its weights, given for each row,
// must add up to 0, since 16-bit samples are shifted to fit signed words.
func pairStencil(size int, weights ...[]int) func(rows []pointer) vec {
	return func(rows []pointer) vec {
		sum := zeros(1)
		for i, row := range weights {
			for column := 0; column < len(row); column += 2 {
				samples := sampleWords(rows[i].at(column*size), size)
				if size == 2 {
					samples = xor(samples, words(1<<15))
				}
				accumulate(VPADDD, sum, dotW(samples, words(row[column:column+2]...)))
			}
		}
		return sum
	}
}
