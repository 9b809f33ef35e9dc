package run

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/shard"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/page"
	"github.com/vmaf-pipe/vmaf-pipe/report/worst"
)

// Merge joins the logs of shards, and reports them as the call's one rendition. Only the call's outputs and rules are used.
func Merge(ctx context.Context, parts []string, call Call) (*report.Summary, error) {
	to := call.Renditions[0]
	record := &report.Record{Board: report.Board{Tell: call.OnNotice}, OnFrames: to.OnFrames, Paged: call.HTML != ""}
	defer record.Discard()
	if err := checkOutputs(parts, to.Logs, "", call.HTML, call.Table); err != nil {
		return nil, err
	} else if err := record.CreateLogs(ctx, to.Logs); err != nil {
		return nil, err
	}
	files, err := createOutputs(ctx, call.HTML, call.Table)
	defer files.discard()
	if err != nil {
		return nil, err
	}
	whole, err := shard.Join(ctx, parts)
	if err != nil {
		return nil, err
	}
	if err := record.Begin(report.Header{Info: whole.Info(), Version: call.Version, Precision: &whole.Files[0].Precision}, call.Rules); err != nil {
		return nil, err
	}
	e := replay(ctx, whole, record)
	if record.Frames() == 0 && ctx.Err() == nil {
		return nil, cmp.Or(e.Err, fault.Input("the parts hold no frames"))
	}
	e.Err = cmp.Or(e.Err, strictness(call.Strict, record))

	r := report.Result{Name: whole.Info().Distorted.Path}
	r.Summary, r.Err = record.Summarise(e)
	closeRecord(record, &r, e)
	if err = files.writeTable([]report.Result{r}); err == nil && files.page != nil && r.Summary != nil {
		rendition := page.RenditionOf(record, r, worst.Choice{Scenes: &worst.Scenes{}, Most: mostMoments(1)})
		rendition.Notices = append(rendition.Notices, report.Note("there are no pictures, since merging does not read the videos"))
		err = files.page.fill(func(w io.Writer) error {
			return page.Write(w, page.ReportOf([]report.Result{r}, call.Rules, call.Version, []page.Rendition{rendition}))
		})
	}
	return r.Summary, JoinErrors([]report.Result{r}, err)
}

// replay adds the parts' frames to a record, and judges them as their run would have.
func replay(ctx context.Context, whole *shard.Whole, record *report.Record) report.Ending {
	// The last part has seen the inputs' ends, and counts from their starts.
	first, last := whole.Files[0], whole.Files[len(whole.Files)-1].Run
	e := report.Ending{
		Counts: [2]report.FrameCounts{last.Reference.FrameCounts, last.Distorted.FrameCounts}, Pairs: whole.Pairs,
		BitRates: [2]int64{last.Reference.BitRate, last.Distorted.BitRate}, Aggregates: whole.Aggregates,
		Offset: last.Offset, Dropped: last.Dropped, Repeated: last.Repeated, Missing: last.Missing,
	}
	for _, f := range whole.Files {
		if record.Post(f.Run.Notices...); f.Version != first.Version {
			record.Post(report.Warning("the parts were scored by both %s and %s", fault.Name(first.Version), fault.Name(f.Version)))
		}
		if f.FPS > 0 {
			e.Elapsed += seconds(float64(f.Pairs) / f.FPS)
		}
		var batch []report.Frame
		e.Err = f.Frames(ctx, func(frame report.Frame) (err error) {
			if batch = append(batch, frame); len(batch) == 256 {
				err, batch = record.Add(slices.Clone(batch)), batch[:0]
			}
			return err
		})
		if e.Err == nil {
			e.Err = record.Add(batch)
		}
		if e.Err != nil {
			return e
		}
	}
	v := whole.Evidence.Verdict(surplus(first.Terms.Ratio, last.Reference.LeftOver, last.Distorted.LeftOver))
	if e.Frozen = among(v.Frozen); v.Identical {
		warnIfIdentical(record)
	}
	e.Err = checkPictures(record, v, first.Terms, [2]string{first.Run.Reference.Path, first.Run.Distorted.Path})
	return e
}
