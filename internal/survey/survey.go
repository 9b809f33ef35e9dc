// Package survey looks at a few frames of two videos before they are scored, and finds what an
// encode did on purpose: cropped or added bars, deinterlaced, or changed the range. It mends no damage.
//
// Tags and sizes raise the questions, and the pictures choose among the few answers.
package survey

import (
	"cmp"
	"context"
	"image"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

const ref, dis = pairing.Ref, pairing.Dis

// Video is an input that can be opened any number of times.
type Video struct {
	Name string
	// Info describes its pictures as they are shown.
	Info decode.Info
	// Spec opens it so. A pipe's reaches only some way from its start.
	Spec decode.Spec
	Pipe bool
	// Opened, if not nil, is the video, unread. It saves opening it again for its first picture.
	Opened decode.Peeker

	first func() *Picture
	// outage is a failure of the network or the machine. Reading again would only wait for it again.
	outage *atomic.Pointer[error]
}

// Ready returns a video that Look can take. Its copies share what has been read, as renditions share their reference.
func (v Video) Ready(ctx context.Context) Video {
	v.outage = new(atomic.Pointer[error])
	v.first = sync.OnceValue(func() *Picture { return firstPicture(ctx, v) })
	return v
}

// Subject is what is surveyed.
type Subject struct {
	Videos [2]Video
	Rule   pairing.Rule
	CPU    cpu.Set
	// Threads is the number that a decoder may use.
	Threads int
}

// Findings say how the videos must be read to show the same pictures. The zero value is as they are.
type Findings struct {
	// Offset is what the search of pairing.ByPicture found, or nil.
	Offset *int
	// Crops are the common area in each picture, where that is not all of it.
	Crops [2]image.Rectangle
	// Filters undo the interlacing of a video whose partner is progressive.
	Filters [2]string
	// FullRange marks a video that states no range, but has the full one.
	FullRange [2]bool
}

// Look surveys two videos. Its error names the cause if they cannot be shown to have the same pictures.
// It leaves damage for the run to report. With asStored it only looks for an offset.
func Look(ctx context.Context, s Subject, asStored bool) (f Findings, err error) {
	defer func() {
		for _, video := range s.Videos {
			if outage := video.outage.Load(); outage != nil {
				err = *outage
			}
		}
	}()
	if asStored {
		f.Offset, err = s.findOffset(ctx, [2]image.Rectangle{})
		return f, err
	}
	if err := s.checkTransfers(); err != nil {
		return f, err
	}
	var firsts [2]*Picture
	var looking errgroup.Group
	for side, video := range s.Videos {
		looking.Go(func() error {
			firsts[side] = video.first()
			return nil
		})
	}
	if _ = looking.Wait(); firsts[ref] == nil || firsts[dis] == nil {
		return f, context.Cause(ctx)
	}

	shapeInDoubt := s.shapeInDoubt(firsts)
	if f.Offset, err = s.findOffset(ctx, s.guessCrops(ctx, shapeInDoubt)); err != nil {
		return f, err
	} else if f.Offset != nil {
		s.Rule = s.Rule.WithOffset(*f.Offset)
	}
	var seen glimpse
	if shapeInDoubt || s.levelsInDoubt(firsts) {
		seen = s.glimpse(ctx, dis, (*Picture).hasContrast, 1)
	}
	if shapeInDoubt && seen.whole() {
		if f.Crops, err = s.commonArea(seen); err != nil {
			return f, err
		}
	}
	if seen.whole() {
		if f.FullRange, err = s.ranges(seen, f.Crops); err != nil {
			return f, err
		}
	}
	f.Filters, err = s.fieldFilters(ctx, firsts, f.Crops)
	return f, cmp.Or(context.Cause(ctx), err)
}

// findOffset searches far for pairing.ByPicture, where the videos are files.
func (s *Subject) findOffset(ctx context.Context, crops [2]image.Rectangle) (*int, error) {
	if !s.searchesOffset() {
		return nil, nil
	}
	// Thumbnails are alike whatever the pictures' size, so nothing needs converting.
	c := pairing.Config{Rule: s.Rule, CPU: s.CPU}
	var opening errgroup.Group
	for side, video := range s.Videos {
		c.Views[side].Crop = crops[side]
		opening.Go(func() (err error) {
			if c.Videos[side], err = decode.Open(ctx, video.Spec); err != nil {
				return err
			}
			return c.Videos[side].Start(decode.Settings{Threads: min(s.Threads, 8)}) // more threads delay the first frames
		})
	}
	err := opening.Wait()
	for _, video := range c.Videos {
		if video != nil {
			defer video.Close()
		}
	}
	if err != nil {
		return nil, err
	}
	offset, err := pairing.FindOffset(ctx, c)
	return &offset, err
}

func (s *Subject) searchesOffset() bool {
	return s.Rule.Method == pairing.ByPicture && !s.Videos[ref].Pipe && !s.Videos[dis].Pipe
}

// guessCrops takes the bars off pictures that are yet to be paired, if that gives them one shape.
func (s *Subject) guessCrops(ctx context.Context, shapeInDoubt bool) (crops [2]image.Rectangle) {
	if !shapeInDoubt || !s.searchesOffset() {
		return crops
	}
	var aspects [2]float64
	for side, video := range s.Videos {
		pictures := s.find(ctx, side, (*Picture).hasContrast, 1)
		if len(pictures) == 0 {
			return [2]image.Rectangle{}
		}
		lit := pictures[0].litArea()
		lit.Min.X, lit.Min.Y = lit.Min.X&^1, lit.Min.Y&^1
		crops[side], aspects[side] = lit, float64(lit.Dx())/float64(lit.Dy())*cmp.Or(video.Info.PixelAspect, 1)
	}
	if !near(aspects[ref], aspects[dis], 0.03) {
		return [2]image.Rectangle{}
	}
	return crops
}

// near reports whether two numbers differ by less than a share of the larger.
func near(a, b, share float64) bool { return max(a-b, b-a) < share*max(a, b) }
