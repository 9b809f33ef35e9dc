//go:build !linux

package ffmpeg

import "os/exec"

func tie(*exec.Cmd) {}
