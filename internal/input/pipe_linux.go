package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

var descriptorName = regexp.MustCompile(`^/(?:dev/stdin|(?:dev|proc/self)/fd/(\d+))$`)

// openFile does not wait for a FIFO's writer; polling does that.
func openFile(_ context.Context, name string) (*os.File, error) {
	// Opening a descriptor by its name fails for a socket and for another user's pipe, and misses a FIFO's writer that has left.
	if m := descriptorName.FindStringSubmatch(name); m != nil && IsPipe(name) {
		number, _ := strconv.Atoi(m[1])
		fd, err := unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return nil, err
		}
		return os.NewFile(uintptr(fd), name), nil
	}
	return os.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
}

// forChildren returns a name that means the same file in another process.
func forChildren(name string) string {
	if m := descriptorName.FindStringSubmatch(name); m != nil {
		return fmt.Sprintf("/proc/%d/fd/%s", os.Getpid(), cmp.Or(m[1], "0"))
	}
	return name
}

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
