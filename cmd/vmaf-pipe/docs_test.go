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

// The README's make commands are those that CI runs. This runs the other commands of the docs, in a shell and as they stand.
func TestTheDocsCommands(t *testing.T) {
	ci, err := os.ReadFile("../../.ci/run")
	testkit.Must(t, err)
	self, err := os.Executable()
	testkit.Must(t, err)
	ref := testkit.FFmpeg(t, testkit.Y4M(t, frame.Format{Width: 224, Height: 168, BitDepth: 8, Chroma: frame.YUV420}, 80, false), "-preset ultrafast -crf 5", "ref.mp4")
	files := map[string]string{"ref.mp4": ref, "bin/vmaf-pipe": self}
	for name, arguments := range map[string]string{
		"dis.mp4": "-preset veryfast -crf 16", "low.mp4": "-preset veryfast -s 160x120", "part.mp4": "-preset veryfast -ss 2 -t 1",
		"other.mp4": "-c:v mpeg4 -q:v 2", "other_low.mp4": "-c:v mpeg4 -q:v 9",
	} {
		files[name] = testkit.FFmpeg(t, ref, arguments, name)
	}
	for _, page := range []string{"../README.md", "excerpts.md", "gates.md", "ladders.md", "batch.md", "encoding.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			testkit.Must(t, os.Mkdir(filepath.Join(folder, "bin"), 0o777))
			for name, path := range files {
				testkit.Must(t, os.Symlink(path, filepath.Join(folder, name)))
			}
			for _, command := range commandsOf(t, filepath.Join("../../docs", page)) {
				if strings.HasPrefix(command, "make") {
					if command != "make" && !strings.Contains(string(ci), "\n"+command+"\n") { // every other target needs the first
						t.Errorf("CI does not run %q", command)
					}
					continue
				}
				cmd := exec.Command("sh", "-c", withStandIn(command))
				cmd.Dir, cmd.Env = folder, append(os.Environ(), "RUN_AS_COMMAND=1", "PATH="+folder+"/bin:"+os.Getenv("PATH"))
				output, err := cmd.CombinedOutput()
				if strings.Contains(command, "--gate 'cambi") && cmd.ProcessState.ExitCode() == exitGate {
					err = nil // the generated clip's gradients do band
				}
				if err != nil || strings.Contains(command, "vmaf-pipe") && !regexp.MustCompile(`VMAF score: |Rendition|cambi`).Match(output) {
					t.Errorf("%s: %v\n%s", command, err, output)
				}
			}
		})
	}
}

func commandsOf(t *testing.T, path string) (commands []string) {
	page, err := os.ReadFile(path)
	testkit.Must(t, err)
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(page, -1) {
		for line := range strings.Lines(strings.ReplaceAll(string(block[1]), "\\\n", "")) {
			if command, _, _ := strings.Cut(line, "#"); strings.TrimSpace(command) != "" {
				commands = append(commands, strings.TrimSpace(command))
			}
		}
	}
	if commands == nil {
		t.Errorf("%s has no commands", path)
	}
	return commands
}

// withStandIn gives a command a stand-in for the published models if this machine lacks them. That scores on another scale.
func withStandIn(command string) string {
	if !slices.ContainsFunc(vmafpipe.PublishedModels(), func(m vmafpipe.PublishedModel) bool { return m.Location == "" }) {
		return command
	}
	standIn, _ := filepath.Abs(strings.TrimPrefix(model, "path="))
	command = regexp.MustCompile(` -m \S+`).ReplaceAllString(command, "")
	command = regexp.MustCompile(`(vmaf\.\w+)>=\d+`).ReplaceAllString(command, "$1>=0")
	if strings.Contains(command, "-i dis.mp4 --feature cambi") && !strings.Contains(command, "ref.mp4") {
		return command
	}
	return regexp.MustCompile(`vmaf-pipe( encode| batch)?`).ReplaceAllString(command, fmt.Sprintf("$0 -m 'path=%s'", standIn))
}
