package main

import (
	"strings"

	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// As in package cambi.
const (
	cambiFlat     = 0x8000
	cambiMaxValue = 1024
)

// rowAt is the vector of a named row that lies offset words from the current column.
type rowAt func(name string, offset int) vec

// mapRows emits a function that makes the row out, which fills a vector, from some others.
func mapRows(name, rows, scalars, doc string, body func(rowAt) vec) {
	kernel(name, "(out, "+rows+" []uint16"+scalars+")", doc, func() {
		starts := map[string]pointer{}
		for row := range strings.SplitSeq("out, "+rows, ", ") {
			starts[row] = start(row)
		}
		within(length("out"), lanes(2), func(x reg.Register) {
			row := func(name string, offset int) vec { return starts[name].indexed(x, 2).at(2 * offset) }
			store(row("out", 0), body(row))
		})
	})
}

// mode3 is the median if the greater two are equal, and otherwise the least.
func mode3(v vec) vec {
	v = load(v)
	low, high, c := minW(v.one(0), v.one(1)), maxW(v.one(0), v.one(1)), v.one(2)
	median := maxW(low, minW(high, c))
	return maxW(minW(low, c), and(median, equalW(median, maxW(high, c))))
}

func cambiPyramid() {
	kernel("raise", "(out []uint16, samples []byte)", "and the next seven are the functions in rows.go, for an out that fills a vector.", func() {
		out, samples := start("out"), start("samples")
		within(length("out"), lanes(2), func(x reg.Register) {
			store(out.indexed(x, 2).at(0), leftW(bToW(samples.indexed(x, 1).at(0)), 2))
		})
	})
	mapRows("round", "samples", ", up, down int", "may differ from Go on samples that are out of range, but keeps to MaxValue.", func(row rowAt) vec {
		// The average with 0 rounds the last bit off.
		doubled := rightUW(leftW(row("samples", 0), param("up")), param("down"))
		return minUW(op2(VPAVGW)(doubled, zeros(1)), words(cambiMaxValue))
	})
	mapRows("antiDither", "row, below", "", "reads a word past both rows.", func(row rowAt) vec {
		return rightUW(fold(addW, join(row("row", 0), row("row", 1), row("below", 0), row("below", 1))), 2)
	})
	kernel("countFlats", "(counts, flats, row, below []uint16)", "works in whole vectors, and clears what it wrote past counts.", func() {
		counts, flats, row, below, n := start("counts"), start("flats"), start("row"), start("below"), length("counts")
		across(n, lanes(2), func(x reg.Register) {
			value, count, old := load(row.indexed(x, 2).at(0)), counts.indexed(x, 2).at(0), flats.indexed(x, 2).at(0)
			flat := and(equalW(value, row.indexed(x, 2).at(2)), equalW(value, below.indexed(x, 2).at(0)))
			store(count, addW(subW(old, flat), count))
			store(old, flat)
		})
		store(counts.indexed(n, 2).at(0), zeros(1))
	})
	mapRows("mask", "row, counts", ", threshold uint16", "reads six words past counts.", func(row rowAt) vec {
		var counts vec
		for k := range 7 {
			counts = join(counts, row("counts", k))
		}
		return or(and(subW(splatW(param("threshold")), fold(addW, counts)), words(cambiFlat)), row("row", 0))
	})
	kernel("evens", "(out, row []uint16)", "reads twice as many words as it writes.", func() {
		out, row := start("out"), start("row")
		within(length("out"), lanes(2), func(x reg.Register) {
			first, second := and(row.indexed(x, 4).next(2), dwords(1<<16-1)).halves()
			store(out.indexed(x, 2).at(0), packInOrder(packUD, first, second))
		})
	})
	mapRows("modeAcross", "row", "", "reads two words past as much of row.", func(row rowAt) vec {
		return mode3(and(join(row("row", 0), row("row", 1), row("row", 2)), words(cambiFlat-1)))
	})
	mapRows("modeDown", "a, b, c", "", "keeps the mask in out.", func(row rowAt) vec {
		return or(mode3(join(row("a", 0), row("b", 0), row("c", 0))), and(row("out", 0), words(cambiFlat)))
	})
}
