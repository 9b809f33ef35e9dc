package standin

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/cmdline"
)

// console is standard error, at the command's log level.
type console struct {
	level int
	mu    sync.Mutex
}

func newConsole(line cmdline.Line) *console { return &console{level: line.LogLevel()} }

// print writes in one piece, since callers parse what each read gives them.
func (c *console) print(level int, format string, args ...any) {
	if level <= c.level {
		c.mu.Lock()
		defer c.mu.Unlock()
		fmt.Fprintf(os.Stderr, format, args...)
	}
}

// describe prints of an input what progress bars look for.
func (c *console) describe(number int, name string, info decode.Info) {
	length := "N/A"
	if info.Duration > 0 {
		length = clock(info.Duration, 2)
	} else if info.Frames > 0 && info.Rate > 0 {
		length = clock(time.Duration(float64(info.Frames)/info.Rate*float64(time.Second)), 2)
	}
	c.print(cmdline.Info, "Input #%d, from '%s':\n  Duration: %s, bitrate: N/A\n  Stream #%[1]d:0: Video: %[4]s, %s, %dx%d, %.4g fps\n",
		number, fault.Name(name), length, info.Codec, decode.PixelFormat(info.Format), info.Format.Width, info.Format.Height, info.Rate)
}

// clock writes a time as HH:MM:SS, with 1 to 9 decimals.
func clock(d time.Duration, decimals int) string {
	return fmt.Sprintf("%02d:%02d:%02d.%.*s", d/time.Hour, d/time.Minute%60, d/time.Second%60, decimals, fmt.Sprintf("%09d", d%time.Second))
}

// progress writes FFmpeg's status line, and the blocks of -progress.
type progress struct {
	*console
	// statsLevel is that of the status line, which -stats asks for at any level.
	statsLevel     int
	blocks         io.Writer
	close          func() error
	period         time.Duration
	started, shown time.Time
	frames         int
	at             time.Duration
}

// newProgress fails with indirect for a destination that only FFmpeg can reach.
func newProgress(c *console, global cmdline.Options) (*progress, error) {
	p := &progress{console: c, statsLevel: cmdline.Info, blocks: io.Discard, close: func() error { return nil }, started: time.Now()}
	if stats, given := global.Last("stats"); given {
		p.statsLevel = c.level + map[string]int{"0": 1}[stats]
	}
	period, _ := global.Last("stats_period")
	p.period, _ = cmdline.Duration(period)
	p.period, p.shown = cmp.Or(p.period, time.Second/2), p.started
	switch url, given := global.Last("progress"); {
	case !given:
	case url == "-" || url == "pipe:" || url == "pipe:1":
		p.blocks = os.Stdout
	case url == "pipe:2":
		p.blocks = os.Stderr
	default:
		path, ok := localPath(url)
		if !ok {
			return nil, indirect("the destination of -progress")
		}
		file, err := os.Create(path)
		if err != nil {
			return nil, fmt.Errorf("-progress: %w", err)
		}
		p.blocks, p.close = file, file.Close
	}
	return p, nil
}

// advance notes that so many frames, which reach up to a time, are done.
func (p *progress) advance(frames int, at time.Duration) {
	if p.frames, p.at = frames, at; time.Since(p.shown) >= p.period {
		p.show("size", "\r", "continue")
	}
}

func (p *progress) end() { p.show("Lsize", "\n", "end") }

func (p *progress) show(size, lineEnd, state string) {
	p.shown = time.Now()
	elapsed := max(p.shown.Sub(p.started), time.Millisecond).Seconds()
	rate, speed := float64(p.frames)/elapsed, p.at.Seconds()/elapsed
	decimals := map[bool]int{true: 1}[rate < 9.95]
	p.print(p.statsLevel, "frame=%5d fps=%3.*f q=-0.0 %s=N/A time=%s bitrate=N/A speed=%4.3gx    %s", p.frames, decimals, rate, size, clock(p.at, 2), speed, lineEnd)
	fmt.Fprintf(p.blocks, "frame=%d\nfps=%.2f\nstream_0_0_q=-0.0\nbitrate=N/A\ntotal_size=N/A\nout_time_us=%d\nout_time_ms=%[3]d\nout_time=%s\n"+
		"dup_frames=0\ndrop_frames=0\nspeed=%4.3gx\nprogress=%s\n", p.frames, rate, p.at.Microseconds(), clock(p.at, 6), speed, state)
}

// protocol has two letters or more, and so is no drive.
var protocol = regexp.MustCompile(`^[a-zA-Z0-9+.-]{2,}:`)

// localPath returns the file that one of FFmpeg's URLs names, unless it has another protocol.
func localPath(url string) (path string, ok bool) {
	if path, ok := strings.CutPrefix(url, "file:"); ok {
		return path, path != "-"
	}
	return url, !protocol.MatchString(url)
}
