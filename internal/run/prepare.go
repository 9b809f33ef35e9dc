package run

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// prepared is a call that has its models and its outputs. It must be discarded.
type prepared struct {
	Call
	started time.Time
	library *plan.Library
	request *plan.Request    // before the videos are known
	records []*report.Record // one for each rendition
	outputs
	notices *report.Board
	// emitting is held for a rendition's callbacks and logs, which may share a writer with another's.
	emitting sync.Mutex
}

// prepare does all that can fail without the inputs, so that such a failure costs no work.
// made is the path of a video that the call is yet to make, or "".
func (s *Session) prepare(ctx context.Context, call Call, made string) (_ *prepared, err error) {
	p := &prepared{started: time.Now(), library: s.models(), notices: &report.Board{Tell: call.OnNotice}}
	if p.request, err = p.library.Resolve(ctx, call.Models, call.Features); err != nil {
		return nil, err
	}
	if call.Renditions, err = expand(ctx, call.Renditions); err != nil {
		return nil, err
	} else if call.Single && len(call.Renditions) > 1 {
		return nil, fault.Usage("the distorted video is a ladder of %d renditions; ScoreLadder scores them all, and Input.Stream chooses one", len(call.Renditions))
	}
	read := []string{call.list}
	for _, in := range call.inputs() {
		read = append(read, in.Name)
	}
	for _, m := range p.request.Models {
		read = append(read, m.Source)
	}
	if p.Call = call; call.NoPrediction {
		p.request.Models = nil
	}
	if option := p.request.FileOption(); option != "" && (len(call.Renditions) > 1 || call.isShard() || call.Samples > 0) {
		return nil, fault.Usage("the option %s needs a run of one whole pair, not a ladder, a shard or samples", option)
	}
	if keys, ok := p.request.LikelyKeys(); ok && !p.request.Auto {
		if err := call.Rules.Check(keys); err != nil {
			return nil, err
		}
	}
	var logs []report.Target
	for _, r := range call.Renditions {
		logs = append(logs, r.Logs...)
	}
	if err := checkOutputs(read, logs, made, call.HTML, call.Table); err != nil {
		return nil, err
	}

	defer func() {
		if err != nil {
			p.discard()
		}
	}()
	for _, r := range call.Renditions {
		record := &report.Record{OnFrames: r.OnFrames, Paged: call.HTML != ""}
		record.Tell, p.records = func(n report.Notice) { p.notices.Post(n) }, append(p.records, record)
		if err := record.CreateLogs(ctx, r.Logs); err != nil {
			return nil, err
		}
	}
	p.outputs, err = createOutputs(ctx, call.HTML, call.Table)
	return p, err
}

func (p *prepared) discard() {
	p.outputs.discard()
	for _, record := range p.records {
		record.Discard()
	}
}

// expand puts the rungs of an HLS master playlist or a DASH manifest in its place, each with logs of its own.
func expand(ctx context.Context, renditions []Rendition) (expanded []Rendition, _ error) {
	for _, r := range renditions {
		var variants []decode.Variant
		if r.Name != "" && r.Reader == nil {
			var err error
			if variants, err = decode.Variants(ctx, r.Name); err != nil {
				return nil, fault.InFile(r.Title, err)
			}
		}
		if i := slices.IndexFunc(variants, func(v decode.Variant) bool { return v.Stream == r.Stream }); i >= 0 {
			r.Bandwidth = variants[i].Bandwidth
		} else if len(variants) == 1 {
			r.Bandwidth = variants[0].Bandwidth
		}
		if len(variants) < 2 || r.Stream != 0 {
			expanded = append(expanded, r)
			continue
		}
		names := make([]string, len(variants))
		for i, v := range variants {
			names[i] = v.Name
		}
		for i, v := range variants {
			rung := r
			rung.Stream, rung.Bandwidth, rung.Logs = v.Stream, v.Bandwidth, slices.Clone(r.Logs)
			if rung.Title = v.Name; len(renditions) > 1 {
				rung.Title = r.Title + "#" + v.Name
			}
			for k := range rung.Logs {
				log := &rung.Logs[k]
				if log.Streams() && log.Format != "ndjson" {
					return nil, fault.Usage("%s is a ladder, and only NDJSON logs can share a stream; a file's name gives each rendition its own", fault.Name(r.Title))
				}
				log.Path = report.LogNames(log.Path, names)[i]
			}
			expanded = append(expanded, rung)
		}
	}
	return expanded, nil
}
