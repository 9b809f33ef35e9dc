package ffmpeg

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	ffmpeggo "github.com/u2takey/ffmpeg-go"

	"github.com/vmaf-pipe/vmaf-pipe/decode/input"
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

// program is the ffmpeg to run.
func program() (string, error) {
	name := os.Getenv("VMAF_FFMPEG")
	if name == "" {
		name = "ffmpeg"
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%w: install ffmpeg, or name it in VMAF_FFMPEG", ErrMissing)
	}
	return path, nil
}

// startChild runs a command that reads url. stdin may be nil.
func startChild(ctx context.Context, command *ffmpeggo.Stream, url string, stdin io.Reader) (*child, error) {
	ctx, kill := context.WithCancel(ctx)
	cmd, err := newCommand(ctx, append([]string{"-loglevel", "repeat+info"}, command.GetArgs()...))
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
	if err := c.cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	input.Widen(stdout.(*os.File))
	c.output = &input.File{Reader: bufio.NewReader(stdout)}
	go c.read(ctx, stderr, url)
	if feed != nil {
		// It ends with the input, whose context the caller ends.
		c.feeding.Go(func() {
			_, _ = io.Copy(feed, stdin)
			_ = feed.Close()
		})
	}
	c.wait = sync.OnceValue(func() error {
		<-c.ended
		return c.cmd.Wait()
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
