// Package input opens the bytes of an input: a file, a pipe, a URL, or the segments of a playlist.
package input

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"sync"
	"sync/atomic"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
)

// IsURL reports whether a name is a URL rather than a path.
func IsURL(name string) bool { return fault.IsURL(name) }

// Locate returns FFmpeg's URL for an input, and the protocols that it may use for it; "" allows all.
// A local file can so name nothing but other local files.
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
	stat, err := osfile.Stat(name)
	return name == "-" || err == nil && !stat.Mode().IsRegular() && !stat.IsDir()
}

// File is an open input. Reading stops when the context that opened it ends.
type File struct {
	*bufio.Reader
	// Regular is the file itself if it is a local one that can be read at any offset, and else nil.
	Regular *os.File
	Size    int64 // of a regular file or a URL; not positive if unknown
	// Reopen starts a download or a playlist again. It is nil for other inputs.
	Reopen func() (*File, error)

	remote   *remote
	playlist *segmentReader
	owned    io.Closer
	// interrupt, if not nil, ends a read of owned, which must not be closed during one.
	interrupt  context.CancelFunc
	reading    sync.Mutex
	failure    atomic.Pointer[error]
	continuity continuity
}

// FromReader returns a File that reads a stream, which Close leaves open.
func FromReader(stream io.Reader) *File {
	f := &File{}
	f.Reader = bufio.NewReader(observer{f, stream})
	return f
}

// observer notes what FFmpeg would not report faithfully of a File's bytes.
type observer struct {
	file *File
	io.Reader
}

func (o observer) Read(data []byte) (int, error) {
	if err := o.file.Failure(); err != nil {
		return 0, err
	}
	o.file.reading.Lock()
	defer o.file.reading.Unlock()
	n, err := o.Reader.Read(data)
	if o.file.continuity.add(data[:n]); err != nil && !errors.Is(err, io.EOF) {
		o.file.failure.Store(&err)
	}
	return n, err
}

// Failure is the error that ended reading, or nil. FFmpeg may take that for the end, or for damage.
func (f *File) Failure() error {
	if f == nil || f.failure.Load() == nil {
		return nil
	}
	return *f.failure.Load()
}

// Open opens a path, or an http or https URL; "-" is standard input.
func Open(ctx context.Context, name string) (_ *File, err error) {
	if IsHTTP(name) {
		return openURL(ctx, name)
	}
	f, file := &File{}, os.Stdin
	if name != "-" {
		if file, err = openFile(ctx, name); err != nil {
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
		f.Reader = bufio.NewReader(observer{f, newPipe(ctx, file)})
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func openURL(ctx context.Context, name string) (*File, error) {
	own, interrupt := context.WithCancel(ctx)
	r, err := openRemote(own, name, 0, 0)
	if err != nil {
		interrupt()
		return nil, err
	}
	f := FromReader(r)
	f.remote, f.owned, f.Size, f.interrupt = r, r, r.size, interrupt
	if r.size >= 0 { // else it may be live
		f.Reopen = func() (*File, error) { return openURL(ctx, name) }
	}
	return f, nil
}

// Seekable reports whether a URL that is still at its start is to be read with Seek. Without
// ranges each step back downloads it again, which only an MP4 with its index at the end is worth.
func (f *File) Seekable() bool {
	return f.remote != nil && f.Size > 0 && (f.remote.ranges || f.IndexAtEnd())
}

// Seek moves within a File that is Seekable.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	if whence == io.SeekCurrent {
		offset -= int64(f.Buffered())
	}
	f.Reset(observer{f, f.remote})
	f.continuity.restart()
	return f.remote.Seek(offset, whence)
}

// base is what the names in a playlist are relative to, or nil for a local file.
func (f *File) base() *url.URL {
	if f.remote == nil {
		return nil
	}
	return f.remote.base
}

// Close closes the file, unless it is standard input. Another goroutine may be reading it.
func (f *File) Close() error {
	if f.owned == nil {
		return nil
	} else if f.interrupt != nil {
		f.interrupt()
		f.reading.Lock()
		defer f.reading.Unlock()
	}
	return f.owned.Close()
}
