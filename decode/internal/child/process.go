package child

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"

	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// child is a running ffmpeg whose standard output is read as Y4M, and whose log tells the rest.
type child struct {
	cmd    *exec.Cmd
	output *input.File
	kill   context.CancelFunc

	wait    func() error
	feeding sync.WaitGroup
	*log
}

// startChild starts a call. stdin may be nil. seeks says that it does not start at the first frame.
func startChild(ctx context.Context, call ffmpeg.Call, stdin io.Reader, seeks bool) (*child, error) {
	ctx, kill := context.WithCancel(ctx)
	cmd, err := call.Command(ctx)
	if err != nil {
		kill()
		return nil, err
	}
	cmd.Env = inColour(cmd.Env)
	c := &child{cmd: cmd, kill: kill, log: newLog()}
	c.seeks = seeks
	stdout, errOut := c.cmd.StdoutPipe()
	stderr, errLog := c.cmd.StderrPipe()
	var feed io.WriteCloser
	var errIn error
	if stdin != nil {
		feed, errIn = c.cmd.StdinPipe()
	}
	if err := errors.Join(errOut, errLog, errIn); err != nil {
		kill()
		return nil, fault.Environment(err)
	}
	wait, err := ffmpeg.Start(cmd)
	if err != nil {
		kill()
		return nil, err
	}
	input.Widen(stdout.(*os.File))
	c.output = &input.File{Reader: bufio.NewReader(stdout)}
	go c.read(ctx, stderr, call.Input)
	if feed != nil {
		// It ends with the input, whose context the caller ends.
		c.feeding.Go(func() {
			_, _ = io.Copy(feed, stdin)
			_ = feed.Close()
		})
	}
	c.wait = sync.OnceValue(func() error {
		<-c.ended
		return wait()
	})
	return c, nil
}

// finish waits for a child whose output has ended, and reports what went wrong in it.
func (c *child) finish(ctx context.Context) error {
	err := c.wait()
	exit, _ := errors.AsType[*exec.ExitError](err)
	// A shell around FFmpeg exits with 128 and the signal's number.
	killed := exit != nil && (!exit.Exited() || c.signalled || slices.Contains([]int{128 + 2, 128 + 9, 128 + 15}, exit.ExitCode()))
	switch {
	case err != nil && unknownOption.MatchString(c.complaint) && !c.opened:
		_, version, _ := ffmpeg.Version(ctx)
		return fault.Environment(fmt.Errorf("ffmpeg %s says %q; it must be %s or later", version, c.complaint, ffmpeg.Oldest))
	case killed || err != nil && c.complaint == "":
		return fault.Environment(fmt.Errorf("ffmpeg was stopped: %w", err))
	case ofTheMachine.MatchString(c.complaint):
		return fault.Environment(fmt.Errorf("ffmpeg says %q", c.complaint))
	case c.complaint != "":
		return fmt.Errorf("ffmpeg says %q", c.complaint)
	}
	return nil
}

// stop ends the child and waits for it.
func (c *child) stop() {
	c.kill()
	_ = c.wait()
}
