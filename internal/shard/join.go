package shard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// Whole is the parts of a run, in order, and what the run would have found.
type Whole struct {
	Files      []*File
	Pairs      int
	Evidence   pairing.Evidence
	Aggregates []extractors.Aggregate
}

// Join opens at least one log. It fails unless they are all the parts of one run, once each.
func Join(ctx context.Context, paths []string) (*Whole, error) {
	files, errs := make([]*File, len(paths)), make([]error, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		group.Go(func() error {
			files[i], errs[i] = Open(ctx, path)
			return errs[i]
		})
	}
	if group.Wait() != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, errors.Join(errs...)
	}
	slices.SortStableFunc(files, func(a, b *File) int { return a.Index - b.Index })
	if err := checkSet(files); err != nil {
		return nil, err
	}

	w := &Whole{Files: files}
	var parts []Part
	for _, f := range files {
		if err := w.Evidence.Replay(f.Sightings, f.Pairs); err != nil {
			return nil, fault.InFile(f.Path, fmt.Errorf("it is damaged: %w", err))
		}
		w.Pairs, parts = w.Pairs+f.Pairs, append(parts, f.Part)
	}
	var err error
	w.Aggregates, err = aggregates(parts)
	return w, err
}

// Info describes the run that the parts make up.
func (w *Whole) Info() report.Info {
	first := w.Files[0]
	info := report.Info{
		Format: first.Format.Frame(), Keys: first.Keys, Models: first.Models, ExpectedFrames: w.Pairs,
		Device: fmt.Sprintf("%d parts", len(w.Files)),
	}
	for side, to := range []*report.InputInfo{&info.Reference, &info.Distorted} {
		in, path := first.Inputs[side], [2]string{first.Run.Reference.Path, first.Run.Distorted.Path}[side]
		*to = report.InputInfo{Path: fault.Redact(path), Format: in.Format.Frame(), FrameRate: in.Rate, Codec: in.Codec, Decoder: in.Decoder}
	}
	var backends []string
	for _, f := range w.Files {
		if !slices.Contains(backends, f.Run.Backend) {
			backends = append(backends, f.Run.Backend)
		}
	}
	info.Backend = strings.Join(backends, "+")
	return info
}

// aggregates returns the values of consecutive parts together.
func aggregates(parts []Part) ([]extractors.Aggregate, error) {
	replay, err := plan.NewReplay(parts[0].Aggregating, parts[0].Format.Frame())
	if err != nil {
		return nil, fault.Input("the parts' aggregates cannot be made: %s", err.Error()) // it is no fault of the options
	}
	for _, p := range parts {
		if len(p.Summands) != 8*p.Pairs*replay.Width() {
			return nil, fault.Input("part %v is damaged: its summands do not cover its frames", &p)
		}
		replay.Add(report.Unpack(p.Summands))
	}
	return replay.Aggregates(), nil
}

func checkSet(files []*File) error {
	for i, f := range files[1:] {
		if difference := differ(&files[0].Part, &f.Part); difference != "" {
			return fault.Input("%s and %s are not parts of one run: %s", fault.Name(files[0].Path), fault.Name(f.Path), difference)
		} else if f.Index == files[i].Index {
			return fault.Input("%s and %s overlap: both are part %v", fault.Name(files[i].Path), fault.Name(f.Path), &f.Part)
		}
	}
	if count := files[0].Count; len(files) < count {
		var missing []string
		for index := 1; index <= count && len(missing) < 10; index++ {
			if _, found := slices.BinarySearchFunc(files, index, func(f *File, index int) int { return f.Index - index }); !found {
				missing = append(missing, fmt.Sprintf("%d/%d", index, count))
			}
		}
		if len(missing) < count-len(files) {
			missing = append(missing, "and more")
		}
		return fault.Input("there is a gap: only %d of %d parts are given, without %s", len(files), count, strings.Join(missing, ", "))
	}
	if files[0].First != 0 {
		return fault.Input("there is a gap: %s starts at frame %d", fault.Name(files[0].Path), files[0].First)
	}
	for i, f := range files[1:] {
		before := files[i]
		names := fault.Name(before.Path) + " and " + fault.Name(f.Path)
		switch end := before.First + before.Pairs; {
		case before.End != f.First:
			return fault.Input("%s leave a gap or overlap: one ends at frame %d, and the other starts at %d; make all parts with one --decoder", names, before.End, f.First)
		case end < f.First && f.Pairs > 0:
			return fault.Input("%s leave a gap, from frame %d to %d", names, end, f.First)
		case before.Seams[1] != f.Seams[0]:
			return fault.Input("%s saw different pictures at frame %d: their inputs differ, or cannot be entered midway, which --decoders 1 mends", names, f.First)
		}
	}
	return nil
}

// differ names the first thing in which two parts of one run would agree.
func differ(a, b *Part) string {
	for side, name := range []string{"references", "distorted videos"} {
		if a.Inputs[side].Fingerprint != b.Inputs[side].Fingerprint {
			return "they were made from different " + name
		}
	}
	for _, flag := range slices.Concat(slices.Sorted(maps.Keys(a.Settings)), slices.Sorted(maps.Keys(b.Settings))) {
		if a.Settings[flag] != b.Settings[flag] {
			return fmt.Sprintf("the setting %s is %q in one and %q in the other", fault.Name(flag), a.Settings[flag], b.Settings[flag])
		}
	}
	switch {
	case a.Count != b.Count:
		return fmt.Sprintf("they are parts %v and %v", a, b)
	case a.Subsample != b.Subsample:
		return fmt.Sprintf("the setting --subsample is %d in one and %d in the other", a.Subsample, b.Subsample)
	case a.Format != b.Format:
		return fmt.Sprintf("they were scored as %v and as %v", a.Format.Frame(), b.Format.Frame())
	case !slices.Equal(a.Keys, b.Keys) || !slices.Equal(a.Aggregating, b.Aggregating):
		return "they hold different metrics"
	}
	return ""
}
