// Package input opens the bytes of an input: a file, a pipe or standard input.
package input

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"regexp"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// IsURL reports whether a name is a URL rather than a path.
func IsURL(name string) bool { return fault.IsURL(name) }

var sequencePattern = regexp.MustCompile(`%\d*d`)

// IsSequence reports whether a name that no file has may stand for numbered pictures.
func IsSequence(name string) bool { return sequencePattern.MatchString(name) }

// Locate returns FFmpeg's URL for an input, and the protocols that it may use for it; "" allows all.
// A local file, even a playlist, can so name nothing but other local files.
func Locate(name string, piped bool) (url, protocols string) {
	switch {
	case piped:
		return "pipe:0", "pipe"
	case IsURL(name):
		return name, ""
	}
	return "file:" + forChildren(name), "file"
}

// IsPipe reports whether a name is that of something that can be read only once.
func IsPipe(name string) bool {
	stat, err := os.Stat(name)
	return name == "-" || err == nil && !stat.Mode().IsRegular() && !stat.IsDir()
}

// File is an open input. Reading a pipe stops when the context that opened it ends.
type File struct {
	*bufio.Reader
	// Regular is the file itself if it can be read at any offset, and else nil.
	Regular *os.File
	Size    int64 // of a regular file
	owned   *os.File
}

// Open opens a path; "-" is standard input.
func Open(ctx context.Context, name string) (_ *File, err error) {
	f, file := &File{}, os.Stdin
	if name != "-" {
		if file, err = openFile(name); err != nil {
			return nil, err
		}
		f.owned = file
	}
	stat, err := file.Stat()
	switch {
	case err != nil:
	case stat.IsDir():
		err = errors.New("it is a folder")
	case stat.Mode().IsRegular() && f.owned != nil:
		f.Regular, f.Size, f.Reader = file, stat.Size(), bufio.NewReader(io.NewSectionReader(file, 0, stat.Size()))
	default:
		f.Reader = bufio.NewReader(newPipe(ctx, file))
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close closes the file, unless it is standard input.
func (f *File) Close() error {
	if f.owned == nil {
		return nil
	}
	return f.owned.Close()
}
