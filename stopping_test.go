//go:build linux

package vmafpipe_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func mustLeaveNothing(t *testing.T, openFiles int) {
	t.Helper()
	goleak.VerifyNone(t, goleak.IgnoreAnyFunction("testing.(*T).Run"), goleak.IgnoreAnyFunction("testing.(*M).Run"))
	if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); !errors.Is(err, syscall.ECHILD) {
		t.Errorf("a child process is left (%v)", err)
	}
	if now := countOpenFiles(t); now > openFiles {
		t.Errorf("%d files are left open", now-openFiles)
	}
}

func countOpenFiles(t *testing.T) int {
	entries, err := os.ReadDir("/proc/self/fd")
	testkit.Must(t, err)
	return len(entries)
}

func TestConcurrentStopsLeaveNothing(t *testing.T) {
	y4m := testkit.Y4M(t, small, 600, false)
	mp4 := testkit.FFmpeg(t, y4m, "-c:v libx264 -preset ultrafast -g 25", "video.mp4")
	stop := errors.New("stop")
	consumers := map[string]func(context.Context, context.CancelCauseFunc){
		"cancelled": func(_ context.Context, cancel context.CancelCauseFunc) { cancel(stop) },
		"failing":   nil,
		"blocked": func(ctx context.Context, cancel context.CancelCauseFunc) {
			time.AfterFunc(50*time.Millisecond, func() { cancel(stop) })
			<-ctx.Done()
		},
	}
	testkit.Emulate(t, 32)
	inputs := []vmafpipe.Options{pair(y4m, y4m, "psnr", "motion")}
	for _, decoder := range decoders() {
		for _, lanes := range []int{1, 3} {
			o := pair(mp4, mp4, "psnr", "motion")
			o.Decoder, o.Decoders = decoder, lanes
			inputs = append(inputs, o)
		}
	}
	for name, consume := range consumers {
		for _, o := range inputs {
			for _, o.Backend = range []string{"cpu", "cuda"} {
				openFiles := countOpenFiles(t)
				ctx, cancel := context.WithCancelCause(t.Context())
				o.OnFrames = func([]vmafpipe.Frame) error {
					if consume == nil {
						return stop
					}
					consume(ctx, cancel)
					return nil
				}
				if s, err := vmafpipe.Score(ctx, o); !errors.Is(err, stop) || s == nil || s.Complete {
					t.Errorf("%s, %s, %s: got %v", name, o.Backend, o.Decoder, err)
				}
				cancel(nil)
				mustLeaveNothing(t, openFiles)
			}
		}
	}
}

// A live input that stalls neither holds finished scores back nor keeps the run from stopping.
func TestConcurrentStalledPipe(t *testing.T) {
	ref := testkit.Y4M(t, small, 300, false)
	start := func(path string) []byte { data := read(t, path); return data[:len(data)/2] }
	streams := map[string][]byte{"native": start(testkit.Y4M(t, small, 10, false))}
	for _, decoder := range decoders() {
		streams[decoder] = start(testkit.FFmpeg(t, ref, "-c:v ffv1", "video.nut"))
	}
	for decoder, data := range streams {
		fifo := filepath.Join(t.TempDir(), "fifo")
		testkit.Must(t, syscall.Mkfifo(fifo, 0o600))
		openFiles := countOpenFiles(t)
		writer, err := os.OpenFile(fifo, os.O_RDWR, 0)
		testkit.Must(t, err)
		written := make(chan struct{})
		go func() { _, _ = writer.Write(data); close(written) }()

		ctx, cancel := context.WithCancel(t.Context())
		o := pair(ref, fifo, "psnr")
		if o.Batch = 256; decoder != "native" { // more than arrive
			o.Decoder = decoder
		}
		o.OnFrames = func([]vmafpipe.Frame) error { cancel(); return nil }
		if s, err := vmafpipe.Score(ctx, o); !errors.Is(err, context.Canceled) || s == nil {
			t.Errorf("%s: got %v", decoder, err)
		}
		cancel()
		testkit.Must(t, writer.Close())
		<-written
		mustLeaveNothing(t, openFiles)
	}
}

// Two pipes are spooled, and the renditions wait for one reference.
func TestConcurrentStalledLadder(t *testing.T) {
	video := read(t, testkit.Y4M(t, small, 10, false))
	openFiles := countOpenFiles(t)
	var inputs [2]vmafpipe.Input
	var writers [2]*os.File
	for i := range inputs {
		inputs[i].Path = filepath.Join(t.TempDir(), "fifo")
		testkit.Must(t, syscall.Mkfifo(inputs[i].Path, 0o600))
		var err error
		writers[i], err = os.OpenFile(inputs[i].Path, os.O_RDWR, 0)
		testkit.Must(t, err)
		_, err = writers[i].Write(video[:len(video)/2])
		testkit.Must(t, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := pair("", "", "psnr", "motion")
	o.Reference = inputs[0]
	results, err := vmafpipe.ScoreLadder(ctx, o, []vmafpipe.Rendition{
		{Distorted: inputs[1], OnFrames: func([]vmafpipe.Frame) error { cancel(); return nil }},
		{Distorted: inMemory(small, 10, true, 0, nil)},
	})
	if !errors.Is(err, context.Canceled) || results[0].Summary == nil || !errors.Is(results[1].Err, context.Canceled) {
		t.Errorf("got %v and %v", results, err)
	}
	testkit.Must(t, errors.Join(writers[0].Close(), writers[1].Close()))
	mustLeaveNothing(t, openFiles)
}
