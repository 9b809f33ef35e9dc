//go:build libav

package libav_test

import (
	"slices"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/libav"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestADecoderThatStopsAnywhereStartsAgainClean(t *testing.T) {
	original := testkit.Y4M(t, frame.Format{Width: 96, Height: 64, BitDepth: 8, Chroma: frame.YUV420}, 14, false)
	for _, codec := range []string{"libx264", "libx265 -x265-params log-level=0", "libvpx-vp9"} {
		s, err := libav.Open(t.Context(), source.Input{Request: source.Request{Name: testkit.FFmpeg(t, original, "-c:v "+codec, "video.mkv")}})
		testkit.Must(t, err)
		group, err := s.NextGroup(100, 1<<20)
		testkit.Must(t, err)
		for _, threads := range []int{1, 3} {
			d, err := s.NewDecoder(source.Settings{Threads: threads})
			testkit.Must(t, err)
			for count := 1; count <= len(group.Times()); count++ {
				if err := d.Decode([]source.Group{group}, 0, count, func(f *frame.Frame) error { f.Release(); return nil }); err != nil {
					t.Errorf("%s, %d threads, %d frames: %v", codec, threads, count, err)
				}
			}
			d.Close()
		}
		group.Release()
		testkit.Must(t, s.Close())
	}
}

func TestSoftwareTakesOverAtAnyFrame(t *testing.T) {
	const frames = 25
	original := testkit.Y4M(t, frame.Format{Width: 96, Height: 64, BitDepth: 8, Chroma: frame.YUV420}, frames, false)
	const x265 = "libx265 -preset ultrafast -x265-params log-level=0:keyint=10"
	for name, codec := range map[string]string{"closed.mp4": "libx264 -g 10", "open.mkv": x265, "raw.hevc": x265, "v.webm": "libvpx-vp9 -g 10"} {
		path := testkit.FFmpeg(t, original, "-c:v "+codec, name)
		want := libav.DecodeWithHandover(t, path, -1)
		for at := range frames {
			if got := libav.DecodeWithHandover(t, path, at); !slices.Equal(got, want) || len(got) != frames {
				t.Errorf("%s, from frame %d: got %d frames, or other ones", name, at, len(got))
			}
		}
	}
}
