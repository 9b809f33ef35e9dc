package decode_test

import (
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

var small = frame.Format{Width: 96, Height: 64, BitDepth: 8, Chroma: frame.YUV420}

const (
	h264    = "-c:v libx264 -preset veryfast -g 10 -sc_threshold 0 "
	openGOP = "-c:v libx265 -preset ultrafast -x265-params log-level=0:keyint=10:scenecut=0 "
)

// picture is what a test compares of a frame.
type picture struct {
	time time.Duration
	sum  uint32
}

func pictureOf(t *testing.T, f *frame.Frame) picture {
	defer f.Release()
	packed := make([]byte, f.Format.Bytes())
	for plane := range f.Format.Planes() {
		testkit.Must(t, f.ReadRows(frame.Packed(f.Format, packed)[plane].Data, plane, 0))
	}
	return picture{f.Time, crc32.ChecksumIEEE(packed)}
}

func sameSamples(a, b []picture) bool {
	return slices.EqualFunc(a, b, func(a, b picture) bool { return a.sum == b.sum })
}

// decoder opens videos in one of the two ways.
type decoder struct {
	*testing.T
	child bool
}

func eachDecoder(t *testing.T, test func(decoder)) {
	if decode.LibavVersion() != "" {
		t.Run("libav", func(t *testing.T) { test(decoder{t, false}) })
	}
	t.Run("child", func(t *testing.T) { test(decoder{t, true}) })
}

func (d decoder) tryOpen(request decode.Request) (*decode.Video, error) {
	v, err := decode.Open(d.Context(), decode.Spec{Request: request, Title: request.Name, Child: d.child})
	if err == nil {
		d.Cleanup(func() { _ = v.Close() })
	}
	return v, err
}

func (d decoder) open(name string) *decode.Video {
	d.Helper()
	v, err := d.tryOpen(decode.Request{Name: name})
	testkit.Must(d, err)
	return v
}

func (d decoder) tryRead(v *decode.Video) (pictures []picture, err error) {
	for err = v.Start(decode.Settings{Threads: 1}); err == nil; {
		var f *frame.Frame
		if f, err = v.Next(); err == nil {
			pictures = append(pictures, pictureOf(d.T, f))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return pictures, err
}

func (d decoder) read(v *decode.Video) []picture {
	d.Helper()
	pictures, err := d.tryRead(v)
	testkit.Must(d, err)
	return pictures
}

// mustFail reads an input, and wants an error of a kind that says something.
func (d decoder) mustFail(name string, kind error, says string) error {
	d.Helper()
	v, err := d.tryOpen(decode.Request{Name: name})
	if err == nil {
		_, err = d.tryRead(v)
	}
	if !errors.Is(err, kind) || errors.Is(err, fault.ErrInput) == errors.Is(err, fault.ErrEnvironment) || !strings.Contains(err.Error(), says) {
		d.Fatalf("%s: got %v, want %q that says %q", name, err, kind, says)
	}
	return err
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	return data
}

func writeFile(t *testing.T, path string, data []byte) string {
	t.Helper()
	testkit.Must(t, os.WriteFile(path, data, 0o666))
	return path
}

func childIsBefore(t *testing.T, version string) bool {
	_, own, err := ffmpeg.Version(t.Context())
	testkit.Must(t, err)
	return own < version
}
