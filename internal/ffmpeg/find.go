package ffmpeg

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

const (
	module = "github.com/vmaf-pipe/vmaf-pipe"
	// triedVariable lists the programs that have been run as FFmpeg on the way to this process.
	// Each of them has led back here, as a script does that calls `vmaf-pipe ffmpeg`.
	triedVariable = "VMAF_FFMPEG_TRIED"
)

// Find returns the path of the ffmpeg program: the one that VMAF_FFMPEG names, or else the first on PATH.
// It passes over vmaf-pipe's stand-in, and fails with ErrMissing.
func Find() (string, error) {
	missing := fault.Environment(fmt.Errorf("%w: install ffmpeg %s or later, or name it in VMAF_FFMPEG", ErrMissing, Oldest))
	if name := os.Getenv("VMAF_FFMPEG"); name != "" {
		if path, err := exec.LookPath(name); err != nil {
			return "", missing
		} else if !standsIn(path) {
			return path, nil
		}
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		// Like exec.LookPath, this runs nothing that it finds by way of the working folder.
		if path, err := exec.LookPath(filepath.Join(folder, "ffmpeg")); err == nil && filepath.IsAbs(folder) && !standsIn(path) {
			return path, nil
		}
	}
	return "", missing
}

func standsIn(path string) bool {
	return slices.Contains(filepath.SplitList(os.Getenv(triedVariable)), path) || IsVmafPipe(path)
}

// IsVmafPipe reports whether a program is any build of vmaf-pipe, under whatever name.
func IsVmafPipe(path string) bool {
	built, err := buildinfo.ReadFile(path)
	return err == nil && strings.HasPrefix(built.Path, module+"/")
}

// Environment is that in which to run a program that Find has returned.
func Environment(path string) []string {
	tried := append(filepath.SplitList(os.Getenv(triedVariable)), path)
	others := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, triedVariable+"=") })
	return append(others, triedVariable+"="+strings.Join(tried, string(filepath.ListSeparator)))
}
