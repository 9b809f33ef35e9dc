package ffmpeg

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	ffmpeggo "github.com/u2takey/ffmpeg-go"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/input"
)

// child is a running ffmpeg whose standard output is read as Y4M, and whose log tells the rest.
type child struct {
	cmd    *exec.Cmd
	output *input.File
	kill   context.CancelFunc

	// times has each frame's time before the frame is in the output.
	times chan time.Duration
	// started is closed when the log has reached the first frame, and logged when it has ended.
	started, logged chan struct{}
	wait            func() error

	mu        sync.Mutex
	complaint string // the first error in the log
	codec     string
	duration  float64 // seconds
	rate      float64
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

// startChild runs a command. stdin may be nil.
func startChild(ctx context.Context, command *ffmpeggo.Stream, stdin io.Reader) (*child, error) {
	path, err := program()
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(ctx)
	// The child blocks on its output long before this many times are waiting.
	c := &child{kill: kill, times: make(chan time.Duration, 1<<14), started: make(chan struct{}), logged: make(chan struct{})}
	c.cmd = exec.CommandContext(ctx, path, append([]string{"-hide_banner", "-nostdin", "-nostats", "-loglevel", "repeat+level+info"}, command.GetArgs()...)...)
	c.cmd.Env = append(os.Environ(), "AV_LOG_FORCE_NOCOLOR=1")
	detach(c.cmd)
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
	go c.readLog(ctx, stderr)
	if feed != nil {
		// It ends with the input, whose context the caller ends.
		go func() {
			_, _ = io.Copy(feed, stdin)
			_ = feed.Close()
		}()
	}
	c.wait = sync.OnceValue(func() error {
		<-c.logged
		return c.cmd.Wait()
	})
	return c, nil
}

var (
	problemLine  = regexp.MustCompile(`^(?:\[[^\]]*\] )*\[(?:error|fatal|panic)\] (.*)|^(?:\[[^\]]*\] )*\[warning\] (.*(?:corrupt decoded frame|corrupt input packet|Packet corrupt).*)`)
	frameLine    = regexp.MustCompile(`^\[Parsed_showinfo_\d+ @ \w+\] \[info\] n: *\d+ pts: *(\S+) `)
	clockLine    = regexp.MustCompile(`^\[Parsed_showinfo_\d+ @ \w+\] \[info\] config in time_base: (\d+)/(\d+), frame_rate: (\d+)/(\d+)`)
	durationLine = regexp.MustCompile(`^\[info\]   Duration: (\d+):(\d+):([\d.]+)`)
	mappingLine  = regexp.MustCompile(`^\[info\]   Stream #0:\d+ -> #0:0 \((\w+)`)
)

func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

func (c *child) readLog(ctx context.Context, log io.Reader) {
	defer close(c.logged)
	defer close(c.times)
	start := sync.OnceFunc(func() { close(c.started) })
	defer start()
	tick := 0.0 // seconds
	for lines := bufio.NewReader(log); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		if m := frameLine.FindStringSubmatch(line); m != nil {
			start()
			select {
			case c.times <- time.Duration(number(m[1]) * tick * float64(time.Second)):
			case <-ctx.Done():
			}
			continue
		}
		c.mu.Lock()
		if m := clockLine.FindStringSubmatch(line); m != nil {
			tick, c.rate = number(m[1])/number(m[2]), number(m[3])/max(number(m[4]), 1)
		} else if m := durationLine.FindStringSubmatch(line); m != nil {
			c.duration = number(m[1])*3600 + number(m[2])*60 + number(m[3])
		} else if m := mappingLine.FindStringSubmatch(line); m != nil {
			c.codec = m[1]
		} else if m := problemLine.FindStringSubmatch(line); m != nil && c.complaint == "" {
			c.complaint = strings.TrimSpace(m[1] + m[2])
		}
		c.mu.Unlock()
	}
}

// finish waits for a child whose output has ended, and reports what went wrong in it.
func (c *child) finish() error {
	err := c.wait()
	switch {
	case strings.Contains(c.complaint, "matches no streams"):
		return errors.New("it has no video stream")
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
