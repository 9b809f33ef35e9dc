package yuv

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

func open(data []byte) (*Source, error) {
	return OpenY4M(&input.File{Reader: bufio.NewReader(bytes.NewReader(data))}, "test")
}

// headers are as FFmpeg, VapourSynth, x264 and mjpegtools write them, for pictures of 4x2.
var headers = map[string]struct {
	depth  int
	chroma string
}{
	"F30000:1001 Ip A1:1 C420jpeg XYSCSS=420JPEG XCOLORRANGE=FULL": {8, frame.YUV420},
	"F25:1 Ip A0:0 C422p10 XYSCSS=422P10 XCOLORRANGE=LIMITED":      {10, frame.YUV422},
	"F25:1 Ip A0:0 Cmono16":                   {16, frame.Gray},
	"C420p16 F24000:1001 Ip A0:0 XLENGTH=100": {16, frame.YUV420},
	"Cmono F24:1 Ip A0:0 XLENGTH=1":           {8, frame.Gray},
	"F25:1 Ip A1:1 C444":                      {8, frame.YUV444},
	"F25:1 It A59:54 C420paldv":               {8, frame.YUV420},
	"F0:0 I? A0:0 C420mpeg2 ":                 {8, frame.YUV420},
	"F30:1 Im\r":                              {8, frame.YUV420},
}

func TestHeadersOfOtherPrograms(t *testing.T) {
	for fields, h := range headers {
		want := frame.Format{Width: 4, Height: 2, BitDepth: h.depth, Chroma: h.chroma}
		samples := bytes.Repeat([]byte{7}, want.Bytes())
		s, err := open(append([]byte("YUV4MPEG2 W4 H2 "+fields+"\nFRAME Itpp Xa=b\n"), samples...))
		if err != nil {
			t.Fatalf("%q: %v", fields, err)
		}
		if f, err := s.Next(); err != nil || f.Format != want || !bytes.HasPrefix(samples, f.Planes[0].Data) {
			t.Errorf("%q: got %v, %v", fields, s.Info().Format, err)
		}
	}
}

func FuzzY4M(f *testing.F) {
	for fields := range headers {
		f.Add([]byte("YUV4MPEG2 W4 H2 " + fields + "\nFRAME\n0123456789abFRAME x\n0123456789ab"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := open(data)
		if err != nil {
			return
		}
		format := s.Info().Format
		if again, err := ParseHeader(Header(s.Info())); err != nil || again.Format != format {
			t.Fatalf("%v is written as %q: %v", format, Header(s.Info()), err)
		}
		if format.Bytes() > 1<<20 {
			return // legal, but slow to allocate
		}
		for read := format.Bytes(); ; read += format.Bytes() {
			picture, err := s.Next()
			if err != nil {
				return
			}
			if picture.Release(); read > len(data) {
				t.Fatalf("%d bytes gave %d of pictures", len(data), read)
			}
		}
	})
}
