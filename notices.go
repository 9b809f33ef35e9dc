package vmafpipe

import (
	"fmt"
	"slices"
	"sync"
)

// noticeBoard gathers notices from any goroutine.
type noticeBoard struct {
	tell func(Notice) // may be nil

	mu   sync.Mutex
	list []Notice
}

// post passes a notice on, unless it has been given before.
func (b *noticeBoard) post(n Notice) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if slices.Contains(b.list, n) {
		return
	}
	if b.list = append(b.list, n); b.tell != nil {
		b.tell(n)
	}
}

func (b *noticeBoard) all() []Notice {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.list)
}

func (o *output) notify(kind, format string, args ...any) {
	o.notices.post(Notice{kind, fmt.Sprintf(format, args...)})
}

func notifyAll(jobs []*job, kind, format string, args ...any) {
	for _, j := range jobs {
		j.notify(kind, format, args...)
	}
}
