//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// peakMegabytes watches the child's own high-water mark; the one that wait reports starts from its parent's.
func peakMegabytes(b *testing.B, args ...string) (peak float64) {
	cmd := asProcess(args...)
	testkit.Must(b, cmd.Start())
	for mark := regexp.MustCompile(`VmHWM:\s+(\d+)`); ; time.Sleep(5 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		m := mark.FindSubmatch(status)
		if m == nil {
			testkit.Must(b, cmd.Wait())
			return peak / 1024
		}
		peak, _ = strconv.ParseFloat(string(m[1]), 64)
	}
}

// BenchmarkPeakMemory fails if a clip ten times as long takes a tenth more memory.
func BenchmarkPeakMemory(b *testing.B) {
	const frames = 60
	source := testkit.Y4M(b, frame.Format{Width: 1280, Height: 720, BitDepth: 8, Chroma: frame.YUV420}, frames, false)
	for suffix, encoding := range map[string]string{"y4m": "", "mp4": "-c:v libx264 -preset veryfast"} {
		b.Run(suffix, func(b *testing.B) {
			short := testkit.FFmpeg(b, source, encoding, "short."+suffix)
			long := testkit.FFmpeg(b, short, "-stream_loop 9 INPUT "+map[string]string{"mp4": "-c copy"}[suffix], "long."+suffix)
			peak := func(path string) float64 {
				return peakMegabytes(b, "-i", path, "-i", path, "-m", model, "--json", "-o", b.TempDir()+"/log.json")
			}
			for b.Loop() {
				once, tenfold := peak(short), peak(long)
				b.ReportMetric(once, "MB-short")
				if b.ReportMetric(tenfold, "MB-long"); tenfold > 1.1*once {
					b.Errorf("%.0f MB grew to %.0f MB", once, tenfold)
				}
			}
		})
	}
}

// BenchmarkAMillionFrames fails if they take more memory than a tenth as many, beyond the values for a percentile.
func BenchmarkAMillionFrames(b *testing.B) {
	const bytesPerFrame = 64 // a value, its sorted copy and a time, and the slack of growing slices
	video := testkit.Y4M(b, frame.Format{Width: 16, Height: 16, BitDepth: 8, Chroma: frame.Gray}, 1000, false)
	data, err := os.ReadFile(video)
	testkit.Must(b, err)
	_, frames, _ := bytes.Cut(data, []byte("\n"))
	testkit.Must(b, os.WriteFile(video, append(data, bytes.Repeat(frames, 999)...), 0o666))
	run := func(frames int) (megabytes, rate float64) {
		start := time.Now()
		megabytes = peakMegabytes(b, "-i", video, "-i", video, "-n", "--feature", "psnr", "--feature", "motion", "--backend", "cpu",
			"--pool", "psnr_y.p1", "--frame_cnt", strconv.Itoa(frames), "--json", "-o", os.DevNull)
		return megabytes, float64(frames) / time.Since(start).Seconds()
	}
	for b.Loop() {
		short, shortRate := run(100_000)
		long, longRate := run(1_000_000)
		b.ReportMetric(short, "MB-short")
		b.ReportMetric(shortRate, "frames/s-short")
		b.ReportMetric(longRate, "frames/s-long")
		if b.ReportMetric(long, "MB-long"); long > short+bytesPerFrame*0.9 {
			b.Errorf("%.0f MB grew to %.0f MB", short, long)
		}
	}
}
