package standin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
)

// CalledFFmpeg reports whether a program's name, as in os.Args[0], is that of the stand-in.
func CalledFFmpeg(name string) bool {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(name)), ".exe") == "ffmpeg"
}

// Install makes this program the ffmpeg of a folder, and returns the shell's command that puts the folder first on PATH.
// It replaces an earlier stand-in there, and nothing else.
func Install(folder string) (command string, err error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return "", err
	} else if strings.ContainsRune(folder, filepath.ListSeparator) {
		return "", fault.Usage("%s has a %c in its name, and so cannot be on PATH", fault.Name(folder), filepath.ListSeparator)
	}
	path := filepath.Join(folder, programName)
	if _, err := os.Lstat(path); err == nil {
		if path == program {
			return pathLine(folder), nil
		} else if !ffmpeg.IsVmafPipe(path) && !lostItsProgram(path) {
			return "", fault.Usage("%s exists and is not vmaf-pipe; name a folder of its own, such as ~/.vmaf-shim", fault.Name(path))
		} else if err := os.Remove(path); err != nil {
			return "", err
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	return pathLine(folder), link(program, path)
}

// lostItsProgram reports whether a path is a link to a vmaf-pipe that has since been moved.
func lostItsProgram(path string) bool {
	target, _ := os.Readlink(path)
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(filepath.Base(target), "vmaf-pipe")
}
