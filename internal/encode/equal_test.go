//go:build linux

package encode_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/encode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

const pictures = "testsrc2=s=96x64:r=25:d=1.2"

func plainSource(t *testing.T) string {
	return testkit.FFmpeg(t, pictures+"[out0];sine=d=1.2[out1]", "-f lavfi INPUT -c:v libx264 -qp 0 -c:a aac", "source.mp4")
}

// scored is all of a run that must not depend on where the video was read.
type scored struct {
	frames []vmafpipe.Frame
	err    bool
}

func score(t *testing.T, ref, dis string) (s scored) {
	_, err := vmafpipe.Score(t.Context(), vmafpipe.Options{
		Reference: vmafpipe.Input{Path: ref}, Distorted: vmafpipe.Input{Path: dis}, Shortest: true, Offset: new(0),
		Models: []string{"path=../../testdata/small.json"}, Features: []string{"psnr"}, Backend: "cpu",
		OnFrames: func(frames []vmafpipe.Frame) error {
			s.frames = append(s.frames, frames...)
			return nil
		},
	})
	if s.err = err != nil; s.err {
		t.Log(err)
	}
	return s
}

func pathOf(t *testing.T, file *os.File) (path string) {
	raw, err := file.SyscallConn()
	testkit.Must(t, err)
	testkit.Must(t, raw.Control(func(fd uintptr) { path = fmt.Sprint("/dev/fd/", fd) }))
	return path
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	return data
}

// The file must be the one that FFmpeg alone writes, and a stream that passes the check must score as the file does.
func TestEqualsFFmpegAndScoringAfterwards(t *testing.T) {
	plain := plainSource(t)
	uneven := testkit.FFmpeg(t, plain, `-vf select=not(between(n\,5\,9)) -fps_mode vfr -c:v ffv1 -c:a copy`, "uneven.mkv")
	broadcast := testkit.FFmpeg(t, plain, "-c copy", "broadcast.ts")
	notes := filepath.Join(t.TempDir(), "chapters.txt")
	testkit.Must(t, os.WriteFile(notes, []byte(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=5\ntitle=One\n"), 0o666))
	chapters := testkit.FFmpeg(t, plain, "-i "+notes+" -c copy", "chapters.mkv")
	passLog := filepath.Join(t.TempDir(), "pass")
	testkit.FFmpeg(t, plain, "-c:v libx264 -b:v 60k -pass 1 -passlogfile "+passLog, "first.mp4")

	const live, afterwards, differs = "live", "afterwards", "live, and then again"
	for _, c := range []struct{ want, source, output, args string }{
		{live, plain, "bframes.mp4", "-c:v libx264 -crf 40 -bf 3 -crf 30 -g 7 -c:a copy -movflags +faststart -movflags +write_colr -brand mp42 -metadata title=a|b:'c]"},
		{live, plain, "filters.mov", "-vf scale=64:48,fps=30000/1001 -pix_fmt yuv422p10le -color_range pc -video_track_timescale 90000 -flags:v +cgop -an"},
		{live, plain, "graph.bin", "-filter_complex [0:v]unsharp[v] -map 0:a -map [v] -c:v mpeg4 -bf 2 -r 15 -f mp4"},
		{live, plain, "hevc.mp4", "-c:v libx265 -preset ultrafast -tag:v hvc1 -x265-params log-level=error"},
		{live, plain, "second.mp4", "-c:v libx264 -b:v 60k -pass 2 -passlogfile " + passLog},
		{live, plain, "av1.mp4", "-c:v libaom-av1 -cpu-used 8 -usage realtime -an"},
		{live, uneven, "fragments.m4v", "-ss 0.1 -t 0.8 -g 5 -movflags frag_keyframe+empty_moov"},
		{live, uneven, "defaults.mp4", ""},
		{differs, plain, "edited.mp4", "-vf setpts=PTS-5/25/TB -fps_mode passthrough -an"},
		{live, broadcast, "tags.mp4", "-c:v libx264 -c:a copy"},
		{live, uneven, "uneven.mkv", "-c:v libx264 -c:a copy"},
		{live, plain, "vp9.webm", "-c:v libvpx-vp9 -cpu-used 5 -an"},
		{live, plain, "broadcast.ts", "-c:v libx264 -bf 2"},
		{afterwards, chapters, "chapters.mp4", "-c:v libx264"},
		{afterwards, plain, "shifted.mp4", "-output_ts_offset 2"},
		{afterwards, plain, "old.avi", "-c:v mpeg4 -an"},
	} {
		t.Run(c.output, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields(c.args + " -fflags +bitexact -threads 1")
			output, alone := filepath.Join(t.TempDir(), c.output), filepath.Join(t.TempDir(), c.output)
			e, err := encode.Start(t.Context(), encode.Job{Source: c.source, Output: output, Args: args})
			testkit.Must(t, err)
			defer e.Close()
			var streamed scored
			if e.Stream != nil {
				streamed = score(t, c.source, pathOf(t, e.Stream))
			}
			result, err := e.Wait()
			testkit.Must(t, err)
			testkit.Must(t, e.Commit())

			if (result.Rescore == "") != (c.want == live) || (e.Stream == nil) != (c.want == afterwards) {
				t.Errorf("it should be scored %s, but Rescore is %q", c.want, result.Rescore)
			}
			if result.Rescore == "" {
				if want := score(t, c.source, output); want.err || len(want.frames) == 0 || !reflect.DeepEqual(streamed, want) {
					t.Errorf("the stream gives\n%v\nand the file\n%v", streamed, want)
				}
			}
			if text, err := exec.Command("ffmpeg", append(append([]string{"-i", c.source}, args...), alone)...).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, text)
			}
			if !bytes.Equal(read(t, output), read(t, alone)) {
				t.Error("the file is not the one that FFmpeg alone writes")
			}
		})
	}
}
