package report

import (
	"fmt"
	"slices"
	"sync"
)

// Notice is something that the user should know of a run.
type Notice struct {
	// Kind is "note" or "warning".
	Kind string `json:"kind" xml:"kind,attr"`
	Text string `json:"text" xml:",chardata"`
}

// Note returns a notice of what was done.
func Note(format string, args ...any) Notice { return Notice{"note", fmt.Sprintf(format, args...)} }

// Warning returns a notice of what may mislead.
func Warning(format string, args ...any) Notice {
	return Notice{"warning", fmt.Sprintf(format, args...)}
}

// Board gathers notices from any goroutine.
type Board struct {
	// Tell, if not nil, is given each notice once, one call at a time.
	Tell func(Notice)

	mu   sync.Mutex
	list []Notice
}

// Post adds the notices that are new.
func (b *Board) Post(notices ...Notice) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, n := range notices {
		if slices.Contains(b.list, n) {
			continue
		}
		if b.list = append(b.list, n); b.Tell != nil {
			b.Tell(n)
		}
	}
}

// Notices returns what has been posted.
func (b *Board) Notices() []Notice {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.list)
}
