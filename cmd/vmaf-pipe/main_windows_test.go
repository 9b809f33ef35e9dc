package main

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/windows"

	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// servePipe makes a named pipe that one client can open once, and gives its end to serve.
func servePipe(t *testing.T, serve func(*os.File)) (name string, done chan struct{}) {
	name, done = `\\.\pipe\vmaf-pipe-`+rand.Text(), make(chan struct{})
	handle, err := windows.CreateNamedPipe(windows.StringToUTF16Ptr(name), windows.PIPE_ACCESS_DUPLEX, windows.PIPE_TYPE_BYTE, 1, 4096, 4096, 0, nil)
	testkit.Must(t, err)
	go func() {
		defer close(done)
		_ = windows.ConnectNamedPipe(handle, nil) // it fails if the client came first
		file := os.NewFile(uintptr(handle), name)
		serve(file)
		_, _ = file.Sync(), file.Close()
	}()
	return name, done
}

func TestWindowsPathsAndPipes(t *testing.T) {
	ref, dis := testkit.Y4M(t, small, 4, false), testkit.Y4M(t, small, 4, true)
	video, err := os.ReadFile(dis)
	testkit.Must(t, err)
	score := func(dis, log string, more ...string) string {
		var stderr strings.Builder
		cmd := asProcess(append([]string{"-r", ref, "-d", dis, "-m", model, "--backend", "cpu", "--csv", "-o", log}, more...)...)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(video), &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s to %s: %v: %s", dis, log, err, &stderr)
		}
		return string(out)
	}
	want := score(dis, "-")
	if strings.Count(want, "\n") != 5 {
		t.Fatalf("the log is %q", want)
	}
	odd := filepath.Join(t.TempDir(), "größe 動画 100%.y4m")
	testkit.Must(t, os.WriteFile(odd, video, 0o666))
	pipe, _ := servePipe(t, func(f *os.File) { _, _ = f.Write(video) })
	for _, name := range []string{odd, filepath.ToSlash(odd), `\\?\` + odd, "-", "/dev/stdin", pipe} {
		if got := score(name, "/dev/stdout"); got != want {
			t.Errorf("%s gives %q", name, got)
		}
	}
	var piped []byte
	pipe, done := servePipe(t, func(f *os.File) { piped, _ = io.ReadAll(f) })
	score(dis, pipe)
	<-done
	testkit.Must(t, os.WriteFile(odd+".csv", []byte("an earlier log"), 0o666))
	score(dis, odd+".csv")
	if replaced, _ := os.ReadFile(odd + ".csv"); string(replaced) != want || string(piped) != want {
		t.Errorf("the replaced file has %.200q, and the pipe got %q", replaced, piped)
	}
	if page := score(dis, "NUL", "--html", "-"); !strings.Contains(page, "</html>") {
		t.Errorf("the page is %.200q", page)
	}
}

func TestWindowsBreakEndsAStalledRun(t *testing.T) {
	for _, step := range []string{"FreeConsole", "AllocConsole"} { // the event needs a console, and should reach no other
		_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc(step).Call()
	}
	video, err := os.ReadFile(testkit.Y4M(t, small, 40, true))
	testkit.Must(t, err)
	folder := t.TempDir()
	cmd := asProcess("-r", testkit.Y4M(t, small, 41, false), "-d", "-", "-m", model, "--backend", "cpu", "-o", filepath.Join(folder, "log.xml"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	stdin, err := cmd.StdinPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	defer func() { _ = cmd.Process.Kill() }()
	_, err = stdin.Write(video) // more than a pipe holds, so the run is under way after it
	testkit.Must(t, err)
	// Go treats Ctrl-Break as Ctrl-C, which cannot be sent to one group alone.
	if err := windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(cmd.Process.Pid)); err != nil {
		t.Skip("no console takes the event, as under Wine, where scripts/check-emulated sends Ctrl-C instead:", err)
	}
	_ = cmd.Wait()
	partial, _ := filepath.Glob(filepath.Join(folder, "*.part"))
	if code := cmd.ProcessState.ExitCode(); code != 130 || len(partial) > 0 {
		t.Errorf("the exit code is %d, and it left %v", code, partial)
	}
}
