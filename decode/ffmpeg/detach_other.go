//go:build !linux

package ffmpeg

import "os/exec"

func detach(*exec.Cmd) {}
