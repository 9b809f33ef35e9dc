//go:build unix

package page_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/report/page"
)

// browse runs testdata/drive.js on some pages in Chromium, and returns what it saw. Any other request, or any word in the console, fails the test.
func browse(t *testing.T, pages map[string]string) (seen map[string]string) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("needs the chromium program")
	}
	pages["/"] = `<!doctype html><link rel="icon" href="data:,"><body><script src="drive.js"></script>`
	posted := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch text, ok := pages[r.URL.Path]; {
		case ok:
			_, _ = io.WriteString(w, text)
		case r.URL.Path == "/drive.js":
			http.ServeFile(w, r, "testdata/drive.js")
		case r.URL.Path == "/seen":
			body, _ := io.ReadAll(r.Body)
			posted <- body
		default:
			t.Errorf("a page asks for %s", r.URL)
		}
	}))
	defer server.Close()

	profile := t.TempDir()
	args := append(strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --disable-crash-reporter --disable-extensions --no-proxy-server --window-size=1300,1000 --enable-logging=stderr`),
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+profile, server.URL)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	var log strings.Builder
	browser := exec.Command(chromium, args...)
	browser.Stderr, browser.SysProcAttr, browser.WaitDelay = &log, &syscall.SysProcAttr{Setpgid: true}, 5*time.Second
	browser.Env = append(os.Environ(), "TMPDIR="+profile, "XDG_CONFIG_HOME="+profile)
	if err := browser.Start(); err != nil {
		t.Fatal(err)
	}
	var body []byte
	select {
	case body = <-posted:
	case <-time.After(2 * time.Minute):
	}
	_ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL)
	_ = browser.Wait()
	if err := json.Unmarshal(body, &seen); err != nil {
		t.Fatalf("the browser did not finish: %v\n%s", err, &log)
	}
	for _, line := range regexp.MustCompile(`.*CONSOLE.*`).FindAllString(log.String(), -1) {
		if !strings.Contains(line, "willReadFrequently") { // drive.js reads the canvases
			t.Error(line)
		}
	}
	return seen
}

func TestInChromium(t *testing.T) {
	seen := browse(t, map[string]string{"/ladder": render(t, ladder()), "/awkward": render(t, awkward()), "/empty": render(t, page.Report{})})
	const whole = `0:00\.000 to 2:13:19\.960\. The line is the mean of about \d+ frames.*`
	for what, want := range map[string]string{
		"error":    "",
		"whole":    whole,
		"timeline": "c0,c1,c2", "distribution": "c0,c1,c2", "ladder": "c0,c1,c2",
		"dragged": `33:\d\d\.\d+ to 1:06:\d\d\.\d+\..*`, // a quarter and a half of 8000 s
		"reset":   whole,

		"moment":   `1:22:16\.240 to 1:22:20\.240\. Every frame is shown\.`,
		"dip":      `12\.50 · frame 123456 · 1:22:18\.240`,
		"halfRate": `\d\d\.\d\d · frame 61728 · 1:22:18\.240`,
		"close":    "c0,c1,c2",
		"later":    `1:22:18\.240 to 1:22:22\.240.*`, "otherMetric": `1:22:18\.240 to 1:22:22\.240.*`,
		"hidden": "c0,c2",
		"viewer": "Reference, frame 123456", "flipped": "Distorted, frame 123456",
		"narrow": "true",

		"facts":   `Reference file\sH\sDistorted file\sH\sDistorted file\s"one\\xff\\x00frame"\sDistorted file\snothing\sH\sH`,
		"images":  "1",
		"value 0": "NaN", "value 1": "-∞", "value 2": `100\.00`, "value 3": `0\.0000`, "value 4": `1\.00e-30`, "value 5": `1\.0000`,
	} {
		if !regexp.MustCompile("^" + strings.ReplaceAll(want, "H", regexp.QuoteMeta(hostile)) + "$").MatchString(seen[what]) {
			t.Errorf("%s is %q, want %s", what, seen[what], want)
		}
	}
}
