//go:build unix

package standin

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// replaceProcess returns only if it fails.
func replaceProcess(path string, args []string) error {
	return fault.Named(path, syscall.Exec(path, append([]string{"ffmpeg"}, args...), ffmpeg.Environment(path)))
}

// newConduit returns a URL that the next child can write to, and what reads that. ended is called once the child is gone.
//
// The descriptor keeps its number in the child, since the low ones that exec.Cmd
// would assign may be the caller's own, as in -progress pipe:3.
func newConduit() (url string, r io.ReadCloser, ended func(), _ error) {
	reading, writing, err := os.Pipe()
	if err != nil {
		return "", nil, nil, err
	}
	defer writing.Close()
	input.Widen(writing)
	inherited, err := syscall.Dup(int(writing.Fd())) // unlike Go's own descriptors, a copy stays open across exec
	if err != nil {
		_ = reading.Close()
		return "", nil, nil, err
	}
	return fmt.Sprint("pipe:", inherited), reading, func() { _ = syscall.Close(inherited) }, nil
}

// link makes a program answer to another path.
func link(program, path string) error { return os.Symlink(program, path) }

const programName = "ffmpeg"

// pathLine is the command that puts a folder first on PATH.
func pathLine(folder string) string {
	return "export PATH='" + strings.ReplaceAll(folder, "'", `'\''`) + `':"$PATH"`
}
