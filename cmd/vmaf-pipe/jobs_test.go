//go:build linux

package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// withModel returns a workshop that has a model, m.json.
func withModel(t *testing.T, frames int) workshop {
	w := newWorkshop(t, small, frames)
	data, err := os.ReadFile("../../testdata/small.json")
	testkit.Must(t, errors.Join(err, os.WriteFile(filepath.Join(w.folder, "m.json"), data, 0o666)))
	return w
}

func TestGatesLaddersShardsAndEncodesAsCommands(t *testing.T) {
	w := withModel(t, 20)
	const vmaf = ` -m m.json --backend cpu `
	w.run(`vp encode -i ref.y4m a.mp4`+vmaf+`-q -- $x264 -crf 40 -crf 20 >live && vp -i ref.y4m -i a.mp4 -q`+vmaf+`| cmp - live && grep -c crf=20 a.mp4`, 0)
	w.run(`vp encode -i ref.y4m a.mp4`+vmaf+`-- $x264`, 2, "a.mp4 exists")
	w.run(`vp encode -y -i ref.y4m b.mp4`+vmaf+`--gate 'vmaf.min>100' -- $x264 -s 48x32`, 4, "VMAF score: ", "kept as b.rejected.mp4")
	w.run(`vp encode -i ref.y4m c.mp4`+vmaf+`-- -c:v libx999 2>&1 | grep -c "Unknown encoder" | grep -x 1; exit ${PIPESTATUS[0]}`, 1, "1\n")
	w.run(`vp encode -i ref.y4m c.mp4 -c:v libx264`, 2)

	w.run(`mv b.rejected.mp4 b.mp4 && vp -i ref.y4m -i a.mp4 -i b.mp4`+vmaf+`--csv -o log.csv &&
		vp -i ref.y4m -i b.mp4`+vmaf+`--csv -o - | cmp - log.b.csv && ls log.a.csv`, 0, "kb/s", "48x32  20 ", "scored\n\nVMAF score: ")
	w.run(`vp -i ref.y4m -i a.mp4 -i b.mp4`+vmaf+`--gate 'vmaf.mean>100'`, 4, "a.mp4: gate vmaf.mean>100 failed by", "b.mp4: gate")
	w.run(`psnr -i ref.y4m -i a.mp4 -i no.mp4 --gate 'psnr_y.mean>100' -o '{name}.xml'; code=$?; ls a.xml; exit $code`, 3, "no.mp4: no such", "failed by")
	w.run(`psnr -i ref.y4m -i a.mp4 -i b.mp4 --ndjson | grep -c '"distorted": "b.mp4"}$'`, 0, "20\n")
	w.run(`psnr -i ref.y4m -i a.mp4 -i b.mp4 --json -o -`, 2, "only --ndjson")

	w.run(`for k in 1 2 3; do vp -i ref.y4m -i a.mp4`+vmaf+`--precision max --shard $k/3 -o part$k.json || exit; done
		vp merge --csv -o all.csv part*.json && vp -i ref.y4m -i a.mp4`+vmaf+`--precision max --csv -o - | cmp - all.csv &&
		vp merge -q part*.json | cmp - live`, 0)
	w.run(`vp merge --gate 'vmaf.p5>100' --html page.html part*.json`, 4, "failed by")
	w.run(`vp merge part[13].json`, 3, "without 2/3")
	w.run(`psnr -i ref.y4m -i a.mp4 --shard 1/2 --gate 'psnr_y.min>1'`, 2, "to merge")
	w.run(`psnr -i ref.y4m -i - --shard 1/2 <ref.y4m`, 2, "standard input")
	w.run(`psnr -i ref.y4m -i a.mp4 --shard 3/2`, 2, "K/N")
}

func TestLogNames(t *testing.T) {
	for _, c := range []struct{ output, paths, want string }{
		{"log.json", "a.mp4", "log.json"},
		{"x.d/log", "x/a.mp4 -", "x.d/log.a x.d/log.stdin"},
		{"{name}/log.json", "a.b.mp4 https://example.com/c.mp4?d=/e", "a.b/log.json c/log.json"},
		{"log.json", "x/a.mp4 y/A.mkv 1-a.mp4", "log.1-a.json log.2-A.json log.3-1-a.json"},
		{"/dev/null", "a b", "/dev/null /dev/null"},
	} {
		if got := report.LogNames(c.output, strings.Fields(c.paths)); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s of %s gives %q", c.output, c.paths, got)
		}
	}
}

func TestAFullDiskAndAClosedPipeAreReported(t *testing.T) {
	w := newWorkshop(t, small, 400)
	const pair = `psnr -i ref.y4m -i ref.y4m `
	w.run(pair+`--json -o /dev/full`, 1, "/dev/full: no space left")
	w.run(pair+`--html /dev/full`, 1, "cannot write the page /dev/full: no space left")
	w.run(pair+`>/dev/full`, 1, "cannot write the summary")
	w.run(`cat ref.y4m | psnr -i ref.y4m -i - --passthrough >/dev/full; exit ${PIPESTATUS[1]}`, 1, "no space left")
	w.run(pair+`--json -o - --feature motion --precision max | true`, 1, "broken pipe")
	// A limit on the size of files stands for a disk that fills midway.
	w.run(`echo earlier >log.json; (ulimit -f 8; `+pair+`--json -o log.json); code=$?; cat log.json; ls -A | xargs; exit $code`, 1,
		"log.json: file too large", "earlier\nlog.json ref.y4m\n")
	w.run(pair+`--json -o - >>ref.y4m`, 2, "overwrite an input")
	w.run(pair+`--html ref.y4m`, 2, "overwrite an input")
}

// processes lists the live processes whose folder is the workshop.
func (w workshop) processes() (commands []string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if folder, _ := os.Readlink(link); folder == w.folder {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline"))
			commands = append(commands, string(command))
		}
	}
	return commands
}

// stopped starts the command, and signals it once a partial log has some text, or exists.
func (w workshop) stopped(args, text string, signal syscall.Signal) (code int) {
	w.Helper()
	cmd := w.command(`exec "$COMMAND" ` + args + ` -n --feature psnr --backend cpu --json -o log.json $MORE`)
	if strings.HasPrefix(args, "encode") {
		cmd.Env = append(cmd.Env, "MORE=-- -vf loop=-1:25,realtime=speed=20 -c:v libx264 -preset ultrafast -tune zerolatency -g 5")
	}
	stdin, err := cmd.StdinPipe()
	testkit.Must(w, errors.Join(err, cmd.Start()))
	if strings.Contains(args, "-i - ") && text != "" {
		_, _ = stdin.Write(w.read("start.nut"))
	}
	for written, start := false, time.Now(); !written && time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		partial, _ := filepath.Glob(filepath.Join(w.folder, ".*.part"))
		for _, name := range partial {
			data, err := os.ReadFile(name)
			written = written || err == nil && bytes.Contains(data, []byte(text))
		}
	}
	testkit.Must(w, cmd.Process.Signal(signal))
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

func TestSignalsLeaveValidLogsAndNoChild(t *testing.T) {
	w := newWorkshop(t, small, 300)
	w.run(`ff -i ref.y4m -frames:v 150 -c:v ffv1 start.nut && ff -i ref.y4m -c:v ffv1 ref.nut`, 0)
	const piped, encoding = `-i ref.nut -i - --decoder ffmpeg`, `encode -i ref.y4m out.mkv`
	for _, c := range []struct {
		args, text string
		signal     syscall.Signal
	}{
		{piped, "psnr_y", syscall.SIGINT}, {piped + " --passthrough >/dev/null", "psnr_y", syscall.SIGTERM},
		{piped, "", syscall.SIGTERM}, {encoding, "psnr_y", syscall.SIGINT}, {encoding, "", syscall.SIGTERM},
	} {
		code := w.stopped(c.args, c.text, c.signal)
		var log struct {
			Frames []any
			Run    *report.Run `json:"vmaf_pipe"`
		}
		err := json.Unmarshal(w.read("log.json"), &log)
		if code != 128+int(c.signal) || err != nil || log.Run.Complete || c.text != "" && len(log.Frames) == 0 || len(w.processes()) > 0 {
			t.Errorf("%+v: exit %d, %v, %+v, leaving %q", c, code, err, log.Run, w.processes())
		}
		w.run(`ls -A | xargs; rm log.json`, 0, "log.json ref.nut ref.y4m start.nut\n")
	}

	for _, args := range []string{piped, encoding} {
		w.run(`rm -rf .*.part; echo earlier >log.json`, 0)
		w.stopped(args, "psnr_y", syscall.SIGKILL)
		for start := time.Now(); len(w.processes()) > 0 && time.Since(start) < 30*time.Second; {
			time.Sleep(10 * time.Millisecond)
		}
		if string(w.read("log.json")) != "earlier\n" || len(w.processes()) > 0 {
			t.Errorf("%s: the log is %s, and %q are left", args, w.read("log.json"), w.processes())
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `=1+1,<img src=x onerror="a('&')">`
	w := withModel(t, 3)
	t.Setenv("NAME", name)
	w.run(`ff -i ref.y4m -s 48x32 $x264 "file:$NAME.mkv" && mv m.json "$NAME.json" && for format in xml json csv; do
		vp -i ref.y4m -i "$NAME.mkv" -m "path=$NAME.json:name=$NAME" --gate "$NAME.p5>=0" --backend cpu --$format -o log.$format --html page.html || exit; done`, 0)
	var fromXML, fromJSON struct {
		Run report.Run `json:"vmaf_pipe" xml:"vmaf_pipe"`
	}
	rows, err := csv.NewReader(bytes.NewReader(w.read("log.csv"))).ReadAll()
	testkit.Must(t, errors.Join(err, xml.Unmarshal(w.read("log.xml"), &fromXML), json.Unmarshal(w.read("log.json"), &fromJSON)))
	for _, run := range []report.Run{fromXML.Run, fromJSON.Run} {
		if run.Distorted.Path != name+".mkv" || run.Gates[0].Rule != name+".p5>=0" || run.Pools[0].Name != name+".median" || !strings.Contains(run.Notices[0].Text, name) {
			t.Errorf("the log has %+v", run)
		}
	}
	if page := w.read("page.html"); !slices.Contains(rows[0], "'"+name) || bytes.Contains(page, []byte("<img src=x")) || !bytes.Contains(page, []byte("&lt;img src=x")) {
		t.Errorf("the page has markup, or the CSV %q a formula", rows[0])
	}
}
