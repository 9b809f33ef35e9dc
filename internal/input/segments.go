package input

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// maxEncryptedBytes is the limit of an encrypted segment, which is decrypted whole.
const maxEncryptedBytes = 512 << 20

var errTooManySegments = fmt.Errorf("it has more than the limit of %d segments", maxSegments)

// segmentReader joins the segments of a playlist into one stream.
type segmentReader struct {
	ctx  context.Context
	file *File
	keys map[string]cipher.Block

	header   part // the last that was read
	current  io.ReadCloser
	inHeader bool
	bytes    int64 // of the current part

	mu sync.Mutex // guards what Segments reads
	media
	sizes []int64 // of the segments that have been read
}

func joinSegments(ctx context.Context, m media) *File {
	own, interrupt := context.WithCancel(ctx)
	r := &segmentReader{ctx: own, media: m, keys: map[string]cipher.Block{}}
	f := FromReader(r)
	r.file, f.playlist, f.owned, f.interrupt = f, r, r, interrupt
	f.Reopen = func() (*File, error) { return joinSegments(ctx, m), nil }
	return f
}

// Segments lists those of a playlist, as far as they are known, and is nil for other inputs.
func (f *File) Segments() (segments []Segment) {
	if f == nil || f.playlist == nil {
		return nil
	}
	r := f.playlist
	r.mu.Lock()
	defer r.mu.Unlock()
	var start time.Duration
	for i, s := range r.segments {
		segments = append(segments, Segment{Name: displayName(s.location), Start: start, Duration: s.duration})
		if start += s.duration; i < len(r.sizes) {
			segments[i].Bytes = r.sizes[i]
		}
	}
	return segments
}

func displayName(location string) string {
	if IsURL(location) {
		return fault.Redact(location)
	}
	return filepath.Clean(location)
}

func named(location string, err error) error { return fault.Named(displayName(location), err) }

func (r *segmentReader) Read(data []byte) (int, error) {
	for {
		if r.current == nil {
			if err := r.advance(); err != nil {
				return 0, err
			}
		}
		n, err := r.current.Read(data)
		if r.bytes += int64(n); n > 0 || len(data) == 0 {
			return n, nil
		}
		p := r.segments[len(r.sizes)].part
		if r.inHeader {
			p = r.header
		}
		switch {
		case err == nil:
			continue
		case !errors.Is(err, io.EOF):
			return 0, fmt.Errorf("its segment %w", named(p.location, err))
		case r.bytes == 0 || p.key == "" && r.bytes < p.length:
			return 0, fmt.Errorf("its segment %s is empty or truncated", fault.Name(displayName(p.location)))
		}
		if _ = r.Close(); !r.inHeader {
			r.mu.Lock()
			r.sizes = append(r.sizes, r.bytes)
			r.mu.Unlock()
		}
	}
}

// advance opens the next part, or returns io.EOF.
func (r *segmentReader) advance() (err error) {
	if r.ctx.Err() != nil {
		return context.Cause(r.ctx)
	} else if len(r.sizes) == len(r.segments) {
		if err := r.awaitMore(); err != nil {
			return err
		}
	}
	s := r.segments[len(r.sizes)]
	p := s.part
	if r.inHeader, r.bytes = s.header != r.header && s.header.location != "", 0; r.inHeader {
		if r.header.location != "" {
			if err := r.checkSameHeader(s.header); err != nil {
				return err
			}
			r.header = s.header
			return r.advance()
		}
		p, r.header = s.header, s.header
	} else if s.spliced {
		r.file.continuity.splice()
	}
	if r.current, err = r.open(p); err != nil && s.doubtful && !errors.Is(err, fault.ErrEnvironment) {
		r.mu.Lock()
		r.segments = slices.Concat(r.segments[:len(r.sizes)], r.segments[len(r.sizes)+1:])
		r.mu.Unlock()
		return r.advance()
	} else if errors.Is(err, fs.ErrNotExist) && p.key == "" {
		return fmt.Errorf("its segment %s is missing", fault.Name(displayName(p.location)))
	} else if err != nil {
		return fmt.Errorf("its segment %w", named(p.location, err))
	}
	return nil
}

// checkSameHeader refuses a second initialization section that differs, since FFmpeg would decode on with the first.
func (r *segmentReader) checkSameHeader(next part) error {
	var descriptions [2][]byte
	for i, p := range []part{r.header, next} {
		header, err := r.readAll(p, maxManifestBytes)
		if err != nil {
			return fmt.Errorf("its segment %w", named(p.location, err))
		}
		descriptions[i] = sampleDescription(header)
	}
	if !bytes.Equal(descriptions[0], descriptions[1]) {
		return fmt.Errorf("its encoding changes at %s; score the parts one by one", fault.Name(displayName(next.location)))
	}
	return nil
}

// awaitMore waits for a live playlist to grow. One that stands still for three segments' time has ended.
func (r *segmentReader) awaitMore() error {
	last := r.segments[len(r.segments)-1]
	patience, since := min(max(3*last.duration, 3*time.Second), time.Minute), time.Now()
	if !r.modified.IsZero() && r.modified.Before(since) {
		since = r.modified
	}
	for r.reload != nil {
		m, err := r.reload(r.ctx)
		if err != nil {
			return err
		}
		r.reload, r.modified = m.reload, m.modified
		if i := slices.IndexFunc(m.segments, func(s segment) bool { return s.sequence > last.sequence }); i >= 0 {
			if m.segments[i].sequence != last.sequence+1 {
				return fault.Environment(errors.New("the live playlist dropped segments before they were read"))
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			r.segments = append(slices.Clip(r.segments), m.segments[i:]...)
			return nil
		} else if r.reload == nil || time.Since(since) > patience {
			r.reload = nil
			break
		}
		select {
		case <-time.After(patience / 12):
		case <-r.ctx.Done():
			return context.Cause(r.ctx)
		}
	}
	return io.EOF
}

type readCloser struct {
	io.Reader
	io.Closer
}

// open returns a part's bytes, decrypted.
func (r *segmentReader) open(p part) (io.ReadCloser, error) {
	if p.key != "" {
		data, err := r.decrypt(p)
		return io.NopCloser(bytes.NewReader(data)), err
	}
	var whole io.ReadCloser
	if IsHTTP(p.location) {
		remote, err := openRemote(r.ctx, p.location, p.offset, p.offset+p.length)
		if whole = remote; err != nil {
			return nil, err
		}
	} else if IsPipe(p.location) {
		return nil, errors.New("it is not a regular file")
	} else {
		file, err := os.Open(p.location)
		if err != nil {
			return nil, err
		}
		_, _ = file.Seek(p.offset, io.SeekStart) // the offset is not negative
		whole = file
	}
	if p.length > 0 {
		return readCloser{io.LimitReader(whole, p.length), whole}, nil
	}
	return whole, nil
}

func (r *segmentReader) readAll(p part, limit int64) ([]byte, error) {
	source, err := r.open(p)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	data, err := io.ReadAll(io.LimitReader(source, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it is longer than the limit of %d bytes", limit)
	}
	return data, err
}

func (r *segmentReader) decrypt(p part) ([]byte, error) {
	block := r.keys[p.key]
	if block == nil {
		key, err := r.readAll(part{location: p.key}, aes.BlockSize)
		if err == nil {
			block, err = aes.NewCipher(key)
		}
		if err != nil {
			return nil, fmt.Errorf("its key %w", named(p.key, err))
		}
		r.keys[p.key] = block
	}
	data, err := r.readAll(part{location: p.location, offset: p.offset, length: p.length}, maxEncryptedBytes)
	if err != nil {
		return nil, err
	} else if len(data) == 0 || len(data)%aes.BlockSize != 0 {
		return nil, errors.New("it is truncated")
	}
	cipher.NewCBCDecrypter(block, p.iv[:]).CryptBlocks(data, data)
	padding := data[len(data)-1]
	data, padded := bytes.CutSuffix(data, bytes.Repeat([]byte{padding}, int(padding)))
	if !padded || padding == 0 || padding > aes.BlockSize {
		return nil, errors.New("it is damaged, or the key is wrong")
	}
	return data, nil
}

func (r *segmentReader) Close() error {
	if r.current != nil {
		_ = r.current.Close() // it was only read
		r.current = nil
	}
	return nil
}
