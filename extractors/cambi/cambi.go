// Package cambi is the extractor of the Contrast Aware Multiscale Banding Index.
package cambi

import (
	"cmp"
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/cambi"
)

const (
	defaultTopK = 0.6
	minSide     = 216 // of the longer side
)

var eotfNames = []string{"bt1886", "pq"}

// Definition is the metric.
var Definition = extractors.Definition{
	Name: "cambi",
	Options: []extractors.Option{
		{Name: "cambi_max_val", Tag: "cmxv", Default: 1000.0, Max: 1000},
		{Name: "enc_width", Tag: "encw", Default: 0, Min: 180, Max: 7680},
		{Name: "enc_height", Tag: "ench", Default: 0, Min: 150, Max: 7680},
		{Name: "enc_bitdepth", Tag: "encbd", Default: 0, Min: 6, Max: 16},
		{Name: "src_width", Tag: "srcw", Default: 0, Min: 320, Max: 7680},
		{Name: "src_height", Tag: "srch", Default: 0, Min: 200, Max: 4320},
		{Name: "window_size", Tag: "ws", Default: 65, Min: 15, Max: 127},
		{Name: "topk", Tag: "topk", Default: defaultTopK, Min: 0.0001, Max: 1},
		{Name: "cambi_topk", Tag: "ctpk", Default: defaultTopK, Min: 0.0001, Max: 1},
		{Name: "tvi_threshold", Tag: "tvit", Default: 0.019, Min: 0.0001, Max: 1},
		{Name: "cambi_vis_lum_threshold", Tag: "vlt", Default: 0.0, Max: 300},
		{Name: "max_log_contrast", Tag: "mlc", Default: 2, Max: 5},
		{Name: "heatmaps_path", Default: "", Adds: true, WritesFiles: true},
		{Name: "full_ref", Default: false, Adds: true},
		{Name: "eotf", Tag: "eotf", Default: "bt1886", Choices: eotfNames},
		{Name: "cambi_eotf", Tag: "ceot", Default: "bt1886", Choices: eotfNames},
		{Name: "cambi_high_res_speedup", Tag: "hrs", Default: 0, Max: 2160},
	},
	Provides: map[string]string{"Cambi_feature_cambi_score": "cambi"},
	Features: features,
	New:      newExtractor,
}

func features(o extractors.Options, _ int) []extractors.Feature {
	if o.Bool("full_ref") {
		return append(o.Features("cambi"), extractors.Feature{Key: "cambi_source"}, extractors.Feature{Key: "cambi_full_reference"})
	}
	return o.Features("cambi")
}

// configs returns the settings for the distorted picture and, with full_ref, for the reference.
func configs(o extractors.Options, s extractors.Setting) ([]kernel.Config, error) {
	f := s.Format
	depth := cmp.Or(o.Int("enc_bitdepth"), s.Encode.BitDepth, f.BitDepth)
	dis := kernel.Config{
		Pyramid:   kernel.Pyramid{Format: f, Width: o.Int("enc_width"), Height: o.Int("enc_height"), AntiDither: depth < 10, CPU: s.CPU},
		Contrasts: visibleContrasts(o), TopK: o.Float("topk"),
	}
	if dis.TopK == defaultTopK {
		dis.TopK = o.Float("cambi_topk")
	}
	// An encode that is too small for CAMBI is measured as it is shown.
	if (dis.Width == 0 || dis.Height == 0) && max(s.Encode.Width, s.Encode.Height) >= minSide {
		dis.Width, dis.Height = s.Encode.Width, s.Encode.Height
	}
	if dis.Width == 0 || dis.Height == 0 || dis.Width > f.Width || dis.Height > f.Height {
		dis.Width, dis.Height = f.Width, f.Height
	}
	if lines := o.Int("cambi_high_res_speedup"); lines == 1080 || lines == 1440 || lines == 2160 {
		dis.Halve = dis.Width*dis.Height >= lines*lines*16/9
	}
	ref := dis
	ref.Reference, ref.Width, ref.Height = true, o.Int("src_width"), o.Int("src_height")
	if ref.Width == 0 || ref.Height == 0 {
		ref.Width, ref.Height = f.Width, f.Height
	}
	if (ref.Width-dis.Width)*(ref.Height-dis.Height) < 0 {
		return nil, extractors.Unfit("the source size %dx%d and the encode size %dx%d differ in opposite directions",
			ref.Width, ref.Height, dis.Width, dis.Height)
	}

	all := []kernel.Config{dis, ref}
	if !o.Bool("full_ref") {
		all = all[:1]
	}
	for i := range all {
		c := &all[i]
		if max(c.Width, c.Height) < minSide {
			return nil, extractors.Unfit("%dx%d is too small: one side must be at least %d", c.Width, c.Height, minSide)
		}
		// window_size is meant for 3840x2160.
		c.Window = o.Int("window_size") * (c.Width + c.Height) / (3840 + 2160)
		if c.Halve {
			c.Window = (c.Window + 1) / 2
		}
		if c.Window |= 1; c.Window > kernel.MaxWindow {
			return nil, extractors.Unfit("at %dx%d the window is %d wide, past the limit of %d: lower window_size",
				c.Width, c.Height, c.Window, kernel.MaxWindow)
		}
	}
	return all, nil
}

func newExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	all, err := configs(o, s)
	if err != nil {
		return nil, err
	}
	e := &extractors.Extractor{}
	var maps *heatMaps
	if folder := o.Text("heatmaps_path"); folder != "" {
		if maps, err = createHeatMaps(folder, all[0]); err != nil {
			return nil, err
		}
		e.Close = maps.close
	}
	// Heat maps need the c-values on the host.
	onHost := s.PoolOnHost || maps != nil
	for _, c := range all {
		if onHost {
			e.Passes = append(e.Passes, kernel.NewPyramidPass(c.Pyramid))
		} else {
			e.Passes = append(e.Passes, kernel.NewPass(c))
		}
	}
	e.NewResidual = func() extractors.Residual {
		r := &residual{configs: all, limit: o.Float("cambi_max_val"), maps: maps}
		if onHost {
			for _, c := range all {
				r.poolers = append(r.poolers, kernel.NewPooler(c))
			}
		}
		return r.run
	}
	return e, nil
}

type residual struct {
	configs []kernel.Config
	poolers []*kernel.Pooler // nil when the passes pool
	limit   float64
	maps    *heatMaps
}

func (r *residual) run(index int, results [][]byte, values []float64) (err error) {
	for i, c := range r.configs {
		var sums kernel.Sums
		switch {
		case r.poolers == nil:
			sums = *kernels.Result[kernel.Sums](results[i])
		case r.maps != nil && i == 0:
			sums = r.poolers[i].Pool(frame.As[uint16](results[i]), r.maps.writer(index, &err))
		default:
			sums = r.poolers[i].Pool(frame.As[uint16](results[i]), nil)
		}
		values[i] = weigh(sums, c)
	}
	if len(r.configs) > 1 {
		values[2] = max(values[0]-values[1], 0)
	}
	for i := range values {
		values[i] = min(values[i], r.limit)
	}
	return err
}

// weigh adds up the scales' means, each counting half as much as the one before.
func weigh(sums kernel.Sums, c kernel.Config) (score float64) {
	for scale, sum := range sums {
		score += math.Ldexp(float64(sum)/float64(c.Count(scale)), kernel.Scales-1-scale-24)
	}
	return score / float64(c.Window*c.Window)
}
