//go:build !linux

package input

import (
	"context"
	"io"
	"os"

	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
)

func openFile(ctx context.Context, name string) (*os.File, error) {
	if stat, err := osfile.Stat(name); err == nil && stat.Mode()&os.ModeNamedPipe != 0 {
		return osfile.OpenPipe(ctx, name, os.O_RDONLY)
	}
	return os.Open(name)
}

func forChildren(name string) string { return name }

// Widen would enlarge a pipe's buffer.
func Widen(*os.File) {}

// pipe reads in a goroutine and into memory of its own, so that it can leave behind a read that cannot be interrupted.
type pipe struct {
	ctx    context.Context
	file   *os.File
	buffer []byte
}

func newPipe(ctx context.Context, file *os.File) io.Reader {
	return &pipe{ctx, file, make([]byte, 1<<20)}
}

func (p *pipe) Read(data []byte) (int, error) {
	if p.ctx.Err() != nil {
		return 0, context.Cause(p.ctx)
	}
	var n int
	done, buffer := make(chan error, 1), p.buffer[:min(len(data), len(p.buffer))]
	go func() {
		var err error
		n, err = p.file.Read(buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(data, buffer[:n]), err
	case <-p.ctx.Done():
		return 0, context.Cause(p.ctx)
	}
}
