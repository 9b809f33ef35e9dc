package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/shard"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/worst"
)

// job is a rendition that has been negotiated. Only its ledger changes.
type job struct {
	call    *prepared
	machine *machine
	place   int // among the renditions
	sources [2]*source
	facts   facts
	terms   terms
	request *plan.Request
	record  *report.Record
	ledger  *ledger
	memory  int64 // what its pipeline is estimated to need
}

// newJob negotiates a rendition, and begins its record.
func newJob(ctx context.Context, p *prepared, m *machine, place int, sources [2]*source, found surveyed) (j *job, err error) {
	j = &job{call: p, machine: m, place: place, sources: sources, facts: found.facts, record: p.records[place]}
	if m.Passed != nil {
		j.record.Post(report.Warning("scoring with the back end %s, because %v", m.Name, m.Passed))
	}
	if found.err != nil {
		return nil, found.err
	} else if j.terms, err = negotiate(&p.Call, j.facts); err != nil {
		return nil, err
	}
	var chosen []report.Notice
	if j.request, chosen, err = p.requestFor(ctx, j.terms); err != nil {
		return nil, err
	} else if j.terms, err = j.terms.serving(j.request, j.facts); err != nil {
		return nil, err
	}
	j.record.Post(slices.Concat(j.terms.notices, chosen, warningsOf(&p.Call, j.facts, j.terms, j.request))...)
	trial, err := j.bind()
	if err != nil {
		return nil, err
	}
	defer trial.Close()
	if p.Alone && slices.ContainsFunc(trial.Passes, func(pass kernels.Pass) bool { return pass.Ref != 0 }) {
		return nil, fault.Usage("two inputs are needed, as in: vmaf-pipe -i ref.mp4 -i dis.mp4; only --feature cambi works on one")
	}
	j.memory = j.estimateMemory(trial)
	if err := cmp.Or(j.checkMemory(), strictness(p.Strict, j.record)); err != nil {
		return nil, err
	}
	if j.ledger, err = newLedger(j, trial); err != nil {
		return nil, err
	}
	if err = j.announce(trial); err == nil && j.holds() != [2]bool{} {
		j.ledger.shortlist = worst.NewShortlist[[2]*frame.Frame](j.record.Info(), p.Rules.Limits(), j.ledger.scenes)
	}
	return j, err
}

// bind returns a plan for an attempt. It must be closed.
func (j *job) bind() (*plan.Plan, error) {
	p, err := j.request.Bind(extractors.Setting{
		Format: j.terms.format, Encode: j.terms.encode, Color: j.terms.color, Inputs: inputsOf(j.facts, j.terms), Rate: j.terms.rate,
		PoolOnHost: j.call.PoolOnHost, CPU: j.call.CPU,
	})
	if unfit := (*extractors.UnfitError)(nil); errors.As(err, &unfit) {
		return nil, fault.InFile(j.facts.names[ref], err)
	} else if err == nil && j.machine.Device != nil {
		p.Fit(j.machine.Device.Info().Lacks)
	}
	return p, err
}

// config describes the pipeline of an attempt, as one of so many that run at once.
func (j *job) config(p *plan.Plan, runs int) pipeline.Config {
	// Runs together fill the device with smaller batches, which take less of its memory.
	batch := cmp.Or(j.call.Batch, min(max(16/runs, 4), 8))
	return pipeline.Config{
		Plan: p, Device: j.machine.Device, Batch: batch, Subsample: j.call.Subsample, CPU: j.call.CPU, Hold: j.holds(),
		Convert: [2]frame.Conversion{j.terms.readings[ref].forPipeline(), j.terms.readings[dis].forPipeline()},
		// Twice its share of the cores lets a run use those that the others leave.
		Threads: min(j.call.Threads, divideUp(2*j.call.Threads, runs)),
	}
}

// expectedPairs estimates the number of the job's own pairs; 0 if it is unknown.
func (j *job) expectedPairs() (pairs int) {
	if j.ledger.shard != nil {
		return j.ledger.shard.Expected
	}
	for _, e := range j.terms.excerpts {
		rest, length := max(j.facts.pairs-pairsIn(e.Start, j.terms.rule), 0), pairsIn(e.Length, j.terms.rule)
		pairs += min(cmp.Or(rest, length), cmp.Or(length, rest))
	}
	return pairs
}

func (j *job) announce(p *plan.Plan) error {
	info := report.Info{
		Format: p.Format, Keys: p.Keys, ExpectedFrames: j.expectedPairs(),
		Backend: j.machine.Name, Device: j.machine.DeviceName, Shard: j.call.Shard,
	}
	for side, to := range []*report.InputInfo{&info.Reference, &info.Distorted} {
		own := shownInfo(j.sources[side].info)
		*to = report.InputInfo{Path: j.facts.names[side], Format: own.Format, FrameRate: own.Rate, Codec: own.Codec, Decoder: own.Decoder}
	}
	if j.machine.Device != nil {
		info.OnCPU = p.WithoutKernel()
	}
	for _, m := range j.request.Models {
		info.Models = append(info.Models, report.Model{Key: m.Name, Source: m.Source})
	}
	if j.ledger.shard != nil {
		j.describePart(info)
	}
	j.call.emitting.Lock()
	defer j.call.emitting.Unlock()
	err := j.record.Begin(report.Header{Info: info, Version: j.call.Version, InLadder: len(j.call.Renditions) > 1}, j.call.Rules)
	if start := j.call.Renditions[j.place].OnStart; err == nil && start != nil {
		start(info)
	}
	return err
}

// pairingTerms are what the words for a shift depend on.
func (j *job) pairingTerms() pairing.Terms {
	c := j.call
	return pairing.Terms{
		Ratio: j.terms.rule.Ratio, Skip: j.terms.rule.Skip[dis], Offset: j.facts.offset, Tracked: c.AutoOffset,
		Chosen: !c.AutoOffset && (c.Offset != nil || c.Pair != "auto" || j.facts.skipped),
	}
}

// describePart records what merging compares, and what it tells of the run.
func (j *job) describePart(info report.Info) {
	c, p := j.call, &j.ledger.shard.Part
	p.Keys, p.Models, p.Format, p.Terms = info.Keys, info.Models, shard.FormatOf(info.Format), j.pairingTerms()
	var models []string
	for _, m := range j.request.Models {
		models = append(models, m.Name+" "+m.Digest)
	}
	p.Settings = map[string]string{"--model": strings.Join(models, ", "), "--feature": strings.Join(j.request.Features(), " ")}
	set := func(flag string, value any) { p.Settings[flag] = fmt.Sprint(value) }
	set("--frame_cnt", c.Limit)
	set("--shortest", c.Shortest)
	set("--pair", c.Pair)
	set("--no-film-grain", c.Reference.NoFilmGrain)
	if set("--offset", j.facts.offset); c.AutoOffset {
		set("--offset", "auto")
	}
	if c.Color != (frame.Color{}) {
		set("--color", c.Color)
	}
	if c.AsStored {
		set("--as-stored", true)
	}
	if c.Rate > 0 {
		set("FrameRate", c.Rate)
	}
	if c.NoEncodeFormat {
		set("NoEncodeFormat", true)
	}
	if j.facts.cropsGiven {
		set("Crop", j.facts.Crops)
	}
	for side, in := range j.sources {
		own, name := [2]report.InputInfo{info.Reference, info.Distorted}[side], [2]string{"ref", "dis"}[side]
		p.Inputs[side] = shard.Input{Fingerprint: j.facts.fingerprints[side], Format: shard.FormatOf(own.Format), Rate: own.FrameRate, Codec: own.Codec, Decoder: own.Decoder}
		set([2]string{"--frame_skip_ref", "--frame_skip_dist"}[side], in.Skip)
		set("--"+name+"-filter", in.spec(j.facts.Filters[side]).Filter)
		set(name+" format", own.Format)
		if set("--"+name+"-stream", "default"); in.Stream > 0 {
			set("--"+name+"-stream", in.Stream-1)
		}
	}
	logs := c.Renditions[j.place].Logs
	if len(logs) > 0 && !slices.ContainsFunc(logs, func(l report.Target) bool { return strings.HasSuffix(l.Format, "json") }) {
		j.record.Post(report.Warning("this part cannot be merged: that needs --json or --ndjson"))
	}
}

// checksRange reports whether a sample may be too large for its depth, as in an uncompressed file whose format is stated wrongly.
func (j *job) checksRange() bool {
	return slices.ContainsFunc(j.facts.infos[:], func(i decode.Info) bool { return i.Decoder == decode.Native && i.Format.BitDepth > 8 })
}
