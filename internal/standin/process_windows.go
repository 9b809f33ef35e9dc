package standin

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
)

// replaceProcess waits for a child, since Windows has no exec. The child shares the console, and so hears Ctrl-C itself.
func replaceProcess(path string, args []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	cmd := exec.CommandContext(context.Background(), path, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = ffmpeg.Environment(path), os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	wait, err := ffmpeg.Start(cmd)
	if err != nil {
		return err
	}
	return exitOf(wait())
}

// newConduit returns a URL that the next child can write to, and what reads that. ended is called once the child is gone.
//
// A child inherits no further descriptors on Windows, so it posts to a secret path on the loopback address.
func newConduit() (url string, r io.ReadCloser, ended func(), _ error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, nil, err
	}
	reading, writing := io.Pipe()
	secret := "/" + rand.Text()
	var taken atomic.Bool
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
			if request.URL.Path == secret && taken.CompareAndSwap(false, true) {
				_, err := io.Copy(writing, request.Body)
				writing.CloseWithError(err)
			}
		}))
	}()
	return "http://" + listener.Addr().String() + secret, reading, func() {
		if _ = listener.Close(); taken.CompareAndSwap(false, true) {
			_ = writing.Close()
		}
	}, nil
}

// link copies the program, since a symbolic link takes privileges, and a hard link the same drive.
func link(program, path string) error {
	data, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o777)
}

const programName = "ffmpeg.exe"

// pathLine is the command of PowerShell that puts a folder first on PATH.
func pathLine(folder string) string {
	return "$env:PATH = '" + strings.ReplaceAll(folder, "'", "''") + ";' + $env:PATH"
}
