package child

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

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

// startChild runs a command that reads url. stdin may be nil.
func startChild(ctx context.Context, call ffmpeg.Call, stdin io.Reader) (*child, error) {
	ctx, kill := context.WithCancel(ctx)
	cmd, err := call.Command(ctx)
	if err != nil {
		kill()
		return nil, err
	}
	cmd.Env = inColour(cmd.Env)
	c := &child{cmd: cmd, kill: kill, log: newLog()}
	stdout, errOut := c.cmd.StdoutPipe()
	stderr, errLog := c.cmd.StderrPipe()
	var feed io.WriteCloser
	var errIn error
	if stdin != nil {
		feed, errIn = c.cmd.StdinPipe()
	}
	if err := errors.Join(errOut, errLog, errIn); err != nil {
		kill()
		return nil, err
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
func (c *child) finish() error {
	err := c.wait()
	switch {
	case c.complaint != "":
		return fmt.Errorf("ffmpeg says %q", c.complaint)
	case err != nil:
		return fmt.Errorf("ffmpeg failed: %w", err)
	}
	return nil
}

// stop ends the child and waits for it.
func (c *child) stop() {
	c.kill()
	_ = c.wait()
}
