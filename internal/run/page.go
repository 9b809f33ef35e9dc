package run

import (
	"context"
	"image"
	"io"
	"maps"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/convert"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/page"
	"github.com/vmaf-pipe/vmaf-pipe/report/still"
)

const (
	// mostMoments is how many of a rendition's worst frames a page shows.
	mostMoments = 3
	// longestGOP is how far into a video a seek may well land on its first frame.
	longestGOP = 600
	// pagePixels bounds the pictures of a page, which take four bytes a pixel until it is written.
	pagePixels = 6 * 3840 * 2160
)

// writePage writes the page, unless nothing was scored.
func (p *prepared) writePage(ctx context.Context, all []judged, results []report.Result) error {
	first := slices.IndexFunc(results, func(r report.Result) bool { return r.Summary != nil })
	if p.page == nil || first < 0 {
		return nil
	}
	format := results[first].Summary.Format
	pixels, step := 2*len(results)*format.Width*format.Height, 1 // for one moment of each
	for pixels/step/step > pagePixels {
		step++
	}
	var renditions []page.Rendition
	for i, result := range results {
		r := page.RenditionOf(p.records[i], result, min(max(pagePixels/pixels, 1), mostMoments))
		if len(r.Moments) > 0 {
			all[i].job.illustrate(ctx, &r, step)
		}
		renditions = append(renditions, r)
	}
	return p.page.fill(func(w io.Writer) error {
		return page.Write(w, page.ReportOf(results[first].Summary, p.Version, renditions))
	})
}

// illustrate gives the moments their pictures, or the page a note of why not.
// A frame's score is known only when the frame is gone, so they are decoded again.
func (j *job) illustrate(ctx context.Context, r *page.Rendition, step int) {
	if step > 1 {
		r.Notices = append(r.Notices, report.Note("the pictures show one sample in %d of each row and column", step))
	}
	for side, in := range j.sources {
		wanted := map[int][]*image.Image{}
		for i := range r.Moments {
			m := &r.Moments[i]
			index := [2]int{m.RefFrame, m.Frame}[side]
			wanted[index] = append(wanted[index], [2]*image.Image{&m.Reference, &m.Distorted}[side])
		}
		err := j.pick(ctx, side, slices.Sorted(maps.Keys(wanted)), func(index int, f *frame.Frame) error {
			picture, err := still.RGB(f, j.terms.color, step)
			for _, to := range wanted[index] {
				*to = picture
			}
			return err
		})
		if err != nil {
			r.Notices = append(r.Notices, report.Note("there are no pictures of %s: %v", fault.Name(in.Title), err))
		}
	}
}

// pick shows some frames of one input as they were scored. Their indices rise.
func (j *job) pick(ctx context.Context, side int, indices []int, show pairing.Show) error {
	if j.sources[side].tape != nil {
		return errReadOnce
	}
	reading := j.terms.asYUV[side]
	converted := func(index int, f *frame.Frame) error {
		if !reading.inPipeline {
			return show(index, f)
		}
		f, err := convert.Frame(f, reading.conversion)
		if err != nil {
			return err
		}
		defer f.Release()
		return show(index, f)
	}
	for len(indices) > 0 {
		video, err := j.sources[side].take(ctx, reading)
		if err != nil {
			return err
		}
		// A video that cannot seek gives all its frames in one reading.
		n := 1
		landing, err := video.Seek(decode.Position{Frame: indices[0]})
		if landing.Frame == 0 && indices[0] > longestGOP {
			n = len(indices)
		}
		if err == nil {
			err = video.Start(decode.Settings{Threads: decoderThreads(j.call.Threads)})
		}
		if err == nil {
			err = pairing.Pick(ctx, video.Video, landing.Frame, indices[:n], converted)
		}
		if video.close(); err != nil {
			return err
		}
		indices = indices[n:]
	}
	return nil
}
