package main

import (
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
		model: "path=../../testdata/small.json", values: "23..29",
	}
	score := func(path string) float64 {
		summary, err := vmafpipe.Score(t.Context(), vmafpipe.Options{
			Reference: vmafpipe.Input{Path: s.source}, Distorted: vmafpipe.Input{Path: path}, Models: []string{s.model},
		})
		testkit.Must(t, err)
		return summary.Pooled["vmaf"].Mean
	}
	s.target = score(testkit.FFmpeg(t, s.source, "-c:v libx264 -crf 24", "wanted.mkv"))
	var progress strings.Builder
	found, err := s.run(t.Context(), &progress)
	testkit.Must(t, err)
	if got := score(s.output); found.Setting != "crf=24" || got != s.target || !strings.Contains(progress.String(), "crf=25: ") {
		t.Errorf("%s scores %v, want crf=24 and %v:\n%s", found.Setting, got, s.target, &progress)
	}
}
