package main

import (
	. "github.com/mmcloughlin/avo/x86"
)

// With VNNI, one instruction takes two taps of a vector of words, and that beats
// both folding and float64. So for 8-bit samples the window holds its rows zipped
// in pairs, and a filtered product is two lines of words less 2^15: low, then high.

func vifPaired() {
	w := target.width
	stride := 5 * w
	kernel("columnsPaired", vifColumnsSignature, "is columns8 for measurePaired. A level may lack both.", func() {
		take := func(to pointer, row func() vec) {
			upper := bToW(row())
			pairs := subW(zipW(upper, bToW(row())), words(128))
			pictures := [2]vec{{pairs[0], pairs[2]}, {pairs[1], pairs[3]}}
			store(to.next(4), join(pictures[0], pictures[1]))
			for i, f := range vifFactors {
				store(to.plus(2*(2+i)*w).next(2), mulW(pictures[f[0]], pictures[f[1]]))
			}
		}
		vifBlocks(len(vifTaps[0])-1, stride, 1, 2, take, func(out, halved, centre pointer) {
			// mean filters a picture into lines of words, one for each row, and returns the sums.
			mean := func(from pointer, taps []int, lines vec) (sums vec) {
				for range 2 * len(lines) {
					sums = join(sums, clone(dwords(128)))
				}
				filterPairs(sums, taps, from, stride)
				for row := range lines {
					store(lines.one(row), packD(rightD(sums[2*row:][:2], 8).halves()))
				}
				return sums
			}
			from, to := centre.fork(), halved.fork()
			repeat(vifGroup/2, func() {
				for picture := range 2 {
					mean(from.plus(2*picture*w), vifTaps[1], to.at(picture*vifPitch))
				}
				from.advance(2 * stride)
				to.advance(2 * vifPitch)
			})
			ifPositive(param("measure"), func() {
				from, to := centre.fork(), out.fork()
				lines := func(i int) vec { return to.at(i*vifPitch, (vifLines+i)*vifPitch) }
				repeat(vifGroup/2, func() {
					// ab = a'b' + 128(a'+b') + 2^14. Each mean brings half of that constant and of the high word's bias, less its own rounding.
					var means [2]vec
					for picture := range means {
						means[picture] = addD(leftD(mean(from.plus(2*picture*w), vifTaps[0], lines(picture)), 7), dwords(1<<29+1<<30-1<<14))
					}
					for i, f := range vifFactors {
						sums := addD(means[f[0]], means[f[1]])
						filterPairs(sums, vifTaps[0], from.plus(2*(2+i)*w), stride)
						for row := range 2 {
							low, high := zipQ(shuffleB(sums[2*row:][:2], pattern[uint8](0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15)).halves()).halves()
							store(join(lines(2+2*i).one(row), lines(3+2*i).one(row)), join(xor(low, words(1<<15)), high))
						}
					}
					from.advance(2 * stride)
					to.advance(2 * vifLines * vifPitch)
				})
			})
		})
	})
	vifMeasure("measurePaired", 0, vifWordSums)
}

// filterPairs adds the vertical filter at the pair's upper row to two vectors of sums, and at its lower row to any more.
func filterPairs(sums vec, taps []int, centre pointer, stride int) {
	radius := len(taps) - 1
	for k := -radius; k <= radius; k += 2 {
		pairs := centre.plus(k * stride).next(2)
		if len(sums) > 2 && wide() {
			pairs = load(pairs)
		}
		for row := range len(sums) / 2 {
			dotInto(sums[2*row:][:2], pairs, words(tapAt(taps, k-row), tapAt(taps, k+1-row)))
		}
	}
}

// vifWordSums is vifDoubleSums for the words of columnsPaired.
func vifWordSums(taps []int, row pointer, product int) vec {
	line := row.plus((2 + 2*product) * vifPitch)
	low, high := filterWords(taps, line, line.plus(2), line.plus(vifPitch), line.plus(vifPitch+2)).halves()
	// The low words' bias comes back as 2^15, and the high words' as 2^31.
	sums := addD(addD(high, rightD(addD(low, dwords(1<<15)), 16)), dwords(1<<31+1<<15))
	return op1(withImmediate(VPSHUFD, 0xd8))(sums) // as evensD would leave them
}
