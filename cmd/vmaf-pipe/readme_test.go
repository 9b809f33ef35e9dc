package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// The README's make commands are those that CI runs. This runs the others, in a shell and as they stand.
func TestTheREADMEsCommands(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	testkit.Must(t, err)
	ci, err := os.ReadFile("../../.ci/run")
	testkit.Must(t, err)
	self, err := os.Executable()
	testkit.Must(t, err)

	folder := t.TempDir()
	ref := testkit.FFmpeg(t, testkit.Y4M(t, frame.Format{Width: 320, Height: 240, BitDepth: 8, Chroma: frame.YUV420}, 6, false), "-crf 5", "ref.mp4")
	for name, path := range map[string]string{
		"ref.mp4": ref, "dis.mp4": testkit.FFmpeg(t, ref, "-crf 20", "dis.mp4"), "low.mp4": testkit.FFmpeg(t, ref, "-s 160x120", "low.mp4"), "bin/vmaf-pipe": self,
	} {
		testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o777))
		testkit.Must(t, os.Symlink(path, filepath.Join(folder, name)))
	}
	noModels := slices.ContainsFunc(vmafpipe.PublishedModels(), func(m vmafpipe.PublishedModel) bool { return m.Location == "" })
	ran := 0
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(readme, -1) {
		for line := range strings.Lines(string(block[1])) {
			command, _, _ := strings.Cut(line, "#")
			switch command = strings.TrimSpace(command); {
			case command == "" || command == "make": // which every other target needs
			case strings.HasPrefix(command, "make "):
				if !strings.Contains(string(ci), "\n"+command+"\n") {
					t.Errorf("CI does not run %q", command)
				}
			default:
				if ran++; noModels {
					standIn, _ := filepath.Abs(strings.TrimPrefix(model, "path="))
					command = regexp.MustCompile(` (-m|--gate) \S+`).ReplaceAllString(command, "") // the stand-in scores on another scale
					command = strings.Replace(command, " -i ", fmt.Sprintf(" -m 'path=%s' -i ", standIn), 1)
				}
				cmd := exec.Command("sh", "-c", command)
				cmd.Dir, cmd.Env = folder, append(os.Environ(), "RUN_AS_COMMAND=1")
				if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "VMAF score: ") {
					t.Errorf("%s: %v\n%s", command, err, output)
				}
			}
		}
	}
	if ran == 0 {
		t.Error("the README has no commands")
	}
}
