package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/ictcp"
)

// bind sets an extractor up for the pictures that it is wanted of.
func (w wanted) bind(s extractors.Setting) (*extractors.Extractor, error) {
	var derived [2]frame.Conversion
	if w.display != 0 {
		f := DisplayFormat(s.Format, w.display)
		if err := f.Check(); err != nil {
			return nil, extractors.Unfit("on the model's display, the %v", err)
		}
		for side := range derived {
			in := s.Input(side)
			derived[side] = frame.Conversion{View: in.View, Format: f, From: completed(in.Color, s.Color), To: ictcp.Color}
			if derived[side].From.Transfer == "" {
				return nil, extractors.Unfit("an HDR model must know the transfer function, and neither video states one; give --color-transfer pq or hlg")
			} else if err := ictcp.Check(derived[side].From); err != nil {
				return nil, extractors.Unfit("%v", err)
			}
		}
		s = extractors.Setting{Format: f, Color: ictcp.Color, Rate: s.Rate, CPU: s.CPU, PoolOnHost: s.PoolOnHost}
	}
	e, err := w.definition.New(w.options, s)
	if err != nil {
		return nil, err
	}
	e.Features = w.definition.Features(w.options, s.Format.Planes())
	for i := 0; i < len(e.Passes) && w.display != 0; i++ {
		p := &e.Passes[i]
		p.Key, p.Derived, p.Join = fmt.Sprint(p.Key, " on a display of ", w.display), derived, nil
	}
	return e, nil
}

// DisplayFormat is the format in which an HDR model scores pictures: their shape, with even sides of which the shorter is the display's.
func DisplayFormat(f frame.Format, display int) frame.Format {
	side := func(length int) int {
		return 2 * int(math.Round(float64(length*display)/float64(2*min(f.Width, f.Height))))
	}
	return frame.Format{Width: side(f.Width), Height: side(f.Height), BitDepth: ictcp.Depth, Chroma: frame.YUV420}
}

// completed fills in what a video does not state: from the pair's colours, and else with what is usual for its transfer function.
func completed(c, pair frame.Color) frame.Color {
	c.Transfer = cmp.Or(c.Transfer, pair.Transfer)
	usual := "bt709"
	if c.HDR() {
		usual = "bt2020"
	}
	c.Matrix, c.Primaries, c.Siting = cmp.Or(c.Matrix, pair.Matrix, usual), cmp.Or(c.Primaries, pair.Primaries, usual), ""
	return c
}

// logKey tells an HDR model's feature from the same one of other pictures, if the run has that too.
func (p *Plan) logKey(s *step, key string) string {
	if s.display != 0 && slices.ContainsFunc(p.steps, func(other step) bool { return other.display != s.display && other.placeOf(key) >= 0 }) {
		return fmt.Sprint(key, "_ictcp_", s.display)
	}
	return key
}
