package encode

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// fingerprint sums up all that a score depends on, as a demuxer finds it. Nothing is decoded for it.
type fingerprint struct {
	failed bool
	// description has the format, the colours, the rate and the rotation.
	description string
	// packets sums the codec's header and every packet; times, when each is shown and whether an edit list hides it.
	packets, times hash.Hash

	partial []byte // of a line
	count   int
	origin  int64
}

var (
	videoLine    = regexp.MustCompile(`(?m)^ +Stream #0:\d+\S*: Video: (.*)`)
	rotationLine = regexp.MustCompile(`rotation of \S+`)
	// The mean rates are known only of a whole file, and times count from the first frame.
	irrelevant = regexp.MustCompile(`, [\d.k]+ (kb/s|fps)|, start \S+`)
)

// startFingerprint starts reading a file, or else stdin.
func startFingerprint(ctx context.Context, path string, stdin io.Reader) (wait func() *fingerprint) {
	url, protocols := input.Locate(path, stdin != nil)
	f, log := &fingerprint{packets: sha256.New(), times: sha256.New()}, &strings.Builder{}
	ended := startOrFail(ctx, ffmpeg.Call{
		InputArgs: []string{"-protocol_whitelist", protocols}, Input: url,
		Args: []string{"-map", "0:V:0", "-c", "copy", "-copyinkf", "-copyts", "-f", "framecrc"}, Output: "pipe:1",
	}, stdin, f, log)
	return func() *fingerprint {
		f.failed = ended() != nil || f.count == 0
		text, _, _ := strings.Cut(strings.ReplaceAll(log.String(), url, ""), "\nOutput #0")
		if m := videoLine.FindStringSubmatch(text); m != nil {
			f.description = irrelevant.ReplaceAllString(m[1], "") + rotationLine.FindString(text)
		}
		return f
	}
}

// Write takes the muxer framecrc's lines: "#name 0: value", then "stream, dts, pts, duration, size, sum[, F=flags]".
func (f *fingerprint) Write(data []byte) (int, error) {
	f.partial = append(f.partial, data...)
	for {
		line, rest, whole := bytes.Cut(f.partial, []byte("\n"))
		if !whole {
			return len(data), nil
		}
		f.partial = rest
		fields := strings.Fields(strings.ReplaceAll(string(line), ",", " "))
		if len(fields) < 6 || fields[0] != "0" {
			fmt.Fprintln(f.packets, fields)
			continue
		}
		shown, _ := strconv.ParseInt(fields[2], 10, 64)
		if f.count++; f.count == 1 {
			f.origin = shown
		}
		var flags uint64
		if len(fields) > 6 {
			flags, _ = strconv.ParseUint(strings.TrimPrefix(fields[6], "F="), 0, 32)
		}
		const corruptOrHidden = 2 | 4
		fmt.Fprintln(f.packets, fields[4:6])
		fmt.Fprintln(f.times, shown-f.origin, flags&corruptOrHidden)
	}
}

// differs says how a stream's fingerprint differs from the file's, or returns "".
func (f *fingerprint) differs(file *fingerprint) string {
	switch {
	case f.failed || file.failed || f.description == "":
		return "the stream could not be compared with the file"
	case !bytes.Equal(f.packets.Sum(nil), file.packets.Sum(nil)):
		return "the file holds other packets than the stream did"
	case !bytes.Equal(f.times.Sum(nil), file.times.Sum(nil)):
		return "the file shows its frames at other times than the stream did"
	case f.description != file.description:
		return "the file states another format or rate than the stream did"
	}
	return ""
}
