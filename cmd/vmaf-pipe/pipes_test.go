//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// workshop is a folder in which scripts run. They have the command as vp, and as psnr with the flags of a quick run.
type workshop struct {
	*testing.T
	folder string
}

func newWorkshop(t *testing.T, f frame.Format, frames int) workshop {
	ref := testkit.Y4M(t, f, min(frames, 25), false)
	return workshop{t, filepath.Dir(testkit.FFmpeg(t, ref, "-stream_loop -1 INPUT -frames:v "+strconv.Itoa(frames), "ref.y4m"))}
}

func (w workshop) command(script string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.Context(), 2*time.Minute)
	w.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "bash", "-o", "pipefail", "-c", `vp() { "$COMMAND" "$@"; }
		psnr() { vp -n --feature psnr --backend cpu "$@"; }
		ff() { ffmpeg -nostdin -v error -y "$@"; }
		x264="-c:v libx264 -preset veryfast"
		`+script)
	self, err := os.Executable()
	testkit.Must(w, err)
	cmd.Dir, cmd.Env = w.folder, append(os.Environ(), "RUN_AS_COMMAND=1", "COMMAND="+self)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// run checks a script's exit code, and that its output and errors have some parts.
func (w workshop) run(script string, code int, parts ...string) {
	w.Helper()
	cmd := w.command(script)
	text, err := cmd.CombinedOutput()
	ok := cmd.ProcessState.ExitCode() == code
	for _, part := range parts {
		ok = ok && bytes.Contains(text, []byte(part))
	}
	if !ok {
		w.Errorf("%s\ngives %v, want exit %d with %q\n%s", script, err, code, parts, text)
	}
}

func (w workshop) read(name string) []byte {
	w.Helper()
	data, err := os.ReadFile(filepath.Join(w.folder, name))
	testkit.Must(w, err)
	return data
}

func TestEveryContainerThroughEveryKindOfPipe(t *testing.T) {
	w := newWorkshop(t, small, 30)
	w.run(`ff -i ref.y4m $x264 dis.mp4 && psnr -i ref.y4m -i dis.mp4 --csv -o want.csv && mkfifo fifo`, 0)
	const same = ` --csv -o got.csv && cmp got.csv want.csv && rm got.csv`
	for _, script := range []string{
		`ff -i dis.mp4 -f yuv4mpegpipe - | psnr -i ref.y4m -i -`,
		`ff -i dis.mp4 -c copy -f nut - | psnr -i <(cat ref.y4m) -i /dev/stdin`,
		`ff -i dis.mp4 -c copy -f matroska fifo & psnr -i - -i fifo < ref.y4m`,
		`ff -i dis.mp4 -c copy -f mpegts - | psnr -i ref.y4m -i /dev/fd/7 7<&0 0<&-`,
		`ff -i dis.mp4 -c copy -f mp4 -movflags frag_keyframe+empty_moov - | psnr -i <(ff -i ref.y4m -c:v ffv1 -f nut -) -i -`,
		`ff -i dis.mp4 -c copy -f matroska - | psnr -i <(ff -i ref.y4m -c:v rawvideo -f nut -) -i - --decoder ffmpeg`,
		`psnr -i ref.y4m -i /dev/stdin --decoder ffmpeg <dis.mp4`,
	} {
		w.run(script+same, 0)
	}
	w.run(`cat ref.y4m | psnr -i - -i /dev/stdin`, 2, "only one input")
	w.run(`ff -i ref.y4m $x264 -qp 0 large.mp4 && psnr -i ref.y4m -i - <large.mp4`, 3, "index at the end", "frag_keyframe")

	// A socket, which is what some runtimes give a child, cannot be opened by its name.
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	testkit.Must(t, err)
	ours, theirs := os.NewFile(uintptr(ends[0]), ""), os.NewFile(uintptr(ends[1]), "")
	defer theirs.Close()
	go func(data []byte) { _, _ = ours.Write(data); _ = ours.Close() }(w.read("ref.y4m"))
	cmd := w.command(`psnr -i /dev/fd/3 -i dis.mp4` + same)
	cmd.ExtraFiles = []*os.File{theirs}
	if text, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, text)
	}
}

func TestOneFFmpegFeedsTwoFIFOs(t *testing.T) {
	t.Parallel() // it mostly waits
	// The encoder's delay alone is 11 MB of the reference, which no pipe holds.
	w := newWorkshop(t, frame.Format{Width: 480, Height: 256, BitDepth: 8, Chroma: frame.YUV420}, 100)
	const encode, ref, dis = `-c:v libx264 -preset ultrafast -rc-lookahead 60 -mbtree 1 `, `-f yuv4mpegpipe ref `, `-f nut dis `
	w.run(`mkfifo ref dis && ff -i ref.y4m `+encode+`dis.nut && psnr -i ref.y4m -i dis.nut --csv -o want.csv`, 0)
	for decoder, outputs := range map[string]string{"ffmpeg": ref + encode + dis, "auto": encode + dis + ref} {
		w.run(`ff -i ref.y4m `+outputs+`& psnr -i ref -i dis --decoder `+decoder+` --csv -o - | cmp - want.csv && wait $!`, 0)
	}
	w.run(`(exec 3>dis; cat ref.y4m >ref) & psnr -i ref -i dis --spool 1.5M`, 3, "ref is 1.5 MiB ahead of dis", "--spool")
}

func TestPassthroughIsWholeWhateverTheScoring(t *testing.T) {
	w := newWorkshop(t, frame.Format{Width: 320, Height: 240, BitDepth: 8, Chroma: frame.YUV420}, 75)
	w.run(`ff -i ref.y4m $x264 -f nut - | psnr -i ref.y4m -i - --passthrough --csv -o got.csv | ff -i - -c copy out.mp4 &&
		psnr -i ref.y4m -i out.mp4 --csv -o - | cmp - got.csv`, 0, "psnr_y")
	w.run(`ff -i ref.y4m -frames:v 3 short.y4m && mkfifo fifo`, 0)
	for flags, code := range map[string]int{
		"-i ref.y4m --frame_cnt 1": 0, "-i ref.y4m -o /dev/full": 1, "-i ref.y4m -o ref.y4m/log": 1, "-i ref.y4m --gate 'vmaf.min>1'": 2,
		"-i missing.y4m": 3, "-i short.y4m": 3, "-i ref.y4m --gate 'psnr_y.min>99'": 4,
	} {
		w.run(`cat ref.y4m | psnr `+flags+` -i - --passthrough >copy; code=$?; cmp copy ref.y4m || exit 99; exit $code`, code)
	}
	// The writer is held up on the other pipe, which the failed run no longer needs.
	w.run(`tee fifo <ref.y4m | psnr -i fifo -i - --passthrough -m nothing >copy; code=$?; cmp copy ref.y4m || exit 99; exit $code`, 2, "still passed on")
	w.run(`psnr -i ref.y4m -i - --passthrough <ref.y4m | head -c 1`, 1, "cannot pass standard input on", "broken pipe")
	w.run(`psnr -i ref.y4m -i - --passthrough <ref.y4m 2>&1 >/dev/full | grep -c "cannot pass" | grep -qx 1; exit ${PIPESTATUS[2]}`, 0)
	w.run(`psnr -i ref.y4m -i - --passthrough --ndjson <ref.y4m`, 2, "-o FILE")
	w.run(`psnr -i ref.y4m -i ref.y4m --passthrough`, 2, "must be -")
}

func TestNDJSONDoesNotWaitForAStalledInput(t *testing.T) {
	w := newWorkshop(t, small, 20)
	cmd := w.command(`psnr -i ref.y4m -i - --ndjson --batch 64`)
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	testkit.Must(t, errors.Join(errIn, errOut, cmd.Start()))
	frames, lines := bytes.SplitAfter(w.read("ref.y4m"), []byte("FRAME\n")), bufio.NewScanner(stdout)
	_, _ = stdin.Write(frames[0])
	for i, picture := range frames[1:] {
		if _, _ = stdin.Write(picture); i < 3 && (!lines.Scan() || !strings.HasPrefix(lines.Text(), `{"frameNum": `+strconv.Itoa(i))) {
			t.Errorf("frame %d gives %s", i, lines.Text())
		}
	}
	last := ""
	for _ = stdin.Close(); lines.Scan(); {
		last = lines.Text()
	}
	if err := cmd.Wait(); err != nil || !strings.Contains(last, `"complete":true`) {
		t.Errorf("%v: %s", err, last)
	}
}
