package child

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// excerpt is a video from one frame on.
type excerpt struct {
	keyframe, start time.Duration // where decoding starts, and the frame
}

func (e *excerpt) args() []string {
	return []string{"-seek_timestamp", "1", "-noaccurate_seek", "-ss", fmt.Sprintf("%dus", e.keyframe.Microseconds())}
}

func (e *excerpt) filter() string {
	return fmt.Sprintf("trim=start=%dus", (e.start - 10*time.Microsecond).Microseconds()) // before it, however times are rounded
}

// Seek implements source.Seeker. The frame's true number comes from
// an MP4's index, or else from another child, which lists the packets up to the position.
func (s *Source) Seek(to source.Position) (source.Landing, error) {
	// A packet of VP8 or of interlaced H.264 need not be one frame, and HEVC's grain depends on where decoding starts.
	codec, origin := s.stream.Codec, s.child.first.time
	if s.piped() || s.in.File == nil && input.IsURL(s.in.Name) || s.in.Filter != "" || s.info.Clock == source.Untimed && s.in.Pictures == nil ||
		codec == "vp8" || codec == "h264" && s.info.Interlaced || codec == "hevc" && s.stream.grain {
		return source.Landing{}, nil
	}
	times, keyframes := s.readIndex(origin)
	if times == nil {
		var err error
		if times, keyframes, err = s.listPackets(to, origin); err != nil {
			return source.Landing{}, err
		}
	}
	n := len(times) - 1
	for n > 0 && (!to.Reaches(n, times[n]-origin-time.Microsecond) || times[n] == times[n-1]) {
		n--
	}
	// Starting a keyframe early leaves room for an open GOP, and for a demuxer that seeks roughly.
	keyframes = slices.DeleteFunc(keyframes, func(at time.Duration) bool { return n <= 0 || at > times[n] })
	if len(keyframes) < 3 {
		return source.Landing{}, nil
	}
	s.from = &excerpt{keyframes[len(keyframes)-2], times[n]}
	if s.restart() == nil && (s.child.first.time-times[n]).Abs() < 10*time.Microsecond && s.frames.Info().Format == s.info.Format {
		s.count = n
		return source.Landing{Frame: n, Origin: origin}, nil
	}
	s.from = nil
	return source.Landing{}, s.restart()
}

// listPackets returns the sorted times of the frames from the first to about the position, and those of the keyframes.
func (s *Source) listPackets(to source.Position, origin time.Duration) (times, keyframes []time.Duration, err error) {
	ctx, kill := context.WithCancel(s.ctx)
	defer kill()
	cmd, err := ffmpeg.Call{InputArgs: s.inputArgs, Input: s.url, Output: "pipe:1", Args: []string{
		"-map", s.streamSpecifier(), "-c", "copy", "-copytb", "1", "-avoid_negative_ts", "disabled", "-f", "framecrc",
	}}.Command(ctx)
	if err != nil {
		return nil, nil, err
	}
	listing, err := cmd.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	wait, err := ffmpeg.Start(cmd)
	if err != nil {
		return nil, nil, err
	}
	times, keyframes = readPackets(listing, to, origin)
	kill()
	_ = wait() // what it could not list is decoded
	return times, keyframes, context.Cause(s.ctx)
}

// readPackets takes the muxer framecrc's lines: "#tb 0: 1/25", then "stream, dts, pts, duration, size, sum[, F=flags]".
// It stops where the times are irregular, and returns only those before which no frame can be missing.
func readPackets(listing io.Reader, to source.Position, origin time.Duration) (times, keyframes []time.Duration) {
	const key, discard, reordered, maxStep = 1, 4, 32, 10 * time.Second
	var base timeBase
	var decoded time.Duration
	spaced := strings.NewReplacer(",", " ", "/", " ")
	for lines, count := bufio.NewScanner(listing), 0; lines.Scan() && to.Reaches(len(times)-reordered, decoded-origin-time.Second); {
		fields := strings.Fields(spaced.Replace(lines.Text()))
		if len(fields) == 4 && fields[0] == "#tb" {
			base = timeBase{number(fields[2]), number(fields[3])}
		}
		if len(fields) < 6 || fields[0] != "0" {
			continue
		}
		at, shown, flags := base.of(fields[1]), base.of(fields[2]), uint64(key)
		if len(fields) > 6 && strings.HasPrefix(fields[6], "F=") {
			flags, _ = strconv.ParseUint(fields[6][2:], 0, 32)
		}
		// FFmpeg guesses at the first times of decoding, and later holds them still where they run backwards.
		if count++; count > reordered/2 && (at <= decoded || shown < at) || count > 1 && at > decoded+maxStep {
			break
		}
		if decoded = at; flags&discard == 0 && shown >= origin-time.Microsecond && fields[4] != "0" {
			if times = append(times, shown); flags&key != 0 {
				keyframes = append(keyframes, shown)
			}
		}
	}
	slices.Sort(times)
	return slices.DeleteFunc(times, func(t time.Duration) bool { return t > decoded }), keyframes
}
