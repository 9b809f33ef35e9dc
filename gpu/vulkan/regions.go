package vulkan

import (
	"slices"
	"sort"
	"sync"
)

// regions finds the buffer that holds an address, since Vulkan copies between buffers only.
type regions struct {
	mu     sync.RWMutex
	sorted []region
}

type region struct {
	start, end uint64
	buffer     uintptr
}

// place is a position in a buffer.
type place struct{ buffer, offset uintptr }

func (r *regions) after(address uint64) int {
	return sort.Search(len(r.sorted), func(i int) bool { return r.sorted[i].start > address })
}

func (r *regions) add(added region) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sorted = slices.Insert(r.sorted, r.after(added.start), added)
}

// find fails unless all size bytes are in one region.
func (r *regions) find(address uint64, size int) (place, bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	i := r.after(address) - 1
	if i < 0 || address > r.sorted[i].end || uint64(size) > r.sorted[i].end-address {
		return place{}, false
	}
	return place{r.sorted[i].buffer, uintptr(address - r.sorted[i].start)}, true
}
