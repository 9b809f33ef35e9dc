//go:build libav

package libav

import (
	"errors"
	"io"

	"github.com/asticode/go-astiav"
)

// shape is what a filter graph is built for.
type shape struct {
	width, height int
	pixels        astiav.PixelFormat
	colorRange    astiav.ColorRange
	colorSpace    astiav.ColorSpace
}

func shapeOf(f *astiav.Frame) shape {
	return shape{f.Width(), f.Height(), f.PixelFormat(), f.ColorRange(), f.ColorSpace()}
}

// graph runs a filter chain on frames of one shape.
type graph struct {
	shape shape
	graph *astiav.FilterGraph
	in    *astiav.BuffersrcFilterContext
	out   *astiav.BuffersinkFilterContext
}

func newGraph(chain string, first *astiav.Frame, timeBase, rate astiav.Rational, threads int) (*graph, error) {
	g := &graph{shape: shapeOf(first), graph: astiav.AllocFilterGraph()}
	g.graph.SetThreadCount(threads)
	p := astiav.AllocBuffersrcFilterContextParameters()
	defer p.Free()
	p.SetWidth(g.shape.width)
	p.SetHeight(g.shape.height)
	p.SetPixelFormat(g.shape.pixels)
	p.SetColorRange(g.shape.colorRange)
	p.SetColorSpace(g.shape.colorSpace)
	p.SetSampleAspectRatio(first.SampleAspectRatio())
	p.SetTimeBase(timeBase)
	p.SetFramerate(rate)
	if err := explained(func() error { return g.build(chain, p) }); err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

func (g *graph) build(chain string, p *astiav.BuffersrcFilterContextParameters) (err error) {
	if g.in, err = g.graph.NewBuffersrcFilterContext(astiav.FindFilterByName("buffer"), "in"); err != nil {
		return err
	}
	if g.out, err = g.graph.NewBuffersinkFilterContext(astiav.FindFilterByName("buffersink"), "out"); err != nil {
		return err
	}
	if err := errors.Join(g.in.SetParameters(p), g.in.Initialize(nil)); err != nil {
		return err
	}
	end := func(name string, filter *astiav.FilterContext) *astiav.FilterInOut {
		e := astiav.AllocFilterInOut()
		e.SetName(name)
		e.SetFilterContext(filter)
		return e
	}
	inputs, outputs := end("out", g.out.FilterContext()), end("in", g.in.FilterContext())
	defer inputs.Free()
	defer outputs.Free()
	if err := g.graph.Parse(chain, inputs, outputs); err != nil {
		return err
	}
	return g.graph.Configure()
}

// push takes over a frame. nil ends the input.
func (g *graph) push(f *astiav.Frame) error {
	if f != nil {
		defer f.Free()
	}
	return explained(func() error { return g.in.AddFrame(f, astiav.NewBuffersrcFlags()) })
}

// errHungry says that a graph needs more input.
var errHungry = errors.New("the filters need another frame")

// pull returns a frame, which the caller frees; or errHungry; or io.EOF.
func (g *graph) pull() (*astiav.Frame, error) {
	f := astiav.AllocFrame()
	err := explained(func() error { return g.out.GetFrame(f, astiav.NewBuffersinkFlags()) })
	if err == nil {
		return f, nil
	}
	f.Free()
	switch {
	case errors.Is(err, astiav.ErrEagain):
		return nil, errHungry
	case errors.Is(err, astiav.ErrEof):
		return nil, io.EOF
	}
	return nil, err
}

func (g *graph) close() { capture(g.graph.Free) }
