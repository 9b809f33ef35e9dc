package ffmpeg

import (
	"errors"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tie keeps a console's Ctrl-C from the child.
func tie(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// start puts the child in a job, which ends with this process, at release or on cancelling. The job
// also holds the child's children, since package managers install ffmpeg as a launcher of the real one.
func start(cmd *exec.Cmd) (release func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	release = func() { _ = windows.CloseHandle(job) }
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED // so that it starts nothing outside the job
		cmd.Cancel = func() error { return errors.Join(cmd.Process.Kill(), windows.TerminateJobObject(job, 1)) }
		err = cmd.Start()
	}
	if err != nil {
		release()
		return nil, err
	}
	if err := enter(job, cmd.Process.Pid); err != nil {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		release()
		return nil, err
	}
	return release, nil
}

// enter puts a suspended process in a job, and lets it run.
func enter(job windows.Handle, pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(job, process); err != nil {
		return err
	}
	if status, _, _ := resumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}
