package ffmpeg

import (
	"os/exec"
	"syscall"
)

// detach keeps a terminal's Ctrl-C from the child, whose early end would read as a damaged input.
// If this process is killed, the child ends when its pipes close.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
