package nut

import (
	"bytes"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func readAll(data []byte) (streams []Stream, videos [][]byte, _ error) {
	r, err := Open(bytes.NewReader(data))
	if err != nil {
		return nil, nil, err
	}
	for videos = make([][]byte, len(r.Streams)); ; {
		stream, picture, err := r.Next(func(stream int) []byte { return make([]byte, r.Streams[stream].Format.Bytes()) })
		if err != nil {
			return r.Streams, videos, err
		}
		videos[stream] = append(videos[stream], picture...)
	}
}

func TestFramesAreThoseThatFFmpegWrites(t *testing.T) {
	source := testkit.Y4M(t, frame.Format{Width: 65, Height: 47, BitDepth: 8, Chroma: frame.YUV420}, 9, false)
	written := func(arguments, name string) []byte {
		data, err := os.ReadFile(testkit.FFmpeg(t, source, "-r 30000/1001 INPUT "+arguments, name))
		testkit.Must(t, err)
		return data
	}
	// Short frames may have their first bytes left out, if those are zeros.
	const black = "crop=2:2,format=yuv444p,geq=0:0:0"
	data := written("-map 0 -map 0 -c:v rawvideo -pix_fmt:0 yuv422p10le -filter:1 "+black, "both.nut")
	streams, videos, err := readAll(data)
	want := Stream{Format: frame.Format{Width: 65, Height: 47, BitDepth: 10, Chroma: frame.YUV422}, Rate: 30000.0 / 1001}
	if !errors.Is(err, io.EOF) || len(streams) != 2 || streams[0] != want {
		t.Fatalf("got %+v and %v", streams, err)
	}
	if !bytes.Equal(videos[0], written("-pix_fmt yuv422p10le", "a.yuv")) || !bytes.Equal(videos[1], make([]byte, 9*12)) {
		t.Error("the pictures differ")
	}
	if _, _, err := readAll(data[:len(data)/2]); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("half of it gives %v", err)
	}
}
