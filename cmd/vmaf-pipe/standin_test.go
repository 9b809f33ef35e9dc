//go:build linux

package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// The filters that the real FFmpeg has too must print and write just what its own do.
func TestXPSNRAndPSNRAreFFmpegsOwn(t *testing.T) {
	f := newStandInFolder(t)
	if list, _ := f.mustRun(t, f.real, "ffmpeg -filters"); !strings.Contains(list, " xpsnr ") && os.Getenv("CI") == "" {
		t.Skip("needs FFmpeg 7.1 or later")
	}
	results := regexp.MustCompile(`\] (XPSNR |PSNR |SSIM ).*`)
	for _, c := range []struct {
		piped         bool
		line, without string
	}{
		{line: `ffmpeg -r 60 -i ref.mp4 -r 60 -i deep.mp4 -filter_complex '[0:v]format=yuv420p10le[ref];[1:v]format=yuv420p10le[dis];[ref][dis]xpsnr' -f null -`}, // ab-av1's
		{line: pairOf("", "ref.mp4", "dis.mp4", "xpsnr=stats") + " && cat stats"},
		{line: pairOf("", "ref.mp4", "ref.y4m", "xpsnr=f=stats") + " && cat stats"},
		{piped: true, line: pairOf("-r 60 -t 9", "ref.mp4", "dis.mp4", "xpsnr=stats") + " && cat stats"},
		{piped: true, line: pairOf("", "ref.mp4", "dis.mp4", "[0]format=rgb24[a];[1]format=rgb24[b];[a][b]xpsnr")},
		{piped: true, line: pairOf("", "ref.mp4", "deep.mp4", "[0]format=gray10le[a];[1]format=gray10le[b];[a][b]xpsnr")},
		{piped: true, without: "libvmaf=model=path=" + modelFile(t), line: pairOf("-r 25", "ref.mp4", "low.mp4", "[0]split=3[r1][r2][r3];[1]scale=128:96,split=3[d1][d2][d3];"+
			"[d1][r1]libvmaf=model=path="+modelFile(t)+";[d2][r2]psnr='stats':shortest=1:repeatlast=0;[d3][r3]ssim='more':shortest=1:repeatlast=0") + " && cat stats more"},
	} {
		theirs := c.line
		if c.without != "" {
			theirs = strings.Replace(theirs, c.without, "psnr=enable=0", 1)
		}
		wantFiles, want := f.mustRun(t, f.real, theirs)
		gotFiles, got := f.mustRun(t, "", "rm -f stats more; "+c.line)
		lines := func(text string) string { return strings.Join(results.FindAllString(text, -1), "\n") }
		if lines(want) == "" || lines(got) != lines(want) || gotFiles != wantFiles || strings.Contains(got, pipedNote) != c.piped {
			t.Errorf("%s:\n%s%s\nwant\n%s\n%s", c.line, got, gotFiles, lines(want), wantFiles)
		}
	}
}

func modelFile(t *testing.T) string {
	path, err := filepath.Abs(strings.TrimPrefix(model, "path="))
	testkit.Must(t, err)
	return path
}

// script writes a program named ffmpeg into a new folder.
func script(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "ffmpeg")
	testkit.Must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+text), 0o777))
	return path
}

func TestTheStandInsOutputAndExitCodes(t *testing.T) {
	f := newStandInFolder(t)
	without := script(t, `case "$*" in *-filters*) printf ' TS. psnr              VV->V      Calculate.\n';; *filter=*) echo "Unknown filter 'libvmaf'." >&2;;
		-buildconf) printf '  configuration:\n    --enable-gpl\n';; -version) echo 'configuration: --enable-gpl';;
		-h) echo '  configuration: --enable-gpl' >&2;; *) cat; echo "real $# $*"; exit 7;; esac`)
	with := script(t, `case "$*" in *-filters*) printf ' ... libvmaf           VV->V      Calculate.\n';; *) echo "real $*";; esac`)
	other := t.TempDir()
	printed(t, "shim", other)
	wrapper := script(t, `exec '`+os.Args[0]+`' ffmpeg "$@"`)
	names := strings.NewReplacer("VMAF ", "libvmaf=model=path="+modelFile(t)+" ", "VMAF:", "libvmaf=model=path="+modelFile(t)+":",
		"WITHOUT", "VMAF_FFMPEG="+without, "WITH", "VMAF_FFMPEG="+with, "DETOURS", other+":"+filepath.Dir(wrapper)+":"+filepath.Dir(without), "OTHER", other)
	const both, null = "ffmpeg -i dis.mp4 -i ref.mp4 ", " -f null -"
	for _, c := range []struct {
		line           string
		code           int
		stdout, stderr string
	}{
		{"echo in | WITHOUT ffmpeg -i 'a b' '' -lavfi libvmaf out.mp4", 7, "^in\nreal 6 -i a b  -lavfi libvmaf out.mp4\n$", "^$"},
		{"WITHOUT " + both + "-lavfi psnr" + null, 7, "^real 9 ", "^$"},
		{"WITHOUT " + both + "-lavfi '[libvmaf'" + null, 7, "^real 9 ", "^$"},
		{"WITHOUT ffmpeg -i", 7, "^real 1 ", "^$"},
		{"PATH=DETOURS:$PATH ffmpeg x", 7, "^real 1 x\n$", "^$"},
		{"VMAF_FFMPEG=OTHER/ffmpeg PATH=DETOURS:$PATH ffmpeg x", 7, "^real 1 x\n$", "^$"},
		{"PATH=OTHER ffmpeg x", 1, "^$", "does not score this command, so it needs the ffmpeg program"},
		{"VMAF_SHIM_FLAGS='--decoder ffmpeg --backend cpu' " + both + "-lavfi VMAF " + null, 0, "^$", "VMAF score"},

		{"WITHOUT ffmpeg -h", 0, "^$", "^  configuration: --enable-gpl --enable-libvmaf\n$"},
		{"WITHOUT ffmpeg -version", 0, "^configuration: --enable-gpl --enable-libvmaf\n$", "^$"},
		{"WITHOUT ffmpeg -buildconf", 0, "^  configuration:\n    --enable-libvmaf\n    --enable-gpl\n$", "^$"},
		{"WITHOUT ffmpeg -hide_banner -filters", 0, `^ \.\.\. libvmaf {11}VV->V .*\n \.\.\. libvmaf_cuda .*\n \.\.\. xpsnr .*\n TS\. psnr `, "^$"},
		{"WITHOUT ffmpeg -h filter=libvmaf", 0, "(?s)^Filter libvmaf.*n_subsample", "^$"},
		{"ffmpeg -filters | grep -c ' libvmaf '", 0, "^1\n$", "--enable-libvmaf"},

		{"WITH " + both + "-lavfi VMAF:new=1" + null, 0, "^real -i dis.mp4 .*:new=1 -f null -\n$", `leaving this command to FFmpeg: .*"new"`},
		{"WITHOUT " + both + "-lavfi VMAF:n_thread=1" + null, 2, "^$", `"n_thread" cannot be honoured \(did you mean n_threads`},
		{"WITHOUT " + both + "-lavfi VMAF:feature=name=sharpness" + null, 2, "^$", "sharpness"},
		{"WITHOUT " + both + "-lavfi VMAF:n_subsample=0" + null, 2, "^$", "n_subsample"},
		{"WITHOUT " + both + "-lavfi libvmaf=model=path=none.json" + null, 3, "^$", "none.json"},
		{"VMAF_SHIM_FLAGS=--html " + both + "-lavfi VMAF " + null, 2, "^$", "VMAF_SHIM_FLAGS: .*html"},
		{both + "-lavfi VMAF:log_fmt=yaml:log_path=a.json" + null + " && head -c5 a.json", 0, "^<VMAF$", `log_fmt is "yaml", and so means xml`},
		{both + `-lavfi "VMAF:log_fmt=csv:log_path=a\\\\:b\,\\\\\'c d"` + null + ` && head -c6 "a:b,'c d"`, 0, "^Frame,$", "VMAF score"},

		{both + "-lavfi VMAF -stats_period 1us" + null, 0, "^$", `Duration: 00:00:01.00,(?s:.*)\nframe= +\d+ fps=.* time=00:00:0\d.\d\d .*\r.*frame=   24 .*time=00:00:01.00 .*\n.* VMAF score: [\d.]+\n$`},
		{both + "-lavfi VMAF -v warning -progress -" + null, 0, `(?s)frame=24\n.*out_time=00:00:01.00\d{4}\n.*progress=end\n$`, "^$"},
		{both + "-lavfi VMAF -v error -stats" + null, 0, "^$", `^(frame=.*\r)*frame=   24 .*\n$`},
		{both + "-lavfi VMAF -v error -progress pipe:3 3>&1" + null, 0, "progress=end\n$", "^$"},

		{pairOf("-r 25", "shifted.mp4", "ref.mp4", "VMAF:shortest=1"), 3, "^$", `shifted.mp4 is shifted against ref.mp4 by \+3 .*\n.*VMAF_SHIM_FLAGS\n$`},
		{pairOf("-t 9", "shifted.mp4", "ref.mp4", "VMAF:shortest=1"), 3, "^$", `shifted.mp4 is shifted against ref.mp4 by \+3`},
		{"VMAF_SHIM_FLAGS+=' --offset 3' " + pairOf("-r 25", "shifted.mp4", "ref.mp4", "VMAF "), 0, "^$", "VMAF score"},
		{pairOf("", "short.mp4", "ref.mp4", "VMAF "), 3, "^$", "short.mp4 ends after 15 frames, and ref.mp4 has 9 more"},
		{pairOf("-t 9", "short.mp4", "ref.mp4", "VMAF:shortest=0"), 3, "^$", "short.mp4 ends after 15 frames"},
		{pairOf("-t 9", "ref.mp4", "short.mp4", "VMAF "), 3, "^$", "short.mp4 ends after 15 frames, and ref.mp4 has at least 9 more"},
		{"VMAF_SHIM_FLAGS+=' --shortest' " + pairOf("-t 9", "ref.mp4", "short.mp4", "VMAF "), 0, "^$", "VMAF score"},
		{pairOf("", "nearly.mp4", "ref.mp4", "VMAF "), 0, "^$", "its last 1 frames are not scored"},
		{pairOf("", "low.mp4", "ref.mp4", "VMAF "), 3, "^$", "low.mp4 has 64x48, and ref.mp4 has 128x96"},
		{"! " + pairOf("-t 9", "low.mp4", "ref.mp4", "VMAF "), 0, "^$", "@libvmaf_0.*(do not match|must be same)"},
		{"! " + pairOf("", "none.mp4", "ref.mp4", "VMAF "), 0, "^$", "No such file"},
		{pairOf("-ss 9", "dis.mp4", "ref.mp4", "VMAF "), 3, "^$", "no frames"},
		{"head -c 200000 ref.y4m | " + pairOf("", "dis.mp4", "-", "VMAF:shortest=1"), 3, "^$", "standard input"},
		{`ffmpeg -i dis.mp4 -stream_loop -1 -i ref.mp4 -lavfi VMAF:shortest=1` + null, 0, "^$", "VMAF score"},
	} {
		stdout, stderr, code := f.run("", names.Replace(c.line))
		if code != c.code || !regexp.MustCompile(c.stdout).MatchString(stdout) || !regexp.MustCompile(c.stderr).MatchString(stderr) ||
			code != 0 && strings.Contains(stderr, "VMAF score") {
			t.Errorf("%s: exit %d, want %d\nstdout: %s\nstderr: %s", c.line, code, c.code, stdout, stderr)
		}
	}
}

func TestTheStandInAndSignals(t *testing.T) {
	f := newStandInFolder(t)
	score := "-lavfi libvmaf=model=path=" + modelFile(t) + " -f null -"
	for line, c := range map[string]struct {
		started string
		code    int
	}{
		"VMAF_FFMPEG=" + script(t, "trap 'exit 9' TERM; echo ready >&2; while :; do sleep 0.01; done") + " exec ffmpeg x": {"ready", 9},
		"exec ffmpeg -i dis.mp4 -i - " + score:                                           {"Input #1", exitFFmpegSignal},
		"exec ffmpeg -re -stream_loop -1 -i dis.mp4 -stream_loop -1 -i ref.mp4 " + score: {"Output #1", exitFFmpegSignal},
	} {
		cmd := f.command("", line)
		stdin, err := cmd.StdinPipe()
		testkit.Must(t, err)
		stderr, err := cmd.StderrPipe()
		testkit.Must(t, err)
		testkit.Must(t, cmd.Start())
		_, err = stdin.Write([]byte("YUV4MPEG2 W128 H96 F24000:1001 C420\n"))
		testkit.Must(t, err)
		// The end of standard error also shows that no child is left.
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			if strings.Contains(lines.Text(), c.started) {
				testkit.Must(t, cmd.Process.Signal(syscall.SIGTERM))
			} else if strings.Contains(lines.Text(), "VMAF score") {
				t.Errorf("%s prints a score", line)
			}
		}
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != c.code {
			t.Errorf("%s: %v, want exit %d", line, cmd.ProcessState, c.code)
		}
	}
}

func TestShimReplacesOnlyItself(t *testing.T) {
	f := standInFolder{bin: filepath.Join(t.TempDir(), "it's $here")}
	printed(t, "shim", f.bin)
	if found, _ := (standInFolder{}).mustRun(t, "", printed(t, "shim", f.bin)+"command -v ffmpeg"); found != f.bin+"/ffmpeg\n" {
		t.Errorf("the shell finds %q", found)
	}
	other := script(t, "true")
	var stderr strings.Builder
	code := run(t.Context(), []string{"shim", filepath.Dir(other)}, &stderr, &stderr)
	if text, _ := os.ReadFile(other); code != exitUsage || string(text) != "#!/bin/sh\ntrue" {
		t.Errorf("exit %d: %s", code, &stderr)
	}
}

// Whatever is cropped, scaled and converted directly must have the pixels that FFmpeg's filters give.
func TestDirectRunsEqualFFmpegsFilters(t *testing.T) {
	f, random := newStandInFolder(t), rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	side := func() string { return fmt.Sprint(60 + random.IntN(36)) }
	for range 10 {
		chain := strings.Join([]string{
			pick("null", "format=yuv420p10le"),
			pick("null", "crop="+side()+":"+side(), "crop=iw-"+pick("3", "10")+":"+side()+":"+pick("5", "40")+":7"),
			"scale=" + pick("-1:"+side(), "1"+side()+":-4", "0:"+side(), "1"+side()+"x1"+side()) + ":flags=" + exactBicubic +
				pick("", ":force_original_aspect_ratio=decrease", ":force_original_aspect_ratio=increase"),
		}, ",")
		graph := "[0]" + chain + "[a];[1]" + chain + "[b];[a][b]libvmaf=model=path=" + modelFile(t) + ":feature=name=psnr:log_fmt=csv:log_path=/dev/stdout"
		got, notes := f.mustRun(t, "", pairOf("", "dis.mp4", "ref.mp4", graph))
		want, _ := f.mustRun(t, "", pairOf("-t 9", "dis.mp4", "ref.mp4", graph))
		if got != want || got == "" || strings.Contains(notes, pipedNote) {
			t.Errorf("%s gives\n%.400s\n%s\nand by pipe\n%.400s", chain, got, notes, want)
		}
	}
}
