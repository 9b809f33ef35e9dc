//go:build linux

package encode_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/vmaf-pipe/vmaf-pipe/internal/encode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestMain(m *testing.M) {
	if output := os.Getenv("ENCODE_FOREVER"); output != "" {
		_, _ = encode.Start(context.Background(), encode.Job{Source: os.Getenv("SOURCE"), Output: output, Args: endless})
		time.Sleep(time.Minute)
	}
	goleak.VerifyTestMain(m)
}

var (
	quick = strings.Fields("-c:v mpeg4 -an")
	// endless encodes at the pace of a live source.
	endless = strings.Fields("-vf loop=-1:30,realtime -c:v mpeg4 -an -flush_packets 1 -cluster_time_limit 100")
	// large gives several times what the pipes hold.
	large = strings.Fields("-vf scale=640:480,noise=alls=99:allf=t -c:v mjpeg -q 1 -an")
)

func eachWay(t *testing.T, test func(t *testing.T, output string)) {
	for _, name := range []string{"out.mp4", "out.mkv", "out.avi"} {
		t.Run(name, func(t *testing.T) { test(t, filepath.Join(t.TempDir(), name)) })
	}
}

func start(t *testing.T, job encode.Job) *encode.Encode {
	t.Helper()
	e, err := encode.Start(t.Context(), job)
	testkit.Must(t, err)
	t.Cleanup(e.Close)
	return e
}

func run(t *testing.T, job encode.Job) error {
	e, err := encode.Start(t.Context(), job)
	if err != nil {
		return err
	}
	defer e.Close()
	return e.Commit()
}

func mustHold(t *testing.T, folder string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	testkit.Must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, want) {
		t.Errorf("the folder holds %q, want %q", names, want)
	}
}

// writing reports whether a process has the folder of an output among its arguments.
func writing(output string) bool {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return slices.ContainsFunc(commands, func(path string) bool {
		command, _ := os.ReadFile(path)
		return strings.Contains(string(command), filepath.Dir(output)+"/")
	})
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for ", what)
		}
	}
}

func TestStreamFlowsBeforeTheEndAndCancellingLeavesNothing(t *testing.T) {
	source := plainSource(t)
	eachWay(t, func(t *testing.T, output string) {
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		e, err := encode.Start(ctx, encode.Job{Source: source, Output: output, Args: endless})
		testkit.Must(t, err)
		defer e.Close()
		if !strings.HasSuffix(output, ".avi") {
			_, err := io.ReadFull(e.Stream, make([]byte, 10000))
			testkit.Must(t, err)
		}
		await(t, "FFmpeg to start", func() bool { return writing(output) })
		reason := errors.New("interrupted")
		cancel(reason)
		if err := e.Commit(); !errors.Is(err, reason) {
			t.Errorf("Commit gives %v", err)
		}
		if e.Close(); writing(output) {
			t.Error("FFmpeg still runs")
		}
		mustHold(t, filepath.Dir(output))
	})
}

func TestFFmpegDiesWithAKilledProcess(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.avi")
	parent := exec.Command(os.Args[0])
	parent.Env = append(os.Environ(), "ENCODE_FOREVER="+output, "SOURCE="+plainSource(t))
	testkit.Must(t, parent.Start())
	defer func() { _ = parent.Wait() }()
	await(t, "FFmpeg to start", func() bool { return writing(output) })
	testkit.Must(t, parent.Process.Kill())
	await(t, "FFmpeg to die", func() bool { return !writing(output) })
}

func TestScorerThatStopsReading(t *testing.T) {
	source := plainSource(t)
	for _, name := range []string{"out.mov", "out.mkv"} {
		e := start(t, encode.Job{Source: source, Output: filepath.Join(t.TempDir(), name), Args: large})
		own, err := os.Open(pathOf(t, e.Stream))
		testkit.Must(t, err)
		defer own.Close()
		_, err = own.Read(make([]byte, 100))
		testkit.Must(t, err)
		result, err := e.Wait()
		testkit.Must(t, err)
		if size := len(read(t, result.Path)); result.Rescore != "" || size < 3<<20 {
			t.Errorf("%s has %d bytes; Rescore is %q", name, size, result.Rescore)
		}
	}
}

func TestFFmpegsErrorIsShown(t *testing.T) {
	source := plainSource(t)
	eachWay(t, func(t *testing.T, output string) {
		err := run(t, encode.Job{Source: source, Output: output, Args: []string{"-c:v", "nonesuch"}})
		if err == nil || !strings.Contains(err.Error(), "Unknown encoder 'nonesuch'") || strings.Contains(err.Error(), ".part") {
			t.Errorf("got %v", err)
		}
		mustHold(t, filepath.Dir(output))
	})
}

func TestFullDisk(t *testing.T) {
	source, limited := plainSource(t), filepath.Join(t.TempDir(), "ffmpeg")
	testkit.Must(t, os.WriteFile(limited, []byte("#!/bin/sh\ntrap '' XFSZ\nulimit -f 20\nexec ffmpeg \"$@\"\n"), 0o777))
	t.Setenv("VMAF_FFMPEG", limited)
	eachWay(t, func(t *testing.T, output string) {
		if err := run(t, encode.Job{Source: source, Output: output, Args: quick}); err == nil || !strings.Contains(err.Error(), "File too large") {
			t.Errorf("got %v", err)
		}
		mustHold(t, filepath.Dir(output))
	})
}

// FFmpeg would leave a rehearsal's file as it is, and exit with 0.
func TestNothingIsEncodedUnlessTheRehearsalIsClearedAway(t *testing.T) {
	source, folder, remover := plainSource(t), t.TempDir(), filepath.Join(t.TempDir(), "ffmpeg")
	testkit.Must(t, os.WriteFile(remover, []byte("#!/bin/sh\nrm -rf \"$FOLDER\"\nexit 1\n"), 0o777))
	t.Setenv("VMAF_FFMPEG", remover)
	t.Setenv("FOLDER", folder)
	if err := run(t, encode.Job{Source: source, Output: filepath.Join(folder, "out.mp4"), Args: quick}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	source := plainSource(t)
	t.Chdir(t.TempDir())
	testkit.Must(t, errors.Join(os.WriteFile("old.mp4", []byte("old"), 0o666), os.Link(source, "hard.mp4"),
		os.Symlink(source, "soft.mp4"), os.Symlink("nowhere", "dangling.mp4"), syscall.Mkfifo("pipe.mkv", 0o666)))
	for _, c := range []struct {
		job  encode.Job
		kind error
		text string
	}{
		{encode.Job{Source: source, Output: "old.mp4"}, fault.ErrUsage, "exists"},
		{encode.Job{Source: source, Output: "dangling.mp4"}, fault.ErrUsage, "exists"},
		{encode.Job{Source: source, Output: "hard.mp4", Overwrite: true}, fault.ErrUsage, "is the input"},
		{encode.Job{Source: source, Output: "soft.mp4", Overwrite: true}, fault.ErrUsage, "is the input"},
		{encode.Job{Source: source, Output: "old.mp4", Args: []string{"-y", "-i", "./old.mp4"}}, fault.ErrUsage, "is the input"},
		{encode.Job{Source: source, Output: "new.mp4", Args: []string{"-y", "-an", "hard.mp4"}}, fault.ErrUsage, "overwrite the source"},
		{encode.Job{Source: source, Output: "new.mp4", Args: []string{"-crf", "30", "./new.mp4"}}, fault.ErrUsage, "the output already"},
		{encode.Job{Source: "old.mp4", Output: "new.mp4"}, fault.ErrInput, "moov atom not found"},
		{encode.Job{Source: source, Output: "pipe.mkv", Overwrite: true}, fault.ErrUsage, "must be a file"},
		{encode.Job{Source: source, Output: "-"}, fault.ErrUsage, "--passthrough"},
		{encode.Job{Source: source, Output: "list.ts", Args: []string{"-f", "segment"}}, fault.ErrUsage, "one file"},
		{encode.Job{Source: source, Output: "frame%d.png", Args: []string{"-f", "null"}}, fault.ErrUsage, "one file"},
		{encode.Job{Source: "pipe.mkv", Output: "new.mp4"}, fault.ErrUsage, "read twice"},
		{encode.Job{Source: "missing.mp4", Output: "new.mp4"}, fault.ErrInput, "missing.mp4"},
		{encode.Job{Source: source, Output: "missing/new.mp4"}, os.ErrNotExist, "missing/new.mp4"},
	} {
		if err := run(t, c.job); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.text) {
			t.Errorf("%+v gives %v", c.job, err)
		}
	}
	mustHold(t, ".", "dangling.mp4", "hard.mp4", "old.mp4", "pipe.mkv", "soft.mp4")
}

func TestNames(t *testing.T) {
	source, folder := plainSource(t), t.TempDir()
	job := encode.Job{Source: source, Output: filepath.Join(folder, "out.avi"), Args: quick}
	isOld := func() bool { return string(read(t, job.Output)) == "old" }

	e := start(t, job)
	testkit.Must(t, os.WriteFile(job.Output, []byte("old"), 0o600))
	if err := e.Commit(); err == nil || !strings.Contains(err.Error(), "kept as "+folder+"/out.rejected.avi") || !isOld() {
		t.Errorf("a name that was taken meanwhile gives %v", err)
	}
	e.Close()

	job.Overwrite = true
	e = start(t, job)
	if name, err := e.Keep(); err != nil || name != folder+"/out.rejected-2.avi" || !isOld() {
		t.Errorf("Keep gives %q, %v", name, err)
	}
	e.Close()

	if testkit.Must(t, run(t, job)); isOld() {
		t.Error("the output was not replaced")
	}
	mustHold(t, folder, "out.avi", "out.rejected-2.avi", "out.rejected.avi")
}

func TestOddNamesStayNames(t *testing.T) {
	source := read(t, plainSource(t))
	t.Chdir(t.TempDir())
	const odd = "-a: |b'\"\\[f=null]%d\nStream mapping:\n"
	testkit.Must(t, errors.Join(os.Mkdir(odd, 0o777), os.MkdirAll("s3:/bucket", 0o777), os.WriteFile(odd+".mp4", source, 0o666)))
	for _, output := range []string{odd + "/" + odd + ".mp4", "s3://bucket/key.mp4", "pipe:1.mkv"} {
		e := start(t, encode.Job{Source: odd + ".mp4", Output: output, Args: quick})
		result, err := e.Wait()
		if testkit.Must(t, errors.Join(err, e.Commit())); result.Rescore != "" || len(read(t, output)) == 0 {
			t.Errorf("%q: Rescore is %q", output, result.Rescore)
		}
	}
}
