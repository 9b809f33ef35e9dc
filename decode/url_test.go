package decode_test

import (
	"bytes"
	"encoding/pem"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// dropping ends its connection after some bytes.
type dropping struct {
	http.ResponseWriter
	left int
}

func (d *dropping) Write(data []byte) (int, error) {
	n, err := d.ResponseWriter.Write(data[:min(len(data), d.left)])
	if d.left -= n; d.left == 0 {
		_ = http.NewResponseController(d.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

func withSecrets(server *httptest.Server, path string) string {
	return strings.Replace(server.URL, "://", "://user:secretword@", 1) + path + "?token=secrettoken"
}

func TestATLSServerThatDropsEveryConnection(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs SSL_CERT_FILE and a shell")
	}
	var mu sync.Mutex
	random, requests := rand.New(rand.NewPCG(1, 2)), 0
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		requests++
		left, busy := 1+random.IntN(20000), requests%7 == 0
		mu.Unlock()
		if _, password, _ := r.BasicAuth(); password != "secretword" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if busy {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			http.ServeFile(&dropping{w, left}, r, r.URL.Path)
		}
	}))
	defer server.Close()
	original := testkit.Y4M(t, small, 30, false)
	whole := testkit.FFmpeg(t, original, h264+"-qp 1", "index-at-end.mp4")
	paths := []string{original, whole, testkit.FFmpeg(t, whole, "-c copy", "v.mkv"), testkit.FFmpeg(t, whole, hls, "v.m3u8"), testkit.FFmpeg(t, whole, dash+"-single_file 1", "v.mpd")}
	t.Setenv("SSL_CERT_FILE", writeFile(t, beside(whole, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	arguments := writeFile(t, beside(whole, "arguments"), nil)
	useScript(t, `echo "$@" >>`+arguments+`; exec ffmpeg "$@"`)

	for _, path := range paths {
		local, errLocal := decode.Fingerprint(t.Context(), path)
		if remote, err := decode.Fingerprint(t.Context(), withSecrets(server, path)); remote != local || err != nil || errLocal != nil {
			t.Errorf("%s has the fingerprint %s, %v, and its URL %s, %v", path, local, errLocal, remote, err)
		}
	}
	eachDecoder(t, func(d decoder) {
		for _, path := range paths {
			if !sameSamples(d.read(d.open(withSecrets(server, path))), d.read(d.open(path))) {
				d.Errorf("%s differs from its URL", path)
			}
		}
		if err := d.mustFail(withSecrets(server, "/no/such.mp4"), fault.ErrInput, "404"); strings.Contains(err.Error(), "secret") {
			d.Error(err)
		}
	})
	if text := readFile(t, arguments); len(text) == 0 || bytes.Contains(text, []byte("secret")) {
		t.Errorf("the children had the arguments %s", text)
	}
}

// useScript makes a shell script the ffmpeg program.
func useScript(t *testing.T, script string) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	path := filepath.Join(t.TempDir(), "ffmpeg")
	testkit.Must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	t.Setenv("VMAF_FFMPEG", path)
}

func TestServersWithoutRanges(t *testing.T) {
	whole := testkit.FFmpeg(t, testkit.Y4M(t, small, 30, false), h264+"-qp 1", "index-at-end.mp4")
	mp4, ts := readFile(t, whole), readFile(t, testkit.FFmpeg(t, whole, "-c copy", "v.ts"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/chunked.ts" {
			_, _ = (&dropping{w, len(ts) / 2 / 188 * 188}).Write(ts)
		}
		r.Header.Del("Range")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(mp4))
	}))
	defer server.Close()
	eachDecoder(t, func(d decoder) {
		if !sameSamples(d.read(d.open(server.URL+"/v.mp4")), d.read(d.open(whole))) {
			d.Error("the file differs from its URL")
		}
		_ = d.mustFail(server.URL+"/chunked.ts", fault.ErrEnvironment, "broke off")
	})
}

func TestRedact(t *testing.T) {
	for name, want := range map[string]string{
		"https://u:p@host/a@b.mp4?t=1@2#f": "https://host/a@b.mp4",
		"https://u:p/w#d@host/a.mp4":       "https://host/a.mp4",
		"srt://host:9000?passphrase=x":     "srt://host:9000",
		"what?@.mp4":                       "what?@.mp4",
	} {
		if got := decode.Redact(name); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
