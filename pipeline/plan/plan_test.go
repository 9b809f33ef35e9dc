package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

var setting = extractors.Setting{Format: frame.Format{Width: 320, Height: 200, BitDepth: 10, Chroma: frame.YUV444}}

func TestModelsSharePasses(t *testing.T) {
	const small = "path=../../testdata/small.json"
	models := []string{small, small + ":name=b:enable_transform", small + ":name=c:adm.adm_noise_weight=1:motion.motion_max_val=9:vif.vif_enhn_gain_limit=1"}
	r, err := Resolve(t.Context(), model.Store{}, models, []string{"adm=debug=true"})
	if err != nil {
		t.Fatal(err)
	}
	p, err := r.Bind(setting)
	// Only the gain limit changes pixel work, and one pass of VIF takes both limits.
	if err != nil || len(p.Passes) != 3 || !slices.Contains(p.Keys, "integer_adm_num") || !slices.Contains(p.Keys, "integer_adm2_nw_1") {
		t.Errorf("%d passes give %v: %v", len(p.Passes), p.Keys, err)
	}
}

func TestAMissingModelSaysHowToSupplyIt(t *testing.T) {
	if _, err := Resolve(t.Context(), model.Store{}, []string{"v1"}, nil); err == nil || !strings.Contains(err.Error(), "VMAF_MODEL_PATH") {
		t.Errorf("got %v", err)
	}
}

func TestABackslashKeepsAColon(t *testing.T) {
	if spec, err := parseModel(`path=C\:\models\a.json:name=x`); err != nil || spec.path != `C:\models\a.json` || spec.name != "x" {
		t.Errorf("got %+v, %v", spec, err)
	}
}

// Any options that are accepted must give a plan that runs, or a clean error.
func FuzzOptions(f *testing.F) {
	for _, d := range Definitions {
		for _, o := range d.Options {
			f.Add(d.Name + "=" + o.Name + "=2")
			f.Add(d.Name + "=" + o.Name + "=true")
		}
	}
	f.Add("version=a:name=b:disable_clip:cambi.topk=1")
	f.Fuzz(func(t *testing.T, text string) {
		if spec, err := parseModel(text); err == nil && (spec.version == "") == (spec.path == "") {
			t.Fatalf("%+v names no model, or two", spec)
		}
		r, err := Resolve(t.Context(), model.Store{}, nil, []string{text})
		if err != nil || strings.Contains(text, "heatmaps_path") { // that one writes files
			return
		}
		p, err := r.Bind(setting)
		if err != nil {
			return
		}
		var results [][]byte
		planes := frame.Packed(setting.Format, picture)
		for _, each := range p.Passes {
			results = append(results, frame.BytesOf(make([]uint64, each.ResultSize/8+1))[:each.ResultSize])
			if each.GPU != nil {
				each.GPU()
			}
			each.NewCPU()(&kernels.Input{Ref: planes, Dis: planes, PastRef: planes, PastDis: planes}, results[len(results)-1])
		}
		if err := p.NewResidual()(0, true, results, make([]float64, p.Width)); err != nil || len(p.Keys) == 0 {
			t.Fatalf("keys %v: %v", p.Keys, err)
		}
	})
}

var picture = synth.Picture(setting.Format, 0, true)

func TestPassesThatDifferInAGainLimitAreJoined(t *testing.T) {
	f := frame.Format{Width: 130, Height: 90, BitDepth: 8, Chroma: frame.Gray}
	in := kernels.Input{Ref: frame.Packed(f, synth.Picture(f, 0, false)), Dis: frame.Packed(f, synth.Picture(f, 0, true))}
	score := func(features ...string) (row []float64, passes int) {
		request, err := DefaultLibrary().Resolve(t.Context(), nil, features)
		if err != nil {
			t.Fatal(err)
		}
		p, err := request.Bind(extractors.Setting{Format: f, CPU: cpu.Usable(0)})
		if err != nil {
			t.Fatal(err)
		}
		results, row := make([][]byte, len(p.Passes)), make([]float64, p.Width)
		for i, pass := range p.Passes {
			results[i] = make([]byte, pass.ResultSize)
			pass.NewCPU()(&in, results[i])
		}
		if err := p.NewResidual()(0, true, results, row); err != nil {
			t.Fatal(err)
		}
		return row, len(p.Passes)
	}
	features := []string{
		"vif", "adm", "adm=adm_csf_mode=1:adm_enhn_gain_limit=1", "vif=vif_enhn_gain_limit=1", "adm=adm_enhn_gain_limit=1", "vif=vif_enhn_gain_limit=1.1",
	}
	var apart []float64
	for _, feature := range features {
		row, _ := score(feature)
		apart = append(apart, row...)
	}
	if together, passes := score(features...); passes != 4 || !slices.Equal(together, apart) {
		t.Errorf("%d passes give\n%v, want\n%v", passes, together, apart)
	}
}
