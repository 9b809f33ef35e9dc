package vmafpipe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/shard"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/page"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// MergeOptions describes a merge. The fields after Parts are those of Options.
type MergeOptions struct {
	// Parts are the paths of every shard's JSON or NDJSON log, in any order.
	Parts []string

	Pools, Gates []string
	// Logs that state no precision take that of the first part.
	Logs     []Log
	HTML     string
	OnFrames func([]Frame) error
	OnNotice func(Notice)
}

// Merge joins the shards of a run, and returns and writes just what Score would
// have, whatever the parts' precision. It needs neither the videos nor the models.
// A gap, an overlap, or a part that is incomplete or of another run is ErrInput.
func Merge(ctx context.Context, options MergeOptions) (*Summary, error) {
	if len(options.Parts) == 0 {
		return nil, fault.Usage("there are no parts to merge, as in: vmaf-pipe merge --json -o all.json part*.json")
	}
	rules, err := pool.Parse(options.Pools, options.Gates)
	if err != nil {
		return nil, err
	}
	o := &output{onFrames: options.OnFrames, paged: options.HTML != "", notices: noticeBoard{tell: options.OnNotice}}
	defer o.discardLogs()
	if err := checkOutputs(options.Logs, options.Parts, options.HTML); err != nil {
		return nil, err
	}
	if err := o.createLogs(options.Logs); err != nil {
		return nil, err
	}
	file, err := createPage(options.HTML)
	if err != nil {
		return nil, err
	}
	defer file.discard()
	summary, err := o.merge(ctx, options, rules)
	if file == nil || summary == nil {
		return summary, err
	}
	r, _ := o.pageRendition(summary.Distorted.Path, Result{summary, err}, mostMoments)
	r.Notices = append(r.Notices, page.Notice{Kind: "note", Text: "there are no pictures, since merging does not read the videos"})
	return summary, joinResults([]Result{{summary, err}}, file.write(summary, []page.Rendition{r}))
}

func (o *output) merge(ctx context.Context, options MergeOptions, rules pool.Rules) (*Summary, error) {
	whole, err := shard.Join(ctx, options.Parts)
	if err != nil {
		return nil, err
	}
	first := whole.Files[0]
	for i, log := range o.logs {
		if options.Logs[i].Precision == DefaultPrecision {
			log.SetPrecision(first.Precision)
		}
	}
	if err := o.begin(mergedInfo(whole), report.Header{}, rules); err != nil {
		return nil, err
	}

	// The last part has seen the inputs' ends, and counts from their starts.
	e := ending{Run: whole.Files[len(whole.Files)-1].Run, aggregates: whole.Aggregates}
	e.Reference.Path, e.Distorted.Path = first.Run.Reference.Path, first.Run.Distorted.Path
	for _, f := range whole.Files {
		for _, n := range f.Run.Notices {
			o.notices.post(Notice(n))
		}
		if f.Version != first.Version {
			o.notify("warning", "the parts were scored by both %s and %s", fault.Name(first.Version), fault.Name(f.Version))
		}
		if f.FPS > 0 {
			e.elapsed += time.Duration(float64(f.Pairs) / f.FPS * float64(time.Second))
		}
		if err = o.copyFrames(ctx, f); err != nil && ctx.Err() == nil && o.scored == 0 {
			return nil, err
		} else if err != nil {
			return o.end(e, err)
		}
	}
	if o.scored == 0 {
		return nil, fault.Input("the parts hold no frames")
	}
	return o.end(e, o.judge(whole.Verdict, first.Terms))
}

func (o *output) copyFrames(ctx context.Context, f *shard.File) error {
	var batch []report.Frame
	err := f.Frames(ctx, func(frame report.Frame) (err error) {
		if batch = append(batch, frame); len(batch) == maxBatch {
			err, batch = o.write(batch), batch[:0]
		}
		return err
	})
	if err != nil {
		return err
	}
	return o.write(batch)
}

func mergedInfo(whole *shard.Whole) Info {
	first := whole.Files[0]
	info := Info{
		Format: first.Format.Frame(), Keys: first.Keys, ExpectedFrames: whole.Pairs,
		Device: fmt.Sprintf("%d parts", len(whole.Files)),
	}
	for side, to := range []*InputInfo{&info.Reference, &info.Distorted} {
		in, path := first.Inputs[side], [2]string{first.Run.Reference.Path, first.Run.Distorted.Path}[side]
		*to = InputInfo{path, in.Format.Frame(), in.Rate, in.Codec, in.Decoder}
	}
	for _, m := range first.Models {
		info.Models = append(info.Models, Model(m))
	}
	var backends []string
	for _, f := range whole.Files {
		if !slices.Contains(backends, f.Run.Backend) {
			backends = append(backends, f.Run.Backend)
		}
	}
	info.Backend = strings.Join(backends, "+")
	return info
}
