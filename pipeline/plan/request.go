// Package plan turns the models and features that a run asks for into passes,
// and the passes' results into each frame's values.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
)

// Request is what a run asks for, checked as far as it can be before the pictures are known.
type Request struct {
	Models []Model
	// Auto says that a model was left to be chosen for the videos.
	Auto   bool
	wanted []wanted
}

// Model is a model of a run.
type Model struct {
	Name   string // its key in logs
	Source string // its version or path
	// Digest is equal for models that predict alike, wherever their files are.
	Digest string
	*model.Model
	inputs [][]input // each member's features
}

// input is a model's feature, by the place of its extractor among those that are wanted, and by its key there.
type input struct {
	wanted int
	key    string
}

type wanted struct {
	definition *extractors.Definition
	options    extractors.Options
	// display is that of the model that wants it; 0 for the scored pictures.
	display int
}

// Resolve is Library.Resolve for a single run.
func Resolve(ctx context.Context, store model.Store, models, features []string) (*Request, error) {
	return NewLibrary(store).Resolve(ctx, models, features)
}

// Resolve loads models and checks options, both written as for libvmaf's command line.
func (l *Library) Resolve(ctx context.Context, models, features []string) (*Request, error) {
	return l.ResolveFor(ctx, model.Fitting(0, 0, 0, false), models, features)
}

// ResolveFor is Resolve with the model that model.Auto stands for.
func (l *Library) ResolveFor(ctx context.Context, auto model.Published, models, features []string) (*Request, error) {
	r := &Request{}
	for _, text := range models {
		spec, err := parseModel(text)
		if err != nil {
			return nil, fault.Usage("model %q: %w", text, err)
		}
		if spec.version == model.Auto {
			spec.version, r.Auto = auto.Version, true
		}
		m, err := l.load(ctx, spec)
		if err != nil {
			return nil, err
		}
		if err := r.addModel(m, spec); err != nil {
			return nil, fault.Usage("model %s: %w", fault.Name(m.Source), err)
		}
	}
	for _, text := range features {
		if err := r.addFeature(text); err != nil {
			return nil, fault.Usage("--feature: %w", err)
		}
	}
	if len(r.wanted) == 0 {
		return nil, fault.Usage("there is nothing to compute: name a feature with --feature, or leave out -n")
	}
	return r, nil
}

func (r *Request) addModel(m Model, spec modelSpec) error {
	taken := func(name string) bool {
		return slices.ContainsFunc(r.Models, func(other Model) bool { return other.Name == name })
	}
	if m.Name = cmp.Or(spec.name, "vmaf"); spec.name == "" && taken(m.Name) {
		m.Name = m.Source
	}
	if taken(m.Name) {
		return fmt.Errorf("another model is named %q too: give each its own name=", m.Name)
	}
	overrides := map[*extractors.Definition]map[string]string{}
	for name, options := range spec.overrides {
		d, err := definitionNamed(name)
		if err != nil {
			return err
		}
		if _, err := (&extractors.Definition{Name: d.Name, Options: d.Options}).Parse(options); err != nil {
			return err
		}
		overrides[d] = options
	}
	for _, member := range m.Members() {
		var inputs []input
		for _, feature := range member.Features {
			i := slices.IndexFunc(Definitions, func(d *extractors.Definition) bool { return d.Provides[feature.Name] != "" })
			if i < 0 {
				return fmt.Errorf("it needs the feature %q, which vmaf-pipe does not compute", feature.Name)
			}
			d, given := Definitions[i], maps.Clone(feature.Options)
			maps.Copy(given, overrides[d])
			place, options, err := r.want(d, given, member.Display)
			if err != nil {
				return err
			}
			inputs = append(inputs, input{place, d.Provides[feature.Name] + options.Suffix()})
		}
		m.inputs = append(m.inputs, inputs)
	}
	r.Models = append(r.Models, m)
	return nil
}

func (r *Request) addFeature(text string) error {
	name, given, err := parseFeature(text)
	if err != nil {
		return err
	}
	d, err := definitionNamed(name)
	if err != nil {
		return err
	}
	_, _, err = r.want(d, given, 0)
	return err
}

// want adds an extractor, unless one with the same log keys and pictures is there. It returns its place.
func (r *Request) want(d *extractors.Definition, given map[string]string, display int) (int, extractors.Options, error) {
	options, err := d.Parse(given)
	if err != nil {
		return 0, options, err
	}
	for place, w := range r.wanted {
		if w.definition == d && w.options.Suffix() == options.Suffix() && w.display == display {
			if err := w.options.Merge(options); err != nil {
				return 0, options, fmt.Errorf("%s: %w", d.Name, err)
			}
			return place, options, nil
		}
	}
	r.wanted = append(r.wanted, wanted{d, options, display})
	return len(r.wanted) - 1, options, nil
}
