package encode

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
)

// output is the file being made. It lies in a hidden folder beside its final name,
// so that it can have its extension, and whatever else a muxer writes is noticed.
type output struct {
	name   string // as the user gave it
	target string // that, with a symbolic link followed
	path   string
	// written is the name that FFmpeg is given: path, unless that is a master playlist.
	written             string
	inputs              []string
	overwrite, packaged bool
}

func newOutput(name string, overwrite bool, inputs []string) (*output, error) {
	o := &output{name: name, target: name, overwrite: overwrite, inputs: inputs}
	if old, err := osfile.Stat(name); err == nil {
		for _, in := range inputs {
			if sameFile(strings.TrimPrefix(in, "file:"), name) || sameFile(in, name) {
				return nil, fault.Usage("the output %s is the input %s", fault.Name(name), fault.Name(in))
			}
		}
		if !old.Mode().IsRegular() {
			return nil, fault.Usage("%s: the output of an encode must be a file", fault.Name(name))
		}
		if o.target, err = filepath.EvalSymlinks(name); err != nil {
			return nil, fault.Named(name, err)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Named(name, err)
	}
	if _, err := os.Lstat(name); err == nil && !overwrite {
		return nil, fault.Usage("%s exists; -y overwrites it", fault.Name(name))
	}
	// Renaming would get past a file's protection from writing.
	if old, err := os.OpenFile(name, os.O_WRONLY, 0); err == nil {
		_ = old.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Named(name, err)
	}
	// The folder is not cleaned: ".." after a symbolic link is the system's to resolve.
	beside, _ := filepath.Split(o.target)
	if input.IsURL(beside) {
		beside = "./" + beside
	}
	// FFmpeg puts DASH's segments in the folder before the last slash, even on Windows.
	o.path = beside + ".vmaf-pipe-" + rand.Text()[:12] + ".part/encode" + filepath.Ext(name)
	o.written = o.path
	if err := os.Mkdir(o.folder(), 0o777); err != nil {
		return nil, fault.Named(name, err)
	}
	return o, nil
}

func sameFile(a, b string) bool {
	statA, errA := osfile.Stat(a)
	statB, errB := osfile.Stat(b)
	return errA == nil && errB == nil && os.SameFile(statA, statB)
}

func (o *output) folder() string {
	folder, _ := filepath.Split(o.path)
	return folder
}

// clear removes the files of an attempt.
func (o *output) clear() error {
	if err := errors.Join(os.RemoveAll(o.folder()), os.Mkdir(o.folder(), 0o777)); err != nil {
		return fault.Named(o.name, err)
	}
	return nil
}

// checkAlone makes sure that the file is all that FFmpeg wrote, unless it is a playlist.
func (o *output) checkAlone() error {
	entries, err := os.ReadDir(o.folder())
	if err != nil {
		return fault.Named(o.name, err)
	} else if _, err := os.Stat(o.path); err != nil || len(entries) != 1 && !o.packaged {
		return fault.Usage("%s: an encode must be one file, and FFmpeg wrote %d", fault.Name(o.name), len(entries))
	}
	return nil
}

func (o *output) commit() error {
	if old, err := os.Stat(o.target); err == nil && o.overwrite {
		_ = os.Chmod(o.path, old.Mode().Perm()) // not every file system has modes
	}
	var err error
	if o.packaged {
		err = o.commitPackage()
	} else {
		err = move(o.path, o.target, o.overwrite)
	}
	if err == nil {
		return nil
	}
	if kept, keepErr := o.keep(); keepErr == nil {
		err = fmt.Errorf("%w; the encode is kept as %s", err, fault.Name(kept))
	}
	return fault.Named(o.name, err)
}

func (o *output) keep() (string, error) {
	const longest = 230 // with the rest, what file systems allow
	beside, base := filepath.Split(o.name)
	extension := filepath.Ext(base)
	stem := strings.TrimSuffix(base, extension)
	if len(base) > longest {
		stem = strings.ToValidUTF8(stem[:max(longest-len(extension), 0)], "")
	}
	if o.target != o.name {
		beside, _ = filepath.Split(o.target)
	}
	for n, mark := 2, ".rejected"; ; n, mark = n+1, fmt.Sprint(".rejected-", n) {
		name, err := beside+stem+mark+extension, error(nil)
		if o.packaged {
			name, err = o.keepPackage(beside + stem + mark)
		} else {
			err = move(o.path, name, false)
		}
		if err == nil {
			return name, nil
		} else if !errors.Is(err, fs.ErrExist) {
			return "", fault.Named(name, err)
		}
	}
}

// move gives a file a name, once its bytes are on the disk.
func move(path, name string, overwrite bool) error {
	if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	if !overwrite {
		// A link fails if the name was taken meanwhile. Some file systems have none.
		if os.Link(path, name) == nil {
			return os.Remove(path)
		} else if _, err := os.Lstat(name); err == nil {
			return fs.ErrExist
		}
	}
	return osfile.Rename(path, name)
}

func (o *output) discard() { _ = os.RemoveAll(o.folder()) }
