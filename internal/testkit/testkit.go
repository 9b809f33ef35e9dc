// Package testkit holds what the tests of several packages share.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
)

// Must stops the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Y4M writes a generated video into the test's folder, and returns its path.
func Y4M(t testing.TB, f frame.Format, frames int, distorted bool) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), map[bool]string{false: "ref.y4m", true: "dis.y4m"}[distorted]))
	Must(t, err)
	Must(t, synth.WriteY4M(file, f, frames, distorted))
	Must(t, file.Close())
	return file.Name()
}

// FFmpeg runs the ffmpeg program on an input, with arguments parted by spaces,
// and returns the path of its output, which is put in the test's folder.
func FFmpeg(t testing.TB, input, arguments, output string) string {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs the ffmpeg program")
	}
	before, after, found := strings.Cut(arguments, "INPUT")
	if !found {
		before, after = "", arguments
	}
	path := filepath.Join(t.TempDir(), output)
	args := append(strings.Fields("-nostdin -v error "+before), "-i", input)
	args = append(append(args, strings.Fields(after)...), "file:"+path)
	if text, err := exec.Command("ffmpeg", args...).CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg %q: %v\n%s", args, err, text)
	}
	return path
}
