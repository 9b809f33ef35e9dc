package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// status writes notices to standard error and, on a terminal, keeps a progress bar below them.
type status struct {
	mu             sync.Mutex
	out            io.Writer
	quiet          bool
	columns        int // of the terminal; 0 if there is to be no bar
	expected, done int // of all renditions
	started, drawn time.Time
}

func newStatus(ctx context.Context, stderr io.Writer, quiet bool) *status {
	s := &status{out: report.Stoppable(ctx, stderr), quiet: quiet}
	if file, ok := stderr.(*os.File); ok && !quiet && term.IsTerminal(int(file.Fd())) {
		if s.columns, _, _ = term.GetSize(int(file.Fd())); s.columns <= 0 {
			s.columns = 80
		}
	}
	return s
}

// follow returns the callbacks of one rendition, or of the rungs of a playlist.
func (s *status) follow(subsample int) (start func(vmafpipe.Info), advance func([]vmafpipe.Frame) error) {
	start = func(info vmafpipe.Info) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.expected += info.ExpectedFrames; s.started.IsZero() {
			s.started = time.Now()
		}
	}
	return start, func(frames []vmafpipe.Frame) error {
		s.advance(len(frames) * max(subsample, 1))
		return nil
	}
}

func (s *status) notice(n vmafpipe.Notice) {
	if s.quiet && n.Kind == "note" {
		return
	}
	fmt.Fprintf(s, "%s: %s\n", n.Kind, n.Text)
}

// Write writes above the bar.
func (s *status) Write(text []byte) (int, error) {
	s.clear()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.out.Write(text)
}

func (s *status) advance(pairs int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.done += pairs; s.columns > 0 && time.Since(s.drawn) >= 100*time.Millisecond {
		s.drawn = time.Now()
		line := progressLine(s.done, s.expected, time.Since(s.started))
		fmt.Fprintf(s.out, "\r%.*s\x1b[K", s.columns-1, line)
	}
}

func progressLine(done, expected int, elapsed time.Duration) string {
	const width = 24
	rate := float64(done) / elapsed.Seconds()
	if done > expected {
		return fmt.Sprintf("%d frames, %.0f frames/s", done, rate)
	}
	filled := width * done / expected
	left := time.Duration(float64(expected-done) / rate * float64(time.Second)).Round(time.Second)
	return fmt.Sprintf("[%s%s] %d of %d frames, %.0f frames/s, %v left",
		strings.Repeat("#", filled), strings.Repeat("-", width-filled), done, expected, rate, left)
}

func (s *status) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.drawn.IsZero() {
		fmt.Fprint(s.out, "\r\x1b[K")
		s.drawn = time.Time{}
	}
}
