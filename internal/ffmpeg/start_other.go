//go:build !windows

package ffmpeg

import "os/exec"

func start(cmd *exec.Cmd) (release func(), err error) { return func() {}, cmd.Start() }
