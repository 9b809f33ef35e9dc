package ffmpeg

import (
	"os/exec"
	"syscall"
)

// tie makes the child die with this process, since it may have no pipe whose
// closing would end it. Cancelling kills its group, in case ffmpeg is a script.
// The group also keeps a terminal's Ctrl-C from the child.
func tie(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
