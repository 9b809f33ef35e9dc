package encode

import (
	"context"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
)

// An MP4 has its index at the end, so FFmpeg's tee muxer writes the same packets once more, in fragments.
// FFmpeg takes its defaults from the muxer, and tee has none: they are learned and spelled out.

// unfitForTee are options that tee does not pass on, or that would not bear a rehearsal.
var unfitForTee = strings.Fields(`i progress attach program stream_group avoid_negative_ts output_ts_offset max_interleave_delta
	max_delay muxdelay muxpreload chunk_size chunk_duration audio_preload avioflags fs fpre vpre apre encryption_scheme`)

// teeCall returns a command that writes the user's file to path and a stream to standard output, or why there is none.
func teeCall(ctx context.Context, call ffmpeg.Call, job Job, args arguments, path string) (_ ffmpeg.Call, why string) {
	format := args.format(job.Output)
	var flagKeys []string
	for _, o := range args.options {
		// A third pass rewrites the statistics, and so would its rehearsal.
		if slices.Contains(unfitForTee, o.name) || strings.HasPrefix(o.name, "/") || strings.Contains(o.name+"="+o.value, "pass=3") {
			return call, "-" + o.name + " allows no second copy of the video"
		} else if o.name == "flags" && !slices.Contains(flagKeys, o.key) {
			flagKeys = append(flagKeys, o.key)
		}
	}
	if len(args.strays) > 0 || len(flagKeys) > 1 {
		return call, "these arguments allow no second copy of the video"
	}
	r, why := rehearse(ctx, call, format)
	if why != "" {
		return call, why
	}

	// The user's options come later, and so overrule these.
	defaults := slices.Concat(r.encoders, []string{"-flags", "+global_header"})
	if !args.has("map") {
		defaults = append(defaults, r.maps...)
	}
	if r.variableRate && !args.has("r", "fpsmax", "fps_mode", "vsync") {
		defaults = append(defaults, "-fps_mode", "vfr")
	}
	call.Args = slices.Concat(defaults, job.Args)
	for _, key := range flagKeys {
		call.Args = append(call.Args, "-"+key, "+global_header")
	}
	call.Args = append(call.Args, "-f", "tee")

	file, movflags := []string{"f=" + format}, ""
	for _, o := range args.options {
		if o.name == "movflags" {
			// As on FFmpeg's command line, a value with a sign adds to the one before.
			if !strings.HasPrefix(o.value, "+") && !strings.HasPrefix(o.value, "-") {
				movflags = ""
			}
			movflags += o.value
		} else if slices.Contains(r.muxerOptions, o.name) {
			file = append(file, o.name+"="+escape(o.value))
		}
	}
	stream := append(slices.Clone(file), "onfail=ignore", "select=V", "frag_duration=200000", "min_frag_duration=0", "moov_size=0",
		"movflags="+escape(movflags+"+delay_moov+default_base_moof+skip_trailer-faststart-global_sidx"))
	if movflags != "" {
		file = append(file, "movflags="+escape(movflags))
	}
	// Without onfail, tee goes on after a branch has failed, whatever its manual says.
	call.Output = branch(append(file, "onfail=abort"), "file:"+path) + "|" + branch(stream, "pipe:1")
	return call, ""
}

// branch is one of tee's outputs. Its options are unescaped twice, and its URL once.
func branch(options []string, url string) string {
	return escape("[" + strings.Join(options, ":") + "]" + url)
}

var escape = strings.NewReplacer(`\`, `\\`, `'`, `\'`, `|`, `\|`, `:`, `\:`, `]`, `\]`, " ", `\ `, "\t", "\\\t", "\n", "\\\n", "\r", "\\\r").Replace
