package linear

import "github.com/vmaf-pipe/vmaf-pipe/internal/cpu"

func (f *Funcs) useSIMD(sets cpu.Set) {
	if sets&cpu.AVX2 != 0 {
		f.AddRows, f.Dot = addRowsAVX2, dotAVX2
	}
}
