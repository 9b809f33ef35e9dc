// Package osfile has the file operations in which Windows differs, with the behaviour that they have on Linux.
package osfile

import (
	"context"
	"io/fs"
	"os"
	"runtime"
	"time"
)

const retryEvery = 20 * time.Millisecond

// Stat is os.Stat, but does not touch a named pipe of Windows: that would connect to it and use it up.
func Stat(name string) (fs.FileInfo, error) {
	if isStream(name) {
		return stream(name), nil
	}
	return os.Stat(name)
}

// Same is os.SameFile, but takes nil for no file, and does not take any two pipes of Windows for one.
func Same(a, b fs.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) && (runtime.GOOS != "windows" || a.Mode()&fs.ModeNamedPipe == 0)
}

// stream describes a pipe that is known by its name alone.
type stream string

func (s stream) Name() string     { return string(s) }
func (stream) Size() int64        { return 0 }
func (stream) Mode() fs.FileMode  { return fs.ModeNamedPipe | 0o666 }
func (stream) ModTime() time.Time { return time.Time{} }
func (stream) IsDir() bool        { return false }
func (stream) Sys() any           { return nil }

// OpenPipe opens a named pipe with os.O_RDONLY or os.O_WRONLY. If the other end is needed for that, it waits until ctx ends.
func OpenPipe(ctx context.Context, name string, flag int) (*os.File, error) {
	for {
		if file, err := openPipe(name, flag); !lacksPeer(err) {
			return file, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(retryEvery):
		}
	}
}

// Rename is os.Rename, but waits up to two seconds for a file that Windows
// will not replace while another program, such as a virus scanner, has it open.
func Rename(from, to string) error {
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(retryEvery) {
		if err := os.Rename(from, to); !isHeld(err) || time.Now().After(deadline) {
			return err
		}
	}
}
