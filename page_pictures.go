package vmafpipe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report/page"
	"github.com/vmaf-pipe/vmaf-pipe/report/still"
)

// pagePixels bounds the pictures of a page, which take four bytes a pixel until it is written.
const pagePixels = 6 * 3840 * 2160

// writePage writes the page, unless nothing was scored.
func (l *ladder) writePage(ctx context.Context, results []Result) error {
	first := slices.IndexFunc(results, func(r Result) bool { return r.Summary != nil })
	if l.page == nil || first < 0 {
		return nil
	}
	format := results[first].Summary.Format
	pixels, step := 2*len(results)*format.Width*format.Height, 1 // for one moment of each
	for pixels/step/step > pagePixels {
		step++
	}
	var renditions []page.Rendition
	for i, j := range l.jobs {
		r, refIndices := j.pageRendition(j.Distorted.Path, results[i], min(max(pagePixels/pixels, 1), mostMoments))
		j.illustrate(ctx, &r, refIndices, step)
		renditions = append(renditions, r)
	}
	return l.page.write(results[first].Summary, renditions)
}

// illustrate gives the moments their pictures, or the page a note of why not.
// A frame's score is known only when the frame is gone, so they are decoded again.
func (j *job) illustrate(ctx context.Context, r *page.Rendition, refIndices []int, step int) {
	if len(r.Moments) == 0 {
		return
	}
	note := func(format string, args ...any) {
		r.Notices = append(r.Notices, page.Notice{Kind: "note", Text: fmt.Sprintf(format, args...)})
	}
	if step > 1 {
		note("the pictures show one sample in %d of each row and column", step)
	}
	for side, in := range j.pair() {
		wanted := map[int][]*image.Image{}
		for i := range r.Moments {
			m := &r.Moments[i]
			index := [2]int{refIndices[i], m.Frame}[side]
			wanted[index] = append(wanted[index], [2]*image.Image{&m.Reference, &m.Distorted}[side])
		}
		err := errors.New("it can be read only once")
		if in.rereadable() {
			err = j.pick(ctx, side, slices.Sorted(maps.Keys(wanted)), func(index int, f *frame.Frame) error {
				picture, err := still.RGB(f, j.color, step)
				for _, to := range wanted[index] {
					*to = picture
				}
				return err
			})
		}
		if err != nil {
			note("there are no pictures of %s: %v", fault.Name(in.Path), err)
		}
	}
}

// pick shows some frames of one input as they were scored.
func (j *job) pick(ctx context.Context, side int, indices []int, show pairing.Show) error {
	with := func(use func(video *decode.Video) error) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		video, err := j.openVideo(ctx, j.pair()[side], nil)
		if err != nil {
			return err
		}
		defer closeVideo(&video)
		if c := j.conversions[side]; c != (frame.Conversion{}) {
			if err := video.Convert(c); err != nil {
				return err
			}
		}
		return use(video)
	}
	err := decode.ErrSerial
	if !j.fellBack && j.Decoders != 1 {
		err = with(func(video *decode.Video) error {
			return pairing.PickFromGroups(video, decode.Settings{Threads: min(j.Threads, 16)}, indices, show)
		})
	}
	if !errors.Is(err, decode.ErrSerial) {
		return err
	}
	return with(func(video *decode.Video) error {
		if err := j.startVideo(video, decode.Settings{}); err != nil {
			return err
		}
		return pairing.Pick(ctx, video, indices, show)
	})
}

// shownColor is what both pictures are taken to mean, since they are compared sample by sample.
func (j *job) shownColor() frame.Color {
	ref, dis := j.change(pairing.Ref).To, j.change(pairing.Dis).To
	c := frame.Color{Range: cmp.Or(ref.Range, dis.Range), Matrix: cmp.Or(ref.Matrix, dis.Matrix)}
	if ref.RGB || dis.RGB {
		c.Matrix = cmp.Or(c.Matrix, "bt601")
	}
	return c
}
