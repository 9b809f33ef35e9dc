package encode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"time"
	"unicode"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/ffmpeg"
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
	tie(cmd)
	c, started := &child{log: stderr, done: make(chan struct{})}, make(chan error)
	go func() {
		// The child is tied to the thread that starts it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(c.done)
		err := cmd.Start()
		if started <- err; err == nil {
			c.err = cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, err
	}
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

// complaints keeps the end of a log.
type complaints struct {
	copy io.Writer
	tail []byte
}

func (c *complaints) Write(data []byte) (int, error) {
	const kept = 16 << 10
	if c.tail = append(c.tail, data...); len(c.tail) > 2*kept {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-kept:]...)
	}
	if c.copy != nil {
		_, _ = c.copy.Write(data) // a log that is lost must not cost the encode
	}
	return len(data), nil
}

var (
	// Some encoders talk whatever the log level.
	chatter = regexp.MustCompile(`^(x265 \[info\]|Svt\[info\]|encoded \d+ frames|$)`)
	// FFmpeg may exit with 0 after these.
	unfinished = regexp.MustCompile(`(?m)^Error (writing trailer|closing file)|Slave muxer #0 failed`)
)

// explain adds FFmpeg's last words to the way it ended, with name in place of path.
func (c *complaints) explain(err error, path, name string) error {
	if err == nil && !unfinished.Match(c.tail) {
		return nil
	} else if err == nil {
		err = errors.New("the file is unfinished")
	}
	var lines []string
	for line := range strings.Lines(strings.NewReplacer("file:"+path, name, path, name).Replace(string(c.tail))) {
		if line = strings.TrimSpace(line); !chatter.MatchString(line) {
			lines = append(lines, "\n  "+strings.Map(printable, line))
		}
	}
	const shown = 12
	return fmt.Errorf("ffmpeg failed (%w)%s", err, strings.Join(lines[max(len(lines)-shown, 0):], ""))
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
