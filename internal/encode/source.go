package encode

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// Excerpt is a part of a source.
type Excerpt struct {
	// Start is the time of its first frame on the stream's own clock, as a decoded frame has it.
	Start time.Duration
	// Duration is 0 for all the rest.
	Duration time.Duration
}

// source is a Job's source as FFmpeg reads it.
type source struct {
	name, url string
	// inputArgs come before the user's input options, and outputArgs before the user's other arguments.
	inputArgs, outputArgs []string
	gateway               *input.Gateway // nil unless it is an http or https URL
}

func openSource(ctx context.Context, job Job) (*source, error) {
	s := &source{name: job.Source}
	var protocols string
	s.url, protocols = input.Locate(job.Source, false)
	seeksRoughly := false
	if !input.IsURL(job.Source) || input.IsHTTP(job.Source) {
		file, err := input.Open(ctx, job.Source)
		if errors.Is(err, fs.ErrNotExist) && input.IsSequence(job.Source) {
			first, _, err := input.Sequence(job.Source)
			s.inputArgs = []string{"-protocol_whitelist", protocols, "-start_number", fmt.Sprint(first)}
			s.cut(job.Excerpt, false)
			return s, err
		} else if err != nil {
			return nil, err
		}
		defer file.Close()
		if seeksRoughly = file.IsPlaylist() || file.IsTransportStream(); file.IsPlaylist() {
			protocols += ",crypto"
		}
		if input.IsHTTP(job.Source) {
			if s.gateway, err = file.Serve(ctx); err != nil {
				return nil, err
			}
			s.url, protocols = s.gateway.URL, s.gateway.Protocols
		}
		if s.inputArgs = []string{"-protocol_whitelist", protocols}; file.IsHLS() {
			// Read it as the scorer does: from its first segment, until it stops growing, and with a key of any name.
			s.inputArgs = append(s.inputArgs, "-live_start_index", "0", "-m3u8_hold_counters", "6", "-allowed_extensions", "ALL")
		}
	}
	s.cut(job.Excerpt, seeksRoughly)
	return s, nil
}

// cut makes FFmpeg read only an excerpt. Where it may land past the
// keyframe that the excerpt needs, it starts early and leaves out the rest after decoding.
func (s *source) cut(e *Excerpt, seeksRoughly bool) {
	const slack, runUp = 10 * time.Microsecond, 15 * time.Second // the first keeps a frame whose time is rounded down
	if e == nil {
		return
	}
	text := func(d time.Duration) string { return fmt.Sprintf("%dus", d.Microseconds()) }
	start, limited := e.Start-slack, &s.inputArgs
	if seeksRoughly {
		start, limited, s.outputArgs = start-runUp, &s.outputArgs, []string{"-ss", text(runUp)}
		s.inputArgs = append(s.inputArgs, "-dts_delta_threshold", "20") // or a first frame 10 s into the run-up is taken for a splice
	}
	if s.inputArgs = append(s.inputArgs, "-seek_timestamp", "1", "-ss", text(start)); e.Duration > 0 {
		*limited = append(*limited, "-t", text(e.Duration-slack))
	}
}
