// Package atomicfile writes a file under another name and puts it in place
// when it is whole, so that a crash leaves the earlier file as it was.
package atomicfile

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
)

// File is a file being written.
type File struct {
	*os.File
	target  string // empty once there is nothing to rename
	unwatch func() bool
}

// Create starts a file. A device or a pipe is written directly, and a symbolic link is followed.
func Create(name string) (*File, error) { return CreateContext(context.Background(), name) }

// CreateContext is Create for a name that may be a FIFO's. The end of ctx ends the wait for its
// reader, and a second later any write that waits for one: time enough to finish a log that is being read.
func CreateContext(ctx context.Context, name string) (*File, error) {
	old, statErr := osfile.Stat(name)
	if statErr == nil && old.Mode()&fs.ModeNamedPipe != 0 {
		return openFIFO(ctx, name)
	} else if statErr == nil {
		// This also refuses a folder, and a file that is protected from writing.
		file, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil || !old.Mode().IsRegular() {
			return &File{File: file}, err
		}
		_ = file.Close()
	}
	target := name
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		target = resolved
	}
	temporary := filepath.Join(filepath.Dir(target), ".vmaf-pipe-"+rand.Text()[:12]+".part")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, &fs.PathError{Op: "create", Path: name, Err: errors.Unwrap(err)}
	}
	if statErr == nil {
		_ = file.Chmod(old.Mode().Perm()) // not every file system has modes
	}
	return &File{File: file, target: target}, nil
}

func openFIFO(ctx context.Context, name string) (*File, error) {
	file, err := osfile.OpenPipe(ctx, name, os.O_WRONLY)
	if err != nil {
		return nil, err
	}
	return &File{File: file, unwatch: context.AfterFunc(ctx, func() { _ = file.SetWriteDeadline(time.Now().Add(time.Second)) })}, nil
}

// Close closes the file without giving it its name.
func (f *File) Close() error {
	if f.unwatch != nil {
		f.unwatch()
	}
	return f.File.Close()
}

// Commit closes the file and gives it its name.
func (f *File) Commit() error {
	if f.target == "" {
		return f.Close()
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := osfile.Rename(f.Name(), f.target); err != nil {
		return err
	}
	f.target = ""
	return nil
}

// Discard removes the file, unless it was committed.
func (f *File) Discard() {
	_ = f.Close()
	if f.target != "" {
		_ = os.Remove(f.Name())
	}
}
