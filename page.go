package vmafpipe

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/atomicfile"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/page"
)

// mostMoments is how many of a rendition's worst frames a page shows.
const mostMoments = 3

// pageFile is the file of Options.HTML.
type pageFile struct {
	path string
	*atomicfile.File
}

// createPage returns nil for an empty path. The page must be discarded, even once it is written.
func createPage(path string) (_ *pageFile, err error) {
	if path == "" {
		return nil, nil
	}
	p := &pageFile{path: path}
	if p.File, err = atomicfile.Create(path); err != nil {
		return nil, p.blame(err)
	}
	return p, nil
}

func (p *pageFile) blame(err error) error {
	return fmt.Errorf("cannot write the page %w", fault.Named(p.path, err))
}

func (p *pageFile) discard() {
	if p != nil {
		p.Discard()
	}
}

// write describes the run by the summary of one of its renditions.
func (p *pageFile) write(s *Summary, renditions []page.Rendition) error {
	r := page.Report{Reference: s.Reference.Path, Renditions: renditions}
	fact := func(name, value string) { r.Facts = append(r.Facts, page.Fact{Name: name, Value: value}) }
	fact("Reference", s.Reference.describe())
	fact("Scored as", s.Format.String())
	if s.Shard.Count > 0 {
		fact("Shard", fmt.Sprintf("%d/%d; the values are of this part alone", s.Shard.Index, s.Shard.Count))
	}
	for _, m := range s.Models {
		fact("Model", m.Source+", as "+m.Key)
	}
	fact("Back end", s.Backend+" ("+s.Device+")")
	fact("Version", "vmaf-pipe "+Version())

	w := bufio.NewWriterSize(p.File, 1<<16)
	err := cmp.Or(page.Write(w, r), w.Flush())
	if err == nil {
		err = p.Commit()
	}
	if err != nil {
		return p.blame(err)
	}
	return nil
}

func (in InputInfo) describe() string {
	text := fmt.Sprintf("%s, %v", in.Codec, in.Format)
	if in.FrameRate > 0 {
		text += fmt.Sprintf(", %.5g fps", in.FrameRate)
	}
	return text
}

// pageRendition describes a result, with so many moments. Those lack pictures, and
// refIndices has their frames in the reference.
func (o *output) pageRendition(name string, result Result, moments int) (r page.Rendition, refIndices []int) {
	r.Name = name
	for _, n := range o.notices.all() {
		r.Notices = append(r.Notices, page.Notice(n))
	}
	s := result.Summary
	if r.Complete = s != nil && s.Complete; !r.Complete {
		r.Error = result.Err.Error()
	}
	if s == nil || s.Frames == 0 {
		return r, nil
	}
	r.Description, r.BitRate = s.Distorted.describe(), float64(s.BitRate)
	r.Frames, r.Times = o.tally.Places()
	keys, pools := report.Headline(s.Keys, s.scoreKeys()), o.tally.Pools()
	for _, g := range s.Gates {
		if !slices.Contains(keys, g.Metric) {
			keys = append(keys, g.Metric)
		}
		r.Gates = append(r.Gates, page.Gate{
			Text: g.Rule, Key: g.Metric, Value: g.Value, Limit: g.Limit, Passed: g.Passed, Start: g.Where.Start, End: g.Where.End,
		})
	}
	for _, key := range keys {
		m, pooled := page.Metric{Key: key, Values: o.tally.Values(key)}, s.Pooled[key]
		add := func(name string, value float64) {
			if !slices.ContainsFunc(m.Pooled, func(p page.Pooled) bool { return p.Name == name }) {
				m.Pooled = append(m.Pooled, page.Pooled{Name: name, Value: value})
			}
		}
		add("mean", pooled.Mean)
		add("harmonic_mean", pooled.HarmonicMean)
		add("min", pooled.Min)
		add("max", pooled.Max)
		for _, p := range pools {
			if p.Metric == key {
				add(strings.TrimPrefix(p.Name, key+"."), p.Value)
			}
		}
		r.Metrics = append(r.Metrics, m)
	}
	for _, i := range o.tally.WorstFrames(keys[0], moments) {
		r.Moments = append(r.Moments, page.Moment{Frame: r.Frames[i], Time: r.Times[i], Key: keys[0], Value: r.Metrics[0].Values[i]})
		refIndices = append(refIndices, o.refIndices[i])
	}
	return r, refIndices
}
