package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

const model = "path=../../testdata/small.json"

var small = frame.Format{Width: 96, Height: 64, BitDepth: 8, Chroma: frame.YUV420}

// TestMain lets the tests run this binary as the command.
func TestMain(m *testing.M) {
	_ = os.Setenv("VMAF_MODEL_URL", "") // no test may reach the network
	if os.Getenv("RUN_AS_COMMAND") != "" {
		main()
	}
	os.Exit(m.Run())
}

func asProcess(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), "RUN_AS_COMMAND=1")
	return cmd
}

func TestOutputAndExitCodes(t *testing.T) {
	short := testkit.Y4M(t, small, 2, true)
	names := strings.NewReplacer("REF", testkit.Y4M(t, small, 6, false), "DIS", testkit.Y4M(t, small, 6, true), "SHORT", short, "MODEL", model)
	for _, c := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"-i REF -i DIS -m MODEL --backend cpu", 0, `(?s)^Reference .*ref.y4m.*Distorted .*dis.y4m.*Model .*small.json.*Back end +cpu.*frames/s.*\nVMAF score: \d+\.\d{6}\n$`, "^$"},
		{"-d DIS -r REF -m MODEL -q --threads 0 --cpumask 0xff --gpumask 1 --subsample 3", 0, `^VMAF score: \d+\.\d{6}\n$`, "^$"},
		{"-i REF -i DIS -m MODEL --csv -o -", 0, `^Frame,integer_adm2,.*,vmaf,\n0,`, `VMAF score: \S+\n$`},
		{"-i REF -i DIS -n --feature psnr -o - --frame_cnt 1", 0, `(?s)^<VMAF .*</VMAF>\n$`, "psnr_y"},
		{"-i REF -i DIS -n --feature psnr --ndjson -q", 0, `^(\{"frameNum".*\n){6}\{"version".*\n$`, "^$"},
		{"-i REF -i SHORT -m MODEL", 3, "^$", "--shortest"},
		{"-i REF -i missing.mp4 -m MODEL", 3, "^$", "missing.mp4: no such file"},
		{"-i REF -i DIS -m path=missing.json", 3, "^$", "missing.json"},
		{"-i REF -i DIS -m MODEL -o /dev/null/log.xml", 1, "^$", "/dev/null/log.xml"},
		{"-i REF", 2, "^$", "two inputs"},
		{"-i REF -i DIS -w 96", 2, "^$", "-w, -h, -p and -b"},
		{"-i REF -i DIS --batch -1", 2, "^$", "--batch"},
		{"-i REF -i DIS --backend opencl", 2, "^$", "auto, cpu, cuda"},
		{"-i REF -i DIS --precision many", 2, "^$", "--precision"},
		{"--no-such-flag", 2, "^$", "no-such-flag"},
		{"--help", 0, "--frame_skip_ref", "^$"},
		{"--version", 0, "^vmaf-pipe ", "^$"},
		{"-i REF -i DIS --frame-cnt 1", 2, "^$", `did you mean --frame_cnt\?`},
		{"-i REF -i DIS -subsample 2", 2, "^$", `did you mean --subsample\?`},
		{"-i REF -i DIS -html r.html", 2, "^$", `-html has one dash.*did you mean --html\?`},
		{"-i REF -i DIS -model v1", 2, "^$", `did you mean --model\?`},
		{"-i REF -i DIS -htm r.html", 2, "^$", `no flag -htm \(did you mean --html\?`},
		{"-i REF -i DIS -ss 1", 2, "^$", "FFmpeg's; here there is --start"},
		{"-i DIS -i REF -lavfi libvmaf -f null -", 2, "^$", "`vmaf-pipe ffmpeg` takes"},
		{"-i REF -i -html -qn --feature psnr", 3, "^$", "-html: no such file"},
		{"-i REF -i DIS -qnc255 --feature psnr -w96 -h=64 -p420 -b8", 0, "", "^$"},
		{"-i REF -i DIS -n --feature name=psnr:enable_chroma=false|name=float_ssim --csv -o -", 0, `^Frame,psnr_y,float_ssim,\n`, ""},
		{"-i REF -i DIS -m MODEL|MODEL:name=other --csv -o -", 0, `^Frame,.*,vmaf,other,\n`, ""},
		{"encode -i REF out.mp4 -c libx264", 2, "^$", "-c is an option of FFmpeg's, and those follow --"},
		{"encode -i REF out.mp4 -cpu-used 4", 2, "^$", "follow --"},
		{"encode -i REF out.mp4 -coder 1", 2, "^$", "follow --"},
		{"encode -i REF out.mp4 -x265-params a=1", 2, "^$", "follow --"},
		{"encode -i REF out.mp4 -aq-mode 1", 2, "^$", "follow --"},
		{"-i REF -i DIS -m v1-fone", 2, "^$", `did you mean v1-phone\?`},
		{"-i REF -i DIS -n --feature ssim", 2, "^$", `did you mean float_ssim\?`},
		{"-i REF -i DIS -n --feature psnr=min_see=1", 2, "^$", `did you mean min_sse\?`},
		{"-i REF -i DIS --aom_ctc v9", 2, "^$", "v1.0 to v7.0"},
		{"device", 2, "^$", `did you mean devices\?`},
		{"devices", 0, `(?s)cpu .*usable.*cuda `, "^$"},
		{"models", 0, `v1-phone +vmaf_v1.0.16_5d0h `, "^$"},
		{"bench --cambi-residual hots", 2, "^$", "device, host"},
		{"bench --backend gpu", 2, "^$", "auto, cpu"},
		{"bench -w 64 -h 64 -m MODEL --backend cpu --time 1ms", 0, `host memory +[1-9]`, "^$"},
	} {
		args := strings.Fields(c.args)
		for i := range args {
			args[i] = names.Replace(args[i])
		}
		var stdout, stderr bytes.Buffer
		code := run(t.Context(), args, &stdout, &stderr)
		if code != c.code || !regexp.MustCompile(c.stdout).Match(stdout.Bytes()) || !regexp.MustCompile(c.stderr).Match(stderr.Bytes()) {
			t.Errorf("%s: exit %d, want %d\nstdout: %s\nstderr: %s", c.args, code, c.code, &stdout, &stderr)
		}
	}
}

func TestASignalLeavesAValidLog(t *testing.T) {
	ref := testkit.Y4M(t, small, 40, false)
	video, err := os.ReadFile(ref)
	testkit.Must(t, err)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		folder := t.TempDir()
		log := filepath.Join(folder, "log.json")
		cmd := asProcess("-i", ref, "-i", "-", "-n", "--feature", "psnr", "--backend", "cpu", "--json", "-o", log)
		stdin, err := cmd.StdinPipe()
		testkit.Must(t, err)
		testkit.Must(t, cmd.Start())
		_, err = stdin.Write(video[:len(video)/2])
		testkit.Must(t, err)
		for written := false; !written; time.Sleep(10 * time.Millisecond) {
			partial, _ := filepath.Glob(filepath.Join(folder, ".*.part"))
			for _, name := range partial {
				data, _ := os.ReadFile(name)
				written = bytes.Contains(data, []byte("psnr_y"))
			}
		}
		testkit.Must(t, cmd.Process.Signal(signal))
		_ = cmd.Wait()

		var parsed struct {
			Frames []any
			Run    struct{ Complete *bool } `json:"vmaf_pipe"`
		}
		data, _ := os.ReadFile(log)
		err = json.Unmarshal(data, &parsed)
		if code := cmd.ProcessState.ExitCode(); code != 128+int(signal) || err != nil || len(parsed.Frames) == 0 || *parsed.Run.Complete {
			t.Errorf("%v: exit %d, %v, log %s", signal, code, err, data)
		}
	}
}

func TestProgressLine(t *testing.T) {
	if got, want := progressLine(50, 200, 2*time.Second), "[######------------------] 50 of 200 frames, 25 frames/s, 6s left"; got != want {
		t.Errorf("got %q", got)
	}
	if got := progressLine(50, 0, 2*time.Second); got != "50 frames, 25 frames/s" {
		t.Errorf("got %q", got)
	}
}
