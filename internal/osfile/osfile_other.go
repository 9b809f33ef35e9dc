//go:build !windows

package osfile

import (
	"errors"
	"os"
	"syscall"
)

func isStream(string) bool { return false }

func openPipe(name string, flag int) (*os.File, error) {
	return os.OpenFile(name, flag|syscall.O_NONBLOCK, 0)
}

func lacksPeer(err error) bool { return errors.Is(err, syscall.ENXIO) }

func isHeld(error) bool { return false }
