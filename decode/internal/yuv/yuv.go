// Package yuv reads uncompressed video: Y4M, and raw planar frames.
package yuv

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// Source reads frames. Those of a regular file are only located; the stage
// that needs their samples reads them, in parallel and only the planes it needs.
type Source struct {
	file    *input.File
	info    source.Info
	headers bool // each frame has one
	count   int

	// These are for a regular file.
	samples io.ReaderAt
	section *io.SectionReader
	offset  int64
	located frame.Pool[*frame.Frame]

	pool *frame.MemoryPool
}

// OpenY4M reads a Y4M header. If it fails, nothing of the file is consumed.
func OpenY4M(file *input.File, name string) (*Source, error) {
	line, err := peekLine(file.Reader)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("it ends within its Y4M header")
	} else if err != nil {
		return nil, err
	}
	info, err := ParseHeader(string(line))
	if err != nil {
		return nil, err
	}
	_, err = file.Discard(len(line))
	return newSource(file, name, info, int64(len(line)), true), err
}

// OpenRaw reads frames of a given format.
func OpenRaw(file *input.File, name string, format frame.Format) (*Source, error) {
	if err := format.Check(); err != nil {
		return nil, err
	}
	return newSource(file, name, source.Info{Format: format, Codec: "raw", Decoder: source.Native, IntraOnly: true}, 0, false), nil
}

func newSource(file *input.File, name string, info source.Info, offset int64, headers bool) *Source {
	s := &Source{file: file, info: info, offset: offset, headers: headers, pool: frame.NewMemoryPool(info.Format, frame.AllPlanes)}
	if file.Regular != nil {
		s.samples, s.section = namedFile{file.Regular, name}, io.NewSectionReader(file.Regular, 0, file.Size)
		size := info.Format.Bytes()
		if headers {
			size += len("FRAME\n")
		}
		s.info.Frames = int((file.Size - offset) / int64(size))
		if s.info.Rate > 0 {
			s.info.Duration = s.timeOf(s.info.Frames)
		}
	}
	return s
}

// namedFile blames its file, for reads that happen far from the Source.
type namedFile struct {
	io.ReaderAt
	name string
}

func (f namedFile) ReadAt(data []byte, offset int64) (int, error) {
	n, err := f.ReaderAt.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = errors.New("it became shorter while it was read")
	}
	if err != nil {
		return n, fault.InFile(f.name, err)
	}
	return n, nil
}

// Info implements source.Source.
func (s *Source) Info() source.Info { return s.info }

// Start implements source.Source.
func (s *Source) Start(source.Settings) error { return nil }

// Close implements source.Source.
func (s *Source) Close() error { return s.file.Close() }

// Next implements source.Source.
func (s *Source) Next() (*frame.Frame, error) {
	f, err := s.next()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		if s.headers {
			return nil, fmt.Errorf("it is truncated: it ends within frame %d", s.count)
		}
		return nil, fmt.Errorf("it ends within frame %d: it is truncated, or it is not %v (-w, -h, -p, -b)", s.count, s.info.Format)
	} else if err != nil {
		return nil, err
	}
	if s.info.Rate > 0 {
		f.Time = s.timeOf(s.count)
	}
	s.count++
	return f, nil
}

func (s *Source) timeOf(frame int) time.Duration {
	return time.Duration(float64(frame) / s.info.Rate * float64(time.Second))
}

// Seek implements source.Seeker, for a regular file.
func (s *Source) Seek(to source.Position) (source.Landing, error) {
	n := min(cmp.Or(to.Frame, int(to.Time.Seconds()*s.info.Rate)), s.info.Frames-1)
	if s.samples == nil || n <= 0 {
		return source.Landing{}, nil
	}
	size := int64(s.info.Format.Bytes())
	if s.headers {
		// Frames' headers may have parameters. Next passes over those, and reads no samples either.
		const plain = "FRAME\n"
		size += int64(len(plain))
		header := make([]byte, len(plain))
		if _, err := s.samples.ReadAt(header, s.offset+int64(n)*size); err != nil || string(header) != plain || (s.file.Size-s.offset)%size != 0 {
			return source.Landing{}, err
		}
	}
	s.offset, s.count = s.offset+int64(n)*size, n
	return source.Landing{Frame: n}, nil
}

func (s *Source) next() (*frame.Frame, error) {
	r := s.file.Reader
	if s.samples != nil {
		_, _ = s.section.Seek(s.offset, io.SeekStart) // the offset is not negative
		r.Reset(s.section)
	}
	if _, err := r.Peek(1); err != nil {
		return nil, err
	}
	if s.headers {
		if err := s.skipHeader(r); err != nil {
			return nil, err
		}
	}
	if s.samples != nil {
		return s.locate()
	}
	f := s.pool.Get()
	for _, plane := range f.Planes {
		if _, err := io.ReadFull(r, plane.Data); err != nil {
			if f.Release(); errors.Is(err, io.EOF) {
				return nil, io.ErrUnexpectedEOF
			}
			return nil, err
		}
	}
	return f, nil
}

func (s *Source) locate() (*frame.Frame, error) {
	start := s.offset
	if s.offset += int64(s.info.Format.Bytes()); s.offset > s.file.Size {
		return nil, io.ErrUnexpectedEOF
	}
	f, _ := s.located.Get(func() (*frame.Frame, error) {
		f := &frame.Frame{Format: s.info.Format, Place: frame.InFile, File: s.samples}
		f.OnRelease = func() { s.located.Put(f) }
		return f, nil
	})
	f.FileOffset = start
	return f, nil
}

func (s *Source) skipHeader(r *bufio.Reader) error {
	if start, _ := r.Peek(len("FRAME")); !strings.HasPrefix("FRAME", string(start)) {
		return fmt.Errorf("it is damaged: frame %d does not start with FRAME", s.count)
	}
	line, err := peekLine(r)
	if err != nil {
		return err
	}
	s.offset += int64(len(line))
	_, err = r.Discard(len(line))
	return err
}
