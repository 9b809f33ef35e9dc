package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

func FuzzMP4(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x08ftyp\x00\x00\x00\x08mdat"))
	f.Add([]byte("\x00\x00\x00\x08ftyp\xff\xff\xff\xffstsd"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file := FromReader(bytes.NewReader(data))
		if file.IndexAtEnd() && !bytes.Contains(data, []byte("mdat")) || !bytes.Contains(data, sampleDescription(data)) {
			t.Error("it found what is not there")
		}
		if rest, err := io.ReadAll(file); err != nil || !bytes.Equal(rest, data) {
			t.Errorf("looking consumed bytes, or failed: %v", err)
		}
	})
}

func FuzzPlaylists(f *testing.F) {
	f.Add("#EXTM3U\n#EXT-X-KEY:METHOD=AES-128,URI=\"k\",IV=0x1\n#EXT-X-MAP:URI=\"h\",BYTERANGE=\"1@2\"\n#EXT-X-BYTERANGE:5\na\n")
	f.Add("#EXTM3U\nfile:///etc/a.ts\n")
	f.Add(`<MPD mediaPresentationDuration="PT2S"><Period><AdaptationSet contentType="video"><SegmentTemplate media="$Number%03d$">` +
		`<SegmentTimeline><S d="1" r="-1"/></SegmentTimeline></SegmentTemplate><Representation id="a"/></AdaptationSet></Period></MPD>`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, at := range []place{{}, {url: &url.URL{Scheme: "https", Host: "host.invalid"}}} {
			segments, _, _ := parseMedia([]byte(text), at)
			if m, err := parseDASH([]byte(text), at); err == nil {
				listed, _ := m.media[0](t.Context())
				segments = append(segments, listed.segments...)
			}
			for _, s := range segments {
				for _, location := range []string{s.location, s.key, s.header.location} {
					if location != "" && IsURL(location) != (at.url != nil) {
						t.Errorf("a playlist at %v names %q", at.url, location)
					}
				}
			}
		}
	})
}

func download(t *testing.T, handler func(attempt int32, w http.ResponseWriter, r *http.Request)) (string, error) {
	oldStall, oldBackoff := stallTimeout, firstBackoff
	stallTimeout, firstBackoff = 500*time.Millisecond, time.Millisecond
	defer func() { stallTimeout, firstBackoff = oldStall, oldBackoff }()
	var attempts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler(attempts.Add(1), w, r) }))
	defer server.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f, err := Open(ctx, server.URL+"/v?token=secret")
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(f)
	return string(data), err
}

// half sends the first half of six bytes.
func half(w http.ResponseWriter) {
	w.Header().Set("Content-Length", "6")
	_, _ = io.WriteString(w, "abc")
	_ = http.NewResponseController(w).Flush()
}

func TestADownloadResumesAfterAStall(t *testing.T) {
	got, err := download(t, func(attempt int32, w http.ResponseWriter, r *http.Request) {
		if attempt > 1 {
			_, _ = io.WriteString(w, "abcdef")
			return
		}
		half(w)
		<-r.Context().Done()
	})
	if got != "abcdef" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheNetworksFailuresAreNotTheInputs(t *testing.T) {
	for says, handler := range map[string]func(int32, http.ResponseWriter, *http.Request){
		"sent nothing": func(_ int32, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"503":          func(_ int32, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"at byte 3":    func(_ int32, w http.ResponseWriter, _ *http.Request) { half(w) },
		"changed": func(attempt int32, w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("ETag", strings.Repeat("x", int(attempt)))
			half(w)
		},
	} {
		_, err := download(t, handler)
		if !errors.Is(err, fault.ErrEnvironment) || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want one that says %q", err, says)
		}
	}
}
