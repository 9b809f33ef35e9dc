package encode

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
)

// child is a running ffmpeg.
type child struct {
	log  io.Writer
	done chan struct{}
	err  error
}

// startChild starts a call. Any of its three streams may be nil.
func startChild(ctx context.Context, call ffmpeg.Call, stdin io.Reader, stdout, stderr io.Writer) (*child, error) {
	cmd, err := call.Command(ctx)
	if err != nil {
		return nil, errors.New("encoding needs the ffmpeg program: install it, or name it in VMAF_FFMPEG")
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdin, stdout, stderr, 10*time.Second
	wait, err := ffmpeg.Start(cmd)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	c := &child{log: stderr, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.err = wait()
	}()
	return c, nil
}

func (c *child) wait() error {
	<-c.done
	return c.err
}

// startOrFail is startChild for a caller to whom all failures are alike.
func startOrFail(ctx context.Context, call ffmpeg.Call, stdin io.Reader, stdout, stderr io.Writer) (wait func() error) {
	c, err := startChild(ctx, call, stdin, stdout, stderr)
	if err != nil {
		return func() error { return err }
	}
	return c.wait
}
