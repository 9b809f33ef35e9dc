// Command service scores uploaded videos against references that it has in a folder, while they arrive.
// It knows no users, so it listens on loopback unless told otherwise.
//
//	go run ./examples/service -references masters
//	curl -T dis.mkv 'localhost:8080/score/ref.mp4?gate=vmaf.p5>=80'
//
// The answer is the JSON log, with the status 200, or 422 if a gate has failed. A bad request or video gets 400.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
)

type service struct {
	references string
	models     []string
	// running has a place for each job that may run at once. Others wait, and so do their uploads.
	running chan struct{}
}

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("PUT /score/{reference...}", s.score)
	return mux
}

func (s *service) score(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("reference")
	reference := filepath.Join(s.references, name)
	if stat, err := os.Stat(reference); !filepath.IsLocal(name) || err != nil || !stat.Mode().IsRegular() {
		http.Error(w, "there is no such reference", http.StatusNotFound)
		return
	}
	select {
	case s.running <- struct{}{}:
		defer func() { <-s.running }()
	case <-r.Context().Done():
		http.Error(w, "the service is stopping", http.StatusServiceUnavailable)
		return
	}

	var scores bytes.Buffer
	_, err := vmafpipe.Score(r.Context(), vmafpipe.Options{
		Reference: vmafpipe.Input{Path: reference},
		Distorted: vmafpipe.Input{Path: "the upload", Reader: r.Body},
		Models:    s.models,
		Gates:     r.URL.Query()["gate"],
		Logs:      []vmafpipe.Log{{Writer: &scores, Format: "json"}},
	})
	status := http.StatusOK
	if errors.Is(err, vmafpipe.ErrGate) {
		status = http.StatusUnprocessableEntity
	} else if err != nil {
		if status = http.StatusInternalServerError; errors.Is(err, vmafpipe.ErrUsage) || errors.Is(err, vmafpipe.ErrInput) {
			status = http.StatusBadRequest
		}
		// A run that ends early may leave a read of the upload pending.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now())
		w.Header().Set("Connection", "close")
		http.Error(w, err.Error(), status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = scores.WriteTo(w) // a client that has left needs no answer
}

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address")
	references := flag.String("references", ".", "the folder of the references")
	model := flag.String("model", "vmaf_v0.6.1", "the model, as for vmaf-pipe")
	jobs := flag.Int("jobs", 4, "how many videos are scored at once")
	flag.Parse()
	folder, err := filepath.Abs(*references) // so that no name reads as "-" or a URL
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("listening on http://%s\n", listener.Addr())

	// A signal ends every request's context, and with it its job.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s := &service{folder, []string{*model}, make(chan struct{}, max(*jobs, 1))}
	server := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Fatal(err)
		}
	}()
	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		log.Print(err)
	}
}
