//go:build !amd64

package linear

import "github.com/vmaf-pipe/vmaf-pipe/internal/cpu"

func (f *Funcs) useSIMD(cpu.Set) {}
