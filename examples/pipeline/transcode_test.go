//go:build unix

package pipeline

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestTranscode(t *testing.T) {
	const model = "path=../../testdata/small.json"
	source, bin := testkit.FFmpeg(t, "testsrc2=s=96x64:d=1[out0];sine=d=1[out1]", "-f lavfi INPUT -c:v ffv1 -c:a flac", "source.mkv"), t.TempDir()
	if text, err := exec.Command("go", "build", "-ldflags=-s", "-o", bin, "../../cmd/vmaf-pipe").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	for _, c := range []struct {
		gate   string
		status int
		files  []string // the video comes last
	}{
		{"vmaf.mean>=1", 0, []string{"it's out.mp4.json", "it's out.mp4"}},
		{"vmaf.mean>=1000", 4, []string{"it's out.mp4.json", "it's out.rejected.mp4"}},
		{"nonesuch.mean>=1", 1, nil},
	} {
		folder := t.TempDir()
		cmd := exec.Command("./transcode", source, filepath.Join(folder, "it's out.mp4"), c.gate, "--model", model)
		text, _ := cmd.CombinedOutput()
		entries, err := os.ReadDir(folder)
		testkit.Must(t, err)
		stray := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !slices.Contains(c.files, e.Name()) })
		if cmd.ProcessState.ExitCode() != c.status || len(entries) != len(c.files) || stray {
			t.Fatalf("%s: %v, leaving %v\n%s", c.gate, cmd.ProcessState, entries, text)
		} else if c.files == nil {
			continue
		}
		summary, err := vmafpipe.Score(t.Context(), vmafpipe.Options{
			Reference: vmafpipe.Input{Path: source}, Distorted: vmafpipe.Input{Path: filepath.Join(folder, c.files[1])}, Models: []string{model},
		})
		testkit.Must(t, err)
		if score, _ := summary.Score(); !strings.Contains(string(text), fmt.Sprintf("VMAF score: %.6f\n", score)) {
			t.Errorf("the file scores %f, but the pipeline says\n%s", score, text)
		}
	}
}
