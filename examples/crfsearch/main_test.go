package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestSearch(t *testing.T) {
	s := search{
		source: testkit.FFmpeg(t, "testsrc2=s=96x64:d=0.4", "-f lavfi INPUT", "source.y4m"),
		output: filepath.Join(t.TempDir(), "out.mkv"), args: []string{"-c:v", "libx264"},
		model: "path=../../testdata/small.json", pool: "mean", lowest: 23, highest: 29,
	}
	score := func(path string) float64 {
		summary, err := vmafpipe.Score(t.Context(), vmafpipe.Options{
			Reference: vmafpipe.Input{Path: s.source}, Distorted: vmafpipe.Input{Path: path}, Models: []string{s.model},
		})
		testkit.Must(t, err)
		return summary.Pooled["vmaf"].Mean
	}
	// With this target the last encode tried, at 25, fails, and the one before must be kept.
	s.target = score(testkit.FFmpeg(t, s.source, "-c:v libx264 -crf 24", "wanted.mkv"))
	var progress strings.Builder
	crf, err := s.run(t.Context(), &progress)
	testkit.Must(t, err)
	if got := score(s.output); crf != 24 || got != s.target || strings.Count(progress.String(), "\n") != 3 {
		t.Errorf("CRF %d scores %v, want 24 and %v:\n%s", crf, got, s.target, &progress)
	}

	s.output, s.target, s.lowest = s.output+".mkv", 1000, s.highest
	if _, err := s.run(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "no CRF") {
		t.Errorf("a target out of reach gives %v", err)
	}
	if entries, err := os.ReadDir(filepath.Dir(s.output)); err != nil || len(entries) != 1 {
		t.Errorf("left over: %v, %v", entries, err)
	}
}
