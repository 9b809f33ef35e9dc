// Command crfsearch finds the highest CRF at which an encode reaches a target score, and keeps that encode.
//
//	go run ./examples/crfsearch -target 93 src.mp4 out.mp4 -c:v libx264 -preset slow
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
)

type search struct {
	source, output string
	args           []string // FFmpeg's
	model, values  string
	target         float64
}

func (s search) run(ctx context.Context, progress io.Writer) (vmafpipe.Found, error) {
	var session vmafpipe.Session
	defer session.Close()
	return session.Search(ctx,
		vmafpipe.Options{Reference: vmafpipe.Input{Path: s.source}, Models: []string{s.model}, Gates: []string{fmt.Sprint("vmaf.mean>=", s.target)}},
		vmafpipe.Encoding{Args: s.args, Output: s.output},
		vmafpipe.Search{Range: "crf=" + s.values, OnProbe: func(p vmafpipe.Probe) {
			fmt.Fprintf(progress, "%s: %s\n", p.Setting, strings.Join(p.Gates, ", "))
		}})
}

func main() {
	var s search
	flag.Float64Var(&s.target, "target", 93, "the mean score to reach")
	flag.StringVar(&s.model, "model", "vmaf_v0.6.1", "the model, as for vmaf-pipe")
	flag.StringVar(&s.values, "crf", "14..44", "the values to choose from")
	if flag.Parse(); flag.NArg() < 2 {
		log.Fatal("usage: crfsearch [FLAGS] SOURCE OUTPUT [FFMPEG ARGUMENTS]")
	}
	s.source, s.output, s.args = flag.Arg(0), flag.Arg(1), flag.Args()[2:]

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	found, err := s.run(ctx, os.Stdout)
	if stop(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s has %s\n", found.Path, found.Setting)
}
