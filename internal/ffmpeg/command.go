// Package ffmpeg runs the ffmpeg program, for the child decoder, the encoder and the stand-in.
// It is the only package that uses ffmpeg-go.
package ffmpeg

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"

	ffmpeggo "github.com/u2takey/ffmpeg-go"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// Oldest is the first version of FFmpeg that has all the options we pass.
const Oldest = "5.1"

// ErrMissing says that there is no ffmpeg program.
var ErrMissing = errors.New("it needs the ffmpeg program")

// Call is a run of ffmpeg with one input and one output. Both are FFmpeg's URLs, and the output's is not s3://.
type Call struct {
	InputArgs []string // and the global ones
	Input     string
	Args      []string
	Output    string
}

// Command prepares the run, which the end of ctx kills. It fails with ErrMissing.
func (c Call) Command(ctx context.Context) (*exec.Cmd, error) {
	// ffmpeg-go would sort options by name, and their order matters to FFmpeg.
	args := ffmpeggo.Input(c.Input).Output(c.Output).GetArgs()
	return newCommand(ctx, slices.Concat(c.InputArgs, slices.Insert(args, len(args)-1, c.Args...)))
}

func newCommand(ctx context.Context, args []string) (*exec.Cmd, error) {
	return Command(ctx, append([]string{"-hide_banner", "-nostdin", "-nostats"}, args...))
}

// Command prepares a run with just these arguments, for Start. The end of ctx kills it. It fails with ErrMissing.
func Command(ctx context.Context, args []string) (*exec.Cmd, error) {
	path, err := Find()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	// The child reads URLs from this process, and must not ask a proxy for them.
	cmd.Env = append(Environment(path), "AV_LOG_FORCE_NOCOLOR=1", "no_proxy=127.0.0.1,"+os.Getenv("no_proxy"))
	tie(cmd)
	return cmd, nil
}

// Start starts a command, and returns the function that waits for it, to be called once.
func Start(cmd *exec.Cmd) (wait func() error, err error) {
	started, reap, ended := make(chan error), make(chan struct{}), make(chan error)
	go func() {
		// The child is tied to the thread that starts it, so that thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		release, err := start(cmd)
		if started <- err; err == nil {
			<-reap
			err = cmd.Wait()
			release()
			ended <- err
		}
	}()
	if err := <-started; err != nil {
		return nil, fault.Environment(err)
	}
	return func() error {
		close(reap)
		return <-ended
	}, nil
}
