package survey

import (
	"cmp"
	"context"
	"errors"
	"image"
	"io"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// wovenFrames are filtered, and all but contextFrames at either end are compared.
const wovenFrames, contextFrames = 12, 3

// speedUp is the other video's frame rate over one's own, as their rates or else their lengths show it.
func (s *Subject) speedUp(side int) float64 {
	own, other := s.Videos[side].Info, s.Videos[1-side].Info
	switch {
	case own.Rate > 0 && other.Rate > 0 && own.Clock != decode.Untimed && other.Clock != decode.Untimed:
		return other.Rate / own.Rate
	case own.Frames > 0 && other.Frames > 0:
		return float64(other.Frames) / float64(own.Frames)
	}
	return 1
}

func (s *Subject) atFieldRate(side int) bool { return near(s.speedUp(side), 2, 0.03) }

func (s *Subject) atFilmRate(side int) bool { return near(s.speedUp(side), 0.8, 0.02) }

// mayBeWoven reports whether a video may be interlaced while the other is not. A reference often is without saying so.
func (s *Subject) mayBeWoven(side int, first *Picture) bool {
	own := s.Videos[side].Info
	if s.Videos[1-side].Info.Interlaced || own.Interlaced || side == dis {
		return own.Interlaced && !s.Videos[1-side].Info.Interlaced
	}
	return own.Rate < 31 && (s.atFieldRate(side) || s.atFilmRate(side) || first.combed())
}

// candidates are the filters that encoders use to get from one video's rate to the other's, the likeliest first.
func (s *Subject) candidates(side int) (filters []string) {
	mode, orders := "send_frame", []string{"tff", "bff"}
	if s.atFieldRate(side) {
		mode = "send_field"
	}
	if s.Videos[side].Info.BottomFieldFirst {
		orders = []string{"bff", "tff"}
	}
	for _, order := range orders {
		if s.atFilmRate(side) {
			filters = append(filters, "fieldmatch=order="+order+",decimate")
		}
		filters = append(filters, "bwdif=mode="+mode+":parity="+order, "yadif=mode="+mode+":parity="+order)
		if mode == "send_frame" && !s.atFilmRate(side) {
			filters = append(filters, "fieldmatch=order="+order)
		}
	}
	return filters
}

// fieldFilters finds the filter that makes an interlaced or telecined video meet its progressive partner.
func (s *Subject) fieldFilters(ctx context.Context, firsts [2]*Picture, crops [2]image.Rectangle) (filters [2]string, err error) {
	for side := range filters {
		if !s.mayBeWoven(side, firsts[side]) {
			continue
		}
		woven := s.find(ctx, side, (*Picture).combed, wovenFrames)
		if len(woven) < 2 {
			continue
		}
		edge := min(contextFrames, (len(woven)-1)/2)
		if shown := s.partners(ctx, 1-side, woven[edge:len(woven)-edge], 0); len(shown) > 0 {
			filters[side], err = s.bestFilter(ctx, side, woven, shown, crops)
			return filters, err
		}
	}
	return filters, nil
}

// bestFilter returns the candidate whose output is most like the other video's pictures, or "" if the woven ones are.
func (s *Subject) bestFilter(ctx context.Context, side int, woven, shown []*Picture, crops [2]image.Rectangle) (best string, _ error) {
	candidates := s.candidates(side)
	rough, exact := make([]float64, len(candidates)), make([]float64, len(candidates))
	var filtering errgroup.Group
	filtering.SetLimit(s.Threads)
	for i, filter := range candidates {
		filtering.Go(func() error {
			made, err := s.filter(ctx, side, woven, filter)
			rough[i], exact[i] = difference(made, shown, crops[side], crops[1-side])
			return err
		})
	}
	if err := filtering.Wait(); err != nil {
		return "", err
	}
	// Cells of several rows see where things are, and not whether a poor encode has smoothed the combing away.
	bar, _ := difference(woven, shown, crops[side], crops[1-side])
	if bar *= likelier; !s.Videos[side].Info.Interlaced {
		bar *= surer
	}
	least := math.Inf(1)
	for i, filter := range candidates {
		if rough[i] < bar && exact[i] < 0.99*least {
			best, least = filter, exact[i]
		}
	}
	return best, nil
}

// difference pairs each picture that is shown with the one most like it, and sums their mismatches: in cells, and sample by sample.
func difference(made, shown []*Picture, madeCrop, shownCrop image.Rectangle) (rough, exact float64) {
	if len(made) == 0 {
		return math.Inf(1), math.Inf(1)
	}
	from, to := made[0].kept(madeCrop), shown[0].kept(shownCrop)
	grid, samples := gridOf(to, fineCells, 2), gridOf(to, 1024, 1)
	grid.Y = max(min(grid.Y, int(from[1].length())/2), 1)
	for _, target := range shown {
		cells, nearest, least := target.cells(to, grid), made[0], math.Inf(1)
		for _, p := range made {
			if e := mismatch(p.cells(from, grid), cells); e < least {
				nearest, least = p, e
			}
		}
		rough, exact = rough+least, exact+mismatch(nearest.cells(from, samples), target.cells(to, samples))
	}
	return rough, exact
}

// filter puts pictures through FFmpeg's filters.
func (s *Subject) filter(ctx context.Context, side int, pictures []*Picture, filter string) (made []*Picture, _ error) {
	format := frame.Format{Width: pictures[0].width, Height: pictures[0].height, BitDepth: 8, Chroma: frame.YUV420}
	grey := make([]byte, format.PlaneBytes(1))
	spec := decode.Spec{Title: s.Videos[side].Name, Child: s.Videos[side].Spec.Child, Request: decode.Request{Filter: filter}}
	spec.Pictures = &decode.Pictures{Format: format, Rate: cmp.Or(s.Videos[side].Info.Rate, 25), Next: func(context.Context) (p decode.Picture, _ error) {
		if len(pictures) == 0 {
			return p, io.EOF
		}
		p.Planes, pictures = [3][]byte{pictures[0].luma, grey, grey}, pictures[1:]
		return p, nil
	}}
	video, err := decode.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer video.Close()
	for err = video.Start(decode.Settings{Threads: 1}); err == nil; {
		var f *frame.Frame
		if f, err = video.Next(); err == nil {
			var p *Picture
			p, err = newPicture(f)
			made = append(made, p)
			f.Release()
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return made, nil
}
