package vmafpipe_test

import (
	"encoding/json"
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// logged is a JSON log.
type logged struct {
	Frames     []json.RawMessage
	Pooled     json.RawMessage `json:"pooled_metrics"`
	Aggregates json.RawMessage `json:"aggregate_metrics"`
	Run        report.Run      `json:"vmaf_pipe"`
}

func jsonLog(t *testing.T) []vmafpipe.Log {
	return []vmafpipe.Log{{Path: filepath.Join(t.TempDir(), "log.json"), Format: "json"}}
}

func readLog(t *testing.T, logs []vmafpipe.Log) (l logged) {
	t.Helper()
	testkit.Must(t, json.Unmarshal(read(t, logs[0].Path), &l))
	return l
}

func TestAGateNamesTheDamagedStretch(t *testing.T) {
	ref := cut(t, 25, span(0, 75))
	o := pair(ref, testkit.FFmpeg(t, ref, "-vf boxblur=3:enable='between(n,40,49)' -c:v libx264 -preset ultrafast -crf 15", "dis.mp4"), "psnr")
	o.Logs = append(jsonLog(t), vmafpipe.Log{Path: filepath.Join(t.TempDir(), "log.xml")})
	o.Reference.Skip, o.Distorted.Skip = 5, 5
	o.Pools, o.Gates = []string{"psnr_y.median"}, []string{"psnr_y.median>=35", "psnr_y.worst0.4s>=35"}
	r := try(t, o)
	r.mustFail(t, vmafpipe.ErrGate, "gate psnr_y.worst0.4s>=35 failed by ", "frames 40 to 49 (0:00:01.600 to 0:00:02.000)")

	var values []float64
	sum := 0.0
	for _, f := range r.frames {
		if values = append(values, f.Values[0]); f.DisIndex >= 40 && f.DisIndex < 50 {
			sum += f.Values[0]
		}
	}
	slices.Sort(values)
	if got := r.Pools["psnr_y.median"].Value; math.Abs(got-(values[34]+values[35])/2) > 1e-12 {
		t.Errorf("the median is %v of %v", got, values)
	}
	if g := r.Gates[1]; !r.Complete || !r.Gates[0].Passed || g.Passed || g.Value != sum/10 || g.Margin != sum/10-35 || g.Where.Start != 1600*time.Millisecond {
		t.Errorf("got %+v", r.Gates)
	}
	var fromXML struct {
		Run report.Run `xml:"vmaf_pipe"`
	}
	testkit.Must(t, xml.Unmarshal(read(t, o.Logs[1].Path), &fromXML))
	for _, run := range []report.Run{readLog(t, o.Logs).Run, fromXML.Run} {
		if !run.Complete || len(run.Pools) != 1 || run.Gates[1].Passed || float64(run.Gates[1].Value) != sum/10 || run.Gates[1].Where.First != 40 {
			t.Errorf("the log has %+v", run)
		}
	}

	// A run that is cut short has no verdict.
	o.Distorted.Path = cut(t, 25, span(0, 20))
	if r := try(t, o); len(r.Gates) > 0 {
		t.Errorf("got %+v, %v", r.Gates, r.err)
	}
}

func TestAGateOnWhatIsNotComputedCostsNoWork(t *testing.T) {
	maps := filepath.Join(t.TempDir(), "maps")
	o := pair("no.mp4", "no.mp4", "cambi=heatmaps_path="+maps)
	o.Gates = []string{"cambi.max<5", "vmaf.mean>=90"}
	try(t, o).mustFail(t, vmafpipe.ErrUsage, "vmaf is not computed", "cambi")
	if _, err := os.Stat(maps); err == nil {
		t.Error("checking the gates wrote heat maps")
	}

	// Only the pictures show that there is no chroma.
	grey := testkit.FFmpeg(t, testkit.Y4M(t, small, 2, false), "-pix_fmt gray", "grey.y4m")
	o = pair(grey, grey, "psnr")
	o.Gates = []string{"psnr_cb.mean>1"}
	r := try(t, o)
	if r.mustFail(t, vmafpipe.ErrUsage, "psnr_cb is not computed"); len(r.frames) > 0 {
		t.Error("frames were scored")
	}
}

func TestOutputsMustNotDestroyAnything(t *testing.T) {
	folder := t.TempDir()
	o := generated(t, small, 1, "psnr")
	model := write(t, filepath.Join(folder, "model.json"), read(t, "testdata/small.json"))
	link := filepath.Join(folder, "link")
	testkit.Must(t, os.Link(o.Distorted.Path, link))
	o.Models = []string{model}
	for _, path := range []string{link, model} {
		o.Logs = []vmafpipe.Log{{Path: path}}
		try(t, o).mustFail(t, vmafpipe.ErrUsage, "overwrite an input")
	}
	o.Logs = []vmafpipe.Log{{Path: folder + "/log"}, {Path: folder + "/./log"}}
	try(t, o).mustFail(t, vmafpipe.ErrUsage, "two outputs")
}
