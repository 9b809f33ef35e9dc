package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

const (
	maxManifestBytes = 64 << 20
	maxSegments      = 1 << 20
)

// Variant is one rendition of an HLS master playlist or a DASH manifest.
type Variant struct {
	// Name is the variant's playlist as the master names it, or the Representation's id. It holds no secret.
	Name string
	// Bandwidth is the stated peak in bits a second. Under HLS it includes the sound.
	Bandwidth int64
	// Width and Height are 0 if unstated.
	Width, Height int
	// Stream chooses it when the manifest is opened. It counts from 1.
	Stream int
}

// Segment is a part of a playlist's video.
type Segment struct {
	// Name holds no secret.
	Name string
	// Start counts from the first segment, by the stated durations.
	Start, Duration time.Duration
	// Bytes is 0 until the segment has been read to its end.
	Bytes int64
}

// part is a file or a URL, or a range of one.
type part struct {
	location       string
	offset, length int64 // a length of 0 is all of it
	// key, unless "", is the location of the AES-128 key.
	key string
	iv  [16]byte
}

// segment is what a playlist says of a Segment.
type segment struct {
	part
	header   part // its initialization section, if that has a location
	duration time.Duration
	sequence int64
	spliced  bool // it follows a discontinuity
	// doubtful marks a last segment that only the rounding of a stated duration may have given.
	doubtful bool
}

// media is the segments of one variant.
type media struct {
	segments []segment
	// reload is nil unless the playlist may grow. It has not since modified, if that is known.
	reload   func(context.Context) (media, error)
	modified time.Time
}

// manifest is a playlist of either kind. One that is not a master has one nameless variant.
type manifest struct {
	variants []Variant
	media    []func(context.Context) (media, error)
}

func (m *manifest) add(v Variant, load func(context.Context) (media, error)) {
	v.Stream = len(m.variants) + 1
	m.variants, m.media = append(m.variants, v), append(m.media, load)
}

// place is where a playlist is: at a URL, or else in a local folder.
type place struct {
	url    *url.URL
	folder string
}

// resolve finds what a playlist names. A local one may name only local files, and a remote one only URLs.
func (p place) resolve(reference string) (string, error) {
	if p.url != nil {
		resolved, err := p.url.Parse(reference)
		if err != nil || !IsHTTP(resolved.String()) {
			return "", fmt.Errorf("it names %s, which is no http or https URL", shortName(reference))
		}
		return resolved.String(), nil
	}
	if parsed, err := url.Parse(reference); err == nil && parsed.Scheme == "file" {
		path := parsed.Path + parsed.Opaque
		if bare := strings.TrimPrefix(path, "/"); filepath.VolumeName(bare) != "" { // as in file:///C:/clip.ts
			path = bare
		}
		return filepath.FromSlash(path), nil
	} else if IsURL(reference) {
		return "", fmt.Errorf("it names %s, and a local file may not open the network; give the playlist's own URL", fault.Name(reference))
	}
	within := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return cmp.Or(p.folder, "./") + name // not cleaned: ".." after a symbolic link is the system's to resolve
	}
	// FFmpeg writes names as they are, and other packagers as URLs.
	if parsed, err := url.Parse(reference); err == nil && parsed.Path != reference && parsed.Scheme == "" {
		if _, err := os.Lstat(within(reference)); err != nil {
			return within(parsed.Path), nil
		}
	}
	return within(reference), nil
}

// shortName is a location or a reference as messages and logs show it.
func shortName(reference string) string {
	if parsed, err := url.Parse(reference); err == nil && !IsURL(reference) && parsed.RawQuery != "" {
		reference = parsed.Path
	}
	return fault.Name(reference)
}

// IsPlaylist reports whether the file starts as an HLS playlist or a DASH manifest. It consumes nothing.
func (f *File) IsPlaylist() bool {
	start, _ := f.Peek(len(byteOrderMark + hlsSignature))
	if start = bytes.TrimPrefix(start, []byte(byteOrderMark)); !bytes.HasPrefix(bytes.TrimSpace(start), []byte("<")) {
		return bytes.HasPrefix(start, []byte(hlsSignature))
	}
	start, _ = f.Peek(f.Reader.Size())
	return bytes.Contains(start, []byte("<MPD"))
}

// IsHLS is IsPlaylist for HLS alone.
func (f *File) IsHLS() bool {
	start, _ := f.Peek(len(byteOrderMark + hlsSignature))
	return bytes.Contains(start, []byte(hlsSignature))
}

const byteOrderMark = "\xef\xbb\xbf"

// readText reads the rest of a playlist, and says where it is.
func readText(f *File, name string) ([]byte, place, error) {
	text, err := io.ReadAll(io.LimitReader(f, maxManifestBytes+1))
	if len(text) > maxManifestBytes {
		err = fmt.Errorf("the playlist is longer than the limit of %d MiB", maxManifestBytes>>20)
	}
	at := place{url: f.base()}
	if f.Regular != nil {
		at.folder, _ = filepath.Split(name)
	}
	return bytes.TrimPrefix(text, []byte(byteOrderMark)), at, err
}

func readManifest(f *File, name string) (manifest, error) {
	text, at, err := readText(f, name)
	if err != nil {
		return manifest{}, err
	} else if !bytes.HasPrefix(text, []byte(hlsSignature)) {
		return parseDASH(text, at)
	}
	m, err := parseMaster(text, at)
	if err == nil && len(m.variants) == 0 {
		listed, err := mediaOf(f, name, text, at)
		m.add(Variant{}, func(context.Context) (media, error) { return listed, err })
	}
	return m, err
}

// Variants reads a playlist, and lists its video renditions. An HLS media playlist has none.
func (f *File) Variants(name string) ([]Variant, error) {
	m, err := readManifest(f, name)
	if err != nil || m.variants[0].Name == "" {
		return nil, err
	}
	return m.variants, nil
}

// OpenPlaylist reads a playlist, and returns the joined segments of one variant. stream counts from 1, and may be 0
// if there is only one. It also returns the stream that is left to choose within the segments.
func (f *File) OpenPlaylist(ctx context.Context, name string, stream int) (_ *File, inner int, err error) {
	m, err := readManifest(f, name)
	switch {
	case err != nil:
		return nil, 0, err
	case m.variants[0].Name == "":
		stream, inner = 1, stream
	case stream == 0 && len(m.variants) > 1:
		return nil, 0, fmt.Errorf("it has %d variants: choose one with --ref-stream or --dis-stream, from 0", len(m.variants))
	case stream < 0 || stream > len(m.variants):
		return nil, 0, fmt.Errorf("it has no video stream %d: it has %d, counted from 0", stream-1, len(m.variants))
	}
	listed, err := m.media[max(stream, 1)-1](ctx)
	if err != nil {
		return nil, 0, err
	} else if len(listed.segments) == 0 {
		return nil, 0, errors.New("the playlist has no segments")
	}
	return joinSegments(ctx, listed), inner, nil
}
