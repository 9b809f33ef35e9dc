package decode_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

const (
	hls  = "-c copy -hls_time 0.4 -hls_list_size 0 "
	dash = "-c copy -seg_duration 0.4 "
)

func beside(path, name string) string { return filepath.Join(filepath.Dir(path), name) }

func TestEveryPackagingGivesTheFilesFrames(t *testing.T) {
	whole := testkit.FFmpeg(t, testkit.Y4M(t, small, 30, false), h264, "whole.mp4")
	key := writeFile(t, beside(whole, "secret.key"), []byte("0123456789abcdef"))
	keyInfo := writeFile(t, beside(whole, "keyinfo"), []byte(key+"\n"+key+"\n"))
	packagings := map[string]string{}
	for name, args := range map[string]string{
		"ts.m3u8":      hls,
		"fmp4.m3u8":    hls + "-hls_segment_type fmp4",
		"ranges.m3u8":  hls + "-hls_segment_type fmp4 -hls_flags single_file",
		"aes.m3u8":     hls + "-hls_key_info_file " + keyInfo,
		"endless.m3u8": hls + "-hls_flags omit_endlist",
		"timeline.mpd": dash,
		"numbered.mpd": dash + "-use_timeline 0",
		"list.mpd":     dash + "-use_template 0",
		"one-file.mpd": dash + "-single_file 1",
		"by-time.mpd":  dash + "-media_seg_name $Time$.m4s",
		"restart%d.ts": "-c copy -f segment -segment_time 0.4 -segment_list " + beside(whole, "restart.m3u8"),
	} {
		packagings[name] = testkit.FFmpeg(t, whole, args, name)
	}
	past := time.Now().Add(-time.Hour)
	testkit.Must(t, os.Chtimes(packagings["endless.m3u8"], past, past))
	parts := packagings["restart%d.ts"]
	packagings["restart%d.ts"] = writeFile(t, beside(parts, "restart.m3u8"), readFile(t, beside(whole, "restart.m3u8")))

	eachDecoder(t, func(d decoder) {
		want := d.read(d.open(whole))
		for name, path := range packagings {
			v := d.open(path)
			if got := d.read(v); !sameSamples(got, want) {
				d.Errorf("%s: got %d frames, or other ones", name, len(got))
			}
			segments := v.Segments()
			if len(segments) != 3 || (segments[2].Start-800*time.Millisecond).Abs() > 100*time.Millisecond || segments[2].Bytes < 1000 {
				d.Errorf("%s: got the segments %v", name, segments)
			}
		}
	})
}

func TestAMissingSegmentIsNamed(t *testing.T) {
	whole := testkit.FFmpeg(t, testkit.Y4M(t, small, 30, false), h264, "whole.mp4")
	for _, c := range [][3]string{{hls, "v.m3u8", "v1.ts"}, {hls + "-hls_segment_type fmp4", "v.m3u8", "v2.m4s"}, {dash, "v.mpd", "chunk-stream0-00003.m4s"}} {
		playlist := testkit.FFmpeg(t, whole, c[0], c[1])
		testkit.Must(t, os.Remove(beside(playlist, c[2])))
		eachDecoder(t, func(d decoder) { _ = d.mustFail(playlist, fault.ErrInput, c[2]+" is missing") })
	}
}

func TestCountersThatRestartAreNoDamageButLostPacketsAre(t *testing.T) {
	parts := testkit.FFmpeg(t, testkit.Y4M(t, small, 30, false), h264+"-qp 5 -f segment -segment_time 0.4", "%d.ts")
	var joined []byte
	for i := range 3 {
		joined = append(joined, readFile(t, beside(parts, fmt.Sprint(i, ".ts")))...)
	}
	// A whole frame is lost, so that only the counters tell.
	var starts []int
	for at := 0; at < len(joined); at += 188 {
		if joined[at+1] == 0x41 && joined[at+2] == 0 {
			starts = append(starts, at)
		}
	}
	lossy := writeFile(t, beside(parts, "lossy.ts"), slices.Concat(joined[:starts[17]], joined[starts[18]:]))
	eachDecoder(t, func(d decoder) {
		if got := d.read(d.open(writeFile(t, beside(parts, "joined.ts"), joined))); len(got) != 30 {
			d.Errorf("got %d frames", len(got))
		}
		_ = d.mustFail(lossy, fault.ErrInput, "damaged")
	})
}

func TestVariantsAreListedAndChosen(t *testing.T) {
	const two = h264 + "-map 0:v -map 0:v -s:v:1 48x32 -b:v:0 500k -b:v:1 50k "
	original := testkit.Y4M(t, small, 10, false)
	master := beside(testkit.FFmpeg(t, original, h264+"-s 48x32", "low.m3u8"), "master.m3u8")
	high := testkit.FFmpeg(t, original, h264, "high.m3u8")
	writeFile(t, master, []byte("\xef\xbb\xbf#EXTM3U\r\n#EXT-X-STREAM-INF:BANDWIDTH=500000,CODECS=\"avc1.64,mp4a.40.2\"\r\n"+high+"\r\n"+
		"#EXT-X-STREAM-INF:BANDWIDTH=9,CODECS=\"mp4a.40.2\"\r\nsound.m3u8\r\n#EXT-X-STREAM-INF:BANDWIDTH=50000,RESOLUTION=48x32\r\nlow.m3u8?token=x\r\n"))
	for _, name := range []string{master, testkit.FFmpeg(t, original, two, "v.mpd")} {
		variants, err := decode.Variants(t.Context(), name)
		if testkit.Must(t, err); len(variants) != 2 || variants[1].Bandwidth != 50000 || variants[1].Width != 48 || bytes.Contains([]byte(variants[1].Name), []byte("token")) {
			t.Fatalf("%s: got %+v", name, variants)
		}
		eachDecoder(t, func(d decoder) {
			_ = d.mustFail(name, fault.ErrInput, "2 variants")
			v, err := d.tryOpen(decode.Request{Name: name, Stream: variants[1].Stream})
			if testkit.Must(d, err); v.Info().Format.Width != 48 || len(d.read(v)) != 10 {
				d.Errorf("%s: got %v", name, v.Info().Format)
			}
		})
	}
	if variants, err := decode.Variants(t.Context(), high); variants != nil || err != nil {
		t.Errorf("a media playlist has the variants %v, %v", variants, err)
	}
}

func TestASequenceStartsAtAnyNumberAndHasNoGap(t *testing.T) {
	pattern := testkit.FFmpeg(t, testkit.Y4M(t, small, 4, false), "-start_number 86400", "f%06d.png")
	before, err := decode.Fingerprint(t.Context(), pattern)
	testkit.Must(t, err)
	eachDecoder(t, func(d decoder) {
		if got := d.read(d.open(pattern)); len(got) != 4 {
			d.Errorf("got %d frames", len(got))
		}
	})
	writeFile(t, fmt.Sprintf(pattern, 86402), readFile(t, fmt.Sprintf(pattern, 86400)))
	if after, err := decode.Fingerprint(t.Context(), pattern); after == before || err != nil {
		t.Errorf("other pictures have the fingerprint %s, %v", after, err)
	}
	testkit.Must(t, os.Remove(fmt.Sprintf(pattern, 86402)))
	eachDecoder(t, func(d decoder) { _ = d.mustFail(pattern, fault.ErrInput, "f086402.png") })
}
