package encode_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/encode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

const lossless = "-c:v libx264 -preset ultrafast -qp 0 -g 10 "

func clip(t *testing.T, frames int, args, name string) string {
	return testkit.FFmpeg(t, testkit.Y4M(t, frame.Format{Width: 96, Height: 64, BitDepth: 8, Chroma: frame.YUV420}, frames, false), args, name)
}

// lumas returns the frames of a video, and their times.
func lumas(t *testing.T, name string, stream int) (frames []string, times []time.Duration) {
	t.Helper()
	v, err := decode.Open(t.Context(), decode.Spec{Title: name, Request: decode.Request{Name: name, Stream: stream}})
	testkit.Must(t, err)
	defer v.Close()
	testkit.Must(t, v.Start(decode.Settings{Threads: 1}))
	for {
		f, err := v.Next()
		if errors.Is(err, io.EOF) {
			return frames, times
		}
		testkit.Must(t, err)
		luma := make([]byte, f.Format.PlaneBytes(0))
		testkit.Must(t, f.ReadRows(luma, 0, 0))
		frames, times = append(frames, string(luma)), append(times, f.Time)
		f.Release()
	}
}

func commit(t *testing.T, job encode.Job) error {
	e, err := encode.Start(t.Context(), job)
	if err != nil {
		return err
	}
	defer e.Close()
	return e.Commit()
}

func TestPackagedOutputs(t *testing.T) {
	source := clip(t, 70, lossless, "source.mkv")
	want, _ := lumas(t, source, 0)
	const two = "-map 0:v -map 0:v -s:v:1 48x32 "
	for name, args := range map[string]string{
		"one.m3u8": "-hls_time 0.4 -hls_segment_filename FOLDER/part%d.ts",
		"two.m3u8": two + "-b:v 1M -var_stream_map STREAMS",
		"two.mpd":  two + "-seg_duration 1",
	} {
		folder := t.TempDir()
		job := encode.Job{Source: source, Output: filepath.Join(folder, name)}
		for _, word := range strings.Fields(lossless + args) {
			job.Args = append(job.Args, strings.NewReplacer("FOLDER", folder, "STREAMS", "v:0 v:1").Replace(word))
		}
		testkit.Must(t, commit(t, job))
		variants, err := decode.Variants(t.Context(), job.Output)
		if got, _ := lumas(t, job.Output, 1); !slices.Equal(got, want) || err != nil || strings.HasPrefix(name, "two") != (len(variants) == 2) {
			t.Errorf("%s: got %d frames and the variants %v, %v", name, len(got), variants, err)
		}

		// The segments are still there, so another encode is kept apart.
		testkit.Must(t, os.Remove(job.Output))
		kept := filepath.Join(folder, name[:3]+".rejected", name)
		if err := commit(t, job); err == nil || !strings.Contains(err.Error(), kept) {
			t.Fatalf("%s: got %v", name, err)
		} else if got, _ := lumas(t, kept, 1); !slices.Equal(got, want) {
			t.Errorf("%s has %d frames", kept, len(got))
		}
	}
}

func TestAnExcerptHasJustItsFrames(t *testing.T) {
	for _, name := range []string{"source.mp4", "source.mkv", "source.ts"} {
		source, output := clip(t, 40, "-r 30000/1001 INPUT "+lossless, name), filepath.Join(t.TempDir(), "out.mp4")
		all, times := lumas(t, source, 0)
		testkit.Must(t, commit(t, encode.Job{Source: source, Output: output, Args: strings.Fields(lossless),
			Excerpt: &encode.Excerpt{Start: times[17], Duration: times[29] - times[17]}}))
		if got, _ := lumas(t, output, 0); !slices.Equal(got, all[17:29]) {
			t.Errorf("%s: got %d frames, from frame %d", name, len(got), slices.Index(all, got[0]))
		}
	}
}

func TestTwoPasses(t *testing.T) {
	job := encode.Job{Source: clip(t, 20, lossless, "source.mkv"), Output: filepath.Join(t.TempDir(), "out.mp4"), TwoPass: true,
		Args: strings.Fields("-c:v libx264 -preset veryfast -b:v 100k")}
	testkit.Must(t, commit(t, job))
	if data, err := os.ReadFile(job.Output); err != nil || !strings.Contains(string(data), "rc=2pass") {
		t.Errorf("x264 does not say that it made two passes: %v", err)
	}
	job.Args, job.Overwrite = []string{"-c:v", "png"}, true
	if err := commit(t, job); !errors.Is(err, fault.ErrUsage) {
		t.Errorf("an encoder that has one pass gave %v", err)
	}
}

func TestASourceAtAURL(t *testing.T) {
	source := clip(t, 30, lossless+"-hls_time 0.4", "source.m3u8")
	folder, _ := filepath.Split(source)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/cut.ts" {
			http.ServeFile(w, r, folder+r.URL.Path)
			return
		}
		data, _ := os.ReadFile(folder + "source0.ts")
		_, _ = w.Write(data)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}))
	defer server.Close()
	job := encode.Job{Source: server.URL + "/source.m3u8?token=secret", Output: filepath.Join(t.TempDir(), "out.mkv"), Args: strings.Fields(lossless), Overwrite: true}
	testkit.Must(t, commit(t, job))
	want, _ := lumas(t, source, 0)

	testkit.Must(t, os.Remove(folder+"source1.ts"))
	if err := commit(t, job); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "source1.ts") || strings.Contains(err.Error(), "secret") {
		t.Errorf("a missing segment gave %v", err)
	}
	job.Source = server.URL + "/cut.ts"
	if err := commit(t, job); !errors.Is(err, fault.ErrEnvironment) {
		t.Errorf("a download that broke off gave %v", err)
	}
	if got, _ := lumas(t, job.Output, 0); !slices.Equal(got, want) {
		t.Errorf("the output has %d frames", len(got))
	}
}

func TestAnEncryptedSourceThatWasLeftUnfinished(t *testing.T) {
	key := filepath.Join(t.TempDir(), "secret.key")
	testkit.Must(t, errors.Join(os.WriteFile(key, []byte("0123456789abcdef"), 0o666), os.WriteFile(key+"info", []byte(key+"\n"+key+"\n"), 0o666)))
	source := clip(t, 50, lossless+"-hls_time 0.4 -hls_list_size 0 -hls_flags omit_endlist -hls_key_info_file "+key+"info", "source.m3u8")
	output := filepath.Join(t.TempDir(), "out.mkv")
	testkit.Must(t, commit(t, encode.Job{Source: source, Output: output, Args: strings.Fields(lossless)}))
	if got, _ := lumas(t, output, 0); len(got) != 50 {
		t.Errorf("got %d frames", len(got))
	}
}
