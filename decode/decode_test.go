package decode_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestBothDecodersStateTheSameFacts(t *testing.T) {
	const tags = "-vf setparams=field_mode=bff:range=pc:colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084,setsar=4/3 -flags +ildct "
	path := testkit.FFmpeg(t, testkit.Y4M(t, small, 25, false), h264+tags, "v.mp4")
	eachDecoder(t, func(d decoder) {
		info, want := d.open(path).Info(), frame.Color{Range: "pc", Matrix: "bt2020", Primaries: "bt2020", Transfer: frame.PQ}
		if info.Color.Siting = ""; info.Color != want || !info.Interlaced || !info.BottomFieldFirst || info.IntraOnly ||
			info.PixelAspect != 4.0/3 || info.Duration != time.Second || info.NVDEC == d.child {
			d.Errorf("got %+v", info)
		}
	})
}

func TestRepeatedTimesAndTheLastDurationArrive(t *testing.T) {
	plain := testkit.FFmpeg(t, testkit.Y4M(t, small, 4, false), h264+"-bf 0", "plain.mkv")
	path := testkit.FFmpeg(t, plain, `-c copy -output_ts_offset 7 -bsf:v setts=ts=if(eq(N\,2)\,PREV_INPTS\,PTS):duration=if(eq(N\,3)\,500\,DURATION)`, "v.mkv")
	eachDecoder(t, func(d decoder) {
		v := d.open(path)
		last := 500 * time.Millisecond
		if d.child && childIsBefore(t, "6.0") {
			last = 0
		}
		var times []int64
		for _, p := range d.read(v) {
			times = append(times, p.time.Milliseconds())
		}
		if !slices.Equal(times, []int64{7000, 7040, 7040, 7120}) || v.LastDuration() != last {
			d.Errorf("got %v, the last for %v", times, v.LastDuration())
		}
	})
}

// withAperture gives an H.264 MP4 whose index is at its end a clean aperture of 85x56, off the centre.
func withAperture(data []byte) []byte {
	const clap = "\x00\x00\x00\x28clap" + "\x00\x00\x00\x55\x00\x00\x00\x01" + "\x00\x00\x00\x38\x00\x00\x00\x01" +
		"\x00\x00\x00\x01\x00\x00\x00\x02" + "\x00\x00\x00\x01\x00\x00\x00\x01"
	at, size := bytes.LastIndex(data, []byte("moov")), uint32(0)
	for _, box := range []string{"moov", "trak", "mdia", "minf", "stbl", "stsd", "avc1"} {
		at += bytes.Index(data[at:], []byte(box))
		size = binary.BigEndian.Uint32(data[at-4:])
		binary.BigEndian.PutUint32(data[at-4:], size+uint32(len(clap)))
	}
	return slices.Insert(data, at-4+int(size), []byte(clap)...)
}

func TestCropAndRotationAreAppliedAsFFmpegAppliesThem(t *testing.T) {
	if decode.LibavVersion() == "" {
		t.Skip("compares FFmpeg's libraries with the program")
	}
	plain := testkit.FFmpeg(t, testkit.Y4M(t, small, 3, false), h264, "plain.mp4")
	for _, args := range []string{"", "-display_rotation 90", "-display_rotation 180", "-display_rotation 270 -display_hflip",
		"INPUT -bsf:v h264_metadata=display_orientation=insert:rotate=90"} {
		if !strings.Contains(args, "INPUT") {
			args += " INPUT"
		}
		path := testkit.FFmpeg(t, plain, args+" -c copy", "v.mp4")
		writeFile(t, path, withAperture(readFile(t, path)))
		program, libav := decoder{t, true}, decoder{t, false}
		if strings.Contains(args, "rotat") && childIsBefore(t, "7.1") {
			if strings.Contains(args, "-display_rotation") {
				_ = program.mustFail(path, fault.ErrEnvironment, "7.1")
			}
			continue
		}
		shown := program.open(path)
		want := program.read(shown)
		if !sameSamples(libav.read(libav.open(path)), want) {
			t.Errorf("%s: the decoders differ", args)
		}
		v, err := libav.tryOpen(decode.Request{Name: path, DeferView: true})
		testkit.Must(t, err)
		info := v.Info()
		testkit.Must(t, v.Convert(frame.Conversion{View: info.View, Format: info.View.Of(info.Format)}))
		if info.Format != small || !info.NVDEC || v.Info().Format != shown.Info().Format || !sameSamples(libav.read(v), want) {
			t.Errorf("%s: the view %+v of %v is not the %v that FFmpeg shows", args, info.View, info.Format, shown.Info().Format)
		}
	}
}

func TestFilmGrainIsNotForNVDEC(t *testing.T) {
	if decode.LibavVersion() == "" {
		t.Skip("needs FFmpeg's libraries")
	}
	original := testkit.Y4M(t, small, 3, false)
	stream := readFile(t, testkit.FFmpeg(t, original, h264+"-bf 0", "plain.h264"))
	const grain = "\x00\x00\x01\x06\x13\x0a\x01\x20\x02\x00\xff\x01\x90\x10\x08\x28\x80"
	stream = regexp.MustCompile("\x00\x00\x01[\x65\x41]").ReplaceAllFunc(stream, func(slice []byte) []byte { return append([]byte(grain), slice...) })
	for _, path := range []string{
		testkit.FFmpeg(t, writeFile(t, beside(original, "grain.h264"), stream), "-c copy", "grain.mp4"),
		testkit.FFmpeg(t, original, "-c:v libaom-av1 -cpu-used 8 -aom-params film-grain-test=1", "grain.mkv"),
	} {
		for _, leftOut := range []bool{false, true} {
			v, err := decoder{t, false}.tryOpen(decode.Request{Name: path, NoFilmGrain: leftOut})
			if testkit.Must(t, err); v.Info().NVDEC != leftOut {
				t.Errorf("%s, with the grain left out %v: got %+v", path, leftOut, v.Info())
			}
		}
	}
}

func TestColourThatOnlyTheBitstreamStatesIsRead(t *testing.T) {
	original := testkit.Y4M(t, small, 2, false)
	const hdr = "-vf setparams=colorspace=bt2020nc:color_trc=smpte2084:color_primaries=bt2020 -c:v "
	const untagged = "-c copy -colorspace unknown -color_trc unknown -color_primaries unknown"
	for _, codec := range []string{"prores", "libx264", "mpeg2video"} {
		path := testkit.FFmpeg(t, testkit.FFmpeg(t, original, hdr+codec, "tagged.mov"), untagged, "untagged.mov")
		eachDecoder(t, func(d decoder) {
			if got := d.open(path).Info().Color; got.Matrix != "bt2020" || got.Primaries != "bt2020" || got.Transfer != "smpte2084" {
				d.Errorf("%s: got %+v", codec, got)
			}
		})
	}
}

func TestSeekingKeepsNumbersAndTimes(t *testing.T) {
	original := testkit.Y4M(t, small, 100, false)
	const uneven = `-vf select=not(between(n\,11\,17)) -fps_mode vfr `
	closed, open := testkit.FFmpeg(t, original, uneven+h264, "closed.mp4"), testkit.FFmpeg(t, original, openGOP, "open.mp4")
	paths := []string{original, closed, open,
		testkit.FFmpeg(t, closed, "-c copy", "closed.ts"), testkit.FFmpeg(t, open, "-ss 0.5 INPUT -c copy", "cut.mkv"),
		testkit.FFmpeg(t, open, "-ss 0.5 INPUT -c copy", "edited.mp4"), testkit.FFmpeg(t, original, "-c:v prores", "master.mov"),
		testkit.FFmpeg(t, original, openGOP, "raw.hevc")}
	eachDecoder(t, func(d decoder) {
		for _, path := range paths {
			if d.child && strings.HasSuffix(path, ".hevc") {
				continue // the program cannot seek in a raw stream
			}
			all := d.read(d.open(path))
			for _, to := range []decode.Position{{Frame: 67}, {Time: all[67].time - all[0].time}} {
				v := d.open(path)
				landing, err := v.Seek(to)
				testkit.Must(d, err)
				if landing.Frame > 67 || landing.Frame < 55 || landing.Origin != all[0].time || !slices.Equal(d.read(v), all[landing.Frame:]) {
					d.Errorf("%s, to %+v: got %+v, or other frames", path, to, landing)
				}
			}
		}
	})
}

func TestAPipeSplitsAndGoesOnSerially(t *testing.T) {
	if decode.LibavVersion() == "" {
		t.Skip("needs FFmpeg's libraries")
	}
	d, original := decoder{t, false}, testkit.Y4M(t, small, 45, false)
	for name, args := range map[string]string{"v.ts": h264, "v.mkv": openGOP, "v.nut": h264, "v.mp4": openGOP + "-movflags frag_keyframe+empty_moov",
		"v.h264": h264, "v.hevc": openGOP} {
		path := testkit.FFmpeg(t, original, args, name)
		all := d.read(d.open(path))
		for kept := range 3 {
			v, err := decode.Open(t.Context(), decode.Spec{Bytes: func(context.Context) io.Reader { return bytes.NewReader(readFile(t, path)) }})
			testkit.Must(t, err)
			if got := splitThenResume(d, v, kept); !slices.Equal(got, all) {
				t.Errorf("%s, resuming with %d groups: got\n%v, want\n%v", name, kept, got, all)
			}
			testkit.Must(t, v.Close())
		}
	}
}

// splitThenResume takes three groups, decodes all but the last kept ones and three frames of those, and reads on.
func splitThenResume(d decoder, v *decode.Video, kept int) (got []picture) {
	s := v.Source.(decode.Splitter)
	if s.CanSplit() || !s.CanResume() {
		d.Fatal("a pipe can be split only by a caller that resumes")
	}
	groups, count, skip := make([]decode.Group, 3), 0, min(kept, 1)*3
	for i := range groups {
		var err error
		groups[i], err = s.NextGroup(100, 1<<20)
		if testkit.Must(d, err); i < len(groups)-kept {
			count += len(groups[i].Times())
		}
		defer groups[i].Release()
	}
	if _, err := s.NextGroup(4, 1<<20); !errors.Is(err, decode.ErrSerial) {
		d.Fatalf("a group past the limit gave %v", err)
	}
	lane, err := s.NewDecoder(decode.Settings{Threads: 1})
	testkit.Must(d, err)
	defer lane.Close()
	testkit.Must(d, lane.Decode(groups, 0, count+skip, func(f *frame.Frame) error {
		got = append(got, pictureOf(d.T, f))
		return nil
	}))
	testkit.Must(d, s.Resume(groups[len(groups)-kept:], skip))
	return append(got, d.read(v)...)
}

func TestTheBitRateLeavesOutTheSound(t *testing.T) {
	path := testkit.FFmpeg(t, testkit.Y4M(t, small, 25, false), "-f lavfi -i sine=d=1 -c:a pcm_s16le -c:v rawvideo -allow_raw_vfw 1", "v.mkv")
	eachDecoder(t, func(d decoder) {
		v := d.open(path)
		if d.read(v); v.BitRate() != int64(8*25*small.Bytes()) {
			d.Errorf("got %d", v.BitRate())
		}
	})
}

func TestAChildsFailureIsNotTheInputs(t *testing.T) {
	path := testkit.FFmpeg(t, testkit.Y4M(t, small, 3, false), h264, "v.mp4")
	for script, says := range map[string]string{
		`kill -9 $$`:                            "stopped",
		`ffmpeg "$@" | head -c 10000; exit 137`: "stopped",
		`printf "\033[1;31mUnrecognized option 'fps_mode'.\n\033[0m" >&2; exit 1`: "5.1 or later",
	} {
		useScript(t, script)
		_ = decoder{t, true}.mustFail(path, fault.ErrEnvironment, says)
	}
}

func TestAHugeStreamNumberIsRefused(t *testing.T) {
	path := testkit.FFmpeg(t, testkit.Y4M(t, small, 1, false), h264, "v.mp4")
	eachDecoder(t, func(d decoder) {
		for _, stream := range []int{math.MaxInt32, math.MaxInt, math.MinInt} {
			if _, err := d.tryOpen(decode.Request{Name: path, Stream: stream}); !errors.Is(err, fault.ErrInput) {
				d.Errorf("stream %d: got %v", stream, err)
			}
		}
	})
}

func TestIsVideo(t *testing.T) {
	original := testkit.Y4M(t, small, 1, false)
	for text, want := range map[string]bool{
		string(readFile(t, original)): true, string(readFile(t, testkit.FFmpeg(t, original, h264, "v.ts"))): true, "#EXTM3U\n": true,
		"": false, "{\n\t\"frames\": []}\r\n": false, "<VMAF version=\"3\">": false,
	} {
		if got := decode.IsVideo(writeFile(t, beside(original, "out"), []byte(text))); got != want {
			t.Errorf("%.20q: got %v", text, got)
		}
	}
}
