package encode

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
)

// rehearsal is what FFmpeg chooses for the user's own command.
type rehearsal struct {
	maps, encoders []string // as arguments
	muxerOptions   []string
	// variableRate says that the muxer keeps the frames' times by default, where tee would fill the gaps.
	variableRate bool
}

var (
	mappedLine   = regexp.MustCompile(`(?m)^  Stream #(\d+:\d+) -> #0:(\d+) \((?:copy|.* -> (\S+) \((\S+)\))\)`)
	filteredLine = regexp.MustCompile(`(?m)^  \S.* -> Stream #0:(\d+) \((\S+)\)`)
	outputLine   = regexp.MustCompile(`(?m)^  Stream #0:(\d+)\S*: (\w+)(?:.*? / (0x[0-9A-F]+)\))?`)
	chapterLine  = regexp.MustCompile(`(?m)^ +Chapter #0:`)
	optionLine   = regexp.MustCompile(`(?m)^  -(\w+) +<`)
)

// rehearse runs the command on the source's first moment.
func rehearse(ctx context.Context, call ffmpeg.Call, format string) (r rehearsal, why string) {
	call.InputArgs = slices.Concat(call.InputArgs, []string{"-t", "0.001"})
	call.Args = slices.Concat(call.Args, []string{"-t", "0.001", "-loglevel", "repeat+info"})
	muxerHelp := ffmpeg.Call{InputArgs: []string{"-h", "muxer=" + format}, Input: call.Input, Output: call.Output}
	// Two frames with a gap between them: what a muxer does with it has changed with FFmpeg's versions.
	gap := ffmpeg.Call{
		InputArgs: strings.Fields("-f rawvideo -pix_fmt yuv420p -s 16x16"), Input: "pipe:0",
		Args: strings.Fields("-vf setpts=9*PTS -c:v mpeg4 -movflags frag_keyframe -f " + format), Output: "pipe:1",
	}
	var log, help, gapLog strings.Builder
	failed := false
	for _, wait := range []func() error{
		startOrFail(ctx, call, nil, nil, &log),
		startOrFail(ctx, muxerHelp, nil, &help, nil),
		startOrFail(ctx, gap, bytes.NewReader(make([]byte, 2*16*16*3/2)), nil, &gapLog),
	} {
		failed = wait() != nil || failed
	}
	// Names must not pass for lines of the log.
	text := strings.NewReplacer(call.Input, "", call.Output, "").Replace(log.String())
	_, mapping, _ := strings.Cut(text, "\nStream mapping:")
	_, output, _ := strings.Cut(mapping, "\nOutput #0")
	if failed || output == "" {
		return r, "FFmpeg does not tell what it makes of these arguments"
	} else if chapterLine.MatchString(output) {
		return r, "a second copy of the video would cost the file its chapters"
	}

	encoderOf := map[string]string{}
	for _, m := range mappedLine.FindAllStringSubmatch(mapping, -1) {
		if r.maps, encoderOf[m[2]] = append(r.maps, "-map", m[1]), m[4]; m[4] == "native" {
			encoderOf[m[2]] = m[3]
		} else if m[4] == "" {
			encoderOf[m[2]] = "copy"
		}
	}
	for _, m := range filteredLine.FindAllStringSubmatch(mapping, -1) {
		encoderOf[m[1]] = m[2]
	}
	video := ""
	for _, m := range outputLine.FindAllStringSubmatch(output, -1) {
		encoder := encoderOf[m[1]]
		if encoder == "" {
			return r, "FFmpeg does not tell what it makes of these arguments"
		} else if m[2] == "Video" && video == "" {
			video = encoder
		}
		r.encoders = append(r.encoders, "-c:"+m[1], encoder)
		if encoder == "copy" && m[3] != "" { // it would keep the tag of the source's container
			r.encoders = append(r.encoders, "-tag:"+m[1], m[3])
		}
	}
	if video == "" || video == "copy" {
		return r, "FFmpeg encodes no video"
	}
	for _, m := range optionLine.FindAllStringSubmatch(help.String(), -1) {
		r.muxerOptions = append(r.muxerOptions, m[1])
	}
	r.variableRate = !strings.Contains(gapLog.String(), " dup=")
	return r, ""
}
