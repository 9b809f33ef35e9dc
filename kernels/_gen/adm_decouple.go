package main

import (
	. "github.com/mmcloughlin/avo/x86"
)

// A record holds a block of places in these vectors, as in package adm. The
// first scale's are words in the order of packD, and the others' are dwords.
const (
	admRef      = 0 // three bands each
	admDis      = 3
	admRestored = 6
	admDoubt    = 9 // not zero where Go must work the restored details out again
	admRecord   = 10
)

// field is a vector of a record.
func (p pointer) field(i int) vec { return p.at(i * target.width) }

// alignment is package adm's aligned in float32, from the products of two details.
// Where that is too coarse to tell, it is in doubt.
func alignment(dot, refRef, disDis vec) (apart, doubt vec) {
	square, bound := mulS(dot, dot), mulS(mulS(refRef, floats(0.9996954135095479)), disDis)
	apart = or(lessS(dot, zeros(1)), lessS(square, bound))
	return apart, lessS(and(subS(square, bound), dwords(1<<31-1)), mulS(bound, floats(1.0/(1<<18))))
}

func admRestoreFirst() {
	// Below 2^14 the errors of restore's reciprocal and ratio round away, and it clamps dis between 0 and ref.
	doc := `is restore for n places, and reports any doubt. gain is the limit rounded down,
most is 32767/gain, and fractional is all ones if the rounding lost something.`
	kernel("restoreFirst", "(records []byte, n int, gain, most, fractional uint16) bool", doc, func() {
		records, doubts := start("records"), zeros(1)
		gain, most, fractional, zero := splatW(param("gain")), splatW(param("most")), splatW(param("fractional")), zeros(1)
		countDown(scalar(param("n")), lanes(2), func() {
			ref, dis := zipW(records.field(admRef), records.field(admRef+1)), zipW(records.field(admDis), records.field(admDis+1))
			apart, doubt := alignment(dToS(dotW(ref, dis)), dToS(dotW(ref, ref)), dToS(dotW(dis, dis)))
			apart, doubt = packD(apart.halves()), packD(doubt.halves())
			large := zero
			for band := range 3 {
				ref := load(records.field(admRef + band))
				sign, magnitude := rightW(ref, 15), absW(ref)
				along := maxW(withSign(subW, records.field(admDis+band), sign), zero)
				gained := andNot(apart, mulW(minW(magnitude, most), gain))
				store(records.field(admRestored+band), withSign(subW, minW(along, maxW(magnitude, gained)), sign))
				large = or(large, magnitude)
			}
			doubt = fold(or, join(doubt, and(large, words(3<<14)), andNot(apart, fractional)))
			store(records.field(admDoubt), doubt)
			store(doubts, or(doubts, doubt))
			records.advance(admRecord * target.width)
		})
		flag(doubts)
	})
}

func admRestoreLater() {
	kernel("restoreLater", "(records []byte, n int, gainLimit float64) bool", "is restoreFirst in dwords.", func() {
		records, doubts := start("records"), zeros(1)
		countDown(scalar(param("n")), lanes(4), func() {
			ref, dis := dToS(records.plus(admRef*target.width).next(2)), dToS(records.plus(admDis*target.width).next(2))
			apart, doubt := alignment(fold(addS, mulS(ref, dis)), fold(addS, mulS(ref, ref)), fold(addS, mulS(dis, dis)))
			store(records.field(admDoubt), doubt)
			store(doubts, or(doubts, doubt))
			for band := range 3 {
				ref := load(records.field(admRef + band))
				sign, magnitude := rightD(ref, 31), udToF(absD(ref))
				along := udToF(maxD(withSign(subD, records.field(admDis+band), sign), zeros(1)))
				// The magnitude rounded to 15 bits, and 2^(14+excess).
				rounded := and(addQ(magnitude, qwords(1<<37)), qwords(1<<64-1<<38))
				power := maxF(and(magnitude, qwords(2047<<52)), doubles(1<<14))
				reciprocal := floorF(divF(mulF(power, doubles(1<<16)), rounded))
				scaled := mulF(along, subQ(qwords(2045<<52), power))
				ratio := minF(floorF(addF(mulF(reciprocal, scaled), doubles(0.5))), doubles(1<<15))
				// With 2^52 added, the product is in the low bits. Negative values round the other way.
				product := zipD(addD(sign, dwords(1<<14)), dwords(0x43300000))
				fuse(product, ratio, magnitude)
				value := evensD(rightUQ(product, 15).halves())
				gained := fToUD(floorF(minF(mulF(udToF(value), splatQ(param("gainLimit"))), along)))
				store(records.field(admRestored+band), withSign(subD, choose(apart, value, gained), sign))
			}
			records.advance(admRecord * target.width)
		})
		flag(doubts)
	})
}

// A weighed block of dwords has, for each part, three magnitudes and then own.
const admWeighed = 8

// admWeigh emits the loop that sets both parts. set returns a part's spread and own, and has stored its magnitudes.
func admWeigh(name, doc string, size int, set func(value func(band int) vec, magnitudes func(band int) vec, weights pointer) (spread, own vec)) {
	kernel(name, "(weighed []byte, restored, additive []int32, records []byte, weights []uint32, n int)", doc, func() {
		weighed, records, weights := start("weighed"), start("records"), start("weights")
		spreads, w, n := []pointer{start("restored"), start("additive")}, target.width, 4/size
		countDown(scalar(param("n")), lanes(size), func() {
			for part, spreadRow := range spreads {
				out := func(i int) vec { return weighed.plus((4*part+i)*w).every(admWeighed*w, n) }
				spread, own := set(func(band int) vec {
					if part == 0 {
						return load(records.field(admRestored + band))
					}
					return map[int]func(a, b vec) vec{2: subW, 4: subD}[size](records.field(admDis+band), records.field(admRestored+band))
				}, out, weights)
				store(spreadRow.next(n), spread)
				store(out(3), own)
				spreadRow.advance(n * w)
			}
			weighed.advance(n * admWeighed * w)
			records.advance(admRecord * w)
		})
	})
}

// admSetFirst takes each weight in both halves of its dword.
func admSetFirst(value, magnitudes func(band int) vec, weights pointer) (spread, own vec) {
	var spreads, owns vec
	for band := range 3 {
		v, weight := value(band), splatD(weights.Offset(4*band))
		size := absW(v)
		store(magnitudes(band), zipW(mulW(size, weight), mulHighUW(size, weight)))
		// Signed products take the weight's top bit wrongly, or not at all.
		top := rightW(weight, 15)
		var weighted vec
		if band < 2 {
			weighted = addW(mulRoundW(v, and(weight, words(1<<15-1))), and(v, top))
		} else {
			negated := subW(zeros(1), v) // for rounding up
			weighted = rightW(subW(subW(zeros(1), mulHighW(negated, weight)), and(negated, top)), 1)
		}
		// 4369/4096 is 1 + 2184/32768. A magnitude of 2^15 passes for negative.
		weighted = absW(weighted)
		spreads = join(spreads, addW(weighted, absW(mulRoundW(weighted, words(2184)))))
		owns = join(owns, addW(addW(weighted, weighted), absW(mulRoundW(weighted, words(4368)))))
	}
	last := zipW(spreads.one(2), owns.one(2))
	return addD(dotW(zipW(spreads.one(0), spreads.one(1)), words(1)), dotW(last, words(1, 0))),
		addD(dotW(zipW(owns.one(0), owns.one(1)), words(1)), dotW(last, words(0, 1)))
}

func admSetLater(value, magnitudes func(band int) vec, weights pointer) (spread, own vec) {
	sums := zeros(4) // in odd dwords
	for band := range 3 {
		v := value(band)
		size, half := absD(v), zipD(addD(rightD(v, 31), dwords(1<<27)), zeros(1))
		magnitude := absD(rightUQ(addQ(mulEvenUD(zipD(size, size), splatD(weights.Offset(4*band))), half), 28))
		store(magnitudes(band), evensD(magnitude.halves()))
		products := join(mulEvenD(magnitude, dwords(143165577)), mulEvenD(magnitude, dwords(286331153)))
		accumulate(VPADDD, sums, subQ(products, qwords(1<<31)))
	}
	return oddsD(sums[:2].halves()), oddsD(sums[2:].halves())
}
