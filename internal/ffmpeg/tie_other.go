//go:build !linux && !windows

package ffmpeg

import "os/exec"

func tie(*exec.Cmd) {}
