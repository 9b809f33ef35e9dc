package input

import (
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// withoutWaiting opens a FIFO that has no writer yet. Polling then waits for one.
const withoutWaiting = unix.O_NONBLOCK

// pipe polls before it reads, since a blocked read of standard input cannot be interrupted.
type pipe struct {
	ctx  context.Context
	file *os.File
	fd   int32
}

func newPipe(ctx context.Context, file *os.File) io.Reader {
	Widen(file)
	return &pipe{ctx, file, int32(file.Fd())}
}

// Widen enlarges a pipe's buffer, which means fewer switches between its two processes. It leaves other files alone.
func Widen(file *os.File) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}

func (p *pipe) Read(data []byte) (int, error) {
	const pollMilliseconds = 50
	for p.ctx.Err() == nil {
		ready, err := unix.Poll([]unix.PollFd{{Fd: p.fd, Events: unix.POLLIN}}, pollMilliseconds)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return 0, err
		}
		if ready > 0 {
			return p.file.Read(data)
		}
	}
	return 0, context.Cause(p.ctx)
}
