package encode

import (
	"os/exec"
	"syscall"
)

// tie makes the child die with this process, since it may have no pipe whose
// closing would end it. Cancelling kills its group, in case ffmpeg is a script.
func tie(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
