package vmafpipe_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestASearchEndsWithinAStepOfTheBest(t *testing.T) {
	const args = "-c:v libx264 -preset ultrafast"
	ref := edited(t, cut(t, 25, span(0, 60)), "", "ref.mp4")
	var session vmafpipe.Session
	defer session.Close()
	search := func(gate string) (vmafpipe.Found, string, error) {
		o, folder := pair(ref, "", "psnr"), t.TempDir()
		o.Gates, o.Samples, o.Duration = []string{gate}, 2, vmafpipe.Position{Frames: 10}
		found, err := session.Search(t.Context(), o, vmafpipe.Encoding{Args: strings.Fields(args), Output: filepath.Join(folder, "out.mp4")}, vmafpipe.Search{Range: "crf=18..42/3"})
		return found, folder, err
	}
	means, best := map[int]float64{}, 0
	for crf := 18; crf <= 42; crf += 3 {
		means[crf] = score(t, pair(ref, testkit.FFmpeg(t, ref, fmt.Sprint(args, " -crf ", crf), "all.mp4"), "psnr")).Pooled["psnr_y"].Mean
	}
	target := (means[30] + means[33]) / 2
	for crf, mean := range means {
		if mean >= target {
			best = max(best, crf)
		}
	}
	found, folder, err := search(fmt.Sprintf("psnr_y.mean>=%f", target))
	testkit.Must(t, err)
	if found.Setting != fmt.Sprint("crf=", best) && found.Setting != fmt.Sprint("crf=", best-3) || found.Probes[0].Whole {
		t.Errorf("found %s, want %d: %v", found.Setting, best, found.Probes)
	}
	if mean := score(t, pair(ref, found.Path, "psnr")).Pooled["psnr_y"].Mean; mean < target || mean != found.Summary.Pooled["psnr_y"].Mean {
		t.Errorf("the output scores %v, for the target %v", mean, target)
	}
	mustHold(t, folder, "out.mp4")

	if found, folder, err = search("psnr_y.mean>=59"); !errors.Is(err, vmafpipe.ErrGate) || found.Setting != "crf=18" {
		t.Errorf("out of reach: %s, %v", found.Setting, err)
	}
	mustHold(t, folder, "out.rejected.mp4")
}
