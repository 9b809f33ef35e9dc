package floatadm

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// Products are converted before they are added, which stops the compiler from fusing them.

// parts holds weighted magnitudes of the two parts of a distorted coefficient.
type parts struct{ restored, additive float32 }

func (a parts) plus(b parts) parts {
	return parts{a.restored + b.restored, a.additive + b.additive}
}

// partsRow is a decoupled row.
type partsRow struct {
	bands [][3]parts
	total []parts // over the bands
}

// The signs and sizes of coefficients defeat branch prediction, so these work on the bits.

func magnitudeBits(v float32) int32 { return int32(math.Float32bits(v) &^ (1 << 31)) }

func fromBits(bits int32) float32 { return math.Float32frombits(uint32(bits)) }

func positivePart(v float32) float32 { return fromBits(max(int32(math.Float32bits(v)), 0)) }

// separate splits a distorted coefficient into what it restores of the reference, up to gain times that, and the rest.
//
// libvmaf gets there through a reciprocal whose last bit depends on the maker of the CPU.
func separate(ref, dis, gain, weight float32) parts {
	opposed := int32(math.Float32bits(ref)^math.Float32bits(dis)) >> 31
	size := magnitudeBits(dis)
	restored := fromBits(min(magnitudeBits(ref*gain), size) &^ opposed)
	return parts{float32(restored * weight), float32((fromBits(size) - restored) * weight)}
}

// decouple fills the measured columns of a row, and those that mask them.
func (w *worker) decouple(out *partsRow, ref, dis *[3][]float32, scale int, columns span) {
	const cosSquared = 0.9996954135095479 // of one degree
	from, to := max(columns.from-1, 0), min(columns.to+1, columns.size)
	n, weights, gains := to-from, w.Weights[scale], [2]float32{1, w.GainLimit}
	refH, refV, refD := ref[0][from:][:n], ref[1][from:][:n], ref[2][from:][:n]
	disH, disV, disD := dis[0][from:][:n], dis[1][from:][:n], dis[2][from:][:n]
	bands, total := out.bands[from:][:n], out.total[from:][:n]
	for x := range bands {
		rh, rv, dh, dv := refH[x], refV[x], disH[x], disV[x]
		dot := float32(rh*dh) + float32(rv*dv)
		bound := cosSquared * (float32(rh*rh) + float32(rv*rv)) * (float32(dh*dh) + float32(dv*dv))
		// Only a detail that keeps its direction may grow.
		aligned := 0
		if dot*fromBits(magnitudeBits(dot)) >= bound {
			aligned = 1
		}
		gain := gains[aligned]
		h, v, d := separate(rh, dh, gain, weights[0]), separate(rv, dv, gain, weights[1]), separate(refD[x], disD[x], gain, weights[2])
		bands[x][0], bands[x][1], bands[x][2], total[x] = h, v, d, h.plus(v).plus(d)
	}
}

// maskingShare is how much of a neighbourhood's sum masks its centre.
func (c Config) maskingShare() float32 {
	if c.NoMasking {
		return 0
	}
	return 1.0 / 30
}

// measure adds a row of each part to the sums, less the masking by the other part's neighbourhood.
func (w *worker) measure(sums *Sums, above, row, below *partsRow, columns span) {
	// Masking is a box of 3x3 that counts its centre twice. column holds its vertical sums, from one before the first.
	n := columns.to - columns.from
	column := w.column[:n+2]
	for i := range column {
		x := sample.Lopsided(columns.from-1+i, columns.size)
		column[i] = above.total[x].plus(row.total[x]).plus(below.total[x])
	}
	share := w.maskingShare()
	var num, aim [3]float32
	bands, total, norm := row.bands[columns.from:][:n], row.total[columns.from:][:n], w.Norm
	for x := range bands {
		box := column[x].plus(column[x+1]).plus(column[x+2].plus(total[x]))
		overRestored, overAdditive := float32(box.additive*share), float32(box.restored*share)
		for band, part := range &bands[x] {
			num[band] += power(positivePart(part.restored-overRestored), norm)
			aim[band] += power(positivePart(part.additive-overAdditive), norm)
		}
	}
	for band := range num {
		sums.Num[band] += num[band]
		sums.AIM[band] += aim[band]
	}
}

// sumReference adds a row of the reference to the sums. As in libvmaf, each row is summed first and in order.
func (w *worker) sumReference(sums *Sums, ref *[3][]float32, scale int, columns span) {
	for band, weight := range w.Weights[scale] {
		var sum float32
		for _, v := range ref[band][columns.from:columns.to] {
			sum += power(fromBits(magnitudeBits(v*weight)), w.Norm)
		}
		sums.Den[band] += sum
	}
}

func power(v float32, norm float64) float32 {
	if norm == 3 {
		return float32(v * v * v)
	}
	return anyPower(v, norm)
}

// anyPower is powf, at a third of the cost of math.Pow.
func anyPower(v float32, norm float64) float32 {
	if v == 0 {
		return 0
	}
	return float32(math.Exp(float64(float32(norm)) * math.Log(float64(v))))
}
