//go:build unix

package simdtest

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
)

// guards hands out memory between two pages that fault when touched.
type guards struct {
	t     *testing.T
	atEnd bool // the memory touches the page after it, and not the one before
	maps  [][]byte
}

func (g *guards) must(err error) {
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *guards) allocate(size int) []byte {
	page := os.Getpagesize()
	inner := cpu.RoundUp(max(size, 1), page)
	all, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	g.must(err)
	g.maps = append(g.maps, all)
	data := all[page:][:inner:inner]
	g.must(unix.Mprotect(data, unix.PROT_READ|unix.PROT_WRITE))
	if g.atEnd {
		return data[inner-size:]
	}
	return data[:size:size]
}

func (g *guards) free() {
	for _, all := range g.maps {
		g.must(unix.Munmap(all))
	}
}
