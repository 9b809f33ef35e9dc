package main

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestExample(t *testing.T) {
	f := frame.Format{Width: 96, Height: 64, BitDepth: 8, Chroma: frame.YUV420}
	output, err := exec.Command("go", "run", ".", testkit.Y4M(t, f, 3, false), testkit.Y4M(t, f, 3, true), "../../testdata/small.json").CombinedOutput()
	if err != nil || !regexp.MustCompile(`mean of 3 frames on \w+: \d+\.\d\d\n$`).Match(output) {
		t.Errorf("%v\n%s", err, output)
	}
}
