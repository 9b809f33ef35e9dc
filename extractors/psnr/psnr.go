// Package psnr holds the extractors of peak signal-to-noise ratio.
package psnr

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/psnr"
)

// Definition is PSNR of each plane.
var Definition = extractors.Definition{
	Name: "psnr",
	Options: []extractors.Option{
		{Name: "enable_chroma", Default: true},
		{Name: "enable_mse", Default: false, Adds: true},
		{Name: "enable_apsnr", Default: false, Adds: true},
		{Name: "reduced_hbd_peak", Default: false},
		{Name: "min_sse", Default: 0.0, Max: math.MaxFloat32},
	},
	Provides: extractors.SelfNamed("psnr_y", "psnr_cb", "psnr_cr"),
	Features: features,
	New:      newExtractor,
}

// FloatDefinition is PSNR of luma on an 8-bit scale.
var FloatDefinition = extractors.Definition{
	Name: "float_psnr", Provides: extractors.SelfNamed("float_psnr"),
	Features: extractors.Always("float_psnr"),
	New:      newFloatExtractor,
}

// The places of a plane's features.
const (
	psnr = iota
	mse
	sse
	perPlane
)

type plane struct {
	name          string
	area, ceiling float64
	totalError    float64 // over the run
}

func ceiling(depth int) float64 { return float64(6*depth + 12) }

func planesOf(o extractors.Options, count int) []plane {
	if !o.Bool("enable_chroma") {
		count = 1
	}
	return []plane{{name: "y"}, {name: "cb"}, {name: "cr"}}[:count]
}

func features(o extractors.Options, planes int) (all []extractors.Feature) {
	for _, p := range planesOf(o, planes) {
		own := [perPlane]extractors.Feature{psnr: {Key: "psnr_" + p.name}}
		if o.Bool("enable_mse") {
			own[mse].Key = "mse_" + p.name
		}
		all = append(all, own[:]...)
	}
	return all
}

func newExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	f := s.Format
	c := kernel.Config{Format: f, CPU: s.CPU, Planes: frame.AllPlanes, EveryFrame: o.Bool("enable_apsnr")}
	planes := planesOf(o, f.Planes())
	if len(planes) == 1 {
		c.Planes = frame.Luma
	}
	peak := float64(int(1)<<f.BitDepth - 1)
	if o.Bool("reduced_hbd_peak") {
		peak = float64(int(255) << (f.BitDepth - 8))
	}

	e := &extractors.Extractor{Passes: []kernels.Pass{kernel.NewPass(c)}}
	for i := range planes {
		p := &planes[i]
		width, height := f.ScoredSize(i)
		if p.area, p.ceiling = float64(width*height), ceiling(f.BitDepth); p.area == 0 {
			return nil, extractors.NeedSides(f, 2)
		}
		if least := o.Float("min_sse"); least != 0 {
			p.ceiling = math.Ceil(10 * math.Log10(peak*peak/(least/p.area)))
		}
	}
	e.NewResidual = extractors.Stateless(func(results [][]byte, values []float64) {
		for i := range planes {
			v := values[i*perPlane:]
			v[sse] = float64(kernels.Result[kernel.Result](results[0])[i])
			v[mse] = v[sse] / planes[i].area
			v[psnr] = min(10*math.Log10(peak*peak/max(v[mse], 1e-16)), planes[i].ceiling)
		}
	})
	if c.EveryFrame {
		addAggregates(e, planes, peak)
	}
	return e, nil
}

// addAggregates adds the PSNR of the whole run's squared error.
func addAggregates(e *extractors.Extractor, planes []plane, peak float64) {
	frames := 0.0
	e.Temporal = func(index int, at extractors.Neighbours) {
		frames++
		for i := range planes {
			planes[i].totalError += at(index)[i*perPlane+sse]
		}
	}
	e.Aggregates = func() (aggregates []extractors.Aggregate) {
		for _, p := range planes {
			signal := peak * peak * frames * p.area
			value := min(10*math.Log10(signal/p.totalError), math.Ceil(10*math.Log10(2*signal)))
			aggregates = append(aggregates, extractors.Aggregate{Key: "apsnr_" + p.name, Value: value})
		}
		return aggregates
	}
}

func newFloatExtractor(_ extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	f := s.Format
	peak := math.Ldexp(float64(int(1)<<f.BitDepth-1), 8-f.BitDepth)
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(kernel.Config{Format: f, CPU: s.CPU, Planes: frame.Luma, Rounded: true})},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			noise := math.Ldexp(float64(kernels.Result[kernel.Result](results[0])[0]), 2*(8-f.BitDepth)) / float64(f.Width*f.Height)
			values[0] = min(10*math.Log10(peak*peak/max(noise, 1e-10)), ceiling(f.BitDepth))
		}),
	}, nil
}
