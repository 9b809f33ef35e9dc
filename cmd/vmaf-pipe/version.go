package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
)

// printVersion loads no driver, so that it is quick and works where one is broken.
func printVersion(w io.Writer) {
	fmt.Fprintln(w, "vmaf-pipe", vmafpipe.Version())
	fmt.Fprintf(w, "Build      %s%s, %s/%s\n", commit(), runtime.Version(), runtime.GOOS, runtime.GOARCH)

	libraries := "no libraries built in"
	if version := vmafpipe.FFmpegVersion(); version != "" {
		libraries = "libraries " + version
	}
	path, version, err := ffmpeg.Version(context.Background())
	program := "program " + version + " at " + path
	if errors.Is(err, ffmpeg.ErrMissing) {
		program = "no program found"
	} else if err != nil {
		program = err.Error()
	}
	fmt.Fprintf(w, "FFmpeg     %s; %s\n", libraries, program)

	backends := []string{backend.CPU}
	if runtime.GOOS == "linux" {
		backends = backend.Names[1:] // all but auto
	}
	fmt.Fprintf(w, "Back ends  %s; `vmaf-pipe devices` says which work here\n", strings.Join(backends, ", "))
}

// commit names the commit that was built, with a comma after it, if the Go tool recorded one.
func commit() string {
	recorded := map[string]string{}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			recorded[setting.Key] = setting.Value
		}
	}
	switch revision := recorded["vcs.revision"]; {
	case revision == "":
		return ""
	case recorded["vcs.modified"] == "true":
		return fmt.Sprintf("commit %.12s with changes, ", revision)
	default:
		return fmt.Sprintf("commit %.12s, ", revision)
	}
}
