package input

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// Gateway lets a child process read a URL through this process's client, so that it gets
// the same retries and never sees the URL's secrets. It listens on loopback, under a random path.
type Gateway struct {
	// URL is what the child opens, and Protocols what it may use for that.
	URL, Protocols string

	name, prefix string
	base         *url.URL // of a playlist, whose segments are served too; else nil
	server       *http.Server
	serving      sync.WaitGroup

	mu      sync.Mutex
	failure error
	last    *File
}

// Serve starts a Gateway for the URL that f was opened from. f is still at its start, and may be closed afterwards.
func (f *File) Serve(ctx context.Context) (*Gateway, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fault.Environment(err)
	}
	g := &Gateway{Protocols: "http,tcp", name: f.remote.url, prefix: "/" + rand.Text()}
	path := f.base().EscapedPath() // FFmpeg goes by its extension, and finds segments relative to it
	if g.URL = "http://" + listener.Addr().String() + g.prefix + cmp.Or(path, "/"); f.IsPlaylist() {
		g.base, g.Protocols = f.base(), "http,https,tls,tcp,crypto"
	}
	g.server = &http.Server{
		Handler: http.HandlerFunc(g.serve), ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	g.serving.Go(func() { _ = g.server.Serve(listener) }) // until Close
	return g, nil
}

func (g *Gateway) serve(w http.ResponseWriter, request *http.Request) {
	path, ours := strings.CutPrefix(request.URL.Path, g.prefix)
	if !ours {
		http.NotFound(w, request)
		return
	}
	name, isSegment := g.name, g.base != nil && path != g.base.Path
	if isSegment {
		name = g.base.ResolveReference(&url.URL{Path: "/" + strings.TrimLeft(path, "/"), RawQuery: request.URL.RawQuery}).String()
	}
	err := g.pass(w, request, name)
	if err == nil || request.Context().Err() != nil { // FFmpeg hangs up when it seeks
		return
	} else if isSegment {
		err = named(name, err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failure = cmp.Or(g.failure, err)
	panic(http.ErrAbortHandler)
}

func (g *Gateway) pass(w http.ResponseWriter, request *http.Request, name string) error {
	f, err := openURL(request.Context(), name)
	if err != nil {
		return err
	}
	defer f.Close()
	g.mu.Lock()
	g.last = f
	g.mu.Unlock()
	if w.Header().Set("Content-Type", "application/octet-stream"); f.Seekable() {
		http.ServeContent(w, request, "", time.Time{}, f)
	} else {
		_, _ = io.Copy(flushing{w}, f) // Failure tells an error in reading from one in writing
	}
	return f.Failure()
}

// flushing passes a live stream on as it comes.
type flushing struct{ http.ResponseWriter }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.ResponseWriter.Write(data)
	return n, errors.Join(err, http.NewResponseController(f.ResponseWriter).Flush())
}

// Failure is the first error in reading what the child asked for, or nil. It accepts a nil Gateway.
func (g *Gateway) Failure() error {
	if g == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.failure
}

// OnlyRestarts is File.OnlyRestarts of the child's last request.
func (g *Gateway) OnlyRestarts() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.last != nil && g.last.OnlyRestarts()
}

// Close stops serving. It accepts nil.
func (g *Gateway) Close() {
	if g != nil {
		_ = g.server.Close() // nothing is lost
		g.serving.Wait()
	}
}
