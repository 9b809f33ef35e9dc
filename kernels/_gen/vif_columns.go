package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// The window holds its rows zipped in pairs, so that one multiply takes two taps. A pair of rows has two
// vectors of each picture, less half its range, and then the products. Those of 8-bit samples are centred too,
// and fit two vectors each. The others have two vectors of low words and two of high words.

const vifColumnsSignature = "(out, halved, window, ref, dis []byte, refStride, disStride, blocks, measure, depth, up, down int, meanHalf, productHalf int32)"

func vifColumns(name string, scale, deepest int) {
	doc := fmt.Sprintf("is columns8 for scale %d, and two-byte samples of %s bits.", scale, map[int]string{15: "up to 15", 16: "16"}[deepest])
	if deepest == 8 {
		doc = `takes the next group of rows of both pictures into window, and
filters the group that lies a radius higher: into out if measure is 1, and its even
rows with the next scale's filter into halved. window moves on by a group between calls.
Means lose depth bits and products lose down bits, with those halves for rounding. up is 16 less down.`
	}
	kernel(name, vifColumnsSignature, doc, func() {
		c := vifColumnFilter{vifTaps[scale], deepest, 8 * target.width}
		if deepest == 8 {
			c.stride = 5 * target.width
		}
		c.blocks(func(out, halved, centre pointer) {
			if scale+1 < len(vifTaps) {
				from, to, taps := centre.fork(), halved.fork(), vifTaps[scale+1]
				repeat(vifGroup/2, func() {
					c.means(from, taps, len(taps)&^1, to.at(0, vifPitch))
					from.advance(2 * c.stride)
					to.advance(2 * vifPitch)
				})
			}
			ifPositive(param("measure"), func() {
				from, to := centre.fork(), out.fork()
				repeat(vifGroup/2, func() {
					c.twoRows(from, func(row, i int) vec { return to.at((row*vifLines + i) * vifPitch) })
					from.advance(2 * c.stride)
					to.advance(2 * vifLines * vifPitch)
				})
			})
		})
	})
}

type vifColumnFilter struct {
	taps    []int
	deepest int
	stride  int // of the window, for each row
}

// blocks emits the loop over a group's blocks.
func (c vifColumnFilter) blocks(filter func(out, halved, centre pointer)) {
	radius, sampleSize := len(c.taps)-1, (c.deepest+7)/8
	out, halved, window, refBlock, disBlock := start("out"), start("halved"), start("window"), start("ref"), start("dis")
	countDown(scalar(param("blocks")), 1, func() {
		to, pictures := window.plus(2*radius*c.stride).fork(), []pointer{refBlock.fork(), disBlock.fork()}
		strides := []reg.GPVirtual{scalar(param("refStride")), scalar(param("disStride"))}
		repeat(vifGroup/2, func() {
			var pairs [2]vec
			for i, p := range pictures {
				var rows [2]vec
				for row := range rows {
					emit(PREFETCHT1(p.Idx(strides[i], vifGroup)))
					rows[row] = sampleWords(p.at(0), sampleSize)
					p.advanceBy(strides[i])
				}
				pairs[i] = zipW(rows[0], rows[1])
			}
			c.take(to, pairs)
			to.advance(2 * c.stride)
		})
		filter(out, halved, window.plus(radius*c.stride))
		out.advance(target.width)
		halved.advance(target.width)
		window.advance((2*radius + vifGroup) * c.stride)
		refBlock.advance(lanes(2) * sampleSize)
		disBlock.advance(lanes(2) * sampleSize)
	})
}

func (c vifColumnFilter) take(to pointer, pairs [2]vec) {
	w, middle := target.width, splatW(partOf(param("meanHalf")))
	centred := [2]vec{subW(pairs[0], middle), subW(pairs[1], middle)}
	store(to.next(4), join(centred[:]...))
	for i, f := range vifFactors {
		if c.deepest == 8 {
			store(to.plus((4+2*i)*w).next(2), mulW(centred[f[0]], centred[f[1]]))
			continue
		}
		low, high := xor(mulW(pairs[f[0]], pairs[f[1]]), words(1<<15)), mulHighUW(pairs[f[0]], pairs[f[1]])
		if c.deepest == 16 {
			high = xor(high, middle)
		}
		store(to.plus((4+4*i)*w).next(4), join(low, high))
	}
}

// vectors gives filterPairs n of a window's vectors.
func (c vifColumnFilter) vectors(centre pointer, first, n int) func(k int) vec {
	return func(k int) vec { return centre.plus(k*c.stride + first*target.width).next(n) }
}

// means filters both pictures into lines, for one row or two. It returns the sums, with their rounding.
func (c vifColumnFilter) means(centre pointer, taps []int, reach int, lines vec) vec {
	var depth any = c.deepest
	if c.deepest == 15 {
		depth = param("depth")
	}
	sums := filterPairs(nil, taps, reach, len(lines)/2, c.vectors(centre, 0, 4))
	accumulate(VPADDD, sums, splatD(param("meanHalf")))
	for i := range lines {
		store(lines.one(i), packD(rightD(sums[2*i:][:2], depth).halves()))
	}
	return sums
}

func (c vifColumnFilter) twoRows(centre pointer, line func(row, i int) vec) {
	radius := len(c.taps) - 1
	means := c.means(centre, c.taps, radius, join(line(0, 0), line(0, 1), line(1, 0), line(1, 1)))
	// A product's sums come from zipW, and have 2^31 added, which is the high words' bias.
	storeProduct := func(row, product int, sums vec) {
		low, high := zipQ(shuffleB(sums, pattern[uint8](0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15)).halves()).halves()
		store(line(row, 3+2*product), high)
		store(line(row, 2+2*product), xor(low, words(1<<15)))
	}
	if c.deepest == 8 {
		// ab = a'b' + 128(a'+b') + 2^14. Each mean brings half of that constant and of the bias, less its own rounding.
		var sums vec
		for row := range 2 {
			ref, dis := addD(leftD(means[4*row:][:4], 7), dwords(1<<29+1<<30-1<<14)).halves()
			both := addD(ref, dis)
			sums = join(sums, addD(ref, ref), addD(dis, dis), both)
		}
		filterPairs(sums, c.taps, radius, 2, c.vectors(centre, 4, 6))
		for i := range 6 {
			storeProduct(i/3, i%3, sums[2*i:][:2])
		}
		return
	}
	for product := range vifFactors {
		sums := filterPairs(nil, c.taps, radius, 2, c.vectors(centre, 4+4*product, 4))
		for row := range 2 {
			low, high := sums[4*row:][:4].halves()
			if c.deepest == 16 {
				storeProduct(row, product, addD(high, rightUD(addD(low, dwords(1<<31+1<<15)), 16)))
				continue
			}
			top := load(dwords(1 << 31))
			low = rightUD(addD(low, addD(splatD(param("productHalf")), top)), param("down"))
			storeProduct(row, product, addD(addD(leftD(high, param("up")), top), low))
		}
	}
}

func vifHalve(scale int) {
	doc := "filters a line of halved into n samples of this scale, and up to a vector more.\nWhat lies ahead bytes after out is fetched into cache."
	kernel(fmt.Sprint("halveScale", scale), "(out, line []byte, n, ahead int)", doc, func() {
		out, line, ahead, taps := start("out"), start("line").plus(2*vifHalo), scalar(param("ahead")), vifTaps[scale]
		countDown(scalar(param("n")), lanes(2), func() {
			emit(PREFETCHT1(out.Idx(ahead, 1)))
			sums := filterPairs(nil, taps, len(taps)-1, 1, func(k int) vec { return line.plus(2 * k).next(2) })
			first, second := rightD(addD(sums, dwords(1<<15)), 16).halves()
			store(out.at(0), xor(packInOrder(packD, first, second), words(1<<15)))
			out.advance(target.width)
			line.advance(2 * target.width)
		})
	})
}
