// Command vmaf-pipe scores a distorted video against its reference.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/cuda"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// Exit codes.
const (
	exitFailure = 1
	exitUsage   = 2
	exitInput   = 3
	exitGate    = 4
	exitSignal  = 128 // plus the signal's number
)

// session is never closed: the exit frees a device sooner than its driver would.
var session vmafpipe.Session

func main() {
	if args, ok := ffmpegArgs(os.Args); ok {
		os.Exit(standIn(args))
	}
	os.Exit(run(prepareProcess(), os.Args[1:], os.Stdout, os.Stderr))
}

// prepareProcess readies the process for scoring, and returns a context that a signal ends.
func prepareProcess() context.Context {
	// The heap is mostly frames, which hold no pointers and are reused, so collecting early costs little and saves much memory.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(15)
	}
	cuda.LimitConnections()
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	if signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM); !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed pipe is then an error of the write, and children and partial files are cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		cancel(interrupted((<-signals).(syscall.Signal)))
		signal.Stop(signals) // a second one kills
	}()
	return ctx
}

type interrupted syscall.Signal

func (i interrupted) Error() string { return "stopped by signal: " + syscall.Signal(i).String() }

type command func(ctx context.Context, args []string, stdout, stderr io.Writer) error

var commands = map[string]command{
	"encode": encode, "batch": batch, "merge": merge, "devices": listDevices, "models": listModels, "bench": bench,
	"ffmpeg": explainFFmpeg, "shim": shim,
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	do := command(score)
	if len(args) > 0 && commands[args[0]] != nil {
		do, args = commands[args[0]], args[1:]
	}
	return exitCode(ctx, do(ctx, args, stdout, stderr), stderr)
}

// exitCode prints the error, if there is one.
func exitCode(ctx context.Context, err error, stderr io.Writer) int {
	if err == nil {
		return 0
	}
	fmt.Fprintln(report.Stoppable(ctx, stderr), "vmaf-pipe:", strings.ReplaceAll(err.Error(), "\n", "\nvmaf-pipe: "))
	var signal interrupted
	switch {
	case errors.As(context.Cause(ctx), &signal):
		return exitSignal + int(signal)
	case errors.Is(err, vmafpipe.ErrUsage):
		return exitUsage
	case errors.Is(err, vmafpipe.ErrInput):
		return exitInput
	case errors.Is(err, vmafpipe.ErrGate):
		return exitGate
	}
	return exitFailure
}
