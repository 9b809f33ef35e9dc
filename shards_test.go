package vmafpipe_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

var temporalFeatures = []string{"psnr=enable_apsnr=true", "motion", "motion=motion_five_frame_window=true:motion_moving_average=true"}

// shards scores each part, and returns their logs and their errors.
func shards(t *testing.T, o vmafpipe.Options, count int) (paths []string, err error) {
	for index := 1; index <= count; index++ {
		o.Shard, o.Logs = vmafpipe.Shard{Index: index, Count: count}, jsonLog(t)
		o.Logs[0].Format, o.Logs[0].Precision = []string{"ndjson", "json"}[index%2], vmafpipe.Precision(index%3)
		paths, err = append(paths, o.Logs[0].Path), errors.Join(err, try(t, o).err)
	}
	return paths, err
}

func merged(t *testing.T, o vmafpipe.MergeOptions) (r result) {
	o.OnFrames = r.collect
	r.Summary, r.err = vmafpipe.Merge(t.Context(), o)
	return r
}

// mustMergeAsOne compares the merged shards with the single run, and returns the former.
func mustMergeAsOne(t *testing.T, o vmafpipe.Options, count int) result {
	t.Helper()
	o.Logs, o.Pools = jsonLog(t), []string{"psnr_y.p10", "psnr_y.worst0.5s", "psnr_y.stddev"}
	o.Logs[0].Precision = vmafpipe.MaxPrecision
	want, wantLog := try(t, o), readLog(t, o.Logs)
	parts, err := shards(t, o, count)
	testkit.Must(t, err)
	slices.Reverse(parts)
	got := merged(t, vmafpipe.MergeOptions{Parts: parts, Pools: o.Pools, Logs: o.Logs})
	if fmt.Sprint(got.err) != fmt.Sprint(want.err) {
		t.Fatalf("got %v, want %v", got.err, want.err)
	}
	got.mustEqual(t, want, count)
	gotLog := readLog(t, o.Logs)
	gotLog.Run.Notices = slices.DeleteFunc(gotLog.Run.Notices, func(n report.Notice) bool { return strings.Contains(n.Text, "serially") })
	// Bit rates are of what was read, which is more or less by the way of decoding.
	for _, l := range []*logged{&gotLog, &wantLog} {
		l.Run.Reference.BitRate, l.Run.Distorted.BitRate = 0, 0
	}
	if !reflect.DeepEqual(gotLog, wantLog) || !reflect.DeepEqual(got.Pooled, want.Pooled) || !reflect.DeepEqual(got.Aggregates, want.Aggregates) {
		t.Errorf("in %d parts:\n got %s %+v\nwant %s %+v", count, gotLog.Aggregates, gotLog.Run, wantLog.Aggregates, wantLog.Run)
	}
	return got
}

func TestShardsMergeIntoTheSingleRun(t *testing.T) {
	original := testkit.Y4M(t, small, 130, false)
	x264 := func(arguments, name string) string {
		return testkit.FFmpeg(t, original, "-c:v libx264 -preset veryfast "+arguments, name)
	}
	ref, dis := x264("-g 13 -crf 10", "ref.mp4"), x264("-g 31 -crf 30", "dis.mkv")
	transport := read(t, x264("-g 20", "whole.ts"))
	midGOP := write(t, filepath.Join(t.TempDir(), "capture.ts"), transport[len(transport)/188/16*188:])
	bare := x264("-g 25", "bare.h264")
	for name, adjust := range map[string]func(*vmafpipe.Options){
		"lanes": func(o *vmafpipe.Options) {
			o.Decoders, o.Subsample, o.Models, o.NoPrediction = 2, 3, []string{smallModel}, false
		},
		"child":   func(o *vmafpipe.Options) { o.Decoder, o.FrameCount = "ffmpeg", 120 },
		"skipped": func(o *vmafpipe.Options) { o.Reference.Skip, o.Distorted.Skip, o.FrameCount = 17, 17, 110 },
		"y4m":     func(o *vmafpipe.Options) { o.Reference.Path, o.Distorted.Path = original, original },
		"slower":  func(o *vmafpipe.Options) { o.Distorted.Path = x264("-r 15 -s 64x48", "slow.mp4") },
		"slipping": func(o *vmafpipe.Options) {
			o.Distorted.Path, o.AutoOffset = x264("-vf select=gte(n\\,7)*not(between(n\\,90\\,92)),setpts=N/25/TB", "slip.mp4"), true
		},
		"of unknown length": func(o *vmafpipe.Options) { o.Reference.Path, o.Distorted.Path = bare, bare },
		"starting mid-GOP":  func(o *vmafpipe.Options) { o.Reference.Path, o.Distorted.Path = midGOP, midGOP },
	} {
		t.Run(name, func(t *testing.T) {
			o := pair(ref, dis, temporalFeatures...)
			adjust(&o)
			testkit.Must(t, mustMergeAsOne(t, o, 2).err)
		})
	}
}

// 16-bit errors are too large to add up exactly, so their order matters.
func TestAnyNumberOfShards(t *testing.T) {
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 8))
		o := generated(t, format(32, 18, pick(r, 8, 16), frame.YUV420), 1+r.IntN(pick(r, 6, 130)), temporalFeatures...)
		o.Subsample = 1 + r.IntN(4)
		testkit.Must(t, mustMergeAsOne(t, o, 1+r.IntN(9)).err)
	}
}

func TestAShardDoesNotDecodeWhatPrecedesIt(t *testing.T) {
	if vmafpipe.FFmpegVersion() == "" {
		t.Skip("needs the build tag libav")
	}
	whole := testkit.FFmpeg(t, testkit.Y4M(t, small, 300, false), "-c:v libx264 -preset ultrafast -g 10", "whole.mp4")
	// The inside of a slice is ruined, which only a decoder can tell.
	data := read(t, whole)
	unit := data[bytes.Index(data, []byte("mdat"))+4:]
	for range 21 {
		unit = unit[4+binary.BigEndian.Uint32(unit):]
	}
	copy(unit[20:], bytes.Repeat([]byte{0, 0, 3}, int(binary.BigEndian.Uint32(unit))/4-5))
	o := pair(whole, write(t, whole+".ruined.mp4", data), "psnr")
	try(t, o).mustFail(t, vmafpipe.ErrInput, "damaged")
	o.Shard = vmafpipe.Shard{Index: 3, Count: 3}
	if r := score(t, o); r.frames[0].Index != 200 || r.Frames != 100 || r.Pooled["psnr_y"].Min != 60 {
		t.Errorf("got %+v", r.Summary)
	}
}

func TestShardingHidesNoMismatch(t *testing.T) {
	ref := span(10, 46)
	// No part has frames enough to name a shift by itself.
	o := lossyPair(t, ref, slices.Concat(span(10, 30), span(32, 46)))
	mustMergeAsOne(t, o, 6).mustFail(t, vmafpipe.ErrInput, "at its frame 20, by +2 frames")
	o.Pair = "index"
	if r := mustMergeAsOne(t, o, 2); !strings.Contains(r.notices(), "loses sync") {
		t.Errorf("got %v", r.Notices)
	}
	for message, dis := range map[string][]int{"by +1 frames": span(11, 47), "lengths differ": span(10, 40)} {
		o.Distorted.Path, o.Pair = cut(t, 25, dis), ""
		parts, err := shards(t, o, 2)
		result{err: err}.mustFail(t, vmafpipe.ErrInput, message)
		merged(t, vmafpipe.MergeOptions{Parts: parts}).mustFail(t, vmafpipe.ErrInput, "did not complete", message)
	}
}

func TestMergeRefuses(t *testing.T) {
	o := generated(t, small, 12, "psnr")
	split := func(count int, adjust func(*vmafpipe.Options)) []string {
		other := o
		adjust(&other)
		parts, err := shards(t, other, count)
		testkit.Must(t, err)
		return parts
	}
	parts := split(3, func(*vmafpipe.Options) {})
	withThird := func(third string) []string { return []string{parts[0], parts[1], third} }
	another := func(adjust func(*vmafpipe.Options)) []string { return withThird(split(3, adjust)[2]) }
	edited := func(pattern, replacement string) []string {
		return withThird(write(t, filepath.Join(t.TempDir(), "edited.json"), regexp.MustCompile(pattern).ReplaceAll(read(t, parts[2]), []byte(replacement))))
	}
	oneSample := bytes.Clone(read(t, o.Distorted.Path))
	oneSample[len(oneSample)/2]++
	o.Logs = jsonLog(t)
	score(t, o)
	for message, given := range map[string][]string{
		"without 2/3":          {parts[0], parts[2]},
		"both are part 1/3":    append([]string{parts[0]}, parts...),
		"parts 1/3 and 3/4":    withThird(split(4, func(*vmafpipe.Options) {})[2]),
		"different references": another(func(o *vmafpipe.Options) { o.Reference.Path = o.Distorted.Path }),
		"different distorted":  another(func(o *vmafpipe.Options) { o.Distorted.Path = write(t, o.Distorted.Path+"2", oneSample) }),
		"min_sse":              another(func(o *vmafpipe.Options) { o.Features = []string{"psnr=min_sse=2"} }),
		"--subsample":          another(func(o *vmafpipe.Options) { o.Subsample = 3 }),
		"--dis-filter":         another(func(o *vmafpipe.Options) { o.Distorted.Filter = "eq=1.01" }),
		"10-bit":               another(func(o *vmafpipe.Options) { o.BitDepth = 10 }),
		"without --shard":      withThird(o.Logs[0].Path),
		"not a log":            withThird(o.Distorted.Path),
		"no such file":         withThird("missing.json"),
		"truncated":            edited(`(?s)"pooled_metrics.*`, ""),
		"versions are 2 and 2": edited(`"format_version": 1`, `"format_version": 2`),
		"not those that were":  edited(`"frameNum": 9`, `"frameNum": 8`),
		"gap or overlap":       edited(`"first": 8`, `"first": 7`),
		"different pictures":   edited(`"seams": \[\s*\d+`, `"seams": [1`),
		"impossible":           edited(`"subsample": 1`, `"subsample": 0`),
	} {
		logs := jsonLog(t)
		write(t, logs[0].Path, []byte("earlier"))
		if merged(t, vmafpipe.MergeOptions{Parts: given, Logs: logs}).mustFail(t, vmafpipe.ErrInput, message); string(read(t, logs[0].Path)) != "earlier" {
			t.Errorf("%s: a log was written", message)
		}
	}
	merged(t, vmafpipe.MergeOptions{Parts: parts, Logs: []vmafpipe.Log{{Path: parts[1]}}}).mustFail(t, vmafpipe.ErrUsage, "overwrite an input")
	merged(t, vmafpipe.MergeOptions{Parts: parts, Gates: []string{"psnr_y.min>99"}}).mustFail(t, vmafpipe.ErrGate, "failed by")

	// The same videos elsewhere are the same videos.
	moved := another(func(o *vmafpipe.Options) {
		o.Distorted.Path = write(t, o.Distorted.Path+"3", read(t, o.Distorted.Path))
	})
	testkit.Must(t, merged(t, vmafpipe.MergeOptions{Parts: moved}).err)
}

// The files are those of the videos that generated gives, and are never made again.
func TestVersion1ShardsStillMerge(t *testing.T) {
	o := generated(t, small, 5, "psnr=enable_apsnr=true", "motion")
	o.Subsample = 3
	want, got := score(t, o), merged(t, vmafpipe.MergeOptions{Parts: []string{"testdata/shards/v1-1.json", "testdata/shards/v1-2.ndjson"}})
	testkit.Must(t, got.err)
	if got.mustEqual(t, want); !reflect.DeepEqual(got.Aggregates, want.Aggregates) || got.DistortedFrames != want.DistortedFrames {
		t.Errorf("got %+v, want %+v", got.Summary, want.Summary)
	}
}
