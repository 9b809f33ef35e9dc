package vmafpipe_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func encoded(t *testing.T, o vmafpipe.Options, output, args string) (r result, path string) {
	o.OnStart, o.OnFrames = func(vmafpipe.Info) { r.frames = nil }, r.collect
	r.Summary, path, r.err = vmafpipe.Encode(t.Context(), o, vmafpipe.Encoding{Output: output, Args: strings.Fields(args)})
	return r, path
}

func mustHold(t *testing.T, folder string, names ...string) {
	t.Helper()
	var got []string
	entries, _ := os.ReadDir(folder)
	for _, e := range entries {
		got = append(got, e.Name())
	}
	if strings.Join(got, " ") != strings.Join(names, " ") {
		t.Errorf("the folder holds %q, want %q", got, names)
	}
}

func TestAnEncodeScoresAsItsFileDoes(t *testing.T) {
	_, source := encoder(t, 20)
	raw := testkit.FFmpeg(t, source, "", "source.yuv")
	for name, c := range map[string]struct {
		output, args string
		note         string // of a way other than the usual
		adjust       func(*vmafpipe.Options)
	}{
		"live":       {"out.mp4", "-s 96x72", "", func(*vmafpipe.Options) {}},
		"child":      {"out.mkv", "", "", func(o *vmafpipe.Options) { o.Decoder = "ffmpeg" }},
		"afterwards": {"out.mp4", "-ss 0.2", "once it is whole", func(o *vmafpipe.Options) { o.AutoOffset = true }},
		"raw": {"out.ts", "", "", func(o *vmafpipe.Options) {
			o.Reference = vmafpipe.Input{Path: raw, Raw: &vmafpipe.Format{Width: 192, Height: 144, BitDepth: 8, Chroma: "420"}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			o, output := pair(source, "", "psnr", "motion"), filepath.Join(t.TempDir(), c.output)
			o.Logs, o.HTML, o.Gates = jsonLog(t), filepath.Join(t.TempDir(), "page.html"), []string{"psnr_y.mean>20"}
			c.adjust(&o)
			got, path := encoded(t, o, output, "-c:v libx264 -preset veryfast "+c.args)
			if testkit.Must(t, got.err); path != output || !strings.Contains(got.notices(), c.note) || c.note == "" && strings.Contains(got.notices(), "encode is") {
				t.Errorf("the encode is at %s, with %v", path, got.Notices)
			}
			if log := readLog(t, o.Logs); len(log.Frames) != got.Frames || log.Run.Distorted.Path != output || len(picturesOf(t, o.HTML)) < 2 {
				t.Errorf("the page lacks pictures, or the log is wrong: %+v", log.Run)
			}
			mustHold(t, filepath.Dir(output), c.output)
			o.Distorted.Path, o.Logs, o.HTML = output, nil, ""
			got.mustEqual(t, score(t, o))
		})
	}
}

// The file's edit list hides the frames before time 0, which the stream shows.
func TestAnEncodeThatDiffersFromItsStreamIsScoredAgain(t *testing.T) {
	_, source := encoder(t, 20)
	var stream bytes.Buffer
	o, output := pair(source, "", "psnr"), filepath.Join(t.TempDir(), "out.mp4")
	o.Logs, o.Shortest = append(jsonLog(t), vmafpipe.Log{Writer: &stream, Format: "ndjson"}), true
	o.Offset = new(5)
	got, _ := encoded(t, o, output, "-c:v libx264 -preset veryfast -vf setpts=PTS-5/25/TB -fps_mode passthrough")
	if testkit.Must(t, got.err); !strings.Contains(got.notices(), "scored again") {
		t.Fatal(got.Notices)
	}
	first, second, _ := strings.Cut(stream.String(), `"complete":false`)
	if first == "" || strings.Count(second, "frameNum") != got.Frames || len(readLog(t, o.Logs).Frames) != got.Frames {
		t.Errorf("the stream is %s", &stream)
	}
	o.Distorted.Path, o.Logs = output, nil
	got.mustEqual(t, score(t, o))
}

func TestAnEncodeThatFailsNeverHasItsName(t *testing.T) {
	_, source := encoder(t, 20)
	folder := t.TempDir()
	o, output := pair(source, "", "psnr"), filepath.Join(folder, "out.mp4")

	o.Gates = []string{"vmaf.mean>1"}
	r, _ := encoded(t, o, output, "")
	r.mustFail(t, vmafpipe.ErrUsage, "not computed")
	o.Gates, o.Logs = []string{"psnr_y.mean>99"}, []vmafpipe.Log{{Path: output}}
	r, _ = encoded(t, o, output, "")
	r.mustFail(t, vmafpipe.ErrUsage, "two outputs")
	o.Logs = nil
	if r, path := encoded(t, o, output, "-c:v libx999"); path != "" || r.err == nil || !strings.Contains(r.err.Error(), "Unknown encoder 'libx999'") {
		t.Errorf("got %q, %v", path, r.err)
	}
	mustHold(t, folder)

	r, path := encoded(t, o, output, "-c:v libx264 -preset ultrafast")
	if r.mustFail(t, vmafpipe.ErrGate, "failed by", "kept as "+path); !r.Complete {
		t.Error("the run is not complete")
	}
	r, _ = encoded(t, o, output, "-c:v libx264 -preset ultrafast -frames:v 10")
	r.mustFail(t, vmafpipe.ErrInput, "lengths differ", "kept as")
	mustHold(t, folder, "out.rejected-2.mp4", "out.rejected.mp4")

	r, _ = encoded(t, o, path, "")
	r.mustFail(t, vmafpipe.ErrUsage, "exists")
}
