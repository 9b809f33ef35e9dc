package child

import (
	"context"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
)

// shown is what the filter showinfo says of a frame, before it is converted.
type shown struct {
	time          time.Duration
	width, height int
	pixelFormat   string
}

// log is what a child's standard error has told.
type log struct {
	// frames has each frame before its samples are in the output.
	frames chan shown
	// started is closed when the first frame is described, or the log ends; ended, only then.
	started, ended chan struct{}

	// These are fixed once started is closed.
	info    source.Info // all but the format
	streams []source.Stream
	// The bit rates are those that the input states, of itself and of each stream; 0 for none.
	bitRate  int64
	bitRates []int64
	opened   bool // the input was, so the streams are all there are

	// complaint is the first error. It is fixed once ended is closed.
	complaint string

	tick, seconds float64
	inInput       bool
	running       bool // started is closed
	first         shown
	probed        string // the damage that was found before the input was described
}

func newLog() *log {
	// The child blocks on its output long before this many frames are waiting.
	return &log{frames: make(chan shown, 1<<14), started: make(chan struct{}), ended: make(chan struct{})}
}

// describer is the filter that logs each frame. Its name tells it from one in a user's filters.
const describer = "showinfo@describer"

const corruptFrame = "corrupt decoded frame"

var (
	// What the filter says may follow a piece of another thread's line.
	frameLine = regexp.MustCompile(`n: *\d+ pts: *(\S+) .* fmt:(\S+) .*sar:(\d+)/(\d+) s:(\d+)x(\d+) i:(.)`)
	colorLine = regexp.MustCompile(`color_range:(\S+).* color_space:(\S+).* color_trc:(\S+)`)
	clockLine = regexp.MustCompile(`config in time_base: (\d+)/(\d+), frame_rate: (\d+)/(\d+)`)

	inputLine    = regexp.MustCompile(`^Input #0, (\w+)`)
	durationLine = regexp.MustCompile(`^  Duration: (\d+):(\d+):([\d.]+)`)
	streamLine   = regexp.MustCompile(`^ {2,4}Stream #0:\d+\S*: Video: (\w+)`)
	statedRate   = regexp.MustCompile(`(?:,|bitrate:) (\d+) kb/s`)
	endOfInput   = regexp.MustCompile(`^(Stream mapping|Output #)`)

	damageWarning = regexp.MustCompile(corruptFrame + `|corrupt input packet|Packet corrupt`)
)

func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

func bitRateIn(line string) int64 {
	if m := statedRate.FindStringSubmatch(line); m != nil {
		return 1000 * int64(number(m[1]))
	}
	return 0
}

func ratio(numerator, denominator string) float64 {
	return number(numerator) / max(number(denominator), 1)
}

// read follows the log of a child whose input has the given name.
func (l *log) read(ctx context.Context, stderr io.Reader, name string) {
	defer close(l.ended)
	defer close(l.frames)
	defer l.start()
	describing, linesOfName := false, 0
	for colour, text := range messages(stderr) {
		switch {
		case colour == errorText || colour == fatalText || colour == warningText && damageWarning.MatchString(text):
			l.complain(text)
		case colour == filterName && strings.Contains(text, "showinfo"):
			describing = strings.HasPrefix(text, "["+describer+" ")
		case colour != plainText:
		case linesOfName > 0:
			linesOfName--
		case describing:
			l.readDescription(ctx, text)
		case !l.running:
			if inputLine.MatchString(text) {
				// The line ends with the name, which must not pass for lines of the log.
				linesOfName = strings.Count(name, "\n")
			}
			l.readHeader(text)
		}
	}
}

func (l *log) start() {
	if !l.running {
		l.running = true
		close(l.started)
	}
}

func (l *log) complain(text string) {
	if !l.opened && l.probed == "" && source.TellsOfDamage(text) {
		l.probed = strings.TrimSpace(text)
	}
	// What comes before a broadcast's first keyframe gives no frame, and is no damage.
	leadIn := !l.running && l.opened && l.info.Clock == source.Broadcast && !strings.Contains(text, corruptFrame)
	if l.complaint == "" && !leadIn {
		l.complaint = strings.TrimSpace(text)
	}
}

// readDescription takes a line that may be the describer's.
func (l *log) readDescription(ctx context.Context, line string) {
	if m := frameLine.FindStringSubmatch(line); m != nil {
		f := shown{time.Duration(number(m[1]) * l.tick * float64(time.Second)), int(number(m[5])), int(number(m[6])), m[2]}
		if l.first == (shown{}) {
			l.first, l.info.PixelAspect, l.info.Interlaced = f, ratio(m[3], m[4]), m[7] != "P"
		} else {
			l.start() // this version of FFmpeg logs no colours
		}
		select {
		case l.frames <- f:
		case <-ctx.Done():
		}
	} else if m := clockLine.FindStringSubmatch(line); m != nil {
		if l.tick = ratio(m[1], m[2]); !l.running {
			l.info.Rate = ratio(m[3], m[4])
			l.info.Frames = int(l.seconds*l.info.Rate + 0.5)
		}
	} else if m := colorLine.FindStringSubmatch(line); m != nil && !l.running {
		l.info.Color = source.ColorOf(l.first.pixelFormat, m[1], m[2], m[3])
		l.start()
	}
}

// readHeader takes a line from before the first frame.
func (l *log) readHeader(line string) {
	if m := inputLine.FindStringSubmatch(line); m != nil && !l.opened {
		l.info.Clock, l.opened, l.inInput, l.complaint = source.ClockOf(m[1]), true, true, l.probed
	} else if m := durationLine.FindStringSubmatch(line); m != nil {
		l.seconds, l.bitRate = number(m[1])*3600+number(m[2])*60+number(m[3]), bitRateIn(line)
	} else if m := streamLine.FindStringSubmatch(line); m != nil && l.inInput {
		l.streams = append(l.streams, source.Stream{Codec: m[1], Attached: strings.Contains(line, "(attached pic)")})
		l.bitRates = append(l.bitRates, bitRateIn(line))
	} else if endOfInput.MatchString(line) {
		l.inInput = false
	}
}
