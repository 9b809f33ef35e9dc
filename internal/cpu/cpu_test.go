package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

func TestMasksChooseTheVersion(t *testing.T) {
	narrow, wide := AVX2, AVX512
	both, has := Versions[Set]{AVX2: &narrow, AVX512: &wide}, Usable(0)
	for mask, want := range map[Set]Set{6: has, NEON: has &^ NEON, AVX2: has & NEON, AVX512: has &^ (AVX512 | VNNI), VNNI: has &^ VNNI, 255: 0} {
		if got := Usable(mask); got != want {
			t.Errorf("mask %d leaves %d, want %d", mask, got, want)
		}
	}
	if both.Best(0) != nil || both.Best(NEON) != nil || both.Best(AVX2) != &narrow || both.Best(AVX2|AVX512) != &wide || (Versions[Set]{AVX2: &narrow}).Best(AVX2|AVX512) != &narrow {
		t.Error("Best does not take the widest version that is allowed")
	}
	dots := VNNI
	if all := (Versions[Set]{AVX2: &narrow, AVX512: &wide, VNNI: &dots}); all.Best(AVX2|AVX512) != &wide || all.Best(AVX2|AVX512|VNNI) != &dots || both.Best(AVX2|AVX512|VNNI) != &wide {
		t.Error("Best does not take VNNI just where it is allowed and there")
	}
}

func TestMakeGivesAlignedZerosOfTheirOwn(t *testing.T) {
	r := rand.New(rand.NewPCG(0, 0))
	for range 60 {
		size := 1 + r.IntN(1<<r.IntN(23))
		data := Make[byte](size)
		if len(data) != size || uintptr(unsafe.Pointer(&data[0]))%VectorBytes != 0 || slices.Max(data) != 0 {
			t.Fatalf("%d bytes: got %d at %p, the largest %d", size, len(data), data, slices.Max(data))
		}
		whole := unsafe.Slice(&data[0], RoundUp(size, VectorBytes))
		for i := range whole {
			whole[i] = 1
		}
	}
}
