package gpu_test

import (
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// smallCard has 8 MiB, of which a cache may keep one.
type smallCard struct {
	gpu.Device
	sizes map[gpu.Ptr]int
	used  int
}

func (c *smallCard) Info() gpu.Info { return gpu.Info{Memory: 8 << 20} }

func (c *smallCard) Alloc(size int) (gpu.Ptr, error) {
	if c.used+size > 8<<20 {
		return 0, gpu.ErrOutOfMemory
	}
	memory, err := c.Device.Alloc(size)
	c.sizes[memory], c.used = size, c.used+size
	return memory, err
}

func (c *smallCard) Free(memory gpu.Ptr) error {
	c.used -= c.sizes[memory]
	return c.Device.Free(memory)
}

func TestCacheIsBoundedAndYieldsToALargeAllocation(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		card := &smallCard{Device: testkit.Open(t, backend).(*gpu.Cache).Device, sizes: map[gpu.Ptr]int{}}
		cache := gpu.NewCache(card)
		for size := 100_000; size < 100_100; size++ {
			memory, err := cache.Alloc(size)
			testkit.Must(t, err)
			testkit.Must(t, cache.Free(memory))
			if cache.Free(memory) == nil || card.used == 0 || card.used > 1<<20 {
				t.Fatalf("a second Free passed, or the cache keeps %d bytes", card.used)
			}
		}
		_, err := cache.Alloc(8 << 20)
		testkit.Must(t, err)
	})
}
