package vmafpipe_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// climb scores a ladder, each rendition with a JSON log.
func climb(t *testing.T, o vmafpipe.Options, paths []string, adjust func([]vmafpipe.Rendition)) ([]result, []vmafpipe.Rendition, error) {
	t.Helper()
	results, renditions := make([]result, len(paths)), make([]vmafpipe.Rendition, len(paths))
	for i, path := range paths {
		renditions[i] = vmafpipe.Rendition{Distorted: vmafpipe.Input{Path: path}, Logs: jsonLog(t), OnFrames: results[i].collect}
	}
	if adjust != nil {
		adjust(renditions)
	}
	o.Distorted = vmafpipe.Input{}
	all, err := vmafpipe.ScoreLadder(t.Context(), o, renditions)
	if len(all) != len(paths) {
		t.Fatal(err)
	}
	for i, r := range all {
		results[i].Summary, results[i].err = r.Summary, r.Err
	}
	return results, renditions, err
}

// mustClimbAsAlone compares each rendition with its own serial run on the CPU.
func mustClimbAsAlone(t *testing.T, o vmafpipe.Options, paths ...string) []result {
	t.Helper()
	results, renditions, _ := climb(t, o, paths, nil)
	for i, got := range results {
		o.Distorted.Path, o.Decoders, o.Backend, o.HWAccel = paths[i], 1, "cpu", ""
		want := try(t, o)
		if fmt.Sprint(got.err) != fmt.Sprint(want.err) {
			t.Fatalf("%s: got %v, want %v", paths[i], got.err, want.err)
		} else if want.Summary == nil {
			continue
		}
		got.mustEqual(t, want, paths[i])
		if log := readLog(t, renditions[i].Logs); len(log.Frames) != want.Frames || log.Run.Complete != want.Complete || !reflect.DeepEqual(got.Aggregates, want.Aggregates) ||
			got.ReferenceFrames != want.ReferenceFrames || got.DistortedFrames != want.DistortedFrames {
			t.Errorf("%s:\n got %+v\nwant %+v", paths[i], got.Summary, want.Summary)
		}
	}
	return results
}

// encoder returns a function that encodes a generated video, and its reference.
func encoder(t *testing.T, frames int) (x264 func(arguments string) string, ref string) {
	original := cut(t, 25, span(0, frames))
	x264 = func(arguments string) string {
		return testkit.FFmpeg(t, original, "-c:v libx264 -preset veryfast -movflags +faststart "+arguments, "video.mp4")
	}
	return x264, x264("-g 20 -crf 10")
}

func TestConcurrentRenditionsEqualTheirOwnRuns(t *testing.T) {
	x264, ref := encoder(t, 60)
	plain, scaled, deep, short := x264("-g 20 -crf 30"), x264("-g 33 -s 96x72"), x264("-g 7 -pix_fmt yuv420p10le"), x264("-g 25 -frames:v 41")
	slow, fast, late, full := x264("-r 12.5"), x264("-r 50"), x264("-ss 0.2"), x264("-pix_fmt yuv444p")
	data := read(t, plain)
	truncated := write(t, plain+".cut.mp4", data[:len(data)*4/5])
	o := pair(ref, "", temporalFeatures...)

	t.Run("lanes", func(t *testing.T) {
		o := o
		o.Decoders = 3
		for _, r := range mustClimbAsAlone(t, o, plain, short, scaled, deep, late, "missing.mp4") {
			if r.Summary != nil && fellBack(r) {
				t.Error(r.Notices)
			}
		}
		o.Subsample, o.Shortest, o.Offset = 3, true, new(5)
		mustClimbAsAlone(t, o, short, late, truncated, full)
	})
	t.Run("serial", func(t *testing.T) {
		mustClimbAsAlone(t, o, truncated, slow, fast, short)
		o := o
		o.Decoder = "ffmpeg"
		mustClimbAsAlone(t, o, slow, short)
	})
	t.Run("offsets", func(t *testing.T) {
		o := o
		o.AutoOffset, o.Subsample = true, 3
		if r := mustClimbAsAlone(t, o, plain, late); r[0].Offset != 0 || r[1].Offset != 5 {
			t.Errorf("the offsets are %d and %d", r[0].Offset, r[1].Offset)
		}
	})
	t.Run("shards", func(t *testing.T) {
		o := o
		o.Shard, o.Shortest = vmafpipe.Shard{Index: 9, Count: 10}, true
		mustClimbAsAlone(t, o, plain, short)
	})
}

func TestConcurrentRenditionsOnADevice(t *testing.T) {
	original := testkit.Y4M(t, small, 28, false)
	x264 := func(arguments string) string {
		return testkit.FFmpeg(t, original, "-c:v libx264 -preset ultrafast -g 25 "+arguments, "video.mp4")
	}
	o := pair(x264("-crf 10"), "", "psnr=enable_chroma=false", "motion=motion_five_frame_window=true")
	plain, short, deep, slow := x264("-crf 30"), x264("-frames:v 26"), x264("-pix_fmt yuv420p10le"), x264("-r 12.5")
	o.Shortest, o.Batch = true, 3
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		o := o
		if o.Backend, o.Decoders = backend, 2; testkit.OnCard(t) && backend == "cuda" && vmafpipe.FFmpegVersion() != "" {
			o.HWAccel = "cuda"
		}
		mustClimbAsAlone(t, o, plain, short, deep)
		o.FrameCount = 7
		mustClimbAsAlone(t, o, plain, slow)
	})
}

// A reference that can be read only once shows that it is.
func TestALadderReadsItsReferenceOnce(t *testing.T) {
	x264, ref := encoder(t, 12)
	o, paths := pair(ref, "", "psnr", "motion"), []string{x264("-crf 30"), x264("-pix_fmt yuv444p"), x264("-s 96x72")}
	want, _, err := climb(t, o, paths, nil)
	testkit.Must(t, err)
	o.Reference = vmafpipe.Input{Reader: bytes.NewReader(read(t, testkit.FFmpeg(t, ref, "-c copy", "ref.nut")))}
	got, _, _ := climb(t, o, paths, nil)
	got[0].mustEqual(t, want[0])
	got[1].mustFail(t, vmafpipe.ErrInput, "can be read only once")
	got[2].mustEqual(t, want[2])
}

func TestConcurrentRenditionsOutliveOneThatStops(t *testing.T) {
	x264, ref := encoder(t, 100)
	dis, stop := x264("-g 20"), errors.New("stop")
	o := pair(ref, dis, "psnr", "motion")
	want := score(t, o)
	for _, o.Decoders = range []int{1, 3} {
		o.Gates = []string{"psnr_y.min>99"}
		got, renditions, err := climb(t, o, []string{dis, dis, dis}, func(r []vmafpipe.Rendition) {
			r[0].OnFrames = func([]vmafpipe.Frame) error { return stop }
		})
		got[0].mustFail(t, stop)
		got[1].mustEqual(t, want)
		got[2].mustFail(t, vmafpipe.ErrGate)
		if !errors.Is(err, stop) || errors.Is(err, vmafpipe.ErrGate) || readLog(t, renditions[0].Logs).Run.Complete || !readLog(t, renditions[2].Logs).Run.Complete {
			t.Errorf("got %v", err)
		}

		ctx, cancel := context.WithCancelCause(t.Context())
		renditions[0].OnFrames = func([]vmafpipe.Frame) error { cancel(stop); return nil }
		options := o
		options.Distorted = vmafpipe.Input{}
		if _, err := vmafpipe.ScoreLadder(ctx, options, renditions); !errors.Is(err, stop) || readLog(t, renditions[2].Logs).Run.Complete {
			t.Errorf("got %v", err)
		}
	}
}

func TestBitRatesLeaveOutTheSound(t *testing.T) {
	x264, ref := encoder(t, 50)
	dis := x264("-crf 25")
	want := float64(8*len(read(t, testkit.FFmpeg(t, dis, "-c copy -f data -map 0", "packets")))) / 2
	withSound := testkit.FFmpeg(t, dis, "-f lavfi -i anoisesrc=d=2 INPUT -c:v copy -c:a aac -b:a 200k", "sound.mp4")
	eachDecoder(t, func(t *testing.T, decoder string) {
		o := pair(ref, withSound, "psnr")
		o.Decoder = decoder
		if got := float64(score(t, o).BitRate); got < want-1000 || got > want+1 {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
