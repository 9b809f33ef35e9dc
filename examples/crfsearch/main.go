// Command crfsearch finds the highest CRF at which an encode reaches a target score, and keeps that encode.
//
//	go run ./examples/crfsearch -target 93 src.mp4 out.mp4 -c:v libx264 -preset slow
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
)

type search struct {
	source, output string
	args           []string // FFmpeg's
	model, pool    string
	target         float64
	lowest         int
	highest        int
}

// run halves the range of CRFs, taking it that the score falls as they rise.
func (s search) run(ctx context.Context, progress io.Writer) (best int, err error) {
	if _, err := os.Lstat(s.output); err == nil {
		return 0, fmt.Errorf("%s exists", s.output)
	}
	folder, err := os.MkdirTemp(filepath.Dir(s.output), ".crfsearch-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)

	// An encode that fails its gate never takes this name, so the last that passed keeps it.
	passed := filepath.Join(folder, "passed"+filepath.Ext(s.output))
	gate := fmt.Sprintf("vmaf.%s>=%g", s.pool, s.target)
	best = s.lowest - 1
	for high := s.highest; best < high; {
		crf := best + (high-best+1)/2
		summary, path, err := vmafpipe.Encode(ctx,
			vmafpipe.Options{Reference: vmafpipe.Input{Path: s.source}, Models: []string{s.model}, Gates: []string{gate}},
			vmafpipe.Encoding{Args: slices.Concat(s.args, []string{"-crf", strconv.Itoa(crf)}), Output: passed, Overwrite: true})
		switch {
		case err == nil:
			best = crf
		case errors.Is(err, vmafpipe.ErrGate):
			high = crf - 1
			_ = os.Remove(path) // or else it goes with the folder
		default:
			return 0, err
		}
		fmt.Fprintf(progress, "CRF %d: %.2f at %d kb/s\n", crf, summary.Gates[0].Value, summary.BitRate/1000)
	}
	if best < s.lowest {
		return 0, fmt.Errorf("no CRF from %d to %d reaches %s", s.lowest, s.highest, gate)
	}
	return best, os.Rename(passed, s.output)
}

func main() {
	var s search
	flag.Float64Var(&s.target, "target", 93, "the score to reach")
	flag.StringVar(&s.pool, "pool", "mean", "how the frames' scores are pooled, such as p5")
	flag.StringVar(&s.model, "model", "vmaf_v0.6.1", "the model, as for vmaf-pipe")
	flag.IntVar(&s.lowest, "lowest", 14, "the lowest CRF to try")
	flag.IntVar(&s.highest, "highest", 44, "the highest CRF to try")
	if flag.Parse(); flag.NArg() < 2 {
		log.Fatal("usage: crfsearch [FLAGS] SOURCE OUTPUT [FFMPEG ARGUMENTS]")
	}
	s.source, s.output, s.args = flag.Arg(0), flag.Arg(1), flag.Args()[2:]

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	crf, err := s.run(ctx, os.Stdout)
	if stop(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s has CRF %d\n", s.output, crf)
}
