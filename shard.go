package vmafpipe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/shard"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// Shard is part Index of Count, from 1. The zero value is the whole run.
type Shard struct{ Index, Count int }

const maxShards = 1_000_000

func (o *Options) checkShard() error {
	switch s := o.Shard; {
	case s == Shard{}:
	case s.Index < 1 || s.Index > s.Count || s.Count > maxShards:
		return fault.Usage("--shard is %d/%d, but must be K/N with K from 1 to N, and N at most %d", s.Index, s.Count, maxShards)
	case len(o.Gates) > 0:
		return fault.Usage("a gate judges the whole video: give --gate to merge, not to --shard")
	}
	return nil
}

// startShard places the job's part in a run of about so many pairs.
func (j *job) startShard(pairs int) (err error) {
	j.shard = shard.NewRecorder(j.Shard.Index, j.Shard.Count, pairs, j.Subsample)
	for side, in := range j.pair() {
		if j.shard.Inputs[side].Fingerprint, err = shard.Fingerprint(in.file()); err != nil {
			return fault.InFile(in.Path, err)
		}
	}
	if len(j.Logs) > 0 && !slices.ContainsFunc(j.Logs, func(l Log) bool { return strings.HasSuffix(l.Format, "json") }) {
		j.notify("warning", "this part cannot be merged: that needs --json or --ndjson")
	}
	return nil
}

// describePart records what merging compares, and what it tells of the run.
func (j *job) describePart(info Info) {
	p := &j.shard.Part
	p.Keys, p.Format, p.Terms = info.Keys, shard.FormatOf(j.plan.Format), j.terms()
	var models []string
	for _, m := range j.request.Models {
		p.Models, models = append(p.Models, shard.Model{Key: m.Name, Source: m.Source}), append(models, m.Name+" "+m.Digest)
	}
	p.Settings = map[string]string{"--model": strings.Join(models, ", "), "--feature": strings.Join(j.request.Features(), " ")}
	set := func(flag string, value any) { p.Settings[flag] = fmt.Sprint(value) }
	set("--frame_cnt", j.FrameCount)
	set("--shortest", j.Shortest)
	set("--pair", j.Pair)
	set("--no-film-grain", j.NoFilmGrain)
	if set("--offset", j.offset()); j.AutoOffset {
		set("--offset", "auto")
	}
	for side, in := range j.pair() {
		original, to := j.videos[side].Original, &p.Inputs[side]
		to.Format, to.Rate, to.Codec, to.Decoder = shard.FormatOf(original.Format), original.Rate, original.Codec, original.Decoder
		name := [2]string{"ref", "dis"}[side]
		set([2]string{"--frame_skip_ref", "--frame_skip_dist"}[side], in.Skip)
		set("--"+name+"-filter", in.Filter)
		set(name+" format", original.Format)
		if set("--"+name+"-stream", "default"); in.Stream != nil {
			set("--"+name+"-stream", *in.Stream)
		}
	}
}

// partVerdict keeps what fails the whole run for certain. Merging judges the rest.
func (j *job) partVerdict(v pairing.Verdict, terms pairing.Terms) pairing.Verdict {
	if v.Shift == nil || terms.Chosen {
		return pairing.Verdict{}
	}
	shift := *v.Shift
	shift.Pair, shift.Early = shift.Pair+j.shard.First, shift.Early && j.shard.First == 0
	return pairing.Verdict{Shift: &shift}
}
