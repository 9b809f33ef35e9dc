package child

import (
	"cmp"
	"context"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// shown is what the filter showinfo says of a frame, before it is converted.
type shown struct {
	time, duration time.Duration
	shape
}

type shape struct {
	width, height int
	pixelFormat   string
}

// stream is what the log says of one of the input's video streams.
type stream struct {
	source.Stream
	bitRate                int64   // as stated; 0 for none
	rate                   float64 // frames a second
	grain, dolbyVisionOnly bool
	turned                 bool // by the child, as the container asks
}

// traffic is how much of a stream the child has read.
type traffic struct{ packets, bytes float64 }

type timeBase struct{ numerator, denominator float64 }

func (b timeBase) of(ticks string) time.Duration {
	const farthest = 1 << 62 // FFmpeg's mark for no time is past it
	return time.Duration(min(max(math.Round(number(ticks)*b.numerator*float64(time.Second)/max(b.denominator, 1)), -farthest), farthest))
}

// log is what a child's standard error has told.
type log struct {
	// frames has each frame before its samples are in the output.
	frames chan shown
	// started is closed when the first frame is described, or the log ends; ended, only then.
	started, ended chan struct{}

	// These are fixed once started is closed.
	info    source.Info // all but the format
	streams []stream
	opened  bool // the input was, so the streams are all there are

	// These are fixed once ended is closed. complaint is the first error, other than that a packet is marked corrupt.
	complaint, corruptPacket string
	signalled                bool // it stopped early, since it was asked to
	decoded                  traffic

	seeks   bool // the child starts within the video
	base    timeBase
	counted traffic // of the stream that the closing statistics are at
	name    string  // the input's URL
	siting  string
	inVideo bool // the header is at the details of the last of streams
	inInput bool
	running bool // started is closed
	first   shown
	probed  string // the damage that was found before the input was described
}

func newLog() *log {
	// The child blocks on its output long before this many frames are waiting.
	return &log{frames: make(chan shown, 1<<14), started: make(chan struct{}), ended: make(chan struct{})}
}

// describer is the filter that logs each frame. Its name tells it from one in a user's filters.
const describer = "showinfo@describer"

// FFmpeg 6.0 logs it by the second half of that name.
var describerName = regexp.MustCompile(`^\[(showinfo@)?describer `)

const corruptFrame = "corrupt decoded frame"

var (
	// What the filter says may follow a piece of another thread's line.
	frameLine = regexp.MustCompile(`n: *\d+ pts: *(\S+) .* fmt:(\S+) .*sar:(\d+)/(\d+) s:(\d+)x(\d+) i:(.)`)
	colorLine = regexp.MustCompile(`color_range:(\S+).* color_space:(\S+).* color_primaries:(\S+).* color_trc:(\S+)`)
	clockLine = regexp.MustCompile(`config in time_base: (\d+)/(\d+), frame_rate: (\d+)/(\d+)`)

	inputLine    = regexp.MustCompile(`^Input #0, (\w+)`)
	durationLine = regexp.MustCompile(`^  Duration: (\d+):(\d+):([\d.]+)`)
	streamLine   = regexp.MustCompile(`^ {2,4}Stream #0:\d+\S*: Video: (\w+)`)
	statedRate   = regexp.MustCompile(`, (\d+) kb/s`)
	endOfInput   = regexp.MustCompile(`^(Stream mapping|Output #)`)

	frameDuration = regexp.MustCompile(` duration: *(\d+) `)
	frameSiting   = regexp.MustCompile(` cl:(\S+)`)
	frameRate     = regexp.MustCompile(`, ([\d.]+) (?:fps|tbr)`)
	dolbyLine     = regexp.MustCompile(`^ {6}DOVI configuration record:.* profile: (\d+),.* compatibility id: (\d+)`)
	matrixLine    = regexp.MustCompile(`(?i)^ {6}Display ?Matrix: `)
	packetsRead   = regexp.MustCompile(`(\d+) packets read \((\d+) bytes\)`)

	corruptPacket = regexp.MustCompile(`corrupt input packet|Packet corrupt`)
	// H.264 logs these where a video starts at an open GOP. A frame that is the worse for it is logged as corrupt.
	lacksReferences = regexp.MustCompile(`^(mmco: unref short failure|co located POCs unavailable|Missing reference picture|` +
		`reference picture missing during reorder|number of reference frames .* exceeds max|illegal short term buffer state)`)
	unknownOption = regexp.MustCompile(`^Unrecognized option|^Option \S+ not found`)
	ofTheMachine  = regexp.MustCompile(`Too many open files|Cannot allocate memory|Resource temporarily unavailable|Stale file handle|Connection (refused|reset|timed out)`)
)

func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

// captured returns what a pattern's one group matches in a line, or "".
func captured(pattern *regexp.Regexp, line string) string {
	if m := pattern.FindStringSubmatch(line); m != nil {
		return m[1]
	}
	return ""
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
	l.name = name
	for colour, text := range messages(stderr) {
		switch {
		case colour == errorText || colour == fatalText || colour == warningText && (strings.Contains(text, corruptFrame) || corruptPacket.MatchString(text)):
			l.complain(text)
		case colour == filterName && (strings.Contains(text, "showinfo") || describerName.MatchString(text)):
			describing = describerName.MatchString(text)
		case colour == verboseText:
			l.readStatistics(text)
		case colour != plainText:
		case linesOfName > 0:
			linesOfName--
		case strings.HasPrefix(text, "Exiting normally, received signal"):
			l.signalled = true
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
	leadIn := !l.running && l.opened && (l.seeks || l.info.Clock == source.Broadcast && !strings.Contains(text, corruptFrame))
	switch text = strings.TrimSpace(strings.ReplaceAll(text, l.name, fault.Redact(l.name))); {
	case leadIn || lacksReferences.MatchString(text):
	case corruptPacket.MatchString(text):
		l.corruptPacket = cmp.Or(l.corruptPacket, text)
	default:
		l.complaint = cmp.Or(l.complaint, text)
	}
}

// readStatistics takes a piece of what a child logs of each stream when it ends. Only the video's has frames.
func (l *log) readStatistics(text string) {
	if m := packetsRead.FindStringSubmatch(text); m != nil {
		l.counted = traffic{number(m[1]), number(m[2])}
	}
	if strings.Contains(text, " frames decoded") {
		l.decoded = l.counted
	}
}

// readDescription takes a line that may be the describer's.
func (l *log) readDescription(ctx context.Context, line string) {
	if m := frameLine.FindStringSubmatch(line); m != nil {
		f := shown{time: l.base.of(m[1]), shape: shape{int(number(m[5])), int(number(m[6])), m[2]}}
		if f.duration = l.base.of(captured(frameDuration, line)); l.first == (shown{}) {
			l.first, l.siting = f, captured(frameSiting, line)
			l.info.PixelAspect, l.info.Interlaced, l.info.BottomFieldFirst = ratio(m[3], m[4]), m[7] != "P", m[7] == "B"
		} else {
			l.start() // this version of FFmpeg logs no colours
		}
		select {
		case l.frames <- f:
		case <-ctx.Done():
		}
	} else if m := clockLine.FindStringSubmatch(line); m != nil {
		if l.base = (timeBase{number(m[1]), number(m[2])}); !l.running {
			l.info.Rate = ratio(m[3], m[4])
			l.info.Frames = int(l.info.Duration.Seconds()*l.info.Rate + 0.5)
		}
	} else if m := colorLine.FindStringSubmatch(line); m != nil && !l.running {
		l.info.Color = source.ColorOf(l.first.pixelFormat, m[1], m[2], m[3], m[4], l.siting)
		l.start()
	}
}

// readHeader takes a line from before the first frame.
func (l *log) readHeader(line string) {
	if m := inputLine.FindStringSubmatch(line); m != nil && !l.opened {
		l.info.Clock, l.opened, l.inInput, l.complaint = source.ClockOf(m[1]), true, true, l.probed
	} else if m := durationLine.FindStringSubmatch(line); m != nil {
		l.info.Duration, _ = time.ParseDuration(m[1] + "h" + m[2] + "m" + m[3] + "s")
	} else if m := streamLine.FindStringSubmatch(line); m != nil && l.inInput {
		l.inVideo, l.streams = true, append(l.streams, stream{
			Stream:  source.Stream{Codec: m[1], Attached: strings.Contains(line, "(attached pic)")},
			bitRate: 1000 * int64(number(captured(statedRate, line))), rate: number(captured(frameRate, line)), grain: strings.Contains(line, "Film Grain"),
		})
	} else if strings.HasPrefix(strings.TrimSpace(line), "Stream #0:") {
		l.inVideo = false
	} else if matrixLine.MatchString(line) && l.inInput && l.inVideo {
		l.streams[len(l.streams)-1].turned = true
	} else if m := dolbyLine.FindStringSubmatch(line); m != nil && l.inInput && l.inVideo {
		l.streams[len(l.streams)-1].dolbyVisionOnly = source.DolbyVisionOnly(int(number(m[1])), int(number(m[2])))
	} else if endOfInput.MatchString(line) {
		l.inInput = false
	}
}
