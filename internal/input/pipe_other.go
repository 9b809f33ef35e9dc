//go:build !linux

package input

import (
	"context"
	"io"
	"os"
)

func openFile(name string) (*os.File, error) { return os.Open(name) }

func forChildren(name string) string { return name }

// Widen would enlarge a pipe's buffer.
func Widen(*os.File) {}

// newPipe interrupts a read by closing the file.
func newPipe(ctx context.Context, file *os.File) io.Reader {
	context.AfterFunc(ctx, func() { _ = file.Close() })
	return file
}
