package run

import (
	"context"
	"errors"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// report closes the logs, and writes the table and the page, whose error it returns.
func (p *prepared) report(ctx context.Context, all []judged) ([]report.Result, error) {
	results := p.summarise(ctx, all)
	return results, p.publish(ctx, all, results)
}

// summarise judges the gates.
func (p *prepared) summarise(ctx context.Context, all []judged) (results []report.Result) {
	for i, r := range p.Renditions {
		result, record := report.Result{Name: r.Title, Group: r.Group, Err: all[i].Err}, p.records[i]
		// A run that scored nothing leaves earlier logs as they were, unless it is an empty shard, or was stopped and must say so.
		if record.Frames() > 0 || result.Err == nil || ctx.Err() != nil {
			if record.Tally() == nil {
				_ = record.Begin(report.Header{Version: p.Version}, pool.Rules{}) // only rules can fail
			}
			all[i].Elapsed = time.Since(p.started)
			result.Summary, result.Err = record.Summarise(all[i].Ending)
		}
		results = append(results, result)
	}
	return results
}

// publish completes the results with the errors of their logs. A failed run that scored nothing loses its summary.
func (p *prepared) publish(ctx context.Context, all []judged, results []report.Result) error {
	for i := range results {
		closeRecord(p.records[i], &results[i], all[i].Ending)
	}
	return errors.Join(p.writeTable(results), p.writePage(ctx, all, results))
}

func closeRecord(record *report.Record, r *report.Result, e report.Ending) {
	if r.Summary == nil {
		return
	}
	if err := record.Close(r.Summary, e); err != nil {
		r.Err = errors.Join(e.Err, err)
	}
	if r.Err != nil && r.Summary.Frames == 0 {
		r.Summary = nil
	}
}
