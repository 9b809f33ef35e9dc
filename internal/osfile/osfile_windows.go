package osfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sys/windows"
)

var pipeName = regexp.MustCompile(`(?i)^//[^/]+/pipe/.`)

// standardStream gives Linux's names their meaning, or returns nil.
func standardStream(name string) *os.File {
	return map[string]*os.File{"/dev/stdin": os.Stdin, "/dev/stdout": os.Stdout, "/dev/stderr": os.Stderr}[filepath.ToSlash(name)]
}

func isStream(name string) bool {
	return standardStream(name) != nil || pipeName.MatchString(filepath.ToSlash(name))
}

func openPipe(name string, flag int) (*os.File, error) {
	standard := standardStream(name)
	if standard == nil {
		return os.OpenFile(name, flag, 0)
	}
	var handle windows.Handle
	self := windows.CurrentProcess()
	if err := windows.DuplicateHandle(self, windows.Handle(standard.Fd()), self, &handle, 0, false, windows.DUPLICATE_SAME_ACCESS); err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(handle), name), nil
}

func lacksPeer(err error) bool { return errors.Is(err, windows.ERROR_PIPE_BUSY) }

func isHeld(err error) bool {
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
