package run

import (
	"context"
	"io"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/page"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
	"github.com/vmaf-pipe/vmaf-pipe/report/worst"
)

// writePage writes the page, unless nothing was scored.
func (p *prepared) writePage(ctx context.Context, all []judged, results []report.Result) error {
	if p.page == nil || !slices.ContainsFunc(results, func(r report.Result) bool { return r.Summary != nil }) {
		return nil
	}
	renditions := make([]page.Rendition, len(results))
	sittings := map[reading][]sitting{}
	for i, result := range results {
		choice, j := worst.Choice{Most: mostMoments(len(results))}, all[i].job
		if j != nil {
			if choice.Scenes = j.ledger.scenes; j.ledger.shortlist != nil {
				choice.Has = j.ledger.shortlist.Has
			}
		}
		r := &renditions[i]
		*r = page.RenditionOf(p.records[i], result, choice)
		for k := range r.Moments {
			r.Transfer = j.terms.color.Transfer
			sittings[j.terms.asYUV[ref]] = append(sittings[j.terms.asYUV[ref]], sitting{j, r, &r.Moments[k]})
		}
	}
	for _, alike := range sittings {
		illustrate(ctx, alike)
	}
	return p.page.fill(func(w io.Writer) error {
		return page.Write(w, page.ReportOf(results, p.Rules, p.Version, renditions))
	})
}

// writeBatchPage writes the page of a batch, if there is to be one.
func (p *prepared) writeBatchPage(scores table.Table, m *machine) error {
	if p.page == nil {
		return nil
	}
	facts := []page.Fact{{Name: "Back end", Value: m.Name + " (" + m.DeviceName + ")"}, {Name: "Version", Value: p.Version}}
	if p.list != "" {
		facts = slices.Insert(facts, 0, page.Fact{Name: "List", Value: fault.Name(p.list)})
	}
	return p.page.fill(func(w io.Writer) error {
		return page.WriteBatch(w, page.Batch{Facts: facts, Table: scores, Limits: p.Rules.Limits()})
	})
}

// mostMoments is how many frames a page shows of each of some renditions. Failed gates may add to them.
func mostMoments(renditions int) int {
	if renditions == 1 {
		return 4
	}
	return 3
}
