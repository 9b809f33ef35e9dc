//go:build libav

package libav

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// withLowPriority runs start on a thread of low priority, which the threads that it starts inherit.
// It is only a little lower, or an encoder on the same cores would starve them.
func withLowPriority(start func() error) error {
	result := make(chan error)
	go func() {
		// The thread ends with this goroutine: its priority could not be raised again.
		runtime.LockOSThread()
		_ = unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), 5) // only speed depends on it
		result <- start()
	}()
	return <-result
}
